#include "core/roles/memberships.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/linalg/product.h"
#include "core/linalg/sparse.h"
#include "core/linalg/sums.h"
#include "core/roles/memberships_parts.h"

// A task is one thread's share of a wave, and goes through it a tile of vertices at a time.
enum { MOST_TASKS = 64, TASK_SUMS_BYTES = 8 << 20 };
enum { MOVED, JOINED_OUT, JOINED_IN, MOVES };
static const double SETTLED = 2e-3; // the mean change of a vertex's shares at which sweeps stop

// A task's sums: the moves, and then each role's edges and facts.
static size_t task_floats(size_t count) {
    return MOVES * shares_width(count) + count * (shares_width(count) + FACTS);
}

bool memberships_new(Scratch *scratch, const Model *model, uint32_t capacity, Memberships *out) {
    *out = (Memberships){.run = scratch->run, .model = model, .count = capacity};
    shares_init(scratch, model->rows, capacity, &out->shares);
    size_t width = out->shares.width, wave_rows = out->shares.wave_rows;
    size_t tasks = sums_blocks(MOST_TASKS, TASK_SUMS_BYTES, task_floats(capacity) * sizeof(float));
    out->task_rows = TILE * MAX(2, parallel_blocks(wave_rows, tasks * TILE));
    out->slot_floats = TILE * (3 * width + FACTS);
    out->tally = tally_new(scratch, capacity);
    out->slot_space = scratch_zeroed(scratch, parallel_slots(out->run), out->slot_floats * sizeof(float));
    out->task_sums =
        scratch_alloc(scratch, parallel_blocks(wave_rows, out->task_rows), task_floats(capacity) * sizeof(float));
    out->log_rates = scratch_alloc(scratch, width, evidence_columns(model, width) * sizeof(float));
    out->lifts = scratch_alloc(scratch, capacity, capacity * sizeof(float));
    out->masses = scratch_zeroed(scratch, capacity, 2 * sizeof(double));
    return run_ok(out->run);
}

bool memberships_start(Memberships *m, const Partition *partition) {
    m->count = partition->count;
    return shares_start(m->run, &m->shares, partition->label, m->count) &&
           tally_partition(m->run, m->model, partition, &m->tally);
}

typedef struct {
    Memberships *m;
    size_t first; // row of the wave
    bool moving;  // if not, a sweep only tallies
    const uint32_t *cluster;
    MatrixF merging; // 1 where a role meets its cluster
} Wave;

// A row's largest number, or its sum.
KERNEL_INLINE float reduce_row(const float *row, size_t width, bool adding) {
    float lanes[WIDTH_STEP];
    memcpy(lanes, row, sizeof lanes);
    for (size_t first = WIDTH_STEP; first < width; first += WIDTH_STEP) {
#pragma omp simd
        for (size_t r = 0; r < WIDTH_STEP; r++) {
            lanes[r] = adding ? lanes[r] + row[first + r] : MAX(lanes[r], row[first + r]);
        }
    }
#pragma GCC unroll 3
    for (size_t half = WIDTH_STEP / 2; half > 0; half /= 2) {
#pragma omp simd
        for (size_t r = 0; r < half; r++) {
            lanes[r] = adding ? lanes[r] + lanes[r + half] : MAX(lanes[r], lanes[r + half]);
        }
    }
    return lanes[0];
}

// Takes each row's largest number from it, or divides it by its sum.
KERNEL_INLINE void level_rows(MatrixF scores, bool dividing) {
    float levels[TILE];
    for (size_t i = 0; i < scores.rows; i++) {
        float level = reduce_row(matrixf_row(scores, i), scores.columns, dividing);
        levels[i] = dividing ? 1 / level : level;
    }
    for (size_t i = 0; i < scores.rows; i++) {
        for (size_t first = 0; first < scores.columns; first += WIDTH_STEP) {
            float *score = matrixf_row(scores, i) + first;
#pragma omp simd
            for (size_t r = 0; r < WIDTH_STEP; r++) {
                score[r] = dividing ? score[r] * levels[i] : score[r] - levels[i];
            }
        }
    }
}

KERNEL void memberships_softmax(MatrixF scores) {
    level_rows(scores, false);
    for (size_t i = 0; i < scores.rows * scores.columns; i++) {
        scores.data[i] = vector_expf(scores.data[i]);
    }
    level_rows(scores, true);
}

