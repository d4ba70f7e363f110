// Delimited edge lists, and the rules that every format shares.
#include "tests/support/read_cases.h"

static void cases_that_trouble_other_tools(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"*Vertices 4\n*Edges\n1 2\n2 3\n3 1\n", NULL, "1-2 1-3 2-3 4", NULL},
        {"{\"nodes\":[{\"id\":\"a\"},{\"id\":\"b\"},{\"id\":\"y\"},{\"id\":\"z\"}],\"links\":[{\"source\":\"a\","
         "\"target\":\"b\"}]}\n",
         NULL, "a~b y z", NULL},
        {"a b\nb c\nc a\nx y\ny z\nz x\n", NULL, "a~b b~c c~a x~y y~z z~x", NULL},
        {"source,target\noak,elm\nelm,red fir\nred fir,7\n7,007\n", NULL, "7~007 elm~red fir oak~elm red fir~7", NULL},
        {"source,target,weight\na,b,2\nb,c,1\nc,d,0\n", NULL, "a~b=2 b~c d", "\"dropped_rows\":1"},
        {"source,target,weight\na,b,3\na,c,-3\nb,c,1\n", NULL, "!AMBIGUOUS 3 negative=", NULL},
        {"source,target,weight\na,b,3\na,c,-3\nb,c,1\n", "negative=drop", "a~b=3 b~c", "\"dropped_rows\":1"},
        {"source,target,weight\na,b,3\na,c,-3\nb,c,1\n", "negative=abs", "a~b=3 a~c=3 b~c", "\"negative_rows\":1"},
        {"source,target,weight\na,b,3\na,c,-3\nb,c,1\n", "weight=none", "a~b a~c b~c", "\"ignored\":[\"weight\"]"},
        {"{\"edges\":[[\"a\",\"b\"]]}\n", NULL, "a~b", NULL},
        {"s1 m\ns2 m\nm t1\nm t2\n", "directed=true", "m>t1 m>t2 s1>m s2>m", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

static void separators_and_quotes(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"New York,Boston\nBoston,San Jose\n", NULL, "Boston~San Jose New York~Boston", NULL},
        {"New York\tBoston\t\nBoston\tSan Jose\t\n", NULL, "Boston~San Jose New York~Boston", NULL},
        {"Ash, J;Elm, K\nElm, K;Fir, L\n", NULL, "Ash, J~Elm, K Elm, K~Fir, L", NULL},
        {"a|b\nb|c\n", NULL, "a~b b~c", "\"separator\":\"|\""},
        {"  1   2\n  2\t3 \n", NULL, "1~2 2~3", NULL},
        {"1 2\t3\n2 3\t4\n", NULL, "1~2=3 2~3=4", NULL},
        {"a b\t3\nb c\t4\n", NULL, "a~b=3 b~c=4", NULL},
        {"Ann Lee\t3\nBob Ray\t4\n", NULL, "Ann Lee~3 Bob Ray~4", NULL},
        {"1 2\na\tb\nb\tc\n", NULL, "!MALFORMED 1 1 cell", NULL},
        {"a , b\n\n  \n,\nb , c\n", NULL, "a~b b~c", NULL},
        {"a,b\rb,c\r\n", NULL, "a~b b~c", NULL},
        {"sep=:\na:b\nb:c\n", NULL, "a~b b~c", NULL},
        {"a:b\nb:c\n", "delimiter=:", "a~b b~c", NULL},
        {"\"a,1\",\"say \"\"b\"\"\"\n\"say \"\"b\"\"\",\" c\"\n", NULL, "a,1~say \"b\" say \"b\"~ c", NULL},
        {"source,target\n\"a\nb\",c\n", NULL, "a\nb~c", NULL},
        {"5\" disk,\"x\" y\n", NULL, "5\" disk~\"x\" y", NULL},
        {"source,target\n\"a\nb\",c\nd,\"e\nf,g\n", NULL, "!MALFORMED 4 never closes", NULL},
        {"a,\"b\nc,d\n", NULL, "!MALFORMED 1 never closes", NULL},
        {"source,target\na,b\nAsh, J,b\n", NULL, "!MALFORMED 3 3 cells", NULL},
        {"a b\nNew York b\nb c\n", NULL, "!MALFORMED 2 3 cells", NULL},
        {"a\t\tb\nb\t\tc\n", NULL, "a~b b~c", NULL},
        {",b,2.5\n,c,1\n,d,3\n", NULL, "!AMBIGUOUS 1 source=", NULL},
        {"a\t\tb\nb\t\tc\n", "source=1 target=2", "!MALFORMED 1 delimiter=space", NULL},
        {"source,target,weight\na,b,1\nTotal,,1\n", NULL, "!MALFORMED 3 no target", NULL},
        {"(1, 2)\n(2, 3)\n", NULL, "!MALFORMED 1 brackets", NULL},
        {"a\nb\n", NULL, "!MALFORMED 1 two ids", NULL},
        {"# nothing\n", NULL, "!MALFORMED 0 empty", NULL},
        {"source,target\n", NULL, "!MALFORMED 0 no edges", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

// Rows of bare numbers have a path of their own, which must give way at anything else.
static void integer_pairs_among_other_rows(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"5 6\n0 12345678\n123456789 5\n6 2147483648\n5 7\n", NULL, "0~12345678 5~6 5~7 6~2147483648 123456789~5",
         NULL},
        {"5,6\n5,07\n07,6\n6,5x\n5x,8\n", NULL, "07~6 5~07 5~6 5x~8 6~5x", NULL},
        {"5,6\r6, 7\n\n7,8 \n\"8\",9\n9,5\n", NULL, "5~6 6~7 7~8 8~9 9~5", "\"rows\":5"},
        {"0,1\n5,6\n0,1\n6,7\n", "header=true source=0 target=1", "0~1 5~6 6~7", NULL},
        {"a,b,weight\n5,6,2\n6,7, 3\n7,8,\"4\"\n8,9,1e-1\n9,5,0\n", NULL, "5~6=2 6~7=3 7~8=4 8~9=0.1",
         "\"dropped_rows\":1"},
        {"a;b;weight\n5;6;2,5\n6;7;1,25\n", NULL, "5~6=2.5 6~7=1.25", NULL},
        {"a,b,weight\n5,6,\"2,5\"\n6,7,\"1,25\"\n7,8,1,5\n", NULL, "!MALFORMED 4 4 cells", NULL},
        {"a,b,weight\n5,6,2\n6,7,3\n7,8,-1\n", NULL, "!AMBIGUOUS 4 negative=", NULL},
        {"5 6\n6 7\n7 8\n8\n", NULL, "!MALFORMED 4 1 cell", NULL},
        {"%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n4 1\n", NULL, "!MALFORMED 4 outside", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

static void headers(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"TARGET ,Weight,source\nb,2,a\n", NULL, "a~b=2", NULL},
        {"Report,,\n\nWho,,How much\nFrom,To,Count\na,b,2\n", NULL, "a~b=2", "\"title_rows\":2"},
        {"Flows from a to b\nsrc dst\na b\n", NULL, "a~b", NULL},
        {"Report,\n\na,b\nb,c\n", NULL, "a~b b~c", NULL},
        {",place,source,target\n0,x,a,b\n0,y,b,c\n", NULL, "a~b b~c", "\"ignored\":[\"column 1\",\"place\"]"},
        {",0,1\n0,1,2\n1,2,3\n2,3,1\n", NULL, "1~2 2~3 3~1", NULL},
        {"0,a,b\n1,b,c\n2,c,a\n", NULL, "a~b b~c c~a", NULL},
        {"\"from\" \"to\" \"value\"\n\"1\" \"a\" \"b\" 2\n\"2\" \"b\" \"c\" 3\n", NULL, "a~b=2 b~c=3", NULL},
        {"source,target\n1,2,5\n2,3,7\n", NULL, "!MALFORMED 2 3 cells", NULL},
        {"start_date,end_date,from_id,to_id\n1,2,a,b\n", NULL, "a~b", NULL},
        {":START_ID(User),:END_ID(User),:TYPE,weight:float\n1,2,KNOWS,2.5\n", NULL, "1~2=2.5", NULL},
        {"x,y\n1,2\n2,3\n", NULL, "1~2 2~3", NULL},
        {"buyer,seller,year\na,b,2020\nb,c,2021\n", NULL, "a~b b~c", "\"ignored\":[\"year\"]"},
        {"v w\n1 2\n2 3\n", NULL, "1~2 2~3", NULL},
        {"u v w\n1 2 3\n2 3 4\n", NULL, "1~2=3 2~3=4", NULL},
        {"node1 node2\nnode2 node3\n", NULL, "node1~node2 node2~node3", NULL},
        {"parent child\nchild toy\n", NULL, "child~toy parent~child", NULL},
        {"source,target\na,b\nsource,target\nb,c\n", NULL, "a~b b~c", "\"repeated_headers\":1"},
        {"v;w\na;b\nb;c\nc;a\n", NULL, "!AMBIGUOUS 1 header=", NULL},
        {"v;w\na;b\nb;c\nc;a\n", "header=true", "a~b b~c c~a", NULL},
        {"v;w\na;b\nb;c\nc;a\n", "header=false", "a~b b~c c~a v~w", NULL},
        {"v;w\nx;y\na;b\nb;c\n", NULL, "a~b b~c v~w x~y", NULL},
        {"8 9\n1 2\n2 3\n3 1\n", NULL, "1~2 2~3 3~1 8~9", NULL},
        {"0,1,2\na,b,1\nb,c,1\nc,a,2\n", NULL, "!AMBIGUOUS 1 header=", NULL},
        {"5 10\n1 2\n1 3\n1 4\n1 5\n2 3\n2 4\n2 5\n3 4\n3 5\n4 5\n", NULL, "!AMBIGUOUS 1 counts", NULL},
        {"day,buyer,seller\nmon,a,b\ntue,b,c\nwed,c,a\n", NULL, "a~b b~c c~a", NULL},
        {"day,buyer,seller\nmon,a,b\n", "source=buyer target=3", "a~b", NULL},
        {"0,1,2,1\n1,1,3,1\n2,2,3,1\n3,3,1,1\n4,3,2,1\n", NULL, "!AMBIGUOUS 1 source=", NULL},
        {"target,weight,day\na,1,mon\n", NULL, "!AMBIGUOUS 1 source=", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

static void comments_and_hashtags(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"# one\n% two\na b\n# three four five\nb c\n", NULL, "a~b b~c", "\"comments_among_rows\":1"},
        {"#node1\tnode2\tcoexpression\tcombined_score\nA\tB\t0.1\t0.9\nB\tA\t0.1\t0.9\n", NULL, "A-B=0.9", NULL},
        {"source,target\n#a,b\n# a note\n#b,#c\n", NULL, "#a~b #b~#c", NULL},
        {"#a,#b\n#b,c\nc,#a\n", NULL, "#a~#b #b~c c~#a", NULL},
        {"#a,#b\n#b,#c\n", NULL, "#a~#b #b~#c", NULL},
        {"ann\t#x\n#x\t#y\n", NULL, "#x~#y ann~#x", NULL},
        {"# FromNodeId ToNodeId\n1 2\n# end\n", NULL, "1~2", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

static void weights(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"a b 1.5 1400000000\nb c .25e1 1400000001\n", NULL, "a~b=1.5 b~c=2.5", "\"ignored\":[\"column 4\"]"},
        {"a,b,friend\nb,c,foe\nc,a,friend\n", NULL, "a~b b~c c~a", "\"ignored\":[\"column 3\"]"},
        {"source,target,count,weight\na,b,2,3\n", NULL, "a~b=3", NULL},
        {"source,target,count,weight\na,b,2,3\n", "weight=count", "a~b=2", NULL},
        {"source,target,value\na,b,high\n", NULL, "a~b", NULL},
        {"a;b;1,5\nb;c;2\n", NULL, "a~b=1.5 b~c=2", NULL},
        {"a b 0,5\nb c 1,250\n", NULL, "a~b=0.5 b~c=1.25", NULL},
        {"a;b;1,5\nb;c;1.200\n", NULL, "!AMBIGUOUS 2 thousands", NULL},
        {"a\tb\t1,200\nb\tc\t2\n", NULL, "!AMBIGUOUS 1 thousands", NULL},
        {"a,b,1\nb,c,NaN\n", NULL, "!MALFORMED 2 NaN", NULL},
        {"a,b,1\nb,c,1e999\n", NULL, "!MALFORMED 2 infinite", NULL},
        {"a,b,1e308\na,b,1e308\n", "weight=3", "!MALFORMED 0 infinity", NULL},
        {"a,b,n/a\nb,c,2\nc,a,1\n", NULL, "!MALFORMED 1 'n/a'", NULL},
        {"source,target,weight\na,b,1\nb,c,\n", NULL, "!MALFORMED 3 blank", NULL},
        {"1,2,28820\n2,3,28860\n", NULL, "!AMBIGUOUS 1 weight=none", NULL},
        {"1,2,28820\n2,3,28860\n", "weight=3", "1~2=28820 2~3=28860", NULL},
        {"1,2,28860\n2,3,28820\n", NULL, "1~2=28860 2~3=28820", NULL},
        {"a b 1463507482\nb c 1462337903\n", NULL, "!AMBIGUOUS 1 times", NULL},
        {"a b 2019\nb c 2001\nc a 2010\n", NULL, "!AMBIGUOUS 1 years", NULL},
        {"% sym posweighted\n1 2 2000\n2 3 3000\n", NULL, "1-2=2000 2-3=3000", NULL},
        {"a b {}\nb c {'kind': 'x, y', 'weight': np.float64(2.5)}\n", NULL, "a~b b~c=2.5", "\"ignored\":[\"kind\"]"},
        {"a,b,{'value': 2, 'cost': 3}\n", "weight=cost", "a~b=3", NULL},
        {"Ann Lee x {}\n", NULL, "!MALFORMED 1 edge data", NULL},
        {"a b {}\nb c 2\n", NULL, "!MALFORMED 2 edge data", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

static void direction_and_repeats(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"a b\na b\nb a\nc c\n", NULL, "a~b=2 b~a c~c", "\"merged_rows\":1"},
        {"a b 2\nb a 2\nc c 1\n", NULL, "a-b=2 c-c", NULL},
        {"a b 2\nb a 3\n", NULL, "a~b=2 b~a=3", NULL},
        {"a b 2\nb a 3\n", "directed=false", "a-b=5", NULL},
        {"a b 2\nb a 2\n", "directed=false", "a-b=2", NULL},
        {"a b\nb a\nc b\n", "directed=false", "a-b=2 b-c", NULL},
        {"a b\nb a\n", "directed=true", "a>b b>a", NULL},
        {"a b 0.5\na b 0.5\n", NULL, "a~b", NULL},
        {"# Directed graph\n1 2\n", NULL, "1>2", NULL},
        {"# Directed graph\n1 2\n2 1\n", NULL, "1-2", NULL},
        {"# Undirected graph: x.txt\n2 1\n", NULL, "1-2", NULL},
        {"% asym unweighted\n1 2\n2 1\n", NULL, "1>2 2>1", NULL},
        {"% bip unweighted\n% 2 2 2\n1 1\n2 1\n", NULL, "a:1-b:1 a:2-b:1 side[a|a|b]", NULL},
        {"% bip unweighted\n1 3\n2 3\n", NULL, "1-3 2-3 side[a|a|b]", "\"two_mode\":true"},
        {"Source,Target,Type\nb,a,undirected\n", NULL, "a-b", NULL},
        {"Source,Target,Type\na,b,Directed\nb,a,Directed\n", NULL, "a>b b>a", NULL},
        {"Source,Target,Type\na,b,Directed\nb,c,Undirected\nc,c,Undirected\n", NULL, "a>b b>c c>b c>c", NULL},
        {"Source,Target,Type\na,b,Undirected\n", "directed=true", "a>b", NULL},
        {"Source,Target,Type\na,b,friend\n", NULL, "a~b", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

static void ids_stay_as_they_are(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"10 9\n-3 -20\n4000000000 9007199254740993\n2000000000 0\n", NULL,
         "-3~-20 10~9 2000000000~0 4000000000~9007199254740993", NULL},
        {"007,7\n7,7.0\n1e5,NA\nNA,🙂\n100000,-0\n", NULL, "007~7 100000~-0 1e5~NA 7~7.0 NA~🙂", NULL},
        {"é,a\na,e\u0301\n", NULL, "a-é", "\"merged_spellings\":1"},
        {"e\u0301,a\n", NULL, "e\u0301~a", NULL},
        {"Ann,Bob\nBob,ann.\n", NULL, "Ann~Bob Bob~ann.", "'Ann' and 'ann.' look alike"},
        {"a b,c\nc,a\u00a0b\n", NULL, "a b~c c~a\u00a0b", "look alike"},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

static void options_and_encodings(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"a,b\ncaf\xe9,b\n", NULL, "!MALFORMED 2 encoding=", NULL},
        {"caf\xe9,b\n", "encoding=windows-1252", "café~b", NULL},
        {"a,b\ncaf\xe9,b\n", "encoding=ascii", "!MALFORMED 2 not valid ascii", NULL},
        {"a,b\n", "encoding=klingon", "!INVALID 0 encoding=klingon", NULL},
        {"a,b\n", "encoding=UTF-8//IGNORE", "!INVALID 0 unknown", NULL},
        {"a,b\n", "format=\xe9", "!INVALID 0 format=?", NULL},
        {"a,b\n", "negative=keep", "!INVALID 0 drop or abs", NULL},
        {"a,b\n", "delimiter=ab", "!INVALID 0 delimiter=ab", NULL},
        {"a,b\n", "member=x", "!INVALID 0 archive", NULL},
        {"a,b\n", "source=1 target=1", "!INVALID 0 same column", NULL},
        {"source,target\na,b\n", "weight=cost", "!INVALID 0 use source, target, or a number", NULL},
        {"{\"edges\":[[1,2]]}\n", "header=true", "!INVALID 0 header=", NULL},
        {"*Vertices 1\n", "weight=cost", "!INVALID 0 weight=none", NULL},
        {"digraph {\na -> b\n}\n", NULL, "!MALFORMED 1 DOT", NULL},
        {"# a\nb 2\n# b\nc 1\n# c\na 3\n", NULL, "!MALFORMED 1 LGL", NULL},
        {"c note\np sp 2 1\na 1 2 5\n", NULL, "!MALFORMED 1 DIMACS", NULL},
        {"| source | target |\n|---|---|\n| a | b |\n", NULL, "!MALFORMED 1 Markdown", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cases_that_trouble_other_tools), cmocka_unit_test(separators_and_quotes),
        cmocka_unit_test(integer_pairs_among_other_rows), cmocka_unit_test(headers),
        cmocka_unit_test(comments_and_hashtags),          cmocka_unit_test(weights),
        cmocka_unit_test(direction_and_repeats),          cmocka_unit_test(ids_stay_as_they_are),
        cmocka_unit_test(options_and_encodings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
