// The labels job on planted graphs, each of which hides its classes in another way.
#include "core/base/random.h"
#include "core/labels/labels.h"
#include "tests/support/check.h"

#include <stdio.h>

enum { MOST_VERTICES = 2400, MOST_DEGREE = 6, CELL_SIZE = 96, MOST_COLUMNS = 5 };

typedef struct Planted Planted;
typedef void Writer(const Planted *planted, uint32_t vertex, Random *random, char *cell);

// Vertex v is of class v % classes, unless there is a `rare` class, and then of class 1 if it is below that number.
struct Planted {
    uint32_t vertices, classes, rare;
    uint32_t known;  // the first so many
    uint32_t degree; // edges from each vertex
    double fidelity; // the share of them that go to the class `step` further on
    uint32_t step;
    uint32_t window; // if not 0, edges stay within so many vertices
    bool directed, weighted, two_mode, shuffled;
    Writer *columns[MOST_COLUMNS];
    unsigned threads;
};

typedef struct {
    Planted planted;
    Run *owner, *run; // of the inputs, and of the job
    Graph graph;
    Attribute target, columns[MOST_COLUMNS];
    LabelsInput input;
    Labels labels;
    double accuracy, confidence; // on the unknown vertices
} Outcome;

static uint32_t class_of(const Planted *planted, uint32_t vertex) {
    return planted->rare ? vertex < planted->rare : vertex % planted->classes;
}

#define WRITER(name, ...)                                                                   \
    static void name(const Planted *planted, uint32_t vertex, Random *random, char *cell) { \
        (void)planted, (void)vertex, (void)random;                                          \
        snprintf(cell, CELL_SIZE, __VA_ARGS__);                                             \
    }

static uint32_t word(const Planted *planted, uint32_t vertex, Random *random) {
    return random_below(random, 8) * planted->classes +
           (random_below(random, 2) ? class_of(planted, vertex) : random_below(random, planted->classes));
}

WRITER(words, "w%u w%u w%u w%u", word(planted, vertex, random), word(planted, vertex, random),
       word(planted, vertex, random), word(planted, vertex, random))
WRITER(noise, "%.3f", random_uniform(random))
WRITER(towns, "town %u", random_below(random, 20))
WRITER(names, "user_%u", vertex)
WRITER(copy, "kind %u", class_of(planted, vertex))
WRITER(note, "%.*s", vertex < planted->known ? 1 : 0, &"abcdefgh"[class_of(planted, vertex)])
WRITER(middling, "%.3f",
       class_of(planted, vertex) ? random_uniform(random) : 3.0 * random_below(random, 2) - 1 - random_uniform(random))
WRITER(target, "%.*u", vertex < planted->known,
       vertex < planted->known
           ? 1 + (planted->shuffled ? random_below(random, planted->classes) : class_of(planted, vertex))
           : 0)

typedef struct {
    const Planted *planted;
    Writer *write;
    uint64_t stream;
    char cell[CELL_SIZE];
} Writing;

static Text written(void *context, uint32_t vertex) {
    Writing *writing = context;
    Random random = random_stream(writing->stream, vertex);
    writing->write(writing->planted, vertex, &random, writing->cell);
    return text_of(writing->cell);
}

static Attribute column_of(Run *run, const Planted *planted, Writer *write, uint64_t stream) {
    Attribute column = {.name = "column"};
    require_ok(
        run, strings_collect(run, planted->vertices, written, &(Writing){planted, write, stream, ""}, &column.values));
    return column;
}