// Adds, by role, how far the rows have moved to the first row of `moves`, and the weight out and in that has joined to
// the other two.
KERNEL static void measure_moves(const Memberships *m, size_t first, const uint32_t *places, size_t rows,
                                 MatrixF moves) {
    const Shares *shares = &m->shares;
    struct {
        const float *now, *old, *facts;
    } moved[TILE];
    size_t count = 0;
    for (size_t i = 0; i < rows; i++) {
        moved[count].now = shares_at(shares, places[i]);
        moved[count].old = shares_at(shares, shares->places[first + i]);
        moved[count].facts = matrixf_row(m->model->facts, first + i);
        count += moved[count].now != moved[count].old;
    }
    for (size_t at = 0; at < moves.columns; at += WIDTH_STEP) {
        float sums[MOVES][WIDTH_STEP] = {0};
        for (size_t i = 0; i < count; i++) {
            const float *now = moved[i].now + at, *old = moved[i].old + at, *facts = moved[i].facts;
            __builtin_prefetch(old + TILE * moves.columns); // the next tile's soft rows mostly follow these
#pragma omp simd
            for (size_t r = 0; r < WIDTH_STEP; r++) {
                sums[MOVED][r] += fabsf(now[r] - old[r]);
                sums[JOINED_OUT][r] += (now[r] - old[r]) * facts[FACT_OUT];
                sums[JOINED_IN][r] += (now[r] - old[r]) * facts[FACT_IN];
            }
        }
        for (size_t kind = 0; kind < MOVES; kind++) {
            for (size_t r = 0; r < WIDTH_STEP; r++) {
                matrixf_row(moves, kind)[at + r] += sums[kind][r];
            }
        }
    }
}

// A fixed row has one share, of 1.
static void add_leanings(const Memberships *m, size_t first, MatrixF scores) {
    for (size_t i = 0; i < scores.rows; i++) {
        uint16_t kind = m->leanings->kind[first + i];
        const float *shares = shares_at(&m->shares, m->shares.places[first + i]);
        float *score = matrixf_row(scores, i);
        for (size_t r = 0; r < m->count; r++) {
            score[r] = kind != LEANING_FIXED ? score[r] + (float)matrix_row(m->leanings->nats, kind)[r]
                       : shares[r] > 0.5F    ? 0
                                             : IMPOSSIBLE;
        }
    }
}

// sums += sharesᵀ evidence, for the rows at `places`, of which `soft` are the soft ones. Ruins `evidence`.
KERNEL static void add_evidence(const Shares *shares, const uint32_t *places, MatrixF soft, MatrixF evidence,
                                MatrixF sums) {
    for (size_t i = 0, kept = 0; i < evidence.rows; i++) {
        bool is_soft = shares_is_soft(shares, places[i]);
        if (is_soft && kept == i) {
            kept++;
            continue;
        }
        const float *from = matrixf_row(evidence, i);
        float *to = is_soft ? matrixf_row(evidence, kept) : matrixf_row(sums, shares_sure_role(shares, places[i]));
        float held = is_soft ? 0 : 1;
        for (size_t at = 0; at < evidence.columns; at += WIDTH_STEP) {
#pragma omp simd
            for (size_t r = at; r < at + WIDTH_STEP; r++) {
                to[r] = held * to[r] + from[r];
            }
        }
        kept += is_soft;
    }
    if (soft.rows > 0) {
        product_cross(soft, matrixf_rows(evidence, 0, soft.rows), true, sums);
    }
}

static void sweep_task(void *context, size_t begin, size_t end, unsigned slot) {
    const Wave *wave = context;
    Memberships *m = wave->m;
    Shares *shares = &m->shares;
    const Model *model = m->model;
    size_t width = shares->width, columns = evidence_columns(model, width), facts = columns - FACTS;
    float *space = m->slot_space + slot * m->slot_floats;
    MatrixF moves = matrixf_of(m->task_sums + begin / m->task_rows * task_floats(m->count), MOVES, width);
    MatrixF sums = matrixf_of(matrixf_row(moves, MOVES), m->count, width + FACTS), table = shares_table(shares);
    memset(moves.data, 0, task_floats(m->count) * sizeof(float));
    for (size_t at = begin; at < end && run_ok(m->run); at += TILE) {
        size_t rows = MIN(TILE, end - at), first = wave->first + at;
        MatrixF scores = matrixf_of(space, rows, width), evidence = matrixf_of(space + TILE * width, rows, columns),
                soft;
        uint32_t *places = wave->moving ? shares->next + at : shares->places + first;
        sparse_gather_rowsf(&model->out, first, shares->places, table, matrixf_columns(evidence, facts - width, facts));
        for (size_t i = 0; i < rows; i++) {
            __builtin_prefetch(matrixf_row(model->facts, first + i) + (size_t)TILE * FACTS);
            memcpy(matrixf_row(evidence, i) + facts, matrixf_row(model->facts, first + i), FACTS * sizeof(float));
        }
        if (wave->moving) {
            if (!model->symmetric) {
                sparse_gather_rowsf(&model->in, first, shares->places, table, matrixf_columns(evidence, 0, width));
            }
            product_multiply(evidence, matrixf_of(m->log_rates, columns, width), scores);
            if (m->leanings) {
                add_leanings(m, first, scores);
            }
            memberships_softmax(scores);
            soft = shares_keep(shares, scores, places);
            measure_moves(m, first, places, rows, moves);
        } else {
            soft = shares_copy_soft(shares, first, rows, space);
        }
        add_evidence(shares, places, soft, matrixf_columns(evidence, facts - width, columns), sums);
    }
}

