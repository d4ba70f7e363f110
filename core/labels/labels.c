#include "core/labels/labels.h"

#include "core/base/scope.h"
#include "core/base/util.h"
#include "core/labels/regions.h"
#include "core/labels/verdict.h"

// In a rehearsal, the arrays are NULL.
typedef struct {
    const LabelsInput *input;
    LabelsParams params;
    Walks walks;
    Known known;
    Terms *terms;
    Columns columns;
    Scratch *passing; // holds all that the models learn from, which makes way for the result
} Learning;

enum { ENCODING, FITTING, BLENDING };

static void enter(const Learning *learning, size_t phase, double done_after) {
    if (learning->input->enter) {
        learning->input->enter(learning->input->context, (const char *[]){LABELS_PHASE_NAMES}[phase], done_after);
    }
}

// Each step does nothing once the run has stopped, but for counting its memory in a rehearsal.
static bool learn(Scratch *lasting, Learning *learning, const uint8_t *sides, Labels *out) {
    Run *run = lasting->run;
    Known *known = &learning->known;
    Columns *columns = &learning->columns;
    uint64_t seed = learning->params.seed;
    Views views = {0};
    Scores scores;
    ColumnReport *reports = scratch_zeroed(&out->memory, columns->count, sizeof *reports);
    columns->reports = out->assessment.columns = reports;
    columns->terms = learning->terms;

    views_of_position(learning->passing, &learning->walks, known->vertex_count, seed, &views);
    regions_deal(lasting, &learning->walks, views.position, seed, known);
    screen_columns(run, &learning->walks, known, learning->terms, columns->count, MIN(columns->all_terms, TERMS_MAX),
                   reports);
    columns->leaders = run_ok(run) ? leaders_choose(reports, columns->count)
                                   : (Leaders){.count = MIN(columns->count, LEADING_COLUMNS)};
    views_of_attributes(learning->passing, &learning->walks, columns, sides, seed, &views);
    columns->leaders.count = views.own.columns ? columns->leaders.count : 0;
    out->assessment.leaders = columns->leaders;

    enter(learning, FITTING, 0.92);
    models_score(lasting, &(Evidence){&learning->walks, known, &views, columns, seed}, &scores);
    scratch_free(learning->passing);

    enter(learning, BLENDING, 0.96);
    if (verdict_reach(run, known, &scores, out)) {
        verdict_assess(known, out);
    }
    return run_ok(run);
}

bool labels_compute(Run *run, const LabelsInput *input, LabelsParams params, Labels *out) {
    SCOPED(scratch_free) Scratch lasting = {.run = run};
    SCOPED(scratch_free) Scratch passing = {.run = run};
    const Graph *graph = input->graph;
    uint32_t vertices = graph->edges.rows, *class_of = scratch_alloc(&lasting, vertices, sizeof *class_of);
    Learning learning = {input, params, .columns.count = input->count, .passing = &passing};
    *out = (Labels){.memory.run = run};
    enter(&learning, ENCODING, 0.4);
    if (!class_of || !target_read(run, input->target, &input->reading, &out->target,
                                  memset(class_of, 0xff, vertices * sizeof *class_of))) {
        return false;
    }
    learning.known = known_new(&lasting, &out->target, vertices);
    if (known_deal(run, &learning.known, class_of, graph->ids.sides, params.seed) &&
        walks_build(run, &graph->edges, params.directed, params.weights, &learning.walks) &&
        (learning.terms = terms_read(&passing, input->columns, input->count, vertices))) {
        for (size_t i = 0; i < input->count; i++) {
            learning.columns.all_terms += learning.terms[i].count;
        }
        learn(&lasting, &learning, graph->ids.sides, out);
    }
    walks_free(&learning.walks);
    return run_ok(run);
}

void labels_rehearse(Run *dry, const GraphShape *graph, const Target *target, const ColumnShape *columns, size_t count,
                     LabelsParams params) {
    SCOPED(scratch_free) Scratch lasting = {.run = dry};
    Scratch passing = {.run = dry};
    Learning learning = {&(LabelsInput){0}, params, .passing = &passing};
    scratch_alloc(&lasting, graph->vertices, sizeof(uint32_t));
    learning.known = known_new(&lasting, target, graph->vertices);
    learning.walks = walks_rehearse(
        &lasting, (CsrShape){graph->vertices, graph->edges, graph->weighted && params.weights}, params.directed);
    learning.columns = (Columns){.count = count, .all_terms = terms_rehearse(&passing, columns, count)};
    learn(&lasting, &learning, NULL, &(Labels){.memory.run = dry});
}
