// Moves the rows of the vertices whose edges changed towards their neighbours' mean, and leaves the rest as they are.
#include "core/gne/features/stages.h"

#include "core/base/util.h"

// In each round a row moves by its share of changed edges. After one, a vertex whose edges are replaced a few a day
// would still be a third of the way from where it was; after three, a twentieth.
enum { ROUNDS = 3 };
// A vertex also moves if its neighbours' mean share reaches this, as a leaf must follow the vertex that it hangs on.
static const float LEAST_SHARE_AROUND = 0.05F;
static const float LONGEST_STEP = 0.75F; // at 1, the two ends of a separate edge would only swap
static const float OWN_LENGTH = 0.9F;    // below 1, so that it cannot cancel a row
enum { MOVER_GRAIN = 256 };

typedef struct {
    Run *run;
    const Csr *adjacency;
    const uint32_t *order;
    const float *shares;
    MatrixF x;        // by id, like `shares`
    float *step;      // how far each vertex moves in a round
    uint32_t *movers; // the vertices with a step
    MatrixF moved;    // a row for each of those
} Settling;

static void choose_steps(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Settling *job = context;
    const Csr *a = job->adjacency;
    for (size_t v = begin; v < end; v++) {
        double changed = 0;
        for (uint64_t e = a->offsets[v]; e < a->offsets[v + 1]; e++) {
            changed += csr_weight(a, e) * job->shares[job->order[a->columns[e]]];
        }
        float own = job->shares[job->order[v]], around = changed > 0 ? (float)(changed / features_weight_sum(a, v)) : 0;
        job->step[v] = fminf(LONGEST_STEP, around < LEAST_SHARE_AROUND ? own : MAX(own, around));
    }
}

// The direction of the neighbours' weighted mean; false if they have none.
KERNEL_INLINE bool look_around(const Settling *job, size_t v, float *out) {
    features_neighbor_mean(job->adjacency, job->order, v, job->x, out);
    return features_make_unit(out, job->x.columns);
}

// Vertices that have kept no edge are placed from the others outwards, breadth first.
typedef struct {
    const Settling *job;
    uint64_t seed;
    bool *waiting;
    uint32_t *queue;
    size_t placed, queued;
    float *spare;
} Placing;

static void enqueue(Placing *placing, uint32_t v) {
    if (placing->waiting[v]) {
        placing->waiting[v] = false;
        placing->queue[placing->queued++] = v;
    }
}

// The first vertex of a new component has no placed neighbour. Its seeded direction spreads to the rest.
KERNEL static void place_queued(Placing *placing) {
    const Settling *job = placing->job;
    const Csr *a = job->adjacency;
    while (placing->placed < placing->queued && run_ok(job->run)) {
        uint32_t v = placing->queue[placing->placed++];
        float *row = matrixf_row(job->x, job->order[v]);
        if (look_around(job, v, placing->spare)) {
            memcpy(row, placing->spare, job->x.columns * sizeof(float));
        } else {
            features_add_direction(row, job->x.columns, random_hash(placing->seed, job->order[v]), 1);
        }
        for (uint64_t e = a->offsets[v]; e < a->offsets[v + 1]; e++) {
            enqueue(placing, a->columns[e]);
        }
    }
}

static bool is_stranger(const Settling *job, size_t v) {
    return job->shares[job->order[v]] == 1;
}

static bool touches_a_placed_vertex(const Settling *job, size_t v) {
    const Csr *a = job->adjacency;
    uint64_t e = a->offsets[v];
    while (e < a->offsets[v + 1] && is_stranger(job, a->columns[e])) {
        e++;
    }
    return e < a->offsets[v + 1];
}

// A whole new region would be left with one row. So each vertex inside it gets a direction of its own, which the rounds
// then share among neighbours.
KERNEL static void tell_apart(const Settling *job, uint64_t seed) {
    for (size_t v = 0; v < job->x.rows; v++) {
        if (is_stranger(job, v) && !touches_a_placed_vertex(job, v)) {
            float *row = matrixf_row(job->x, job->order[v]);
            features_add_direction(row, job->x.columns, random_hash(~seed, job->order[v]), OWN_LENGTH);
            features_make_unit(row, job->x.columns);
        }
    }
}

static void place_strangers(const Settling *job, uint64_t seed) {
    size_t vertices = job->x.rows;
    Scratch scratch = {.run = job->run};
    Placing placing = {.job = job};
    placing.waiting = scratch_alloc(&scratch, vertices, sizeof *placing.waiting);
    placing.queue = scratch_alloc(&scratch, vertices, sizeof *placing.queue);
    placing.spare = scratch_alloc(&scratch, job->x.columns, sizeof(float));
    if (run_ok(job->run)) {
        // Each day's newcomers may have the same numbers, and must not get the same directions.
        placing.seed = random_hash(seed, features_mass(job->adjacency, 0, vertices));
        for (uint32_t v = 0; v < vertices; v++) {
            placing.waiting[v] = is_stranger(job, v);
            if (placing.waiting[v]) {
                memset(matrixf_row(job->x, job->order[v]), 0, job->x.columns * sizeof(float));
            }
            if (placing.waiting[v] && touches_a_placed_vertex(job, v)) {
                enqueue(&placing, v);
            }
        }
        for (uint32_t v = 0; v < vertices; v++) {
            place_queued(&placing);
            enqueue(&placing, v);
        }
        place_queued(&placing);
        tell_apart(job, placing.seed);
    }
    scratch_free(&scratch);
}

KERNEL static void move_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Settling *job = context;
    for (size_t i = begin; i < end; i++) {
        uint32_t v = job->movers[i];
        float *moved = matrixf_row(job->moved, i), step = look_around(job, v, moved) ? job->step[v] : 0;
        features_mix_row(moved, 1 - step, matrixf_row(job->x, job->order[v]), job->x.columns);
    }
}

static void commit_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Settling *job = context;
    for (size_t i = begin; i < end; i++) {
        float *row = matrixf_row(job->x, job->order[job->movers[i]]);
        memcpy(row, matrixf_row(job->moved, i), job->x.columns * sizeof(float));
    }
}

bool features_settle(Run *run, const Csr *adjacency, const uint32_t *order, const float *shares, uint64_t seed,
                     MatrixF x) {
    Scratch scratch = {.run = run};
    Settling job = {run, adjacency, order, shares, .x = x};
    job.step = scratch_alloc(&scratch, x.rows, sizeof *job.step);
    job.movers = scratch_alloc(&scratch, x.rows, sizeof *job.movers);
    place_strangers(&job, seed);
    size_t count = run->rehearsal ? x.rows : 0;
    if (parallel_for(run, x.rows, FEATURES_ROW_GRAIN, choose_steps, &job)) {
        for (uint32_t v = 0; v < x.rows; v++) {
            job.movers[count] = v;
            count += job.step[v] > 0;
        }
    }
    job.moved = matrixf_new(&scratch, count, x.columns);
    for (int round = 0; round < ROUNDS; round++) {
        parallel_for(run, count, MOVER_GRAIN, move_rows, &job);
        parallel_for(run, count, MOVER_GRAIN, commit_rows, &job);
    }
    scratch_free(&scratch);
    return run_ok(run);
}