// With weights, the edges are at random and only their weights follow the classes. In a two-mode graph, the second
// half of the vertices are the other side.
static Graph plant_graph(Run *run, const Planted *planted) {
    static Arc arcs[MOST_VERTICES * MOST_DEGREE];
    static double weights[COUNT_OF(arcs)];
    Random random = random_stream(7, 0);
    uint32_t count = 0, sources = planted->two_mode ? planted->vertices / 2 : planted->vertices;
    for (; count < sources * planted->degree; count++) {
        uint32_t from = count / planted->degree, to = 0;
        uint32_t wanted = (class_of(planted, from) + planted->step) % planted->classes;
        bool faithful = random_uniform(&random) < planted->fidelity;
        do {
            to = planted->window ? (from + random_below(&random, planted->window)) % sources
                                 : planted->vertices - sources + random_below(&random, sources);
        } while (faithful && class_of(planted, to) != wanted);
        arcs[count] = planted->directed ? (Arc){from, to} : (Arc){MIN(from, to), MAX(from, to)};
        weights[count] = class_of(planted, to) == wanted ? 1e300 : 1e297;
    }
    Graph graph = test_graph(run, planted->vertices, arcs, planted->weighted ? weights : NULL, count,
                             planted->directed ? DIRECTION_DIRECTED : DIRECTION_UNDIRECTED);
    graph.ids.sides = planted->two_mode ? memory_zeroed(run, planted->vertices, 1) : NULL;
    if (graph.ids.sides) {
        memset(graph.ids.sides + sources, SIDE_B, sources);
    }
    return graph;
}

static bool compute(Outcome *outcome, Run *run, Labels *out) {
    return labels_compute(run, &outcome->input, (LabelsParams){outcome->planted.directed, true, 0}, out);
}

static void check_rows(Outcome *outcome) {
    const Planted *planted = &outcome->planted;
    const Labels *labels = &outcome->labels;
    uint32_t asked = planted->two_mode ? planted->vertices / 2 : planted->vertices;
    for (uint32_t vertex = 0; vertex < asked; vertex++) {
        const float *row = matrixf_row(labels->probabilities, vertex);
        double sum = 0;
        for (size_t k = 0; k < labels->probabilities.columns; k++) {
            sum += row[k];
        }
        assert_near(sum, 1, 1e-4);
        require(labels->confidence[vertex] == row[labels->label[vertex]] &&
                labels->known[vertex] == (vertex < planted->known));
        uint32_t example = labels->target.examples[labels->label[vertex]];
        if (vertex < planted->known) {
            require(
                text_equal(strings_at(&outcome->target.values, example), strings_at(&outcome->target.values, vertex)));
        } else {
            outcome->accuracy +=
                (double)(class_of(planted, example) == class_of(planted, vertex)) / (asked - planted->known);
            outcome->confidence += labels->confidence[vertex] / (double)(asked - planted->known);
        }
    }
}

static void check_estimate(const Outcome *outcome) {
    ColumnShape shapes[MOST_COLUMNS];
    for (size_t i = 0; i < outcome->input.count; i++) {
        shapes[i] =
            (ColumnShape){outcome->planted.vertices, outcome->columns[i].values.offsets[outcome->planted.vertices]};
    }
    GraphShape shape;
    require(graph_measure(outcome->owner, &outcome->graph, &shape));
    Run dry = rehearsal_of(outcome->run);
    labels_rehearse(&dry, &shape, &outcome->labels.target, shapes, outcome->input.count,
                    (LabelsParams){outcome->planted.directed, true, 0});
    require(outcome->run->budget->peak <= rehearsal_peak(&dry));
}

// Runs the job, and checks what holds for every result.
static Outcome *fill(Planted planted) {
    Outcome *outcome = test_calloc(1, sizeof *outcome);
    Run *owner = outcome->owner = test_run_new(1);
    outcome->planted = planted;
    outcome->run = test_run_new(MAX(planted.threads, 1));
    outcome->graph = plant_graph(owner, &planted);
    outcome->target = column_of(owner, &planted, target, 0);
    outcome->input = (LabelsInput){&outcome->graph, &outcome->target, .columns = outcome->columns};
    for (size_t i = 0; i < MOST_COLUMNS && planted.columns[i]; i++) {
        outcome->columns[outcome->input.count++] = column_of(owner, &planted, planted.columns[i], i + 1);
    }
    require_ok(outcome->run, compute(outcome, outcome->run, &outcome->labels));
    check_rows(outcome);
    check_estimate(outcome);
    return outcome;
}

