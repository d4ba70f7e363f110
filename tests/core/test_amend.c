// Adding a file's rows to a graph, and removing its pairs.
#include "core/base/random.h"
#include "core/io/read.h"
#include "tests/support/check.h"
#include "tests/support/memory_file.h"

#include <stdio.h>
#include <unistd.h>

// `query` is as in an address. With a base, the file amends it.
static bool read_text(Run *run, Text content, const char *query, const ReadGraph *base, const ReadGraph *first,
                      ReadGraph *out) {
    char words[200], *rest = words;
    snprintf(words, sizeof words, "%s", query);
    ReadOptions options = {0};
    bool remove = false;
    for (char *value = NULL; (value = strsep(&rest, "&")) && *value;) {
        const char *name = strsep(&value, "=");
        remove |= !read_options_set(&options, name, value);
    }
    int file = memory_file(content);
    bool ok = false;
    if (base) {
        bool both_ways = json_is_true(json_object_get(first->precedent, "both_ways"));
        Amendment amendment = {{base->graph, base->ledger, both_ways}, first->reading, first->precedent, remove};
        ok = read_amendment(run, file, &options, &amendment, out);
    } else {
        ok = read_graph(run, file, &options, out);
    }
    close(file);
    return ok;
}

// A graph as its files are added one by one.
typedef struct {
    ReadGraph first, amended;
} Chain;

static const ReadGraph *chain_end(const Chain *chain) {
    return chain->amended.reading ? &chain->amended : &chain->first;
}

static bool chain_add(Run *run, Chain *chain, Text content, const char *query) {
    if (!chain->first.reading) {
        return read_text(run, content, query, NULL, NULL, &chain->first);
    }
    ReadGraph next;
    bool ok = read_text(run, content, query, chain_end(chain), &chain->first, &next);
    if (next.graph.edges.rows) {
        read_graph_free(&chain->amended);
        chain->amended = next;
    } else {
        read_graph_free(&next);
    }
    return ok;
}

static void chain_free(Chain *chain) {
    read_graph_free(&chain->first);
    read_graph_free(&chain->amended);
}

// All that a graph holds: "a b:2 | c" has an edge of weight 2 and the isolated vertex c.
static void describe(const Graph *graph, Buffer *out) {
    const Csr *edges = &graph->edges;
    require(edges->offsets);
    bool *linked = memory_zeroed(out->run, edges->rows, sizeof *linked);
    for (uint64_t edge = 0; edge < csr_entries(edges); edge++) {
        uint32_t source = csr_row_of(edges, edge), target = edges->columns[edge];
        Text from = strings_at(&graph->ids.names, source), to = strings_at(&graph->ids.names, target);
        buffer_printf(out, "%.*s%c%.*s", (int)from.size, from.data, "?->"[graph->direction], (int)to.size, to.data);
        buffer_printf(out, edges->weights ? ":%.17g " : " ", csr_weight(edges, edge));
        linked[source] = linked[target] = true;
    }
    buffer_append_byte(out, '|');
    for (uint32_t vertex = 0; vertex < edges->rows; vertex++) {
        Text id = strings_at(&graph->ids.names, vertex);
        if (!linked[vertex]) {
            buffer_printf(out, " %.*s", (int)id.size, id.data);
        }
    }
    for (uint32_t vertex = 0; graph->ids.sides && vertex < edges->rows; vertex++) {
        buffer_append_text(out, SIDE_NAMES[graph->ids.sides[vertex]]);
    }
    buffer_append_byte(out, 0);
    memory_free(linked);
}

typedef struct {
    const char *files[3][2]; // each with its query
    const char *outcome;     // the graph as `describe` has it, or '!' and words of the refusal
} Case;

#define GRAPHML(direction, source, target)                                                       \
    "<graphml><graph edgedefault='" direction "'><node id='" source "'/><node id='" target "'/>" \
    "<edge source='" source "' target='" target "'/></graph></graphml>"

