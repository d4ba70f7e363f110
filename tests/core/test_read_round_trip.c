// Random graphs, written in every format and read back; and the fast number parsers against plain ones.
#include "tests/support/read_anything.h"
#include "tests/support/read_cases.h"

#include "core/base/random.h"
#include "core/graph/key.h"
#include "core/io/number.h"

#include <stdio.h>
#include <stdlib.h>

enum { NAME_SIZE = 48 };

typedef enum { NAMES_DENSE, NAMES_SPARSE, NAMES_LONG, NAMES_PLAIN, NAMES_AWKWARD, NAME_STYLES } NameStyle;

// Every vertex has an edge, no edge repeats, and some edge has no reverse.
typedef struct {
    uint32_t vertices;
    size_t count;
    Arc *arcs;
    double *weights;
    bool directed;
    NameStyle style;
} Model;

typedef struct {
    char text[NAME_SIZE];
} Name;

static Name name_of(const Model *model, uint32_t vertex) {
    static const char *const awkward[] = {"a, b", "\"q\"", "#é", "x\ny", "<&>", "0", "🙂;", "back\\"};
    unsigned long long number = vertex + 1;
    Name name;
    if (model->style == NAMES_AWKWARD) {
        snprintf(name.text, NAME_SIZE, "%s%llu", awkward[vertex % COUNT_OF(awkward)], number);
    } else if (model->style == NAMES_LONG) {
        snprintf(name.text, NAME_SIZE, "%s%llu", vertex % 3 ? "" : "-", number << (vertex % 2 * 40));
    } else {
        snprintf(name.text, NAME_SIZE, "%s%llu", model->style == NAMES_PLAIN ? "member_" : "",
                 model->style == NAMES_SPARSE ? number * 2654435761U % KEY_TEXT : number);
    }
    return name;
}

static Model model_new(Run *run, Random *random, uint32_t vertices, size_t degree, NameStyle style) {
    Model model = {vertices, vertices * degree, .directed = random_below(random, 2), style};
    model.arcs = memory_alloc(run, model.count, sizeof *model.arcs);
    model.weights = memory_alloc(run, model.count, sizeof *model.weights);
    require(model.arcs && model.weights);
    uint32_t band = (vertices - 1) / 2 / degree;
    for (size_t i = 0; i < model.count; i++) {
        uint32_t source = i / degree, step = 1 + i % degree * band + random_below(random, band);
        size_t other = random_below(random, i + 1);
        model.arcs[i] = model.arcs[other == i ? 0 : other];
        model.arcs[other] = (Arc){source, (source + step) % vertices};
        model.weights[i] = random_below(random, 2) ? 1 + random_below(random, 3) : exp(random_normal(random));
    }
    return model;
}

// Writes a name with each character of `special` replaced by the text at its position.
static void put_name(Buffer *out, const Model *model, uint32_t vertex, const char *special,
                     const char *const *escapes) {
    Name name = name_of(model, vertex);
    buffer_append_text(out, "\"");
    for (const char *at = name.text; *at; at++) {
        const char *found = strchr(special, *at);
        buffer_append(out, found ? escapes[found - special] : at, found ? strlen(escapes[found - special]) : 1);
    }
    buffer_append_text(out, "\"");
}

static void csv_name(Buffer *out, const Model *model, uint32_t vertex) {
    put_name(out, model, vertex, "\"", (const char *[]){"\"\""});
}

static void json_name(Buffer *out, const Model *model, uint32_t vertex) {
    put_name(out, model, vertex, "\"\\\n", (const char *[]){"\\\"", "\\\\", "\\n"});
}

static void xml_name(Buffer *out, const Model *model, uint32_t vertex) {
    put_name(out, model, vertex, "\"&<\n", (const char *[]){"&quot;", "&amp;", "&lt;", "&#10;"});
}

static void bare_name(Buffer *out, const Model *model, uint32_t vertex) {
    buffer_append_text(out, name_of(model, vertex).text);
}

// In the patterns, $s and $t are names, $S and $T numbers from 1, $p and $q positions, $w the weight, $n and $m the
// counts, $, a comma after the first item, and $d the word for the direction.
typedef struct {
    const char *head, *vertex, *middle, *edge, *tail;
    void (*name)(Buffer *out, const Model *model, uint32_t vertex);
    const char *directed, *undirected; // NULL if the option must say
    NameStyle hardest;
} Template;

