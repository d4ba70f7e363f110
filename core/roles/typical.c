#include "core/roles/typical.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/roles/merge.h"

#include <math.h>
#include <string.h>

enum { ROW_GRAIN = 2048 };
enum { GROUP, ROLE, KINDS }; // of sets that have a profile

typedef struct {
    const Flow *flow;
    const Partition *groups;
    uint32_t roles, ways;
    uint32_t *role_of_group;
    Matrix profiles;  // by set, the groups and then the roles; for each way, a number for each role
    double *spaces;   // by thread: one vertex's profile
    float *distances; // by row and kind
} Profiles;

static const Csr *edges_of(const Profiles *p, size_t way) {
    return way ? &p->flow->in : &p->flow->out;
}

static size_t set_of(const Profiles *p, size_t group, int kind) {
    return kind == GROUP ? group : p->groups->count + p->role_of_group[group];
}

// Scales weights so that they add up to `degree`.
static void spread(double *weights, size_t roles, double degree) {
    double total = 0;
    for (size_t role = 0; role < roles; role++) {
        total += weights[role];
    }
    double scale = degree / total;
    for (size_t role = 0; role < roles; role++) {
        weights[role] = isfinite(scale) && scale > 0 ? weights[role] * scale : 0;
    }
}

// `between` has the weight from each group to each, and `sums` is room for each set's size and degrees.
static void profile_sets(Profiles *p, Matrix between, Matrix sums) {
    for (uint32_t row = 0; row < p->groups->rows; row++) {
        for (int kind = 0; kind < KINDS; kind++) {
            double *sum = matrix_row(sums, set_of(p, p->groups->label[row], kind));
            for (size_t way = 0; way < p->ways; way++) {
                sum[way] += csr_degree(edges_of(p, way), row);
            }
            sum[p->ways]++;
        }
    }
    for (size_t way = 0; way < p->ways; way++) {
        Matrix part = matrix_columns(p->profiles, way * p->roles, (way + 1) * p->roles);
        for (size_t g = 0; g < between.rows; g++) {
            for (size_t h = 0; h < between.rows; h++) {
                double weight = way ? matrix_row(between, h)[g] : matrix_row(between, g)[h];
                matrix_row(part, set_of(p, g, GROUP))[p->role_of_group[h]] += weight;
                matrix_row(part, set_of(p, g, ROLE))[p->role_of_group[h]] += weight;
            }
        }
        for (size_t set = 0; set < sums.rows; set++) {
            spread(matrix_row(part, set), p->roles, matrix_row(sums, set)[way] / matrix_row(sums, set)[p->ways]);
        }
    }
}

static void measure_rows(void *context, size_t begin, size_t end, unsigned slot) {
    const Profiles *p = context;
    const uint32_t *group = p->groups->label;
    size_t width = p->profiles.columns;
    double *own = p->spaces + slot * (width + 8); // a cache line apart
    for (size_t row = begin; row < end; row++) {
        memset(own, 0, width * sizeof *own);
        for (size_t way = 0; way < p->ways; way++) {
            const Csr *a = edges_of(p, way);
            for (uint64_t e = a->offsets[row]; e < a->offsets[row + 1]; e++) {
                own[way * p->roles + p->role_of_group[group[a->columns[e]]]] += csr_weight(a, e);
            }
            spread(own + way * p->roles, p->roles, csr_degree(a, row));
        }
        for (int kind = 0; kind < KINDS; kind++) {
            const double *usual = matrix_row(p->profiles, set_of(p, group[row], kind));
            double squares = 0;
#pragma omp simd reduction(+ : squares)
            for (size_t i = 0; i < width; i++) {
                squares += (own[i] - usual[i]) * (own[i] - usual[i]);
            }
            p->distances[row * KINDS + kind] = squares;
        }
    }
}

// Among equals, the earlier vertex.
static bool is_nearer(const Profiles *p, int kind, size_t row, size_t other) {
    float a = p->distances[row * KINDS + kind], b = p->distances[other * KINDS + kind];
    return a < b || (a == b && p->flow->vertex[row] < p->flow->vertex[other]);
}

static void keep_nearest(const Profiles *p, int kind, size_t sets, uint32_t *typical) {
    size_t places = sets * ROLE_TYPICAL_MEMBERS;
    memset(typical, 0xff, places * sizeof *typical);
    for (uint32_t row = 0; row < p->groups->rows; row++) {
        size_t group = p->groups->label[row];
        uint32_t *best = typical + (kind == GROUP ? group : p->role_of_group[group]) * ROLE_TYPICAL_MEMBERS;
        for (int i = ROLE_TYPICAL_MEMBERS - 1; i >= 0 && (best[i] == NO_VERTEX || is_nearer(p, kind, row, best[i]));
             i--) {
            if (i + 1 < ROLE_TYPICAL_MEMBERS) {
                best[i + 1] = best[i];
            }
            best[i] = row;
        }
    }
    for (size_t i = 0; i < places; i++) {
        typical[i] = typical[i] == NO_VERTEX ? NO_VERTEX : p->flow->vertex[typical[i]];
    }
}

bool typical_choose(Run *run, const Flow *flow, const Partition *groups, const Partition *roles, RoleTree *tree) {
    Scratch scratch = {.run = run};
    Profiles p = {.flow = flow, .groups = groups, .roles = roles->count, .ways = flow->symmetric ? 1 : 2};
    size_t sets = groups->count + p.roles, width = (size_t)p.ways * p.roles;
    tree->typical = memory_alloc(run, groups->count, ROLE_TYPICAL_MEMBERS * sizeof(uint32_t));
    tree->role_typical = memory_alloc(run, p.roles, ROLE_TYPICAL_MEMBERS * sizeof(uint32_t));
    p.role_of_group = scratch_alloc(&scratch, groups->count, sizeof(uint32_t));
    p.profiles = matrix_of(scratch_zeroed(&scratch, sets, width * sizeof(double)), sets, width);
    p.spaces = scratch_alloc(&scratch, parallel_slots(run), (width + 8) * sizeof(double));
    p.distances = scratch_alloc(&scratch, groups->rows, KINDS * sizeof(float));
    Matrix sums = matrix_of(scratch_zeroed(&scratch, sets, (p.ways + 1) * sizeof(double)), sets, p.ways + 1);
    Matrix between = matrix_new(&scratch, groups->count, groups->count);
    if (partition_sum_entries(run, &flow->out, groups->label, false, between)) {
        merge_cut(tree->merges, groups->count, p.roles, p.role_of_group);
        profile_sets(&p, between, sums);
    }
    if (parallel_for(run, groups->rows, ROW_GRAIN, measure_rows, &p)) {
        keep_nearest(&p, GROUP, groups->count, tree->typical);
        keep_nearest(&p, ROLE, p.roles, tree->role_typical);
    }
    scratch_free(&scratch);
    return run_ok(run);
}
