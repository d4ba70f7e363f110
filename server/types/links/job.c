#include "server/types/links/parts.h"

#include "core/base/scope.h"
#include "core/links/alike.h"
#include "core/links/links.h"
#include "core/links/shared.h"
#include "server/data/graph_bundle.h"

#define RECALL_FIELD(name, help) \
    { name, FIELD_NUMBER, help, .nullable = true }

const Field LINKS_SUMMARY[] = {
    {"links", FIELD_INTEGER, .help = "Suggestions in all."},
    {"two_mode", .kind = FIELD_BOOLEAN},
    {"directed", FIELD_BOOLEAN, .help = "Whether the suggestions are arcs."},
    {"tested_vertices", FIELD_INTEGER, .help = "Those whose suggestions were checked against hidden edges."},
    {"hidden_edges", FIELD_INTEGER, .help = "Those vertices' hidden edges, which nothing had learnt from."},
    RECALL_FIELD("recall", "The share of a tested vertex's hidden edges among its `k` suggestions, as a mean."),
    RECALL_FIELD("recall_popularity", "The same for suggesting the vertices with most edges."),
    RECALL_FIELD("recall_common_neighbors", "The same for suggesting by `shared`."),
    {"predictable", FIELD_BOOLEAN, "Whether that clearly beats the degrees; `null` if too few were tested.",
     .nullable = true},
    {"verdict", FIELD_TEXT, .help = "The same in a sentence, for people."},
    {"nearest_recall", FIELD_NUMBER, .help = "The share of the exact lists that `nearest` holds, on a sample."},
    {0},
};

static json_t *verdict_json(const Exam *exam, uint32_t k) {
    static const char *const ENDINGS[] = {[VERDICT_DEGREES_ALONE] =
                                              " By this test, the graph is no more predictable than its degrees.",
                                          [VERDICT_PREDICTABLE] = ""};
    if (exam->verdict == VERDICT_TOO_SMALL) {
        return json_string("The graph has too few edges to test the suggestions on.");
    }
    return json_sprintf(
        "Lists of %u found %.1f%% of the hidden edges; popularity found %.1f%%, and common neighbours %.1f%%.%s", k,
        100 * exam->recall[BY_RANKER], 100 * exam->recall[BY_POPULARITY], 100 * exam->recall[BY_COMMON_NEIGHBORS],
        ENDINGS[exam->verdict]);
}

static json_t *recall_json(const Exam *exam, int method) {
    return exam->vertices ? json_real(exam->recall[method]) : json_null();
}

static json_t *summarize(LinkShape shape, const Lists *lists, const Exam *exam) {
    return json_pack("{sI sb sb sI sI so so so so so}", "links", (json_int_t)lists_total(lists), "two_mode",
                     shape.two_mode, "directed", shape.directed, "tested_vertices", (json_int_t)exam->vertices,
                     "hidden_edges", (json_int_t)exam->hidden, "recall", recall_json(exam, BY_RANKER),
                     "recall_popularity", recall_json(exam, BY_POPULARITY), "recall_common_neighbors",
                     recall_json(exam, BY_COMMON_NEIGHBORS), "predictable",
                     exam->verdict == VERDICT_TOO_SMALL ? json_null()
                                                        : json_boolean(exam->verdict == VERDICT_PREDICTABLE),
                     "verdict", verdict_json(exam, lists->k));
}

static LinkShape shape_of(const Job *job) {
    bool two_mode = bundle_find(job_input(job->inputs, "graph"), "sides");
    return (LinkShape){job->shape.vertices, job->shape.edges, json_get_boolean(job->params, "directed") && !two_mode,
                       json_get_boolean(job->params, "weights") && job->shape.weighted, two_mode};
}

static uint32_t k_of(const Job *job) {
    return (uint32_t)json_get_integer(job->params, "k");
}

// The calls of links_execute, which all measure themselves.
size_t links_memory(const Job *job) {
    Run dry = rehearsal_of(job->run);
    Scratch held = {.run = &dry}, learning = {.run = &dry};
    LinkGraph graph;
    Linker linker;
    scratch_alloc(&held, 1, bundle_bytes(job_input(job->inputs, "graph")));
    link_graph_build(&held, &(Graph){0}, shape_of(job), &graph);
    link_graph_order(&held, &graph);
    linker_learn(&linker, &learning, &graph, k_of(job), 0, NULL);
    Lists lists = lists_new(&held, job->shape.vertices, k_of(job));
    linker_suggest(&dry, &linker, &lists);
    scratch_free(&learning);
    scratch_alloc(&learning, job->shape.vertices, lists.k * sizeof(uint32_t));
    shared_count(&dry, &graph, &lists, NULL);
    scratch_free(&learning);
    alike_find(&dry, &graph, 0, &lists, NULL);
    return rehearsal_peak(&dry);
}

static bool store_suggestions(Job *job, const LinkGraph *graph, Lists *lists) {
    SCOPED(scratch_free) Scratch scratch = {.run = job->run};
    uint32_t *shared = scratch_alloc(&scratch, lists_total(lists), sizeof *shared);
    if (!shared_count(job->run, graph, lists, shared)) {
        return false;
    }
    job_phase(job, PHASE_STORE, 0.85);
    return transfer_lists(&(Transfer){.sink = job->sink}, &SUGGESTED_ARRAYS, lists, lists_total(lists), shared);
}

bool links_execute(Job *job) {
    SCOPED(scratch_free) Scratch held = {.run = job->run};
    SCOPED(scratch_free) Scratch learning = {.run = job->run};
    uint64_t seed = (uint64_t)json_get_integer(job->params, "seed");
    Graph stored;
    LinkGraph graph;
    Linker linker;
    Exam exam;
    double nearest_recall = 0;

    job_phase(job, PHASE_LOAD, 0.02);
    if (!graph_load(job_input(job->inputs, "graph"), &stored) ||
        !link_graph_build(&held, &stored, shape_of(job), &graph) || !link_graph_order(&held, &graph)) {
        return false;
    }
    job_phase(job, "learning", 0.3);
    if (!linker_learn(&linker, &learning, &graph, k_of(job), seed, &exam)) {
        return false;
    }
    job_phase(job, "suggesting", 0.83);
    Lists lists = lists_new(&held, job->shape.vertices, k_of(job));
    if (!linker_suggest(job->run, &linker, &lists)) {
        return false;
    }
    scratch_free(&learning);
    job->summary = summarize(graph.shape, &lists, &exam);
    if (!store_suggestions(job, &graph, &lists)) {
        return false;
    }
    job_phase(job, "nearest", 0.98);
    if (!alike_find(job->run, &graph, seed, &lists, &nearest_recall)) {
        return false;
    }
    job_phase(job, PHASE_STORE, 1);
    json_object_set_new(job->summary, "nearest_recall", json_real(nearest_recall));
    return transfer_lists(&(Transfer){.sink = job->sink}, &NEAREST_ARRAYS, &lists, lists_total(&lists), NULL);
}
