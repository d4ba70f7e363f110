#include "core/roles/consensus.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/linalg/floats.h"
#include "core/linalg/product.h"

#include <string.h>

enum { LANES = 16, TILE = 128, ROW_GRAIN = 1024, NO_SEED = INT32_MAX };
enum { SAMPLE = 2048, FEWEST_CELLS = 64, CELLS_A_ROLE = 2, REASSIGNMENTS = 2 };
// The share of ballots that must put two cells' members together. Ballots part more than they should, each in its own
// place: on eight real graphs, runs agreed at 0.95 with this, at 0.93 with 0.4 and at 0.88 with 0.5.
static const float TOGETHER = 0.3F;
// How much of the ballots' roles that hold its members a role must fill, on the mean. Without it, a stray role comes
// and goes from run to run.
static const float OWN_SHARE = 0.2F;

static uint32_t most_roles(const Divisions *ballots) {
    uint32_t most = 0;
    for (uint32_t b = 0; b < ballots->count; b++) {
        most = MAX(most, ballots->roles[b]);
    }
    return most;
}

// Takes evenly spaced members of each role of the first ballot, and at least one, so that no small role is missed.
static void draw_sample(const Divisions *ballots, uint32_t *sizes, uint32_t *rows, Consensus *c) {
    const uint16_t *role = divisions_at(ballots, 0);
    uint32_t *seen = sizes + ballots->roles[0], step = parallel_blocks(ballots->rows, SAMPLE), taken = 0;
    for (uint32_t row = 0; row < ballots->rows; row++) {
        sizes[role[row]]++;
    }
    for (uint32_t row = 0; row < ballots->rows; row++) {
        uint32_t place = seen[role[row]]++;
        if (place % step == 0) {
            c->weights[taken] = MIN(step, sizes[role[row]] - place);
            rows[taken++] = row;
        }
    }
    c->sample.rows = c->cells.rows = taken;
    for (c->sample.count = 0; c->sample.count < ballots->count; c->sample.count++) {
        uint32_t b = c->sample.count;
        c->sample.roles[b] = ballots->roles[b];
        for (uint32_t i = 0; i < taken; i++) {
            divisions_at(&c->sample, b)[i] = divisions_at(ballots, b)[rows[i]];
        }
    }
}

// How many ballots part each row from `centre`.
KERNEL static void count_partings(const Divisions *sample, uint32_t centre, uint16_t *restrict partings) {
    size_t rows = sample->rows;
    memset(partings, 0, rows * sizeof *partings);
    for (uint32_t b = 0; b < sample->count; b++) {
        const uint16_t *label = divisions_at(sample, b), own = label[centre];
        for (size_t row = 0; row < rows; row++) {
            partings[row] += label[row] != own;
        }
    }
}

// As k-means++ does: the further a row is from the seeds so far, the likelier. NO_SEED if all are at one.
static uint32_t draw_seed(const uint16_t *nearest, uint32_t rows, Random *random) {
    uint32_t total = 0, row = 0;
    for (uint32_t i = 0; i < rows; i++) {
        total += nearest[i] * nearest[i];
    }
    if (total == 0) {
        return NO_SEED;
    }
    for (uint32_t left = random_below(random, total); left >= (uint32_t)nearest[row] * nearest[row]; row++) {
        left -= nearest[row] * nearest[row];
    }
    return row;
}

static uint32_t first_member(const Divisions *sample, uint32_t role) {
    uint32_t row = 0;
    while (divisions_at(sample, 0)[row] != role) {
        row++;
    }
    return row;
}

// Gives each row to the nearest of some seeds, the first of which are one from each role of the first ballot.
static void seed_cells(Consensus *c, uint32_t most, uint16_t *nearest, uint64_t seed) {
    uint32_t rows = c->sample.rows;
    uint16_t *partings = nearest + rows;
    Random random = random_stream(seed, c->sample.count);
    memset(nearest, 0xff, rows * sizeof *nearest);
    for (; c->cells.count < most; c->cells.count++) {
        uint32_t centre = c->cells.count < c->sample.roles[0] ? first_member(&c->sample, c->cells.count)
                                                              : draw_seed(nearest, rows, &random);
        if (centre == NO_SEED) {
            return;
        }
        count_partings(&c->sample, centre, partings);
        for (uint32_t row = 0; row < rows; row++) {
            c->cells.label[row] = partings[row] < nearest[row] ? c->cells.count : c->cells.label[row];
            nearest[row] = MIN(nearest[row], partings[row]);
        }
    }
}