static void outcome_free(Outcome *outcome) {
    scratch_free(&outcome->labels.memory);
    for (size_t i = 0; i < outcome->input.count; i++) {
        strings_free(&outcome->columns[i].values);
    }
    strings_free(&outcome->target.values);
    graph_free(&outcome->graph);
    test_run_free(outcome->run);
    test_run_free(outcome->owner);
    test_free(outcome);
}

static void finds_the_classes_however_they_are_hidden(void **state) {
    (void)state;
    static const struct {
        const char *name;
        Planted planted;
        double least;
    } CASES[] = {
        {"likes", {400, 4, .known = 60, 4, 0.8}, 0.9},
        {"opposites", {400, 2, .known = 80, 4, 0.9, .step = 1}, 0.9},
        {"a cycle", {399, 3, .known = 90, 4, 0.9, .step = 1, .directed = true}, 0.9},
        {"weights", {400, 2, .known = 100, 6, .weighted = true}, 0.9},
        {"two modes", {600, 3, .known = 60, 5, 0.8, .two_mode = true}, 0.9},
        {"text among noise", {400, 3, .known = 150, 2, .columns = {noise, towns, words, names}}, 0.7},
        {"a curve, without edges", {300, 2, .known = 100, .columns = {middling, towns}}, 0.9},
        {"two known", {100, 2, .known = 2, 4, 0.97}, 0.9},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Outcome *outcome = fill(CASES[i].planted);
        const Assessment *said = &outcome->labels.assessment;
        bool testable = CASES[i].planted.known > 2;
        if (outcome->accuracy < CASES[i].least || said->beats_guessing != testable || said->clustered ||
            fabs(said->accuracy - outcome->accuracy) > said->error + 0.04) { // which the few unknown add by chance
            test_fail(__FILE__, __LINE__, "%s: %.2f right, said to be %.2f ± %.2f", CASES[i].name, outcome->accuracy,
                      said->accuracy, said->error);
        }
        outcome_free(outcome);
    }
}

static void shuffled_labels_do_not_beat_guessing(void **state) {
    (void)state;
    Outcome *outcome =
        fill((Planted){400, 4, .known = 200, 4, 0.8, .shuffled = true, .columns = {words, towns, noise}});
    const Assessment *said = &outcome->labels.assessment;
    assert_false(said->beats_guessing);
    assert_near(said->accuracy, 0.25, said->error);
    assert_true(outcome->confidence < 0.35);
    outcome_free(outcome);
}

// Around a ring, labels say much about the next few vertices and nothing about the far side.
static void known_vertices_that_lie_together_do_not_flatter(void **state) {
    (void)state;
    Outcome *outcome = fill((Planted){1500, 3, .known = 150, 3, 0.8, .window = 12});
    const Assessment *said = &outcome->labels.assessment;
    assert_true(said->clustered && outcome->accuracy < 0.6);
    assert_near(said->accuracy, outcome->accuracy, said->error);
    outcome_free(outcome);
}

static void a_column_that_gives_the_target_away_shows(void **state) {
    (void)state;
    Outcome *outcome = fill((Planted){300, 3, .known = 90, 3, 0.3, .columns = {noise, copy}});
    const Assessment *said = &outcome->labels.assessment;
    assert_true(said->columns[1].accuracy == 1 && said->columns[0].accuracy < 0.5 && outcome->accuracy > 0.99);
    assert_true(said->leaders.count == 1 && said->leaders.index[0] == 1);
    outcome_free(outcome);
}

static void a_column_that_only_known_vertices_have_is_set_aside(void **state) {
    (void)state;
    Outcome *outcome = fill((Planted){300, 3, .known = 90, 3, .columns = {note}});
    const Assessment *said = &outcome->labels.assessment;
    assert_true(said->columns[0].kept == 0 && said->columns[0].accuracy == 1 && said->accuracy < 0.5);
    outcome_free(outcome);
}

