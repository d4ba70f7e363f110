#include "core/roles/degree_classes.h"

#include "core/base/util.h"

#include <math.h>
#include <string.h>

enum { BINS = 128 };
// The distance between two classes' means, over the sum of their deviations. Halves of a bell have 1.3, and of a flat
// spread 1.7.
static const double CLEAR_GAP = 2, SMALL_SAMPLE_MARGIN = 2;
// Of the variance. The few largest hubs of a heavy tail stand apart by chance, but explain less than this.
static const double LEAST_EXPLAINED = 0.7;

typedef struct {
    double count, sum, squares;
} Moments;

static void moments_add(Moments *to, Moments more, double sign) {
    *to = (Moments){to->count + sign * more.count, to->sum + sign * more.sum, to->squares + sign * more.squares};
}

// No class is taken to be tighter than half of Poisson noise.
static double deviation(Moments m) {
    return sqrt(fmax(m.squares / m.count - m.sum * m.sum / (m.count * m.count), 0.25));
}

// Numbers the classes in bins `begin` to `end`, the lowest being `role`. Cuts where that explains the most variance.
// NOLINTNEXTLINE(misc-no-recursion): each call has fewer bins
static void cut_bins(const Moments *bins, size_t begin, size_t end, uint32_t role, uint32_t limit, uint32_t *count,
                     uint32_t *role_of_bin) {
    Moments low = {0}, high = {0};
    for (size_t bin = begin; bin < end; bin++) {
        moments_add(&high, bins[bin], 1);
        role_of_bin[bin] = role;
    }
    double needed = CLEAR_GAP + SMALL_SAMPLE_MARGIN / sqrt(high.count), most = 0, clearness = 0;
    double scatter = high.count * high.squares - high.sum * high.sum;
    size_t cut = 0;
    for (size_t bin = begin; bin + 1 < end; bin++) {
        moments_add(&low, bins[bin], 1);
        moments_add(&high, bins[bin], -1);
        double gap = low.count > 0 && high.count > 0 ? high.sum / high.count - low.sum / low.count : 0;
        if (low.count * high.count * gap * gap > most) {
            most = low.count * high.count * gap * gap;
            clearness = gap / (deviation(low) + deviation(high));
            cut = bin + 1;
        }
    }
    if (clearness >= needed && most >= LEAST_EXPLAINED * scatter && *count < limit) {
        uint32_t upper = (*count)++;
        cut_bins(bins, begin, cut, role, limit, count, role_of_bin);
        cut_bins(bins, cut, end, upper, limit, count, role_of_bin);
    }
}

// Anscombe's transform of the vertex's count, in which Poisson noise has a deviation of 1.
static float root_degree(const Model *model, uint32_t row) {
    const float *facts = matrixf_row(model->facts, row);
    return 2 * sqrt(model->scale * (facts[FACT_OUT] + facts[FACT_IN]) + 3 / 8.);
}

static size_t bin_of(float root, uint32_t role, const float *largest) {
    return role * (size_t)BINS + (size_t)(root / largest[role] * (BINS - 1));
}

bool degree_classes_split(Run *run, const Model *model, uint32_t limit, Partition *roles) {
    Scratch scratch = {.run = run};
    uint32_t before = roles->count;
    float *root = scratch_alloc(&scratch, roles->rows, sizeof *root);
    float *largest = scratch_zeroed(&scratch, before, sizeof *largest);
    Moments *bins = scratch_zeroed(&scratch, before, BINS * sizeof *bins);
    uint32_t *role_of_bin = scratch_alloc(&scratch, before, BINS * sizeof *role_of_bin);
    if (run_ok(run)) {
        for (uint32_t row = 0; row < roles->rows; row++) {
            root[row] = root_degree(model, row);
            largest[roles->label[row]] = MAX(largest[roles->label[row]], root[row]);
        }
        for (uint32_t row = 0; row < roles->rows; row++) {
            double x = root[row];
            moments_add(&bins[bin_of(root[row], roles->label[row], largest)], (Moments){1, x, x * x}, 1);
        }
        for (size_t role = 0; role < before; role++) {
            cut_bins(bins, role * BINS, (role + 1) * BINS, role, limit, &roles->count, role_of_bin);
        }
        for (uint32_t row = 0; row < roles->rows && roles->count > before; row++) {
            roles->label[row] = role_of_bin[bin_of(root[row], roles->label[row], largest)];
        }
    }
    scratch_free(&scratch);
    return run_ok(run);
}