// clang-format off
static const Case CASES[] = {
    // The first upload has fixed the direction.
    {{{"a b\n", ""}, {"b a\n", ""}}, "a?b b?a |"},
    {{{"a b\n", "directed=true"}, {"b c\n", "directed=false"}}, "!is directed"},
    {{{"a b\n", ""}, {"b c\n", "directed=true"}}, "!does not say"},
    {{{GRAPHML("undirected", "a", "b"), ""}, {GRAPHML("directed", "b", "c"), ""}}, "!have a direction"},
    {{{GRAPHML("undirected", "a", "b"), ""}, {GRAPHML("directed", "c", "b"), "directed=false"}}, "a-b b-c |"},
    {{{GRAPHML("directed", "a", "b"), ""}, {GRAPHML("undirected", "b", "c"), ""}}, "a>b b>c c>b |"},
    {{{"a b\n", "directed=true"}, {GRAPHML("undirected", "b", "c"), ""}}, "a>b b>c |"},
    {{{"a b\nb a\n", ""}, {"c b\nb a\n", ""}}, "a-b:2 b-c:1 |"},
    {{{"a b\nb a\n", ""}, {"c b\n", ""}, {"b c\n", ""}}, "a-b b-c |"},
    {{{"b a\nb c\n", "directed=false"}, {"a b\n", ""}, {"c b\n", ""}}, "a-b b-c |"},
    {{{"a b 0.1\na b 0.7\nb a 0.7\nb a 0.1\n", ""}, {"a b 0.2\nb a 0.2\n", ""}}, "a-b |"},
    // And the sides and the ids.
    {{{"user,film\nann,up\n", ""}, {"bob,up\n", ""}}, "ann-up bob-up |aab"},
    {{{"user,film\nann,up\n", ""}, {"up,it\n", ""}}, "!is on side b"},
    {{{"user,film\nann,up\n", ""}, {"user,film\nit,it\n", ""}}, "!would need a prefix"},
    {{{"user,film\n1,1\n", ""}, {"2,3\n", ""}, {"a:1,b:3\n", ""}}, "a:1-b:1 a:1-b:3 a:2-b:3 |aabb"},
    {{{"1 2\n", "two_mode=false"}, {"user,film\n2,1\n", ""}}, "1?2 2?1 |"},
    {{{"a b\n", ""}, {"c d\n", "two_mode=true"}}, "!is one-mode"},
    {{{"e\xcc\x81 b\n", ""}, {"\xc3\xa9 c\n", ""}}, "!other Unicode"},
    {{{"\xc3\xa9 b\n", ""}, {"e\xcc\x81 c\n", ""}}, "\xc3\xa9?b \xc3\xa9?c |"},
    {{{"1 2\n", ""}, {"2.0 3\n", ""}}, "!two spellings"},
    {{{"1 2\n", ""}, {"2.0 3\n", "merge_ids=true"}}, "1?2 2?3 |"},
    {{{"1.0 2\n", ""}, {"1 3\n", "merge_ids=true"}}, "!would change"},
    // Rows that are unclear alone are read as the first file was.
    {{{"from,to,km\na,b,2\n", "weight=km"}, {"to,km,from\nc,3,b\n", ""}, {"c,d,1999\n", ""}}, "a?b:2 b?c:3 c?d:1999 |"},
    {{{"from,to,km\na,b,2\n", "weight=none"}, {"from,to,weight\nb,c,3\n", ""}}, "a?b b?c |"},
    {{{"x,n,y\na,7,b\n", "source=x&target=y&weight=none"}, {"x,n,y\nb,8,c\n", ""}, {"c,9,d\n", ""}}, "a?b b?c c?d |"},
    {{{"a b x\n", "source=1&target=2"}, {"b c 5\n", ""}}, "a?b b?c |"},
    {{{"1 2\n", ""}, {"x 1\n3 4\n", ""}}, "1?2 3?4 x?1 |"},
    {{{"1 2\n", ""}, {"foo bar\n3 4\n", ""}}, "!first file had none"},
    {{{"a b\n", ""}, {"p q\na c\nb c\nc d\n", ""}}, "a?b a?c b?c c?d p?q |"},
    {{{"1 2\n", ""}, {"source,target,weight\n2,3,4\n", ""}}, "1?2:1 2?3:4 |"},
    {{{"5 6 1\n", ""}, {"0 1 1\n1 0 1\n1 1 0\n", ""}}, "0?1 1?0 5?6 |"},
    {{{"to from\n", "header=false"}, {"from to\n", ""}}, "from?to to?from |"},
    {{{"a;b\n", ""}, {"x,y;b\n", ""}}, "a?b x,y?b |"},
    {{{"a b c\n", "format=adjlist"}, {"c d e\n", ""}}, "a?b a?c c?d c?e |"},
    {{{"a b -1\n", "negative=abs"}, {"b c -2\n", ""}}, "a?b:1 b?c:2 |"},
    {{{"{\"links\": [{\"source\": \"a\", \"target\": \"b\", \"km\": 2}]}", "weight=km"},
      {"{\"links\": [{\"source\": \"b\", \"target\": \"c\", \"km\": 3}]}", ""}}, "a?b:2 b?c:3 |"},
    // Nothing to add.
    {{{"from,to\na,b\n", ""}, {"from,to\n", ""}, {"# none today\n", ""}}, "a?b |"},
    {{{"a b\n", ""}, {"", ""}, {"{\"edges\": []}", ""}}, "a?b |"},
    {{{"a b\n", ""}, {"[]", ""}, {"\n", "remove"}}, "a?b |"},
    {{{"a b 2\n", ""}, {"b c 0\n", ""}}, "a?b:2 | c"},
    // Removal.
    {{{"a b 2\nb a 3\nb c 1\n", "directed=true"}, {"a b 0\nb a -1\nc b 1\nq r 1\n", "remove"}}, "b>c | a"},
    {{{"a b 0.1\nb a 0.2\nc b 2\n", "directed=false"}, {"b a\n", "remove"}, {"a b 3\n", ""}}, "a-b:3 b-c:2 |"},
    {{{"a b\n", ""}, {"a b\n", "remove"}, {"a b\n", "remove"}}, "| a b"},
    {{{"a b\n", ""}, {"a b\n", "remove"}, {"b c\n", ""}}, "b?c | a"},
    {{{"user,film\nann,up\nbob,up\n", ""}, {"up,ann\n", "remove"}}, "bob-up | annaab"},
    {{{"user,film\n1,1\n1,2\n2,1\n", ""}, {"1,2\n", "remove"}, {"a:2,b:1\n", "remove"}}, "a:1-b:1 | a:2 b:2aabb"},
};
// clang-format on