static void a_class_with_one_known_member_stays_rare(void **state) {
    (void)state;
    Outcome *outcome = fill((Planted){200, 2, .rare = 1, .known = 60, 3});
    // Some of its neighbours may follow it, as nothing has shown that they should not.
    assert_true(outcome->accuracy > 0.95 && outcome->labels.confidence[0] < 0.1);
    outcome_free(outcome);
}

static void more_classes_than_a_code_has_columns(void **state) {
    (void)state;
    Outcome *outcome = fill((Planted){700, 70, .known = 210, 4, 0.9});
    assert_true(outcome->accuracy > 0.9);
    outcome_free(outcome);
}

static void gives_the_same_bytes_on_any_thread_count(void **state) {
    (void)state;
    Planted planted = {1100, 3, .known = 100, 3, 0.5, .directed = true, .columns = {words, noise}};
    Outcome *one = fill(planted);
    planted.threads = 3;
    Outcome *three = fill(planted);
    assert_memory_equal(one->labels.probabilities.data, three->labels.probabilities.data, sizeof(float[1100][3]));
    assert_true(one->labels.assessment.accuracy == three->labels.assessment.accuracy);
    outcome_free(one);
    outcome_free(three);
}

// There are thousands of allocations, so it fails the first hundred and then some of the rest.
static void survives_failed_allocations_with_every_vertex_known(void **state) {
    (void)state;
    Outcome *outcome = fill((Planted){12, 2, .known = 12, 2, 0.8, .directed = true, .columns = {copy}});
    for (long failing = 1, done = false; !done; failing += 1 + failing / 100 * 7) {
        Run *run = test_run_new(1);
        Labels labels;
        run->budget->refuse_in = failing;
        done = compute(outcome, run, &labels);
        assert_int_equal(run->error.kind, done ? ERROR_NONE : ERROR_MEMORY);
        scratch_free(&labels.memory);
        test_run_free(run);
    }
    outcome_free(outcome);
}

WRITER(ages, "%u", 18 + random_below(random, 60))
WRITER(codes, "%u", random_below(random, 60))
WRITER(postcodes, "%u", 10115 + 7 * (uint32_t)(60 * pow(random_uniform(random), 2)) * 13 % 421)
WRITER(stars, "%.1f", random_below(random, 10) / 2.0)

static void tells_classes_from_measurements(void **state) {
    (void)state;
    static const struct {
        Writer *write;
        const char *refusal;
    } CASES[] = {{ages, "measurement"}, {noise, "measurement"}, {names, "limit of 1,000"},
                 {codes, ""},           {postcodes, ""},        {stars, ""}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Run *run = test_run_new(1);
        Attribute column = column_of(run, &(Planted){.vertices = MOST_VERTICES}, CASES[i].write, 0);
        assert_int_equal(target_read(run, &column, &(TargetParams){0}, &(Target){0}, NULL), !CASES[i].refusal[0]);
        assert_non_null(strstr(run->error.message, CASES[i].refusal));
        strings_free(&column.values);
        test_run_free(run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_classes_however_they_are_hidden),
        cmocka_unit_test(shuffled_labels_do_not_beat_guessing),
        cmocka_unit_test(known_vertices_that_lie_together_do_not_flatter),
        cmocka_unit_test(a_column_that_gives_the_target_away_shows),
        cmocka_unit_test(a_column_that_only_known_vertices_have_is_set_aside),
        cmocka_unit_test(a_class_with_one_known_member_stays_rare),
        cmocka_unit_test(more_classes_than_a_code_has_columns),
        cmocka_unit_test(gives_the_same_bytes_on_any_thread_count),
        cmocka_unit_test(survives_failed_allocations_with_every_vertex_known),
        cmocka_unit_test(tells_classes_from_measurements),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
