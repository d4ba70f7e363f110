#include "core/labels/regions.h"

#include "core/base/scope.h"
#include "core/base/sort.h"
#include "core/base/util.h"
#include "core/linalg/kmeans.h"

#include <math.h>

enum { BANDS = 10, FEWEST_IN_BAND = 15, FARTHEST_ONE_IN = 30, KMEANS_SAMPLE = 4096 };
// Random labels leave a hidden vertex nearer to them than 0.5 of the unknown ones, give or take the standard error.
static const double LEAST_EXCESS = 0.07, STANDARD_ERRORS = 3;

// How near each vertex is to the labels of each fit: the chance that a short walk from it ends on one.
typedef struct {
    MatrixF seen, spare, nearness;
    uint32_t *sorted; // the nearness of the asked vertices, whose bits rise with it
} Exposure;

static bool measure_nearness(Run *run, const Walks *walks, const Known *known, const Exposure *exposure) {
    for (size_t vertex = 0; vertex < known->vertex_count; vertex++) {
        for (size_t fit = 0; fit < FITS; fit++) {
            matrixf_row(exposure->seen, vertex)[fit] = known->fold[vertex] != NO_FOLD && known->fold[vertex] != fit;
        }
    }
    return walks_spread(run, walks, exposure->seen, walks->hops, exposure->spare, exposure->nearness);
}

static uint32_t nearness_of(const Exposure *exposure, uint32_t vertex, size_t fit) {
    uint32_t bits;
    memcpy(&bits, matrixf_row(exposure->nearness, vertex) + fit, sizeof bits);
    return bits;
}

