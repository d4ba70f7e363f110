// Files as other programs export them: workbooks, sparse matrices, JSON Lines and dialects of the older formats.
#include "tests/support/read_cases.h"
#include "tests/support/zip_parts.h"

#include <stdio.h>
#include <stdlib.h>

static bool just_read(Run *run, void *zip) {
    ReadGraph graph;
    bool ok = read_text(run, *(Text *)zip, NULL, &graph);
    read_graph_free(&graph);
    return ok;
}

static void check_parts(Text parts, const ReadCase *about, bool fail_allocations) {
    Text zip = zip_parts(parts);
    check_read_bytes(zip, about->options, about->expected, about->reading);
    if (fail_allocations) {
        check_allocation_failures(just_read, &zip);
    }
    free((char *)zip.data);
}

#define SHARED(n) "<c t='s'><v>" #n "</v></c>"
#define NUMBER(n) "<c><v>" #n "</v></c>"
#define INLINE(text) "<c t='inlineStr'><is><t>" text "</t></is></c>"
#define ROWS(rows) "<worksheet><sheetData>" rows "</sheetData></worksheet>"
#define SECOND_SHEET "@@b.xml\n" ROWS("<row>" NUMBER(8) NUMBER(9) "</row>")

static void workbooks(void **state) {
    (void)state;
    static const char book[] =
        "@@xl/_rels/workbook.xml.rels\n<R><Relationship Id='1' Type='/worksheet' Target='a.xml'/><Relationship Id='2' "
        "Type='/worksheet' Target='/b.xml'/><Relationship Id='3' Type='/sharedStrings' Target='t.xml'/><Relationship "
        "Id='4' Type='/styles' Target='s.xml'/></R>"
        "@@xl/workbook.xml\n<workbook><sheet name='one' r:id='1'/><sheet name='links' r:id='2'/></workbook>"
        "@@xl/t.xml\n<sst><si><t>from</t></si><si><r><t>t</t></r><r><t>o</t></r><rPh><t>x</t></rPh></si></sst>"
        "@@xl/s.xml\n<s><numFmts><numFmt numFmtId='164' formatCode='0 \"days\"'/></numFmts><cellXfs><xf "
        "numFmtId='164'/><xf numFmtId='14'/></cellXfs></s>@@xl/a.xml\n";
    static const ReadCase cases[] = {
        {ROWS("<row>" SHARED(0) SHARED(1) INLINE("weight") "</row><row>" INLINE("a, \"b\"") NUMBER(7)
                  NUMBER(2.5) "</row>"),
         NULL, "a, \"b\"~7=2.5", "\"compression\":\"xlsx\",\"member\":\"one\""},
        {"<w><dimension ref='B3:D4'/><sheetData><row r='3'><c r='C3' t='s'><v>0</v></c>" SHARED(1) "</row><row>" INLINE(
             "x") NUMBER(1) NUMBER(2) "</row></sheetData></w>",
         NULL, "1~2", NULL},
        {ROWS("<row><c s='1'><v>45292</v></c><c s='0'><v>45292</v></c></row>"), NULL, "2024-01-01~45292", NULL},
        {ROWS("<row>" INLINE("a_x000A_b") "<c t='b'><v>1</v></c></row>"), NULL, "a\nb~TRUE", NULL},
        {ROWS("<row>" INLINE("Notes") "</row>") SECOND_SHEET, NULL, "8~9", NULL},
        {ROWS("<row><c r='A1'/></row>") SECOND_SHEET, NULL, "8~9", "\"member\":\"links\""},
        {ROWS("<row>" NUMBER(1) NUMBER(2) "</row>") SECOND_SHEET, NULL, "!AMBIGUOUS 0 member=", NULL},
        {ROWS("<row>" NUMBER(1) NUMBER(2) "</row>") SECOND_SHEET, "member=links", "8~9", NULL},
        {ROWS(""), "member=3", "!INVALID 0 from 1 to 2", NULL},
        {ROWS(""), NULL, "!MALFORMED 0 no cells", NULL},
        {ROWS(""), "delimiter=tab", "!INVALID 0 workbook", NULL},
        {ROWS("<row>" NUMBER(1) NUMBER(2) "</row><row r='9'>" NUMBER(1) "</row>"), NULL, "!MALFORMED 9 no target",
         NULL},
        {ROWS("<row>" SHARED(2) "</row>"), NULL, "!MALFORMED 1 lacks", NULL},
        {ROWS("<row r='1048577'/>"), NULL, "!LIMIT 0 1048576", NULL},
        {ROWS("<row><c r='XFE1'/></row>"), NULL, "!LIMIT 1 16384", NULL},
        {"<!DOCTYPE w [<!ENTITY a 'b'>]><w/>", NULL, "!MALFORMED 1 entities", NULL},
    };
    for (const ReadCase *about = cases; about < cases + COUNT_OF(cases); about++) {
        char parts[2048];
        snprintf(parts, sizeof parts, "%s%s", book, about->input);
        check_parts(text_of(parts), about, about == cases);
    }
}

