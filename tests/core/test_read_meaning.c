// Which graph a table means: its ends, weights, sides and spellings, and the questions that it may raise.
#include "tests/support/memory_file.h"
#include "tests/support/read_cases.h"

#include "core/base/random.h"

#include <unistd.h>

static void ends(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"subject,predicate,object\nant,finds,crumb\nbee,visits,rose\n", NULL, "ant~crumb bee~rose", NULL},
        {"relation,head,tail\nfinds,ant,crumb\n", NULL, "ant~crumb", NULL},
        {"prey,predator\nvole,owl\n", NULL, "vole~owl", NULL},
        {"ant finds crumb\nbee visits rose\n", NULL, "!AMBIGUOUS 1 source=", NULL},
        {"a likes b seen\nb fears c seen\nc likes a seen\nb likes a seen\n", NULL, "a~b b~a b~c c~a", NULL},
        {"Tag;Wer;Wem;Betrag\n1.2.2024;a;b;2,5\n3.2.2024;b;c;4\n", NULL, "a~b=2.5 b~c=4", NULL},
        {"id1,name1,id2,name2\n1,a,2,b\n1,a,3,c\n2,b,3,c\n2,b,1,a\n3,c,1,a\n", "weight=none", "1~2 1~3 2~1 2~3 3~1",
         NULL},
        {"name,friend,start,end\na,b,2020-01-01,2020-02-01\nb,c,2020-02-01,2021-01-01\n", NULL, "a~b b~c", NULL},
        {"1500000000 7 8\n1500000020 8 7\n1500000020 8 9\n", NULL, "!AMBIGUOUS 1 source=", NULL},
        {"New Delhi Rome\nRome New Delhi\nSan Remo Rome\n", NULL, "!AMBIGUOUS 1 quote ids", NULL},
        {"1 2 3 4\n2 1 3\n3 1\n4 1\n", NULL, "!AMBIGUOUS 1 format=adjlist", NULL},
        {"name,weight\na,2\nb,7\n", NULL, "!AMBIGUOUS 1 source=", NULL},
        {",a,2\n,b,7\n,c,2\n", NULL, "!AMBIGUOUS 1 source=", NULL},
        {"hub,a\nhub,b\nhub,c\n", NULL, "hub~a hub~b hub~c", NULL},
        {"1 5 2\n1 6 1\n2 5 1\n2 7 3\n", NULL, "1~5=2 1~6 2~5 2~7=3", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

static void headers_and_marks(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"Wer,Wen\np1,p2\np3,p4\np5,p6\n", NULL, "p1~p2 p3~p4 p5~p6", NULL},
        {"x,y\na,b\nb,c\nc,a\na,c\nb,a\nc,b\na,a\nb,b\nc,c\na,b\nb,c\nc,a\n", NULL, "!AMBIGUOUS 1 header=", NULL},
        {"hero1,hero2\na,b\n", NULL, "a~b", NULL},
        {"user1,item1\nuser2,item2\n", NULL, "user1~item1 user2~item2", NULL},
        {"from to count\na\tb\t2\n", NULL, "a~b=2", NULL},
        {"My own graph\n\na\tb\t2\nb\tc\t4\n", NULL, "a~b=2 b~c=4", NULL},
        {"#Wer\tWen\tAnzahl\n1\t2\t5\n2\t3\t1\n3\t1\t2\n", NULL, "1~2=5 2~3 3~1=2", "\"weight\":\"Anzahl\""},
        {"a b\n#tag b\n", NULL, "!AMBIGUOUS 2 comments=", NULL},
        {"#tag b\na b\n", "comments=false", "#tag~b a~b", NULL},
        {"a b\n#tag b\n", "comments=true", "a~b", NULL},
        {"a b\n#b a\n", NULL, "a~b", NULL},
        {"a:1::b::2\nb::c::3\n", NULL, "a:1~b=2 b~c=3", "\"separator\":\"::\""},
        {"std::map std::pair\nstd::set std::map\n", NULL, "std::map~std::pair std::set~std::map", NULL},
        {"from,to,tags\na,b,x;y\nb,c,y;z\n", NULL, "a~b b~c", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

static void weights(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"from,to,Amount (EUR),fee\na,b,20,1\nb,c,5,2\n", NULL, "a~b=20 b~c=5", NULL},
        {"from,to,n_calls\na,b,2\n", NULL, "a~b=2", NULL},
        {"from,to,amount\na,b,2\n", "weight=none", "a~b", NULL},
        {"from,to,amount,weight\na,b,2,3\n", NULL, "a~b=3", NULL},
        {"from,to,amount,rating\na,b,2,3\n", NULL, "!AMBIGUOUS 1 weight=amount", NULL},
        {"from,to,rating\na,b,2\nb,c,-10\n", NULL, "!AMBIGUOUS 3 negative=", NULL},
        {"from,to,distance\na,b,2\nb,c,7\n", NULL, "!AMBIGUOUS 1 weight=distance", NULL},
        {"from,to,量\na,b,2\nb,c,7\n", NULL, "!AMBIGUOUS 1 weight=量", NULL},
        {"from,to,paid\na,b,$2\nb,c,$7\n", NULL, "!AMBIGUOUS 1 weight=none", NULL},
        {"from,to,label\na,b,1\nb,c,0\n", NULL, "!AMBIGUOUS 1 weight=label", NULL},
        {"from,to,何時,trip_id,is_new,lat\na,b,1400000000,7,0,1.5\nb,c,1500000000,3,1,2.5\nc,a,1400000009,9,1,3\n",
         NULL, "a~b b~c c~a", NULL},
        {"a b 1463507482\nb c 1462337903\nc a 1462337999\n", NULL, "a~b b~c c~a", "\"ignored\":[\"column 3\"]"},
        {"a b x 2\nb c y 7\nc a x 1\n", NULL, "!AMBIGUOUS 1 weight=4", NULL},
        {",a,b\na,1,0.30000000000000004\nb,0.3,1\n", NULL, "a-a a-b=0.3 b-b", NULL},
        {",a,b\na,0,10000000\nb,10000001,0\n", NULL, "a>b=10000000 b>a=10000001", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

static void sides(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"userId,movieId\n1,1\n2,1\n", NULL, "a:1-b:1 a:2-b:1 side[a|a|b]", "\"sides\":{\"a\":2,\"b\":1}"},
        {"userId,movieId\n1,1\n2,1\n", "two_mode=false", "1~1 2~1", NULL},
        {"userId,movieId\n1,1\n", "directed=true", "a:1>b:1 side[a|b]", NULL},
        {"plant,pollinator\nrose,bee\n", NULL, "bee-rose side[b|a]", NULL},
        {"gene,protein\nx,y\ny,x\n", NULL, "!AMBIGUOUS 0 two_mode=", NULL},
        {"user_id,friend_id\n1,2\n2,3\n3,1\n", NULL, "1~2 2~3 3~1", NULL},
        {"kunde,ware\n1,1\n2,1\n3,2\n", NULL, "!AMBIGUOUS 0 two_mode=", NULL},
        {"kunde,ware\n1,7\n2,7\n", NULL, "1~7 2~7", NULL},
        {"wer,wen\n1,2\n2,3\n3,1\n", NULL, "1~2 2~3 3~1", NULL},
        {"1 1\n2 1\n", "two_mode=true", "a:1-b:1 a:2-b:1 side[a|a|b]", NULL},
        {"1 1\n2\n", "format=adjlist two_mode=true", "a:1-b:1 a:2 side[a|a|b]", NULL},
        {"% bip unweighted\n1 1\n2 1\n", "two_mode=false directed=true", "1>1 2>1", NULL},
        {",a,b\na,0,1\nb,0,0\n", "two_mode=true", "a:a-b:b a:b b:a side[a|a|b|b]", NULL},
        {"*Vertices 2 1\n*Edges\n2 1\n*Partition side\n*Vertices 2\n7\n8\n", NULL, "1-2 side_2[7|8] side[a|b]",
         "\"renamed\":{\"side\":\"side_2\"}"},
        {"*Vertices 3 2\n*Edges\n1 2\n", NULL, "1-2 3", NULL},
        {"graph [ node [ id 1 bipartite 1 ] node [ id 2 bipartite 0 ] edge [ source 1 target 2 ] ]\n", "two_mode=true",
         "1-2 bipartite[1|0] side[b|a]", NULL},
        {"graph [ node [ id 1 ] edge [ source 1 target 1 ] ]\n", "two_mode=true", "!INVALID 0 one side", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

static void spellings(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"1,2.0\n2,3.0\n", NULL, "!AMBIGUOUS 0 merge_ids=", NULL},
        {"1,2.0\n2,3.0\n", "merge_ids=true", "1~2 2~3", NULL},
        {"1,2.0\n2,3.0\n", "merge_ids=false", "1~2.0 2~3.0", NULL},
        {"1.5e+10,7\n7,15000000000\n", "merge_ids=true", "7-15000000000", NULL},
        {"1e+05,7\n8,100000\n", NULL, "!AMBIGUOUS 0 '100000' and '1e+05'", NULL},
        {"1.0,2.0\n2.0,3.0\n", NULL, "1.0~2.0 2.0~3.0", NULL},
        {"1,1.0\n1.0,1.1\n", NULL, "1~1.0 1.0~1.1", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

static void attribute_tables(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"id,title\n1,x\n", NULL, "!AMBIGUOUS 0 side=a or side=b", NULL},
        {"id,title\n1,x\n2,y\n", "side=b", "title[||x]", NULL},
        {"id,title\na:2,x\n", NULL, "title[|x|]", NULL},
        {"id,side\n1,left\n", "side=a", "side_2[left||]", NULL},
        {"id,side,age\na:1,a,7\n", NULL, "age[7||]", NULL},
        {"id,age\n1.0,7\n", "side=a", "!AMBIGUOUS 0 merge_ids=true", NULL},
        {"id,age\n1.0,7\n", "side=a merge_ids=true", "age[7||]", NULL},
        {"Wer,Was\n1,2;3\n2,4;5\n", "side=a", "Was[2;3|4;5|]", NULL},
        {"id,age\nzed,7\n", "side=a", "!MALFORMED 0 such as 'zed', and the graph has ids such as 'a:1'", NULL},
        {"id,age\n", NULL, "!MALFORMED 0 no rows", NULL},
        {"id,age\n1,7\n", "side=c", "!INVALID 0 a or b", NULL},
    };
    check_attribute_cases("user,item\n1,1\n2,1\n", cases, COUNT_OF(cases));
    static const ReadCase sparse[] = {
        {"id,x,y\n9,p,\n3,q,\n", NULL, "x[|||q||||||p||] y[|||||||||||]", NULL},
        {"id,x\n1,p\n", "side=a", "!INVALID 0 two_mode=true", NULL},
    };
    check_attribute_cases("0 1\n2 3\n4 5\n6 7\n8 9\n10 11\n", sparse, COUNT_OF(sparse));
}

// Follows every choice to its end, and gives the most questions on the way.
static unsigned follow(Text file, json_t *given) {
    Run *run = test_run_new(1);
    ReadOptions options = {.question = json_object()};
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(given, name, value) {
        require(read_options_set(&options, name, json_string_value(value)));
    }
    ReadGraph graph;
    int descriptor = memory_file(file);
    bool read = read_graph(run, descriptor, &options, &graph);
    close(descriptor);
    read_graph_free(&graph);
    const json_t *choices = json_object_get(options.question, "choices");
    if (!read && (given || run->error.kind == ERROR_AMBIGUOUS) && json_array_size(choices) == 0) {
        test_fail(__FILE__, __LINE__, "a dead end: %s in\n%.*s", run->error.message, (int)file.size, file.data);
    }
    test_run_free(run);
    unsigned questions = 0;
    for (size_t i = 0; i < json_array_size(choices); i++) {
        unsigned further = follow(file, json_object_get(json_array_get(choices, i), "options"));
        questions = MAX(questions, 1 + further);
    }
    json_decref(options.question);
    return questions;
}

static void five_open_matters_take_three_questions(void **state) {
    (void)state;
    assert_int_equal(follow(text_of("zug,kunde,ware,wert\n7,1,1.0,-2\n9,2,1.0,5\n8,3,2.0,7\n5,1,3.0,4\n"), NULL), 3);
}

static void no_choice_is_a_dead_end(void **state) {
    (void)state;
    enum { TABLES = 60 };
    static const char *const names[] = {"wer", "was", "user", "item", "amount", "cost", "target", "type", ""};
    static const char *const cells[] = {"1", "2", "3", "2.0", "-4", "a", "b", "#c", "", "1500000000"};
    Run *run = test_run_new(1);
    unsigned asked = 0;
    for (unsigned seed = 0; seed < TABLES; seed++) {
        Random random = random_stream(1, seed);
        Buffer text = {.run = run};
        uint32_t width = 2 + random_below(&random, 3), rows = 3 + random_below(&random, 4);
        for (uint32_t i = 0; i < width * rows; i++) {
            uint32_t cell = (seed + i % width * 3 + random_below(&random, 3)) % COUNT_OF(cells);
            buffer_printf(&text, "%s%c",
                          i < width && seed % 2 ? names[random_below(&random, COUNT_OF(names))] : cells[cell],
                          (i + 1) % width ? ',' : '\n');
        }
        unsigned questions = follow((Text){text.data, text.size}, NULL);
        require(questions <= 3);
        asked += questions > 0;
        buffer_free(&text);
    }
    require(asked >= TABLES / 10);
    test_run_free(run);
}

// Random one-mode graphs as programs write them, sorted or not, with small whole weights that look like ids.
static void ordinary_files_ask_nothing(void **state) {
    (void)state;
    enum { GRAPHS = 120 };
    static const char *const headers[] = {"", "source target weight\n", "a b w\n"};
    Run *run = test_run_new(1);
    for (unsigned seed = 0; seed < GRAPHS; seed++) {
        Random random = random_stream(2, seed);
        Buffer text = {.run = run};
        uint32_t vertices = 8U << seed % 8, edges = MIN(1500, vertices * (2 + random_below(&random, 5)));
        buffer_append_text(&text, headers[seed % COUNT_OF(headers)]);
        for (uint32_t i = 0; i < edges; i++) {
            uint32_t source = seed / 8 % 2 ? i * vertices / edges : random_below(&random, vertices);
            uint32_t target = (source + 1 + random_below(&random, vertices - 1)) % vertices;
            buffer_printf(&text, "%u %u %u\n", source, target, 1 + random_below(&random, 3 + seed % 5 * 5));
        }
        ReadGraph graph;
        require_ok(run, read_text(run, (Text){text.data, text.size}, NULL, &graph));
        require(graph.graph.edges.weights && !graph.graph.ids.sides);
        read_graph_free(&graph);
        buffer_free(&text);
    }
    test_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ends),
        cmocka_unit_test(headers_and_marks),
        cmocka_unit_test(weights),
        cmocka_unit_test(sides),
        cmocka_unit_test(spellings),
        cmocka_unit_test(attribute_tables),
        cmocka_unit_test(five_open_matters_take_three_questions),
        cmocka_unit_test(no_choice_is_a_dead_end),
        cmocka_unit_test(ordinary_files_ask_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
