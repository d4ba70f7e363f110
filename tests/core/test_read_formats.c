// Tables, lists of neighbours, Matrix Market, JSON, XML, GML and Pajek.
#include "tests/support/read_cases.h"

static void tables(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {";1;2;3\n1;0;1,5;0\n2;0;0;2\n3;0;0;0\n", NULL, "1>2=1.5 2>3=2", NULL},
        {"City,Rome,Oslo,Bern\nRome,,4,2\nOslo,4,,3\nBerne,2,3,\n", NULL, "Berne-Oslo=3 Berne-Rome=2 Oslo-Rome=4",
         NULL},
        {"\"A b\" \"c\"\n\"A b\" NA 2\n\"c\" 0 1\n", NULL, "A b>c=2 c>c", NULL},
        {"\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0,1,2\n\"2\",1,0,0\n\"3\",2,0,0\n", NULL, "1-2 1-3=2", NULL},
        {",a,b,c\nc,1,0,0\na,0,1,0\nb,0,0,0\n", NULL, "a>b c>a", NULL},
        {",a,b\na,FALSE,TRUE\nb,FALSE,FALSE\n", NULL, "a>b", NULL},
        {",source,target,m\nsource,0,0,2\ntarget,0,0,0\nm,0,3,0\n", NULL, "m>target=3 source>m=2", NULL},
        {"1 0 2 0 0\n2 0 0 0 0\n3 0 0 0 1\n4 0 0 0 0\n", NULL, "1>2=2 3>4", NULL},
        {"a,b,c\n0,1,0\n0,0,1\n0,0,0\n", NULL, "a>b b>c", NULL},
        {"0 1 0 0\n1 0 1 0\n0 1 0 0\n0 0 0 0\n", NULL, "0-1 1-2 3", NULL},
        {"0,1,2\n0,5,0\n0,0,0\n0,7,0\n", NULL, "0>1=5 2>1=7", NULL},
        {",x,y,z\na,1,0,0\nb,0,2,0\n", NULL, "a-x b-y=2 z side[a|a|b|b|b]", "\"two_mode\":true"},
        {",1,2,3\n1,1,0,0\n2,0,0,1\n", NULL, "a:1-b:1 a:2-b:3 b:2 side[a|a|b|b|b]", NULL},
        {"1 2 1\n2 3 1\n3 1 2\n", NULL, "1~2 2~3 3~1=2", NULL},
        {"0 1 1\n1 0 1\n", NULL, "0-1", NULL},
        {"1 2 1 5000\n2 3 1 6000\n3 4 1 7000\n4 1 1 8000\n", NULL, "1~2 2~3 3~4 4~1", NULL},
        {"site,x,y\na,3,2\nb,1,4\nc,2,2\n", NULL, "!AMBIGUOUS 1 format=matrix", NULL},
        {"user,a,b,c,d,e\n4,1,0,0,0,0\n7,0,1,0,0,1\n9,0,0,1,1,0\n", NULL, "4-a 7-b 7-e 9-c 9-d side[a|a|a|b|b|b|b|b]",
         NULL},
        {"site,x,y\na,3,2\n", "format=matrix", "a-x=3 a-y=2 side[a|b|b]", NULL},
        {",a,b\na,0,1\nb,1,0\nTotal,1,1\n", NULL, "!AMBIGUOUS 4 totals", NULL},
        {",a,b\na,0,1\nb,-1,0\n", NULL, "!AMBIGUOUS 3 negative=", NULL},
        {",a,b\na,0,1\na,1,0\n", "format=matrix", "!MALFORMED 3 two rows", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

static void lists_of_neighbours(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"a pp b c\nlone\nb pd c\n", NULL, "a~b a~c b~c lone", "\"format\":\"sif\""},
        {"gene a\tbinds to\tgene b\ngene b\tbinds to\tgene c\n", NULL, "gene a~gene b gene b~gene c", NULL},
        {"a pp b 0.5\nb pp c 2\n", NULL, "!AMBIGUOUS 1 source=", NULL},
        {"a pp b 0.5\nb pp c 2\n", "source=1 target=3 weight=4", "a~b=0.5 b~c=2", NULL},
        {"0 ann x\n1 ann y\n2 bob z\n3 bob x\n", NULL, "ann~x ann~y bob~x bob~z", NULL},
        {"a -> b\nb -> c\n", NULL, "a~b b~c", NULL},
        {"ann film 5\nbob film 3\ncyd film 4\n", NULL, "ann~film=5 bob~film=3 cyd~film=4", NULL},
        {"a b c\nb c\nd\n", "format=adjlist", "a~b a~c b~c d", NULL},
        {"a b\n", "format=sif", "!MALFORMED 1 format=edges", NULL},
        {"_id,_labels,name,_start,_end,_type,weight\n0,:P,x,,,,\n1,:P,y,,,,\n2,:P,z,,,,\n,,,0,1,KNOWS,2\n", NULL,
         "0~1=2 2 _labels[:P|:P|:P] name[x|y|z]", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

static void matrix_market(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"%MatrixMarket matrix coordinate pattern symmetric \n% note\n3 3 1\n2 1\n", NULL, "1-2 3", NULL},
        {"%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n", "directed=true", "1>2 2>1", NULL},
        {"%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 -.5\n2 2 1\n", "negative=abs", "1>2=0.5 2>2", NULL},
        {"%%MatrixMarket matrix coordinate integer general\n2 2 2\n1 2 3\n2 1 3\n", NULL, "1-2=3", NULL},
        {"%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n2 1 3\n", "negative=drop", "2>1=3", NULL},
        {"%%MatrixMarket matrix coordinate pattern general\n1 2 1\n1 2\n", NULL, "a:1-b:2 b:1 side[a|b|b]", NULL},
        {"%%MatrixMarket matrix array real general\n2 2\n0\n3\n0\n0\n", NULL, "2>1=3", NULL},
        {"%%MatrixMarket matrix array real symmetric\n2 2\n1\n3\n0\n", NULL, "1-1 1-2=3", NULL},
        {"%%MatrixMarket matrix coordinate complex general\n2 2 1\n1 2 1 1\n", NULL, "!MALFORMED 1 weight=none", NULL},
        {"%%MatrixMarket matrix coordinate pattern general\n2 2 2\n1 2\n", NULL, "!MALFORMED 0 fewer entries", NULL},
        {"%%MatrixMarket matrix coordinate pattern general\n2 2 1\n0 1\n", NULL, "!MALFORMED 3 start at 1", NULL},
        {"%%MatrixMarket matrix coordinate pattern general\n4000000000 2 0\n", NULL, "!LIMIT 2 limit", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

static void json(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"{\"edges\": [[\"a\", \"b\", 2], [1.0, 90071992547409931, {\"weight\": 3}], [\"\\u00e9\\ud83d\\ude42\", [0, "
         "1]]]}\n",
         NULL, "1.0~90071992547409931=3 a~b=2 é🙂~[0,1]", NULL},
        {"[{\"from\": 1, \"to\": 2, \"value\": \"2\"}]\n", NULL, "1~2=2", NULL},
        {"{\"links\": [{\"source\": 1, \"target\": 0, \"value\": 2}], \"nodes\": [{\"name\": \"a\", \"g\": 1}, "
         "{\"name\": \"b\", \"g\": [null, NaN]}]}\n",
         NULL, "b~a=2 g[1|[null,NaN]]", NULL},
        {"{\"nodes\": [{\"name\": \"a\"}, {\"name\": \"a\"}], \"links\": [{\"source\": 0, \"target\": 1}]}\n", NULL,
         "0~1 name[a|a]", NULL},
        {"{\"nodes\": [{\"name\": \"a\"}, {\"name\": \"b\"}, {\"name\": \"c\"}], \"links\": [{\"source\": \"b\", "
         "\"target\": \"a\"}]}\n",
         NULL, "b~a c", NULL},
        {"{\"directed\": false, \"nodes\": [{\"id\": \"x\"}, {\"id\": \"y\"}], \"links\": [{\"source\": 1, \"target\": "
         "0}]}\n",
         NULL, "x-y", NULL},
        {"{\"directed\": true, \"nodes\": [{\"id\": 1}, {\"id\": 0}, {\"id\": 2}], \"edges\": [{\"source\": 0, "
         "\"target\": 2}]}\n",
         NULL, "0>2 1", NULL},
        {"{\"nodes\": [{\"id\": 5}, {\"id\": 1}], \"edges\": [{\"source\": 0, \"target\": 1}]}\n", NULL, "5~1", NULL},
        {"{\"nodes\": [{\"id\": \"a\"}], \"links\": [{\"source\": {\"id\": \"a\", \"x\": 1}, \"target\": \"b\"}]}\n",
         NULL, "a~b", "\"undeclared_vertices\":1"},
        {"{\"elements\": {\"nodes\": [{\"data\": {\"id\": \"7\", \"name\": \"x\"}, \"selected\": false}, {\"data\": "
         "{\"id\": \"8\"}}], \"edges\": [{\"data\": {\"source\": \"7\", \"target\": \"8\", \"max_weight\": 2}}]}}\n",
         NULL, "7~8 name[x|]", "\"ignored\":[\"max_weight\"]"},
        {"[{\"data\": {\"id\": \"a\"}}, {\"data\": {\"id\": \"c\"}}, {\"data\": {\"id\": \"e\", \"source\": \"a\", "
         "\"target\": \"b\"}}]\n",
         NULL, "a~b c", NULL},
        {"{\"graph\": {\"directed\": true, \"nodes\": {\"a\": {\"label\": \"A\"}, \"b\": {}}, \"edges\": [{\"source\": "
         "\"a\", \"target\": \"b\"}]}}\n",
         NULL, "a>b label[A|]", NULL},
        {"{\"edges\": [{\"source\": 1, \"target\": 2, \"count\": 5}, {\"source\": 2, \"target\": 3, \"weight\": 2}]}\n",
         NULL, "1~2 2~3=2", "\"rows_without_weight\":1"},
        {"{\"edges\": [{\"a\": 1, \"b\": 2, \"c\": 3}]}\n", "source=b target=a weight=c", "2~1=3", NULL},
        {"{\"edges\": [[1, 2]]}\n", "weight=c", "!INVALID 0 weight=c", NULL},
        {"{\"nodes\": [{\"id\": 5}, {\"id\": 6}],\n\"edges\": [[5, 9]]}\n", NULL, "!MALFORMED 2 no position", NULL},
        {"{\"nodes\": [{\"id\": \"a\"}], \"edges\": [[\"A\", \"B\"]]}\n", NULL,
         "!MALFORMED 0 none of the file's vertices", NULL},
        {"{\"nodes\": [{\"id\": \"a\"}], \"adjacency\": [[]]}\n", NULL, "!MALFORMED 0 no list named edges", NULL},
        {"{\"edges\": [[1, 2, null]]}\n", NULL, "!MALFORMED 1 blank", NULL},
        {"{\"edges\": [[\"a\\u0000\", \"b\"]]}\n", NULL, "!MALFORMED 1 NUL", NULL},
        {"{\"edges\": [[\"\\ud83d\", \"b\"]]}\n", NULL, "!MALFORMED 1 surrogate", NULL},
        {"{\"edges\": [[1, 2],\n]}\n", NULL, "!MALFORMED 2 comma", NULL},
        {"{\"edges\": [[1, 2]\n", NULL, "!MALFORMED 2 cut short", NULL},
        {"{\"edges\": [[1, 2]]}\n{}\n", NULL, "!MALFORMED 2 one document", NULL},
        {"[[0, 1, 0, 1]]\n", NULL, "!MALFORMED 1 [source, target, weight]", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

static void xml(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"<graphml><key id=\"w\" for=\"edge\" attr.name=\"weight\"><default>2</default></key><key id=\"c\" "
         "for=\"node\" attr.name=\"hue\"><default>red</default></key><graph edgedefault=\"undirected\"><node "
         "id=\"b\"><data key=\"c\"> x&amp;y </data></node><node id=\"a\"/><node id=\"c\"/><edge source=\"b\" "
         "target=\"a\"/><edge source=\"b\" target=\"c\"><data key=\"w\">3</data></edge></graph></graphml>\n",
         NULL, "a-b=2 b-c=3 hue[red|x&y|red]", NULL},
        {"<graphml><key id=\"g\" for=\"node\" yfiles.type=\"nodegraphics\"/><graph edgedefault=\"directed\"><node "
         "id=\"n0\"><data key=\"g\"><y:Shape><y:NodeLabel>Top</y:NodeLabel></y:Shape></data><graph><node "
         "id=\"n0::n0\"/></graph></node><edge source=\"n0\" target=\"n0::n0\"/></graph></graphml>\n",
         NULL, "n0>n0::n0 label[Top|]", NULL},
        {"<graphml><graph edgedefault=\"undirected\"><edge source=\"a\" target=\"b\"/><edge source=\"b\" target=\"c\" "
         "directed=\"true\"/></graph></graphml>\n",
         NULL, "a>b b>a b>c", NULL},
        {"<graphml><graph><edge source=\"a\" target=\"b\"/></graph></graphml>\n", NULL, "a~b", NULL},
        {"<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?><graphml><graph><node id=\"a\"/></graph></graphml>\n",
         "encoding=latin1", "a", NULL},
        {"<graphml>\n<node id=\"\xe9\"/></graphml>\n", NULL, "!MALFORMED 2 encoding=", NULL},
        {"<!DOCTYPE graphml [<!ENTITY a \"b\">]><graphml/>\n", NULL, "!MALFORMED 1 entities", NULL},
        {"<graphml><graph/>\n<graph/></graphml>\n", NULL, "!MALFORMED 2 second graph", NULL},
        {"<graphml><graph><hyperedge/></graph></graphml>\n", NULL, "!MALFORMED 1 hyperedge", NULL},
        {"<graphml><graph><edge source=\"a\"/></graph></graphml>\n", NULL, "!MALFORMED 1 source or target", NULL},
        {"<graphml><graph><node id=\"a\"/>\n", NULL, "!MALFORMED 2 cut short", NULL},
        {"<html></html>\n", NULL, "!MALFORMED 1 not GraphML or GEXF", NULL},
        {"<gexf><graph defaultedgetype=\"directed\"><attributes class=\"node\"><attribute id=\"0\" "
         "title=\"hub\"><default>0</default></attribute></attributes><nodes><node id=\"1.0\" "
         "label=\"A\"><attvalues><attvalue for=\"0\" value=\"7\"/></attvalues></node><node "
         "id=\"2.0\"/></nodes><edges><edge source=\"1.0\" target=\"2.0\"/><edge source=\"2.0\" target=\"1.0\" "
         "weight=\"3\"/></edges></graph></gexf>\n",
         NULL, "1.0>2.0 2.0>1.0=3 hub[7|0] label[A|]", NULL},
        {"<gexf><graph><edges><edge source=\"b\" target=\"a\"><attvalues><attvalue for=\"weight\" value=\"2\" "
         "start=\"1\"/><attvalue for=\"weight\" value=\"3\" start=\"2\"/></attvalues></edge></edges></graph></gexf>\n",
         NULL, "a-b=5", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

static void gml(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"Creator \"x\"\ngraph\n[\nnode [ id 1 label \"caf&#233; &amp; b\" size 2 graphics [ x 1 ] ]\n# note\nnode [ "
         "id 2 label \"a\" ]\nedge [ source 1 target 2 value 2 ] edge [ source 1 target 2 value 1 ]\ndirected 1 ]\n",
         NULL, "café & b>a=3 size[|2]", NULL},
        {"graph [ node [ id 1 label \"a\" ] node [ id 2 label \"a\" ] edge [ source 2 target 1 ] ]\n", NULL,
         "1-2 label[a|a]", NULL},
        {"graph [ node [ id 1 name \"x\" ] node [ id 2 name \"y\" ] ]\n", NULL, "x y", NULL},
        {"graph [ node [ id 1 ] edge [ source 1 target 2 ] ]\n", NULL, "!MALFORMED 0 '2'", NULL},
        {"graph [ node [ id 1 ] node [ id 1 ] ]\n", NULL, "!MALFORMED 0 two vertices", NULL},
        {"graph [\nnode [ id 1 label \"a ] ]\n", NULL, "!MALFORMED 2 never closes", NULL},
        {"graph [ node [ id 1 ]\n", NULL, "!MALFORMED 2 cut short", NULL},
        {"graph theory\ntheory practice\n", NULL, "graph~theory theory~practice", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

static void pajek(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"% note\n*vertices 2\n1 \"a b\" 0.1 0.2 box\n2 c\n*Arcs :1 \"likes\"\n1 2 2.5 c Blue\n2: 2 1 l "
         "\"x\"\n*Edges\n",
         NULL, "a b>c=2.5 c>a b x[0.1|] y[0.2|]", NULL},
        {"*Vertices 3\n*Arcslist\n1 2 3\n*Edgeslist\n2 3\n", NULL, "1>2 1>3 2>3 3>2", NULL},
        {"*Vertices 3\n1 \"a\"\n*Edges\n2 1\n", NULL, "1-2 3 label[a||]", NULL},
        {"*Vertices 3 2\n*Matrix\n1\n2\n", NULL, "1-3 2-3=2 side[a|a|b]", NULL},
        {"*Vertices 2\n*Matrix\n0 1\n1 0\n", NULL, "1-2", NULL},
        {"*Partition kind\n*Vertices 2\n7\n8\n*Network n\n*Vertices 2\n*Arcs\n1 2\n*Vector other\n*Vertices 1\n0.5\n",
         NULL, "1>2 kind[7|8]", "\"ignored\":[\"other\"]"},
        {"*Network a\n*Vertices 1\n*Network b\n*Vertices 2\n", NULL, "!AMBIGUOUS 4 member=", NULL},
        {"*Network a\n*Vertices 1\n*Network b\n*Vertices 2\n*Arcs\n2 1\n", "member=b", "2>1", NULL},
        {"*Vertices 2\n*Edges\n1 3\n", NULL, "!MALFORMED 3 from 1 to 2", NULL},
        {"*Vertices 2\n*Matrix\n0 1\n1\n", NULL, "!MALFORMED 4 fewer cells", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables),        cmocka_unit_test(lists_of_neighbours),
        cmocka_unit_test(matrix_market), cmocka_unit_test(json),
        cmocka_unit_test(xml),           cmocka_unit_test(gml),
        cmocka_unit_test(pajek),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