static bool follow_case(Run *run, const Case *test, Chain *chain) {
    for (size_t i = 0; i < COUNT_OF(test->files) && test->files[i][0] && run_ok(run); i++) {
        chain_add(run, chain, text_of(test->files[i][0]), test->files[i][1]);
    }
    return run_ok(run);
}

static void files_amend_as_the_rules_say(void **state) {
    (void)state;
    size_t wrong = 0;
    for (const Case *test = CASES; test < CASES + COUNT_OF(CASES); test++) {
        Run *run = test_run_new(1);
        Chain chain = {0};
        Buffer text = {.run = run};
        if (follow_case(run, test, &chain)) {
            describe(&chain_end(&chain)->graph, &text);
        }
        const char *outcome = text.data ? text.data : run->error.message;
        if (test->outcome[0] == '!' ? !strstr(outcome, test->outcome + 1) : strcmp(outcome, test->outcome) != 0) {
            print_error("wanted %s, got %s\n", test->outcome, outcome);
            wrong++;
        }
        buffer_free(&text);
        chain_free(&chain);
        test_run_free(run);
    }
    assert_int_equal(wrong, 0);
}

enum { MOST_ROWS = 40, ID_SIZE = 8 };

typedef struct {
    char source[ID_SIZE], target[ID_SIZE];
    double weight;
} Row;

