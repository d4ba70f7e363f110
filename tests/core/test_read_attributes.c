// Attribute tables.
#include "tests/support/memory_file.h"
#include "tests/support/read_cases.h"

#include <unistd.h>

static void tables_of_named_vertices(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"id,size\nb,2\nzed,9\n#c,3\n# note\ne\u0301,4\n", NULL, "size[3||2|4]", "\"first_unknown_id\":\"zed\""},
        {"Report,\n\nsize ; ID\n2 ; a\n", NULL, "size[|2||]", NULL},
        {"Who,,What\nname,kind,size\na,x,1\n", NULL, "kind[|x||] size[|1||]", NULL},
        {"gene,\"long, note\"\na,\"x, \"\"y\"\"\"\n", NULL, "long, note[|x, \"y\"||]", NULL},
        {"a,1,x\nb,2,\n", NULL, "column_2[|1|2|] column_3[|x||]", NULL},
        {"#c,1\na,2\n", NULL, "column_2[1|2||]", NULL},
        {"# id\tsize\na\t1\n", NULL, "size[|1||]", NULL},
        {",size\na,1\n", NULL, "size[|1||]", NULL},
        {",name,size,\n0,a,1,\n1,b,2,\n", NULL, "size[|1|2|]", NULL},
        {"Id,Label,size\n1,a,5\n2,b,6\n", NULL, "Id[|1|2|] size[|5|6|]", NULL},
        {"\"size\" \"kind\"\n\"a\" 1 \"x y\"\n", NULL, "size[|1||] kind[|x y||]", NULL},
        {"id;size;note\na;1,5;1,5\nb;1.200;x\n", NULL, "size[|1.5|1200|] note[|1,5|x|]", NULL},
        {"id;size\na;1,5\nb;2.5\n", NULL, "size[|1,5|2.5|]", NULL},
        {"id,size\na,1\na,1\n", NULL, "size[|1||]", NULL},
        {"zed,1\na,2\n", "header=false", "column_2[|2||]", NULL},
        {"id,name\na,caf\xe9\n", "encoding=latin1", "name[|café||]", NULL},
        {"id,size\na,1\na,2\n", NULL, "!MALFORMED 3 earlier row", NULL},
        {"id,size,size\na,1,2\n", NULL, "!MALFORMED 1 two columns", NULL},
        {"id,name\na,Ash, J\n", NULL, "!MALFORMED 2 3 cells", NULL},
        {"id,size\n,1\n", NULL, "!MALFORMED 2 no id", NULL},
        {"id\na\n", NULL, "!MALFORMED 1 no column besides", NULL},
        {"{\"a\": 1}\n", NULL, "!MALFORMED 0 delimited table", NULL},
    };
    check_attribute_cases("a,b\nb,#c\né,a\n", cases, COUNT_OF(cases));
}

static void tables_of_numbered_vertices(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"2 x\n0 y\n", NULL, "column_2[y||x]", NULL},
        {"9 z\n0 y\n", NULL, "column_2[y||]", NULL},
        {",kind\n0,x\n2,y\n", NULL, "kind[x||y]", NULL},
        {",id,kind\n0,2,x\n1,0,y\n", NULL, "kind[y||x]", NULL},
        {",node,kind\n0,2,x\n1,0,y\n", NULL, "kind[y||x]", NULL},
        {",group\n0,2\n1,1\n2,0\n", NULL, "group[2|1|0]", NULL},
    };
    check_attribute_cases("0 1\n1 2\n", cases, COUNT_OF(cases));
}

static void rows_are_counted_and_their_vertices_marked(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    ReadGraph graph;
    ReadAttributes table;
    int file = memory_file(text_of("id,size\nc,\nzed,1\na,2\n"));
    require_ok(run, read_text(run, text_of("a b\nb c\n"), NULL, &graph));
    require_ok(run, read_attributes(run, file, &(ReadOptions){0}, &graph.graph.ids, &table));
    require(table.matched == 2 && table.unknown == 1);
    require(table.mentioned[0] && !table.mentioned[1] && table.mentioned[2]);
    close(file);
    read_attributes_free(&table);
    read_graph_free(&graph);
    test_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_of_named_vertices),
        cmocka_unit_test(tables_of_numbered_vertices),
        cmocka_unit_test(rows_are_counted_and_their_vertices_marked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