// Each item is a digit, or '-' for -1, in two bytes; "format" is letters.
static void add_array(Buffer *parts, const char *name, const char *items) {
    char header[96];
    bool text = strcmp(name, "format") == 0;
    int size = snprintf(header, sizeof header, "{'descr': '%s', 'fortran_order': False, 'shape': (%zu,), }\n",
                        text ? "|S3" : ">i2", text ? 1 : strlen(items));
    buffer_printf(parts, "@@%s.npy\n\x93NUMPY\1%c%c%c%s%s", name, 0, size, 0, header, text ? items : "");
    for (; !text && *items; items++) {
        buffer_append(parts, *items == '-' ? "\xff\xff" : (char[]){0, (char)(*items - '0')}, 2);
    }
}

static void sparse_matrices(void **state) {
    (void)state;
    static const struct {
        const char *format, *shape, *outer, *inner, *data, *expected;
    } cases[] = {
        {"csr", "33", "0122", "12", "35", "0>1=3 1>2=5"},
        {"csc", "33", "0122", "12", "35", "1>0=3 2>1=5"},
        {"coo", "33", "01", "10", "22", "0-1=2 2"},
        {"csc", "12", "001", "0", "4", "a:0-b:1=4 b:0 side[a|b|b]"},
        {"coo", "22", "0", "1", "-", "!AMBIGUOUS 0 -1 is negative"},
        {"coo", "22", "0", "2", "1", "!MALFORMED 0 index 2"},
        {"csr", "22", "021", "01", "11", "!MALFORMED 0 index 1"},
        {"csr", "22", "011", "01", "11", "!MALFORMED 0 too many"},
        {"csr", "22", "01", "0", "1", "!MALFORMED 0 too few"},
        {"dia", "22", "0", "0", "1", "!MALFORMED 0 tocsr"},
    };
    Run *run = test_run_new(1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer parts = {.run = run};
        bool listed = strcmp(cases[i].format, "coo") == 0;
        add_array(&parts, "format", cases[i].format);
        add_array(&parts, "shape", cases[i].shape);
        add_array(&parts, listed ? "row" : "indptr", cases[i].outer);
        add_array(&parts, listed ? "col" : "indices", cases[i].inner);
        add_array(&parts, "data", cases[i].data);
        check_parts((Text){parts.data, parts.size}, &(ReadCase){.expected = cases[i].expected}, i == 0);
        buffer_free(&parts);
    }
    test_run_free(run);
}

static void matrices_with_a_list_of_nodes(void **state) {
    (void)state;
    static const struct {
        const char *shape, *rows, *columns, *nodes, *options, *expected;
    } cases[] = {
        {"33", "0", "1", "[\"b\", 7, \"lone\"]", NULL, "b~7=2 lone"},
        {"22", "1", "0", "[{\"id\": 9, \"data\": {\"id\": \"x\"}}, 5]", "directed=true", "5>9=2 id[|x]"},
        {"21", "0", "0", "[\"u\", \"v\", \"f\"]", NULL, "f-u=2 v side[b|a|a]"},
        {"11", "0", "0", "[1, 1]", NULL, "a:1-b:1=2 side[a|b]"},
        {"11", "0", "0", "[1, {\"id\": 2, \"age\": 3}]", NULL, "!MALFORMED 0 only ids"},
        {"22", "0", "1", "[1, 1]", NULL, "!MALFORMED 0 two vertices have the id '1'"},
        {"23", "0", "1", "[1, 2]", NULL, "!MALFORMED 0 lists 2 nodes for a 2 by 3"},
        {"22", "0", "1", "{}", NULL, "!MALFORMED 0 lists 0 nodes"},
        {"22", "0", "1", "[1, 2]} {", NULL, "!MALFORMED 1 the end of the file"},
    };
    Run *run = test_run_new(1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer parts = {.run = run};
        add_array(&parts, "format", "coo");
        add_array(&parts, "shape", cases[i].shape);
        add_array(&parts, "row", cases[i].rows);
        add_array(&parts, "col", cases[i].columns);
        add_array(&parts, "data", "2");
        buffer_printf(&parts, "@@nodes.json\n{\"weight\": \"km\", \"nodes\": %s}", cases[i].nodes);
        const char *reading = i == 0 ? "\"weight\":\"km\"" : NULL;
        check_parts((Text){parts.data, parts.size}, &(ReadCase){NULL, cases[i].options, cases[i].expected, reading},
                    i <= 2);
        buffer_free(&parts);
    }
    test_run_free(run);
}

