#include "core/roles/stability.h"

#include "core/base/util.h"
#include "core/roles/merge.h"

#include <math.h>
#include <string.h>

enum { UNMATCHED = UINT16_MAX };
// A few rivals say little of one vertex, so what they do to its whole role counts as this many more.
static const double ROLE_RIVALS = 2;

// Pairs roles with a rival's, one to one, those that share the most rows first. Ruins `shared`.
static void match_roles(Matrix shared, uint16_t *match) {
    for (size_t role = 0; role < shared.rows; role++) {
        match[role] = UNMATCHED;
    }
    for (;;) {
        size_t largest = 0;
        for (size_t cell = 1; cell < shared.rows * shared.columns; cell++) {
            largest = shared.data[cell] > shared.data[largest] ? cell : largest;
        }
        if (shared.data[largest] == 0) {
            return;
        }
        size_t role = largest / shared.columns, other = largest % shared.columns;
        match[role] = other;
        memset(matrix_row(shared, role), 0, shared.columns * sizeof(double));
        for (size_t r = 0; r < shared.rows; r++) {
            matrix_row(shared, r)[other] = 0;
        }
    }
}

// Adds 1 to `kept` for each row that has its role in `rival` too.
static bool count_kept(Run *run, const Partition *roles, const Partition *rival, uint8_t *kept) {
    Scratch scratch = {.run = run};
    Matrix shared = matrix_new(&scratch, roles->count, rival->count);
    uint16_t *match = scratch_alloc(&scratch, roles->count, sizeof *match);
    if (run_ok(run)) {
        overlaps_count(roles, rival, NULL, shared);
        match_roles(shared, match);
        for (uint32_t row = 0; row < roles->rows; row++) {
            kept[row] += match[roles->label[row]] == rival->label[row];
        }
    }
    scratch_free(&scratch);
    return run_ok(run);
}

bool stability_discount(Run *run, const Divisions *rivals, Partition *roles) {
    Scratch scratch = {.run = run};
    Partition rival = partition_new(&scratch, roles->rows, false);
    uint8_t *kept = scratch_zeroed(&scratch, roles->rows, sizeof *kept);
    struct {
        double kept, foreseen;
    } *by_role = scratch_zeroed(&scratch, roles->count, sizeof *by_role);
    for (uint32_t i = 0; i < rivals->count && run_ok(run); i++) {
        divisions_get(rivals, i, &rival);
        count_kept(run, roles, &rival, kept);
    }
    if (run_ok(run) && rivals->count > 0) {
        for (uint32_t row = 0; row < roles->rows; row++) {
            by_role[roles->label[row]].kept += (double)kept[row] / rivals->count;
            by_role[roles->label[row]].foreseen += roles->confidence[row];
        }
        for (uint32_t row = 0; row < roles->rows; row++) {
            uint32_t role = roles->label[row];
            double usual = fmin(by_role[role].kept / by_role[role].foreseen, 1);
            roles->confidence[row] *= (float)((kept[row] + ROLE_RIVALS * usual) / (rivals->count + ROLE_RIVALS));
        }
    }
    scratch_free(&scratch);
    return run_ok(run);
}

bool stability_compare(Run *run, RoleTree *tree, const Partition *groups, const RoleTree *rival,
                       const Partition *rival_groups, uint32_t earlier) {
    Scratch scratch = {.run = run};
    Matrix finest = matrix_new(&scratch, groups->count, rival_groups->count);
    double *cells = scratch_alloc(&scratch, groups->count, rival_groups->count * sizeof *cells);
    uint32_t *own = scratch_alloc(&scratch, groups->count + rival_groups->count, sizeof *own);
    if (run_ok(run)) {
        overlaps_count(groups, rival_groups, NULL, finest);
    }
    for (uint32_t count = 1; count <= groups->count && run_ok(run); count++) {
        uint32_t *other = own + groups->count;
        Matrix shared = matrix_of(cells, count, MIN(count, rival_groups->count));
        merge_cut(tree->merges, groups->count, shared.rows, own);
        merge_cut(rival->merges, rival_groups->count, shared.columns, other);
        memset(cells, 0, shared.rows * shared.columns * sizeof *cells);
        for (size_t g = 0; g < finest.rows; g++) {
            for (size_t h = 0; h < finest.columns; h++) {
                matrix_row(shared, own[g])[other[h]] += matrix_row(finest, g)[h];
            }
        }
        float *mean = &tree->stability[count - 1];
        *mean += (float)((fmax(overlaps_agreement(shared), 0) - *mean) / (earlier + 1));
    }
    scratch_free(&scratch);
    return run_ok(run);
}