static size_t count_below(const uint32_t *sorted, size_t count, uint32_t key) {
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (sorted[middle] < key) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

// The share of the asked vertices that are farther from the labels than this known one, when it is hidden.
static double share_farther(const Known *known, const Exposure *exposure, uint32_t vertex) {
    uint32_t key = nearness_of(exposure, vertex, known->fold[vertex]);
    size_t below = count_below(exposure->sorted, known->asked_count, key);
    return (double)(below + count_below(exposure->sorted, known->asked_count, key + 1)) / 2 /
           (double)known->asked_count;
}

// Mann and Whitney's test. Both kinds of vertex are measured against the labels of the same fits.
static bool lie_together(const Known *known, const Exposure *exposure) {
    for (size_t i = 0; i < known->asked_count; i++) {
        exposure->sorted[i] = nearness_of(exposure, known->asked[i], i % FOLDS);
    }
    sort_u32(exposure->sorted, known->asked_count);
    double mean = 0, count = known->target->known;
    for (size_t i = 0; i < known->target->known; i++) {
        mean += share_farther(known, exposure, known->vertices[i]) / count;
    }
    double error = sqrt((1 / count + 1 / (double)known->asked_count) / 12);
    return mean - 0.5 > fmax(LEAST_EXCESS, STANDARD_ERRORS * error);
}

// The largest region first, each to the smallest fold.
static void deal_regions(const Known *known, uint32_t regions) {
    uint32_t sizes[MOST_REGIONS] = {0}, fold_sizes[FOLDS] = {0};
    uint8_t fold_of[MOST_REGIONS] = {0};
    for (size_t i = 0; i < known->target->known; i++) {
        sizes[known->region[i]]++;
    }
    for (uint32_t dealt = 0; dealt < regions; dealt++) {
        size_t largest = 0, smallest = 0;
        for (size_t i = 0; i < regions; i++) {
            largest = sizes[i] > sizes[largest] ? i : largest;
        }
        for (size_t i = 0; i < FOLDS; i++) {
            smallest = fold_sizes[i] < fold_sizes[smallest] ? i : smallest;
        }
        fold_of[largest] = (uint8_t)smallest;
        fold_sizes[smallest] += sizes[largest];
        sizes[largest] = 0;
    }
    for (size_t i = 0; regions >= FOLDS && i < known->target->known; i++) {
        known->fold[known->vertices[i]] = fold_of[known->region[i]];
    }
}

// Each band holds as many of the asked vertices. From the farthest, bands are joined until they have enough known ones
// to stand for them.
static void weigh_by_nearness(const Known *known, const Exposure *exposure) {
    for (size_t i = 0; i < known->asked_count; i++) {
        exposure->sorted[i] = nearness_of(exposure, known->asked[i], NO_FOLD);
    }
    sort_u32(exposure->sorted, known->asked_count);
    size_t count = known->target->known, sizes[BANDS] = {0}, left = count, gathered = 0;
    for (size_t i = 0; i < count; i++) {
        known->likeness[i] =
            floorf(fminf((float)share_farther(known, exposure, known->vertices[i]) * BANDS, BANDS - 1));
        sizes[(size_t)known->likeness[i]]++;
    }
    size_t fewest = MAX(FEWEST_IN_BAND, count / 2 / BANDS);
    float weights[BANDS];
    for (size_t band = 0, first = 0; band < BANDS; band++) {
        gathered += sizes[band];
        left -= sizes[band];
        if (band + 1 == BANDS || (gathered >= fewest && left >= fewest)) {
            for (size_t joined = first; joined <= band; joined++) {
                weights[joined] = (float)(band + 1 - first) / BANDS * (float)count / (float)gathered;
            }
            first = band + 1;
            gathered = 0;
        }
    }
    for (size_t i = 0; i < count; i++) {
        known->likeness[i] = weights[(size_t)known->likeness[i]];
    }
}

// Falls to a half at a tenth of the nearness of the farthest few tests, and to 0 where no walk finds a label.
static void measure_reach(const Known *known, const Exposure *exposure) {
    size_t count = known->trials;
    for (size_t i = 0; i < count; i++) {
        exposure->sorted[i] = nearness_of(exposure, known->vertices[i], known->fold[known->vertices[i]]);
    }
    sort_u32(exposure->sorted, count);
    float tested;
    memcpy(&tested, &exposure->sorted[count / FARTHEST_ONE_IN], sizeof tested);
    for (size_t vertex = 0; vertex < known->vertex_count; vertex++) {
        float nearness = matrixf_row(exposure->nearness, vertex)[NO_FOLD];
        known->reach[vertex] = nearness >= tested ? 1 : nearness > 0 ? 1 / (1 + log10f(tested / nearness)) : 0;
    }
}

static bool find_regions(Scratch *holder, MatrixF position, uint64_t seed, Known *known) {
    SCOPED(scratch_free) Scratch scratch = {.run = holder->run};
    MatrixF points = matrixf_new(&scratch, known->target->known, position.columns);
    known->region = scratch_alloc(holder, points.rows, sizeof *known->region);
    known->reach = scratch_alloc(holder, known->vertex_count, sizeof *known->reach);
    for (size_t i = 0; run_ok(holder->run) && i < points.rows; i++) {
        memcpy(matrixf_row(points, i), matrixf_row(position, known->vertices[i]), points.columns * sizeof(float));
    }
    KmeansParams params = {MIN(MOST_REGIONS, points.rows), .starts = 1, .iterations = 10, KMEANS_SAMPLE, seed};
    uint32_t regions = 0;
    if (!kmeans(holder->run, points, &params, known->region, &regions)) {
        return false;
    }
    deal_regions(known, regions);
    return true;
}

bool regions_deal(Scratch *holder, const Walks *walks, MatrixF position, uint64_t seed, Known *known) {
    Run *run = holder->run;
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    size_t vertices = known->vertex_count;
    Exposure exposure = {walks_field(&scratch, vertices, FITS), walks_field(&scratch, vertices, FITS),
                         walks_field(&scratch, vertices, FITS),
                         scratch_alloc(&scratch, MIN(vertices, MOST_SAMPLED), sizeof(uint32_t))};
    bool together = run_ok(run) && known->asked_count && measure_nearness(run, walks, known, &exposure) &&
                    lie_together(known, &exposure);
    if ((together || run->rehearsal) && find_regions(holder, position, seed, known) &&
        measure_nearness(run, walks, known, &exposure)) {
        weigh_by_nearness(known, &exposure);
        measure_reach(known, &exposure);
    }
    return run_ok(run);
}
