#include "core/roles/diagnosis.h"

#include "core/base/scope.h"
#include "core/base/util.h"
#include "core/roles/merge.h"

#include <math.h>
#include <string.h>

enum { MISFIT_SAMPLE = 4096 };
// The model holds if roles earn some times their price, and vertices differ from their role no more than by chance. A
// small graph can always be fitted, so the misfit is forgiven only as far as the support is strong, and a pattern that
// is not strong needs twice the least. Planted graphs have misfits up to 1.01 at supports from 8, and most real ones
// have misfits over 1.2 at supports under 6.
static const double LEAST_SUPPORT = 2, FULL_SUPPORT = 10, MOST_EXCESS = 0.1;
// Traits count for more than the likelihood says, since a vertex's edges are far from independent. At an emphasis of 1,
// a fly's cell types fall from an ARI of 0.74 to 0.56; at 4, political blogs split into linkers and linked.
static const double MOST_PRECISION = 15, EMPHASIS = 3;
// The pattern is the share of the information in the role at an edge's end that the other end's gives. Where it is
// weak, who is a hub says more about the graph, and degree counts this much: airports match their labels at 0.07 with
// half of it, and at 0.2 with it. It fades in, so that no graph sits on an edge.
static const double WEAK_PATTERN = 0.17, STRONG_PATTERN = 0.25, HUB_PRECISION = 11;

typedef struct {
    double seen, due;
    double *counts; // one for each role, zero between uses
} Dispersion;

// `rates` holds the counts between the vertex's role and each other, `step` apart.
static void add_dispersion(const Model *model, const Csr *a, uint32_t row, const Partition *roles, const double *rates,
                           size_t step, Dispersion *dispersion) {
    double own = 0, all = 0;
    for (uint64_t e = a->offsets[row]; e < a->offsets[row + 1]; e++) {
        dispersion->counts[roles->label[a->columns[e]]] += model->scale * csr_weight(a, e);
        own += model->scale * csr_weight(a, e);
    }
    for (size_t s = 0; s < roles->count; s++) {
        all += rates[s * step];
    }
    for (size_t s = 0; s < roles->count && own > 0; s++) {
        double share = rates[s * step] / all, mean = own * share, error = dispersion->counts[s] - mean;
        dispersion->seen += error * error / (mean + 0.5);
        dispersion->due += mean * (1 - share) / (mean + 0.5);
        dispersion->counts[s] = 0;
    }
}

// The Pearson dispersion of the counts from vertices to roles: about 1 if the model is true, more if roles are mixed.
static double misfit(const Model *model, const Partition *roles, const Tally *tally, Dispersion *dispersion) {
    size_t sample = MIN(model->rows, MISFIT_SAMPLE);
    for (size_t i = 0; i < sample; i++) {
        uint32_t row = (2 * i + 1) * model->rows / (2 * sample);
        size_t role = roles->label[row];
        add_dispersion(model, &model->out, row, roles, tally->edges + role * roles->count, 1, dispersion);
        add_dispersion(model, &model->in, row, roles, tally->edges + role, roles->count, dispersion);
    }
    return (1 + model->reciprocity) * dispersion->seen / fmax(dispersion->due, 1e-9);
}

// What the merge that leaves count - 1 roles loses, over what it saves in parameters.
static double support_at(const Model *model, const MergePath *path, uint32_t count) {
    const MergeLevel *above = &path->levels[count], *below = above - 1;
    double loss = (above->fit - above->label_cost) - (below->fit - below->label_cost);
    return loss / (model_price(model, count) - model_price(model, count - 1));
}

// How much more precisely a trait is known from the role than without it. That is 0 for a trait that has nothing to do
// with the roles, so it cannot split them by itself.
static double precision_gained(const Model *model, const Tally *tally, size_t trait) {
    double total = 0, between = 0, least = 1 / MOST_PRECISION;
    for (uint32_t row = 0; row < model->rows; row++) {
        total += matrixf_row(model->facts, row)[trait] * matrixf_row(model->facts, row)[trait];
    }
    for (size_t r = 0; r < tally->count; r++) {
        between += tally_facts(tally, r)[trait] * tally_facts(tally, r)[trait] / tally_facts(tally, r)[FACT_ONE];
    }
    double within = (total - between) / fmax(model->rows - tally->count, 1);
    return fmax(1 / fmax(within, least) - 1 / fmax(total / model->rows, least), 0);
}

bool diagnose(Run *run, const Model *model, const Partition *roles, Diagnosis *out) {
    *out = (Diagnosis){.holds = true, .precision[FACT_DEGREE] = HUB_PRECISION};
    uint32_t count = roles->count;
    if (count == 1) {
        return true;
    }
    Scratch scratch = {.run = run};
    Tally tally = tally_new(&scratch, count);
    MergePath path = merge_path_new(&scratch, count);
    Dispersion dispersion = {.counts = scratch_zeroed(&scratch, count, sizeof(double))};
    if (run_ok(run) && tally_partition(run, model, roles, &tally) && merge_greedily(run, model, &tally, NULL, &path)) {
        double support = fmax(support_at(model, &path, count), support_at(model, &path, count / 2 + 1));
        double excess = misfit(model, roles, &tally, &dispersion) - 1;
        double pattern = tally_pattern(&tally) / model->total / (tally_label_cost(&tally) / model->rows);
        double weakness = fmin((STRONG_PATTERN - pattern) / (STRONG_PATTERN - WEAK_PATTERN), 1);
        out->holds = support >= LEAST_SUPPORT * (weakness > 0 ? 2 : 1) &&
                     excess <= MOST_EXCESS * fmin(support / FULL_SUPPORT, 1);
        out->precision[FACT_BALANCE] = EMPHASIS * precision_gained(model, &tally, FACT_BALANCE);
        out->precision[FACT_DEGREE] =
            fmax(EMPHASIS * precision_gained(model, &tally, FACT_DEGREE), weakness * HUB_PRECISION);
    }
    scratch_free(&scratch);
    return run_ok(run);
}

bool diagnosis_heed_degree(Run *run, const Partition *roles, Model *model) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Tally tally = {roles->count, .facts = scratch_alloc(&scratch, roles->count, FACTS * sizeof(double))};
    if (partition_sum_rows(run, roles, model->facts, matrix_of(tally.facts, roles->count, FACTS))) {
        model->precision[FACT_DEGREE] = precision_gained(model, &tally, FACT_DEGREE);
    }
    return run_ok(run);
}

void diagnosis_loosen(const Diagnosis *diagnosis, Model *model) {
    model->favour_large = false;
    memcpy(model->precision, diagnosis->precision, sizeof model->precision);
}

void diagnosis_tighten(Model *model) {
    model->favour_large = true;
    model->net_merges = false;
    memset(model->precision, 0, sizeof model->precision);
}
