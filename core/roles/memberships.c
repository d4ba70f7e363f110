#include "core/roles/memberships.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/linalg/product.h"
#include "core/linalg/sparse.h"
#include "core/linalg/sums.h"
#include "core/roles/memberships_parts.h"

// A task is one thread's share of a wave, and goes through it a tile of vertices at a time.
enum { WAVES = 4, MOST_TASKS = 64, TASK_SUMS_BYTES = 8 << 20 };
enum { MOVED, JOINED_OUT, JOINED_IN, MOVES };
static const double SETTLED = 2e-3; // the mean change of a vertex's shares at which sweeps stop

static size_t width_of(size_t count) {
    return parallel_blocks(count, WIDTH_STEP) * WIDTH_STEP;
}

// A task's sums: the moves, and then each role's edges and facts.
static size_t task_floats(size_t count) {
    return MOVES * width_of(count) + count * (width_of(count) + FACTS);
}

static void plan_waves(size_t rows, uint32_t capacity, Memberships *m) {
    size_t tasks = sums_blocks(MOST_TASKS, TASK_SUMS_BYTES, task_floats(capacity) * sizeof(float));
    m->wave_rows = MAX(1, rows / (rows < ROW_GRAIN ? 2 * WAVES : WAVES) + 1);
    m->task_rows = TILE * MAX(2, parallel_blocks(m->wave_rows, tasks * TILE));
    m->slot_floats = TILE * (2 * width_of(capacity) + FACTS);
}

bool memberships_new(Scratch *scratch, const Model *model, uint32_t capacity, Memberships *out) {
    *out = (Memberships){.run = scratch->run, .model = model, .count = capacity};
    plan_waves(model->rows, capacity, out);
    size_t width = width_of(capacity);
    out->shares = matrixf_new(scratch, model->rows, width);
    out->tally = tally_new(scratch, capacity);
    out->wave = scratch_alloc(scratch, out->wave_rows, width * sizeof(float));
    out->slot_space = scratch_zeroed(scratch, parallel_slots(out->run), out->slot_floats * sizeof(float));
    out->task_sums =
        scratch_alloc(scratch, parallel_blocks(out->wave_rows, out->task_rows), task_floats(capacity) * sizeof(float));
    out->log_rates = scratch_alloc(scratch, width, evidence_columns(model, width) * sizeof(float));
    out->lifts = scratch_alloc(scratch, capacity, capacity * sizeof(float));
    out->masses = scratch_zeroed(scratch, capacity, 2 * sizeof(double));
    return run_ok(out->run);
}

typedef struct {
    Memberships *m;
    size_t first; // row of the wave
    bool moving;  // if not, a sweep only tallies
    MatrixF to;
    const uint32_t *labels;
} Wave;

static MatrixF wave_rows(const Wave *wave, size_t begin, size_t end) {
    return matrixf_rows(matrixf_of(wave->m->wave, end, wave->to.columns), begin, end);
}

static void commit_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Wave *wave = context;
    memcpy(matrixf_row(wave->to, wave->first + begin), wave_rows(wave, begin, end).data,
           (end - begin) * wave->to.columns * sizeof(float));
}

static bool commit_wave(Wave *wave, size_t rows) {
    return parallel_for(wave->m->run, rows, 4 * (size_t)ROW_GRAIN, commit_rows, wave);
}

static void start_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Wave *wave = context;
    memset(matrixf_row(wave->to, begin), 0, (end - begin) * wave->to.columns * sizeof(float));
    for (size_t row = begin; row < end; row++) {
        matrixf_row(wave->to, row)[wave->labels[row]] = 1;
    }
}

bool memberships_start(Memberships *m, const Partition *partition) {
    m->count = partition->count;
    m->shares = matrixf_of(m->shares.data, m->shares.rows, width_of(m->count));
    Wave all = {.to = m->shares, .labels = partition->label};
    return parallel_for(m->run, m->shares.rows, ROW_GRAIN, start_rows, &all) &&
           tally_partition(m->run, m->model, partition, &m->tally);
}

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

// Adds, by role, how far the rows of `to` are from `before` to the first row of `moves`, and the weight out and in that
// has joined to the other two.
KERNEL static void measure_moves(MatrixF facts, MatrixF before, MatrixF to, MatrixF moves) {
    for (size_t first = 0; first < to.columns; first += WIDTH_STEP) {
        float sums[MOVES][WIDTH_STEP] = {0};
        for (size_t i = 0; i < to.rows; i++) {
            const float *now = matrixf_row(to, i) + first, *old = matrixf_row(before, i) + first;
            float out = matrixf_row(facts, i)[FACT_OUT], in = matrixf_row(facts, i)[FACT_IN];
#pragma omp simd
            for (size_t r = 0; r < WIDTH_STEP; r++) {
                sums[MOVED][r] += fabsf(now[r] - old[r]);
                sums[JOINED_OUT][r] += (now[r] - old[r]) * out;
                sums[JOINED_IN][r] += (now[r] - old[r]) * in;
            }
        }
        for (size_t kind = 0; kind < MOVES; kind++) {
            for (size_t r = 0; r < WIDTH_STEP; r++) {
                matrixf_row(moves, kind)[first + r] += sums[kind][r];
            }
        }
    }
}