// Adds the sums of a wave's tasks to the tally, and returns their change.
KERNEL static double collect_tasks(Memberships *m, size_t tasks) {
    size_t count = m->count, width = m->shares.width;
    double change = 0, scale = m->model->scale;
    for (size_t task = 0; task < tasks; task++) {
        MatrixF moves = matrixf_of(m->task_sums + task * task_floats(count), MOVES, width);
        const float *sums = matrixf_row(moves, MOVES);
        for (size_t r = 0; r < count; r++, sums += width + FACTS) {
            change += matrixf_row(moves, MOVED)[r];
            m->masses[r] += matrixf_row(moves, JOINED_OUT)[r];
            m->masses[count + r] += matrixf_row(moves, JOINED_IN)[r];
            for (size_t s = 0; s < count; s++) {
                m->tally.edges[r * count + s] += scale * sums[s];
            }
            for (size_t fact = 0; fact < FACTS; fact++) {
                tally_facts(&m->tally, r)[fact] += sums[width + fact];
            }
        }
    }
    return change;
}

// A moving sweep's tally pairs early vertices' new shares with late ones' old shares: good enough for the next sweep.
static double sweep(Memberships *m, bool moving) {
    if (moving) {
        memberships_set_rates(m);
    }
    size_t count = m->tally.count = m->count;
    memset(m->tally.edges, 0, count * count * sizeof(double));
    memset(m->tally.facts, 0, count * FACTS * sizeof(double));
    double change = 0;
    for (Wave wave = {m, .moving = moving}; wave.first < m->shares.rows; wave.first += m->shares.wave_rows) {
        size_t rows = MIN(m->shares.wave_rows, m->shares.rows - wave.first);
        if (moving) {
            memberships_set_expected_edges(m);
        }
        if (!parallel_for(m->run, rows, m->task_rows, sweep_task, &wave) ||
            (moving && !shares_commit(m->run, &m->shares, wave.first))) {
            return 0;
        }
        change += collect_tasks(m, parallel_blocks(rows, m->task_rows));
    }
    for (size_t r = 0; r < count && m->model->symmetric; r++) {
        for (size_t s = 0; s < r; s++) {
            double *below = &m->tally.edges[r * count + s], *above = &m->tally.edges[s * count + r];
            *below = *above = (*below + *above) / 2;
        }
    }
    return change / m->shares.rows;
}

bool memberships_refine(Memberships *m, uint32_t sweeps) {
    for (uint32_t done = 0; done < sweeps && m->count > 1 && sweep(m, true) > SETTLED; done++) {
    }
    return run_ok(m->run);
}

bool memberships_tally(Memberships *m) {
    sweep(m, false);
    return run_ok(m->run);
}

static void merge_task(void *context, size_t begin, size_t end, unsigned slot) {
    const Wave *wave = context;
    Shares *shares = &wave->m->shares;
    float *space = wave->m->slot_space + slot * wave->m->slot_floats;
    for (size_t at = begin; at < end; at += TILE) {
        size_t rows = MIN(TILE, end - at), first = wave->first + at;
        MatrixF soft = shares_copy_soft(shares, first, rows, space);
        MatrixF merged = matrixf_of(space + TILE * soft.columns, soft.rows, wave->merging.columns);
        uint32_t places[TILE] = {0};
        product_multiply(soft, wave->merging, merged);
        shares_keep(shares, merged, places);
        for (size_t i = 0, taken = 0; i < rows; i++) {
            uint32_t place = shares->places[first + i];
            shares->next[at + i] = shares_is_soft(shares, place)
                                       ? places[taken++]
                                       : shares_sure_place(shares, wave->cluster[shares_sure_role(shares, place)]);
        }
    }
}

bool memberships_merge(Memberships *m, const uint32_t *cluster, uint32_t count) {
    Shares *shares = &m->shares;
    Wave wave = {m, .cluster = cluster, .merging = matrixf_of(m->log_rates, shares->width, shares_width(count))};
    memset(wave.merging.data, 0, wave.merging.rows * wave.merging.columns * sizeof(float));
    for (size_t r = 0; r < m->count; r++) {
        matrixf_row(wave.merging, r)[cluster[r]] = 1;
    }
    for (; wave.first < shares->rows; wave.first += shares->wave_rows) {
        if (!parallel_for(m->run, MIN(shares->wave_rows, shares->rows - wave.first), m->task_rows, merge_task, &wave) ||
            !shares_commit(m->run, shares, wave.first)) {
            return false;
        }
    }
    shares->width = wave.merging.columns;
    m->count = count;
    return tally_merge(m->run, &m->tally, cluster, count);
}