typedef struct {
    const char *head, *row, *between, *tail;
} Form;

// Each row takes a source, a target and a weight.
static const Form FORMS[] = {
    {"source,target,weight\n", "%s,%s,%g\n", "", ""},
    {"", "%s %s %g\n", "", ""},
    {"# a comment\nfrom\tto\tweight\n", "%s\t%s\t%g\n", "", ""},
    {"", "{\"source\": \"%s\", \"target\": \"%s\", \"weight\": %g}\n", "", ""},
    {"{\"edges\": [", "[\"%s\", \"%s\", %g]", ",", "]}"},
    {"<gexf><graph defaultedgetype='directed'><edges>", "<edge source='%s' target='%s' weight='%g'/>", "",
     "</edges></graph></gexf>"},
};

static Text write_rows(const Form *form, const Row *rows, size_t count, Buffer *out) {
    out->size = 0;
    buffer_append_text(out, form->head);
    for (size_t i = 0; i < count; i++) {
        buffer_append_text(out, i ? form->between : "");
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
        buffer_printf(out, form->row, rows[i].source, rows[i].target, rows[i].weight);
    }
    buffer_append_text(out, form->tail);
    return (Text){out->data, out->size};
}

// Few vertices, so that rows repeat, reverse and loop. Some sets of rows list every edge both ways.
static size_t make_rows(Random *random, bool two_mode, Row rows[MOST_ROWS]) {
    static const char *const IDS[] = {"1", "2", "10", "9", "-3", "007", "1.0", "b", "é"};
    static const double WEIGHTS[][4] = {{1, 1, 1, 1}, {1, 2, 0, 7}, {1, 0.5, 3, 0.25}, {0.1, 0.7, 0.3, 1e-3}};
    const double *weights = WEIGHTS[random_below(random, COUNT_OF(WEIGHTS))];
    uint32_t ids = 2 + random_below(random, COUNT_OF(IDS) - 1), count = 2 + 2 * random_below(random, MOST_ROWS / 2);
    bool both_ways = !two_mode && random_below(random, 3) == 0, apart = two_mode && random_below(random, 2);
    uint32_t place[MOST_ROWS];
    for (uint32_t i = 0; i < count; i++) {
        place[i] = i;
    }
    random_shuffle(random, place, count);
    for (uint32_t i = 0; i < count; i++) {
        Row *row = &rows[place[i]];
        const Row *twin = both_ways && i % 2 ? &rows[place[i - 1]] : NULL;
        snprintf(row->source, ID_SIZE, "%.6s", twin ? twin->target : IDS[random_below(random, ids)]);
        snprintf(row->target, ID_SIZE, "%.6s%s", twin ? twin->source : IDS[random_below(random, ids)],
                 apart ? "x" : "");
        row->weight = twin ? twin->weight : weights[random_below(random, 4)];
    }
    if (two_mode && !apart) { // the first file must show that the ids need prefixes
        memcpy(rows->target, rows->source, ID_SIZE);
    }
    return count;
}