bool consensus_new(Scratch *scratch, const Divisions *ballots, uint32_t wanted, uint64_t seed, Consensus *out) {
    Scratch work = {.run = scratch->run};
    uint32_t room = MIN(ballots->rows, SAMPLE + ballots->roles[0]);
    *out = (Consensus){.wanted = wanted,
                       .sample = divisions_new(scratch, room, ballots->count),
                       .weights = scratch_alloc(scratch, room, sizeof(float)),
                       .cells = partition_new(scratch, room, false)};
    uint32_t *sizes = scratch_zeroed(&work, ballots->roles[0], 2 * sizeof *sizes);
    uint32_t *rows = scratch_alloc(&work, room, sizeof *rows);
    uint16_t *nearest = scratch_alloc(&work, room, 2 * sizeof *nearest);
    uint32_t cells = MAX(FEWEST_CELLS, CELLS_A_ROLE * most_roles(ballots));
    if (run_ok(work.run)) {
        draw_sample(ballots, sizes, rows, out);
        seed_cells(out, cells, nearest, seed);
    } else {
        out->cells.count = cells; // for a rehearsal
    }
    scratch_free(&work);
    return run_ok(work.run);
}

typedef struct {
    const Consensus *consensus;
    Jury jury;
    size_t first[DIVISIONS_MOST]; // the row of `shares` at which each ballot of the jury begins
    Partition roles;              // of the sample
    float *sizes;                 // by role
    MatrixF shares;               // by a ballot's role and a role: the share of the second that is in the first
    const Divisions *voters;      // whose rows are being assigned
    uint32_t *assigned;
} Election;

static size_t padded(size_t count) {
    return parallel_blocks(count, LANES) * LANES;
}

static void tabulate(Election *e) {
    const Consensus *c = e->consensus;
    e->shares = matrixf_of(e->shares.data, e->shares.rows, padded(e->roles.count));
    memset(e->shares.data, 0, e->shares.rows * e->shares.columns * sizeof(float));
    memset(e->sizes, 0, e->roles.count * sizeof *e->sizes);
    for (uint32_t row = 0; row < e->roles.rows; row++) {
        e->sizes[e->roles.label[row]] += c->weights[row];
    }
    for (uint32_t row = 0; row < e->roles.rows; row++) {
        uint32_t role = e->roles.label[row];
        float share = c->weights[row] / e->sizes[role];
        for (uint32_t i = 0; i < e->jury.count; i++) {
            matrixf_row(e->shares, e->first[i] + divisions_at(&c->sample, e->jury.ballots[i])[row])[role] += share;
        }
    }
}

// For the LANES roles from `role`, and each of some rows.
KERNEL_INLINE void count_company(const Election *e, size_t first, size_t rows, uint32_t role, float company[][LANES]) {
    memset(company, 0, rows * sizeof *company);
    for (uint32_t i = 0; i < e->jury.count; i++) {
        const uint16_t *choices = divisions_at(e->voters, e->jury.ballots[i]) + first;
        const float *shares = matrixf_row(e->shares, e->first[i]) + role;
        size_t stride = e->shares.stride;
        for (size_t row = 0; row < rows; row++) {
#pragma omp simd
            for (size_t lane = 0; lane < LANES; lane++) {
                company[row][lane] += shares[choices[row] * stride + lane];
            }
        }
    }
}

// Each row joins the role whose members it is most often with.
KERNEL static void assign_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Election *e = context;
    for (size_t first = begin; first < end; first += TILE) {
        _Alignas(64) float company[TILE][LANES];
        float most[TILE] = {0};
        uint32_t best[TILE] = {0};
        size_t rows = MIN(TILE, end - first);
        for (uint32_t role = 0; role < e->roles.count; role += LANES) {
            count_company(e, first, rows, role, company);
            uint32_t lanes[TILE];
            float tops[TILE];
            for (size_t row = 0; row < rows; row++) {
                lanes[row] = floats_largest(company[row], LANES);
                tops[row] = company[row][lanes[row]];
            }
            for (size_t row = 0; row < rows; row++) {
                best[row] = tops[row] > most[row] ? role + lanes[row] : best[row];
                most[row] = MAX(most[row], tops[row]);
            }
        }
        memcpy(e->assigned + first, best, rows * sizeof *best);
    }
}

static bool assign(Run *run, Election *e, const Divisions *voters, Partition *out) {
    e->voters = voters;
    e->assigned = out->label;
    return parallel_for(run, voters->rows, ROW_GRAIN, assign_rows, e) &&
           partition_relabel(run, out, NULL, e->roles.count);
}