static void json_records(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"{\"source\": \"a\", \"target\": \"b\"}\n", NULL, "a~b", "\"format\":\"jsonl\""},
        {"{\"object\": \"b\", \"n_calls\": 2, \"subject\": \"a\"}\n\n{\"subject\": \"b\", \"object\": \"c\"}\n", NULL,
         "a~b=2 b~c", NULL},
        {"[\"a\", \"b\", 2]\n[\"b\", \"c\"]\n", NULL, "a~b=2 b~c", NULL},
        {"[{\"user\": 1, \"item\": 1}]\n", NULL, "a:1-b:1 side[a|b]", NULL},
        {"{\"id\": 1, \"note\": \"x\"}\n{\"id\": 2, \"note\": \"y\"}\n", NULL, "!AMBIGUOUS 1 source=", NULL},
        {"{\"from\": 1, \"to\": 2, \"km\": 3}\n{\"from\": 2, \"to\": 3, \"km\": 9}\n", NULL, "!AMBIGUOUS 1 weight=km",
         NULL},
        {"{\"from\": 1, \"to\": 2}\n{\"from\": 2}\n", NULL, "!MALFORMED 2 no 'to'", NULL},
        {"{\"from\": 1, \"to\": 2}\n{\"from\": 2,\n", NULL, "!MALFORMED 3 cut short", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

static void dialects(void **state) {
    (void)state;
    static const char igraph[] =
        "<graphml><key id='v' for='node' attr.name='name'/><graph><node id='n0'><data key='v'>y</data></node><node "
        "id='n1'><data key='v'>x</data></node><edge source='n0' target='n1'/></graph></graphml>\n";
    static const ReadCase cases[] = {
        {igraph, NULL, "y~x", "\"ids\":\"name\""},
        {igraph, "names_as_ids=false", "n0~n1 name[y|x]", NULL},
        {"graph [ node [ id 1 label \"&Eacute;t&eacute; &euro;&nope;\" ] ]\n", NULL, "Été €&nope;", NULL},
        {"%%MatrixMarket matrix coordinate unsigned-integer general\n2 2 1\n1 2 3\n", NULL, "1>2=3", NULL},
        {"*Vertices 2\n0 a\n1 b\n*Links\n0 1 2\n", NULL, "a~b=2", NULL},
        {"*Vertices 3\n*Bipartite 3\n1 3\n3 2\n", NULL, "1-3 2-3 side[a|a|b]", NULL},
        {"*Bipartite 5\n1 5\n6 1\n", NULL, "1-5 1-6 side[a|b|b]", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
    static const char xml[] = "<?xml version='1.0' encoding='UTF-16'?><graphml><node id='\xe9'/></graphml>";
    for (size_t big_endian = 0; big_endian < 2; big_endian++) {
        char wide[2 * sizeof xml] = {0};
        wide[big_endian] = '\xff';
        wide[!big_endian] = '\xfe';
        for (size_t i = 0; xml[i]; i++) {
            wide[2 + 2 * i + big_endian] = xml[i];
        }
        check_read_bytes((Text){wide, sizeof wide}, NULL, "é", NULL);
        check_read_bytes((Text){wide + 2, sizeof wide - 2}, NULL, "é", NULL);
    }
}

static void other_formats_are_named_with_a_remedy(void **state) {
    (void)state;
    static const ReadCase cases[] = {
        {"PAR1\x15\x04", NULL, "!MALFORMED 0 read_parquet", NULL},
        {"MATLAB 5.0 MAT-file", NULL, "!MALFORMED 0 loadmat", NULL},
        {"graph { a -- b }\n", NULL, "!MALFORMED 1 gv2gml", NULL},
        {"% note\n4 2\n2 3\n1\n1\n\n", NULL, "!MALFORMED 1 METIS", NULL},
        {"3 2 1\n2 5\n1 5 3 7\n2 7\n", NULL, "!MALFORMED 1 i += 2", NULL},
        {"3 3\n2 3\n1 3\n1 2\n", "format=edges", "1~2 1~3 2~3 3~3", NULL},
        {"3 3\n2 3\n1 3\n2 1\n1 1\n", NULL, "1~1 1~3 2~1 2~3 3~3", NULL},
    };
    check_read_cases(cases, COUNT_OF(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workbooks),
        cmocka_unit_test(sparse_matrices),
        cmocka_unit_test(matrices_with_a_list_of_nodes),
        cmocka_unit_test(json_records),
        cmocka_unit_test(dialects),
        cmocka_unit_test(other_formats_are_named_with_a_remedy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