static const Template TEMPLATES[] = {
    {"source,target,weight\r\n", "", "", "$s,$t,$w\r\n", "", csv_name, NULL, NULL, NAMES_AWKWARD},
    {"Weight;Type;Target;Source\n", "", "", "$w;$d;$t;$s\n", "", csv_name, "Directed", "Undirected", NAMES_AWKWARD},
    {"% $d posweighted\n", "", "", "$s $t\t$w\n", "", bare_name, "asym", "sym", NAMES_PLAIN},
    {"", "", "", "$s $t {'weight': $w}\n", "", bare_name, NULL, NULL, NAMES_PLAIN},
    {"", "", "", "$s\tpp\t$t\n", "", bare_name, NULL, NULL, NAMES_PLAIN},
    {"%%MatrixMarket matrix coordinate real $d\n$n $n $m\n", "", "", "$S $T $w\n", "", NULL, "general", "symmetric",
     NAMES_DENSE},
    {"{\"edges\":[", "", "", "$,[$s,$t,$w]", "]}", json_name, NULL, NULL, NAMES_AWKWARD},
    {"{\"nodes\":[", "$,{\"name\":$s}", "],\"links\":[", "$,{\"source\":$p,\"target\":$q,\"value\":$w}\n",
     "],\"directed\":$d}", json_name, "true", "false", NAMES_AWKWARD},
    {"{\"elements\":{\"nodes\":[", "$,{\"data\":{\"id\":$s}}", "],\"edges\":[",
     "$,{\"data\":{\"source\":$s,\"target\":$t,\"weight\":$w}}", "]}}", json_name, NULL, NULL, NAMES_AWKWARD},
    {"<graphml><key id='w' attr.name='weight'/><graph edgedefault='$d'>", "<node id=$s/>", "",
     "<edge source=$s target=$t><data key='w'>$w</data></edge>\n", "</graph></graphml>", xml_name, "directed",
     "undirected", NAMES_AWKWARD},
    {"<gexf><graph defaultedgetype='$d'><nodes>", "<node id=$s/>", "</nodes><edges>",
     "<edge source=$s target=$t weight='$w'/>", "</edges></graph></gexf>", xml_name, "directed", "undirected",
     NAMES_AWKWARD},
    {"graph [ directed $d\n", "node [ id $p label $s ]\n", "", "edge [ source $p target $q weight $w ]\n", "]",
     xml_name, "1", "0", NAMES_AWKWARD},
    {"*Vertices $n\n", "$S $s\n", "$d\n", "$S $T $w\n", "", xml_name, "*Arcs", "*Edges", NAMES_AWKWARD},
};

static void expand(Buffer *out, const Template *form, const Model *model, const char *pattern, size_t item, Arc ends) {
    for (const char *mark; (mark = strchr(pattern, '$')); pattern = mark + 2) {
        buffer_append(out, pattern, mark - pattern);
        char code = mark[1];
        uint32_t vertex = strchr("sSp", code) ? ends.source : ends.target;
        if (code == 's' || code == 't') {
            form->name(out, model, vertex);
        } else if (code == 'w') {
            buffer_printf(out, "%.17g", model->weights[item]);
        } else if (code == 'd' || code == ',') {
            buffer_append_text(out, code == ','       ? (item ? "," : "")
                                    : model->directed ? form->directed
                                                      : form->undirected);
        } else {
            buffer_printf(out, "%zu",
                          code == 'n'   ? model->vertices
                          : code == 'm' ? model->count
                                        : vertex + (code == 'S' || code == 'T'));
        }
    }
    buffer_append_text(out, pattern);
}

static void write_model(Buffer *out, const Template *form, const Model *model) {
    expand(out, form, model, form->head, 0, (Arc){0});
    for (uint32_t vertex = 0; vertex < model->vertices; vertex++) {
        expand(out, form, model, form->vertex, vertex, (Arc){vertex, vertex});
    }
    expand(out, form, model, form->middle, 0, (Arc){0});
    for (size_t i = 0; i < model->count; i++) {
        expand(out, form, model, form->edge, i, model->arcs[i]);
    }
    expand(out, form, model, form->tail, 0, (Arc){0});
}

static void check_read_back(Run *run, const Model *model, const Buffer *text, bool declared, bool weighted) {
    ReadGraph result;
    const char *options = declared ? NULL : model->directed ? "directed=true" : "directed=false";
    require_ok(run, read_text(run, (Text){text->data, text->size}, options, &result));
    const Graph *graph = &result.graph;
    if (read_graph_fault(&result) || graph->edges.rows != model->vertices) {
        test_fail(__FILE__, __LINE__, "%u vertices were read from: %.*s", graph->edges.rows, (int)MIN(text->size, 200),
                  text->data);
    }
    require(csr_entries(&graph->edges) == model->count);
    assert_int_equal(graph->direction, model->directed ? DIRECTION_DIRECTED : DIRECTION_UNDIRECTED);
    for (size_t i = 0; i < model->count; i++) {
        uint32_t a = ids_find(&graph->ids, text_of(name_of(model, model->arcs[i].source).text));
        uint32_t b = ids_find(&graph->ids, text_of(name_of(model, model->arcs[i].target).text));
        require(a != NO_VERTEX && b != NO_VERTEX);
        uint32_t row = model->directed ? a : MIN(a, b), column = model->directed ? b : MAX(a, b);
        uint64_t entry = graph->edges.offsets[row];
        while (entry < graph->edges.offsets[row + 1] && graph->edges.columns[entry] != column) {
            entry++;
        }
        require(entry < graph->edges.offsets[row + 1]);
        require(csr_weight(&graph->edges, entry) == (weighted ? model->weights[i] : 1));
    }
    read_graph_free(&result);
}