// A fixed row has one share, of 1.
static void add_leanings(const Memberships *m, size_t first, MatrixF scores) {
    for (size_t i = 0; i < scores.rows; i++) {
        uint16_t kind = m->leanings->kind[first + i];
        const float *shares = matrixf_row(m->shares, first + i);
        float *score = matrixf_row(scores, i);
        for (size_t r = 0; r < m->count; r++) {
            score[r] = kind != LEANING_FIXED ? score[r] + (float)matrix_row(m->leanings->nats, kind)[r]
                       : shares[r] > 0.5F    ? 0
                                             : IMPOSSIBLE;
        }
    }
}

static void sweep_task(void *context, size_t begin, size_t end, unsigned slot) {
    const Wave *wave = context;
    const Memberships *m = wave->m;
    const Model *model = m->model;
    size_t width = m->shares.columns, columns = evidence_columns(model, width), facts = columns - FACTS;
    float *space = m->slot_space + slot * m->slot_floats;
    MatrixF moves = matrixf_of(m->task_sums + begin / m->task_rows * task_floats(m->count), MOVES, width);
    MatrixF sums = matrixf_of(matrixf_row(moves, MOVES), m->count, width + FACTS);
    memset(moves.data, 0, task_floats(m->count) * sizeof(float));
    for (size_t at = begin; at < end && run_ok(m->run); at += TILE) {
        size_t rows = MIN(TILE, end - at), first = wave->first + at;
        MatrixF evidence = matrixf_of(space, rows, columns), shares = matrixf_rows(m->shares, first, first + rows);
        sparse_multiply_rowsf(&model->out, first, m->shares, matrixf_columns(evidence, facts - width, facts));
        for (size_t i = 0; i < rows; i++) {
            memcpy(matrixf_row(evidence, i) + facts, matrixf_row(model->facts, first + i), FACTS * sizeof(float));
        }
        if (wave->moving) {
            if (!model->symmetric) {
                sparse_multiply_rowsf(&model->in, first, m->shares, matrixf_columns(evidence, 0, width));
            }
            MatrixF before = shares;
            shares = wave_rows(wave, at, at + rows);
            product_multiply(evidence, matrixf_of(m->log_rates, columns, width), shares);
            if (m->leanings) {
                add_leanings(m, first, shares);
            }
            memberships_softmax(shares);
            measure_moves(matrixf_columns(evidence, facts, columns), before, shares, moves);
        }
        product_cross(shares, matrixf_columns(evidence, facts - width, columns), true, sums);
    }
}

// Adds the sums of a wave's tasks to the tally, and returns their change.
KERNEL static double collect_tasks(Memberships *m, size_t tasks) {
    size_t count = m->count, width = m->shares.columns;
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
    for (Wave wave = {.m = m, .moving = moving, .to = m->shares}; wave.first < m->shares.rows;
         wave.first += m->wave_rows) {
        size_t rows = MIN(m->wave_rows, m->shares.rows - wave.first);
        if (moving) {
            memberships_set_expected_edges(m);
        }
        if (!parallel_for(m->run, rows, m->task_rows, sweep_task, &wave) || (moving && !commit_wave(&wave, rows))) {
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

static void merge_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Wave *wave = context;
    MatrixF to = wave_rows(wave, begin, end);
    memset(to.data, 0, to.rows * to.columns * sizeof(float));
    for (size_t i = 0; i < to.rows; i++) {
        const float *shares = matrixf_row(wave->m->shares, wave->first + begin + i);
        for (size_t r = 0; r < wave->m->count; r++) {
            matrixf_row(to, i)[wave->labels[r]] += shares[r];
        }
    }
}

bool memberships_merge(Memberships *m, const uint32_t *cluster, uint32_t count) {
    // The rows only get narrower, so a wave never overwrites a later one.
    Wave wave = {.m = m, .to = matrixf_of(m->shares.data, m->shares.rows, width_of(count)), .labels = cluster};
    for (; wave.first < m->shares.rows; wave.first += m->wave_rows) {
        size_t rows = MIN(m->wave_rows, m->shares.rows - wave.first);
        if (!parallel_for(m->run, rows, m->task_rows, merge_rows, &wave) || !commit_wave(&wave, rows)) {
            return false;
        }
    }
    m->shares = wave.to;
    m->count = count;
    return tally_merge(m->run, &m->tally, cluster, count);
}
