#include "core/roles/inertia.h"

#include "core/base/scope.h"
#include "core/linalg/small.h"
#include "core/roles/centres.h"
#include "core/roles/divisions.h"
#include "core/roles/memberships.h"

// Where the block model does not hold, most vertices have too few edges ever to give FIRM_NATS: at 3, a chain over a
// year of trust ratings fits a tenth worse than a fresh job.
static const double SLIGHT_NATS = 0.5;
enum { SWEEPS = 4 };

Matrix inertia_homes(Scratch *scratch, const Partition *earlier, const Partition *roles) {
    Matrix shared = matrix_new(scratch, earlier->count, roles->count);
    Matrix homes = small_zeroed(scratch, earlier->count, roles->count);
    size_t *source = scratch_zeroed(scratch, roles->count, sizeof *source);
    if (!run_ok(scratch->run)) {
        return homes;
    }
    overlaps_count(earlier, roles, NULL, shared);
    for (size_t was = 0; was + 1 < earlier->count; was++) {
        const double *members = matrix_row(shared, was);
        size_t heir = 0;
        for (size_t role = 0; role < roles->count; role++) {
            heir = members[role] > members[heir] ? role : heir;
            source[role] = members[role] > matrix_row(shared, source[role])[role] ? was : source[role];
        }
        matrix_row(homes, was)[heir] = 1;
    }
    for (size_t role = 0; role < roles->count; role++) {
        if (matrix_row(shared, source[role])[role] > 0) {
            matrix_row(homes, source[role])[role] = 1;
        }
    }
    return homes;
}

bool inertia_mark_strays(const Inertia *inertia, const Partition *roles, bool *marks) {
    SCOPED(scratch_free) Scratch scratch = {.run = inertia->run};
    const Partition *earlier = &inertia->earlier;
    Matrix homes = inertia_homes(&scratch, earlier, roles);
    for (uint32_t row = 0; row < roles->rows && run_ok(inertia->run); row++) {
        uint32_t was = earlier->label[row];
        marks[row] |= was + 1 < earlier->count && matrix_row(homes, was)[roles->label[row]] == 0;
    }
    return run_ok(inertia->run);
}

// A kind for each earlier role, and then one for the firm members of each.
static Leanings lean_homewards(Scratch *scratch, const Inertia *inertia, const bool *marks, const Partition *roles) {
    const Partition *earlier = &inertia->earlier;
    size_t count = earlier->count;
    uint16_t *kind = scratch_alloc(scratch, roles->rows, sizeof *kind);
    Matrix nats = matrix_new(scratch, 2 * count, roles->count), homes = inertia_homes(scratch, earlier, roles);
    if (run_ok(scratch->run)) {
        small_copy(SLIGHT_NATS, homes, matrix_rows(nats, 0, count));
        small_copy(FIRM_NATS, homes, matrix_rows(nats, count, 2 * count));
        for (uint32_t row = 0; row < roles->rows; row++) {
            kind[row] = marks[row] ? earlier->label[row] + count * inertia->firm[row] : LEANING_FIXED;
        }
    }
    return (Leanings){kind, nats};
}

bool inertia_settle(const Inertia *inertia, const bool *marks, Partition *roles) {
    Run *run = inertia->run;
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Leanings leanings = lean_homewards(&scratch, inertia, marks, roles);
    if (!inertia->model) {
        return centres_assign(run, inertia->units, &leanings, roles) &&
               partition_relabel(run, roles, NULL, roles->count);
    }
    Memberships memberships;
    if (!memberships_new(&scratch, inertia->model, roles->count, &memberships)) {
        return false;
    }
    memberships.leanings = &leanings;
    return memberships_start(&memberships, roles) && memberships_refine(&memberships, SWEEPS) &&
           memberships_harden(&memberships, roles);
}