static void round_trip(const Template *form, uint64_t seed, uint32_t vertices, NameStyle style, unsigned threads) {
    Run *run = test_run_new(threads);
    Random random = random_stream(seed, form - TEMPLATES);
    Model model = model_new(run, &random, vertices, 2, MIN(style, form->hardest));
    Buffer text = {.run = run};
    write_model(&text, form, &model);
    check_read_back(run, &model, &text, form->directed, strstr(form->edge, "$w"));
    buffer_free(&text);
    memory_free(model.arcs);
    memory_free(model.weights);
    test_run_free(run);
}

static void small_graphs_come_back_from_every_format(void **state) {
    (void)state;
    for (const Template *form = TEMPLATES; form < TEMPLATES + COUNT_OF(TEMPLATES); form++) {
        for (uint32_t seed = 0; seed < 4 * NAME_STYLES; seed++) {
            round_trip(form, seed, 5 + 3 * seed, seed % NAME_STYLES, 1);
        }
    }
}

// These span several windows, and the awkward names put line breaks where chunks are cut.
static void large_graphs_come_back_on_any_thread_count(void **state) {
    (void)state;
    for (const Template *form = TEMPLATES; form < TEMPLATES + COUNT_OF(TEMPLATES); form++) {
        round_trip(form, 1, 3000, NAMES_AWKWARD, 4);
    }
    for (NameStyle style = 0; style < NAME_STYLES; style++) {
        round_trip(TEMPLATES, 2, style == NAMES_AWKWARD ? 40000 : 6000, style, 4);
        round_trip(TEMPLATES, 2, 6000, style, 1);
    }
}

static void tables_come_back(void **state) {
    (void)state;
    for (uint32_t seed = 0; seed < 4 * NAME_STYLES; seed++) {
        Run *run = test_run_new(1);
        Random random = random_stream(seed, 0);
        Model model = model_new(run, &random, 5 + 9 * seed, 2, seed % NAME_STYLES);
        size_t size = model.vertices;
        double *cells = memory_zeroed(run, size * size, sizeof *cells);
        require(cells);
        for (size_t i = 0; i < model.count; i++) {
            cells[model.arcs[i].source * size + model.arcs[i].target] = model.weights[i];
            cells[model.arcs[i].target * size + model.arcs[i].source] = model.directed ? 0 : model.weights[i];
        }
        Buffer text = {.run = run};
        for (uint32_t column = 0; column < size; column++) {
            buffer_append_text(&text, ",");
            csv_name(&text, &model, column);
        }
        for (size_t i = 0; i < size * size; i++) {
            if (i % size == 0) {
                buffer_append_text(&text, "\n");
                csv_name(&text, &model, i / size);
            }
            buffer_printf(&text, cells[i] ? ",%.17g" : ",0", cells[i]);
        }
        check_read_back(run, &model, &text, true, true);
        buffer_free(&text);
        memory_free(cells);
        memory_free(model.arcs);
        memory_free(model.weights);
        test_run_free(run);
    }
}

static void the_first_fault_wins_with_its_line(void **state) {
    (void)state;
    enum { ROWS = 30000 };
    Run *run = test_run_new(4);
    Buffer text = {.run = run};
    buffer_append_text(&text, "source,target,weight\n");
    for (int i = 0; i < ROWS; i++) {
        buffer_printf(&text, "\"%d\r\n\",x,%s\r\n", i, i < ROWS / 2 ? "1" : "-1");
    }
    ReadGraph result;
    require(!read_text(run, (Text){text.data, text.size}, NULL, &result));
    assert_int_equal(run->error.line, ROWS + 2);
    buffer_free(&text);
    test_run_free(run);
}

static void numbers_parse_as_the_c_library_has_them(void **state) {
    (void)state;
    Random random = {1};
    for (int i = 0; i < 100000; i++) {
        char text[NAME_SIZE] = {0};
        unsigned long long digits = random_next(&random) >> random_below(&random, 64);
        int size = snprintf(text, sizeof text, "%llu", digits);
        Key key = digits < KEY_TEXT ? digits : KEY_TEXT;
        require(key_of_number(text_of(text)) == key && key_of_padded_number(text_of(text)) == key);
        text[random_below(&random, size)] = "/:. a\xb5"[i % 6];
        require(key_of_padded_number(text_of(text)) == KEY_TEXT);
        snprintf(text, sizeof text, "%llue%d", digits, (int)random_below(&random, 50) - 25);
        if (size > 1 && i % 2) {
            text[random_below(&random, size)] = '.';
        }
        double value = 0;
        require(number_parse(text_of(text), DECIMAL_POINT, &value) && value == strtod(text, NULL));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_graphs_come_back_from_every_format),
        cmocka_unit_test(large_graphs_come_back_on_any_thread_count),
        cmocka_unit_test(tables_come_back),
        cmocka_unit_test(the_first_fault_wins_with_its_line),
        cmocka_unit_test(numbers_parse_as_the_c_library_has_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