static void check_pieces_against_whole(Run *run, uint64_t seed) {
    Random random = random_stream(seed, 0);
    bool two_mode = seed % 4 == 0;
    Row rows[MOST_ROWS];
    size_t count = make_rows(&random, two_mode, rows);
    char query[100];
    snprintf(query, sizeof query, "merge_ids=false&directed=%s&two_mode=%s", seed % 3 ? "false" : "true",
             two_mode ? "true" : "false");
    SCOPED(buffer_free) Buffer file = {.run = run};
    SCOPED(chain_free) Chain whole = {0};
    SCOPED(chain_free) Chain pieces = {0};
    require_ok(run, chain_add(run, &whole, write_rows(FORMS, rows, count, &file), query));
    for (size_t done = 0, size = 0; done < count; done += size) {
        size = 1 + random_below(&random, (uint32_t)MIN(count - done, 12));
        const Form *form = &FORMS[random_below(&random, COUNT_OF(FORMS))];
        bool plain = form == &FORMS[1]; // alone, a few such rows may be a table
        char own[180];
        snprintf(own, sizeof own, "%s&%s", query, plain ? "format=edges&header=false&source=1&target=2&weight=3" : "");
        if (done && plain && !json_object_get(pieces.first.precedent, "columns")) {
            form = FORMS;
        }
        if (!chain_add(run, &pieces, write_rows(form, rows + done, size, &file), done ? "" : own)) {
            test_fail(__FILE__, __LINE__, "seed %d: %s\n%.*s", (int)seed, run->error.message, (int)file.size,
                      file.data);
        }
    }
    SCOPED(buffer_free) Buffer wanted = {.run = run};
    file.size = 0;
    describe(&whole.first.graph, &wanted);
    describe(&chain_end(&pieces)->graph, &file);
    if (strcmp(file.data, wanted.data) != 0) {
        test_fail(__FILE__, __LINE__, "seed %d: wanted\n%s\nand got\n%s", (int)seed, wanted.data, file.data);
    }
    require(chain_end(&pieces)->graph.ids.numeric == whole.first.graph.ids.numeric);
}

static void pieces_equal_one_file_of_all_the_rows(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    for (uint64_t seed = 0; seed < 600; seed++) {
        check_pieces_against_whole(run, seed);
    }
    test_run_free(run);
}

// Enough edges for several blocks and threads.
static void a_large_graph_does_too(void **state) {
    (void)state;
    enum { ROWS = 150000, ADDED = 100, VERTICES = 2000 };
    Run *run = test_run_new(3);
    Buffer file = {.run = run};
    Random random = random_stream(1, 0);
    size_t cut = 0;
    for (uint32_t row = 0; row < ROWS + ADDED; row++) {
        cut = row == ROWS ? file.size : cut;
        uint32_t vertices = row < ROWS ? VERTICES : 2 * VERTICES, source = random_below(&random, vertices);
        buffer_printf(&file, "%u %u 0.%u\n", source, random_below(&random, vertices), 1 + row % 9);
    }
    Chain whole = {0}, pieces = {0};
    require_ok(run, chain_add(run, &whole, (Text){file.data, file.size}, "directed=false") &&
                        chain_add(run, &pieces, (Text){file.data, cut}, "directed=false") &&
                        chain_add(run, &pieces, (Text){file.data + cut, file.size - cut}, ""));
    const Csr *wanted = &whole.first.graph.edges, *got = &pieces.amended.graph.edges;
    require(got->rows == wanted->rows);
    assert_memory_equal(got->offsets, wanted->offsets, (wanted->rows + 1) * sizeof *got->offsets);
    assert_memory_equal(got->columns, wanted->columns, csr_entries(wanted) * sizeof *got->columns);
    assert_memory_equal(got->weights, wanted->weights, csr_entries(wanted) * sizeof *got->weights);
    chain_free(&whole);
    chain_free(&pieces);
    buffer_free(&file);
    test_run_free(run);
}

static bool try_case(Run *run, void *test) {
    SCOPED(chain_free) Chain chain = {0};
    return follow_case(run, test, &chain);
}

static void a_failed_allocation_leaks_nothing(void **state) {
    (void)state;
    static const Case TRIED[] = {
        {{{"a b 0.1\nb a 0.1\n", ""}, {"c b 0.2\nb a 1\n", ""}, {"b c\n", "remove"}}, ""},
        {{{"user,film\n1,1\n1,1\n", ""}, {"2,3\n", ""}, {"2,3\n", ""}}, ""},
        {{{"b a\nb a\na b\n", "directed=false"}, {"c b\n", ""}}, ""},
    };
    for (size_t i = 0; i < COUNT_OF(TRIED); i++) {
        check_allocation_failures(try_case, (void *)&TRIED[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_amend_as_the_rules_say),
        cmocka_unit_test(pieces_equal_one_file_of_all_the_rows),
        cmocka_unit_test(a_large_graph_does_too),
        cmocka_unit_test(a_failed_allocation_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
