// Fills in a class for the vertices that lack one, and says how far to trust it. docs/labels.md has the method. It
// takes about a hundred passes over the edges, and memory in proportion to vertices × classes.
#pragma once

#include "core/attributes/terms.h"
#include "core/graph/graph.h"
#include "core/labels/screening.h"
#include "core/labels/views.h"

// What speaks for a class: each is one or two models.
typedef enum {
    SOURCE_NEARBY_LABELS,
    SOURCE_NEIGHBORHOOD,
    SOURCE_POSITION,
    SOURCE_PROFILE,
    SOURCE_ATTRIBUTES,
    SOURCE_NEARBY_ATTRIBUTES,
    SOURCE_LEADERS,
    MOST_SOURCES = SOURCE_LEADERS + LEADING_COLUMNS,
} Source;

typedef struct {
    bool directed, weights;
    uint64_t seed;
} LabelsParams;

// Held-out known vertices, each weighted by its likeness to the unknown ones.
typedef struct {
    double tested, guessed, right;
    uint32_t predicted; // unknown vertices
} ClassReport;

typedef struct {
    double accuracy, error; // expected of the unknown vertices, give or take that with 95% confidence
    double baseline;
    bool beats_guessing, clustered;
    size_t off_side;
    ClassReport classes[LABELS_MAX_CLASSES];
    struct {
        double accuracy, share;
    } sources[MOST_SOURCES];
    Leaders leaders;
    ColumnReport *columns;
} Assessment;

// Each array has a row for each vertex. Those of a known vertex, but for its label, come from a fit that did not see
// it.
typedef struct {
    Scratch memory; // scratch_free lets go of all
    Target target;
    uint32_t *label;
    uint8_t *known;
    float *confidence;
    MatrixF probabilities;
    MatrixF support; // each source's part of the log-odds of the label against its strongest rival
    Assessment assessment;
} Labels;

// What a job learns from.
typedef struct {
    const Graph *graph;
    const Attribute *target;
    TargetParams reading;
    const Attribute *columns;
    size_t count;
    void (*enter)(void *context, const char *phase, double done_after); // may be NULL
    void *context;
} LabelsInput;

#define LABELS_PHASE_NAMES "encoding", "fitting", "blending"

// Free `out` even if this fails.
bool labels_compute(Run *run, const LabelsInput *input, LabelsParams params, Labels *out);

// `target` needs only its counts.
void labels_rehearse(Run *dry, const GraphShape *graph, const Target *target, const ColumnShape *columns, size_t count,
                     LabelsParams params);