// `together` has the number of ballots that put two cells' members together, on the mean. A cell that has joined
// another is left with no size.
static bool closest_pair(const Election *e, MatrixF together, float least, uint32_t *kept, uint32_t *gone) {
    bool found = false;
    for (uint32_t r = 1; r < together.rows; r++) {
        for (uint32_t s = 0; s < r && e->sizes[r] > 0; s++) {
            if (matrixf_row(together, r)[s] > least && e->sizes[s] > 0) {
                least = matrixf_row(together, r)[s];
                *kept = s;
                *gone = r;
                found = true;
            }
        }
    }
    return found;
}

// Joins the cells by average linkage: down to the wanted count, or else while they are often enough together.
static bool link_cells(Run *run, Election *e, MatrixF together, uint32_t *cluster) {
    uint32_t cells = e->roles.count, wanted = e->consensus->wanted, kept = 0, gone = 0;
    MatrixF shares = matrixf_columns(e->shares, 0, cells);
    together = matrixf_of(together.data, cells, cells);
    product_cross(shares, shares, false, together);
    fill_identity(cluster, cells);
    float least = wanted ? -1 : TOGETHER * e->jury.count;
    for (uint32_t left = cells; left > (wanted ? wanted : 2) && closest_pair(e, together, least, &kept, &gone);
         left--) {
        float part = e->sizes[gone] / (e->sizes[kept] + e->sizes[gone]), *joint = matrixf_row(together, kept);
        for (uint32_t s = 0; s < cells; s++) {
            joint[s] += part * (matrixf_row(together, gone)[s] - joint[s]);
            matrixf_row(together, s)[kept] = joint[s];
            cluster[s] = cluster[s] == gone ? kept : cluster[s];
        }
        e->sizes[kept] += e->sizes[gone];
        e->sizes[gone] = 0;
    }
    return partition_relabel(run, &e->roles, cluster, cells);
}

// Vertices that the ballots toss between larger roles are often together, but never by themselves. Such a set takes
// no members.
static void disband_strays(Election *e, float *own) {
    memset(own, 0, e->roles.count * sizeof *own);
    for (size_t choice = 0; choice < e->shares.rows; choice++) {
        const float *shares = matrixf_row(e->shares, choice);
        float size = 1e-9F;
        for (uint32_t role = 0; role < e->roles.count; role++) {
            size += shares[role] * e->sizes[role];
        }
        for (uint32_t role = 0; role < e->roles.count; role++) {
            own[role] += shares[role] * shares[role] * e->sizes[role] / size;
        }
    }
    for (uint32_t role = 0; role < e->roles.count; role++) {
        for (size_t choice = 0; own[role] < OWN_SHARE * e->jury.count && choice < e->shares.rows; choice++) {
            matrixf_row(e->shares, choice)[role] = 0;
        }
    }
}

bool consensus_elect(Run *run, const Consensus *consensus, Jury jury, const Divisions *ballots, Partition *out) {
    Scratch scratch = {.run = run};
    Election e = {.consensus = consensus, .jury = jury, .roles = partition_new(&scratch, consensus->cells.rows, false)};
    size_t choices = 0, cells = consensus->cells.count;
    for (uint32_t i = 0; i < jury.count; i++) {
        e.first[i] = choices;
        choices += ballots->roles[jury.ballots[i]];
    }
    e.shares = matrixf_new(&scratch, choices, padded(cells));
    e.sizes = scratch_alloc(&scratch, cells, 2 * sizeof(float));
    MatrixF together = matrixf_new(&scratch, cells, cells);
    uint32_t *cluster = scratch_alloc(&scratch, cells, sizeof *cluster);
    if (run_ok(run)) {
        partition_copy(&consensus->cells, &e.roles);
        tabulate(&e);
    }
    // A cell of rows that merely share a seed would take up one of the places wanted, so such rows move on first.
    if (run_ok(run) && consensus->wanted && assign(run, &e, &consensus->sample, &e.roles)) {
        tabulate(&e);
    }
    if (run_ok(run)) {
        link_cells(run, &e, together, cluster);
    }
    for (int round = 0; round <= REASSIGNMENTS && run_ok(run); round++) {
        tabulate(&e);
        if (!consensus->wanted) {
            disband_strays(&e, e.sizes + cells);
        }
        bool last = round == REASSIGNMENTS;
        assign(run, &e, last ? ballots : &consensus->sample, last ? out : &e.roles);
    }
    scratch_free(&scratch);
    return run_ok(run);
}
