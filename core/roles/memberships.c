#include "core/roles/memberships.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/linalg/dense.h"
#include "core/linalg/elementary.h"
#include "core/linalg/sparse.h"

// A task is one thread's share of a wave, and goes through it a tile of vertices at a time. A tile's probabilities are
// held role by role, so that vector lanes run across vertices however few the roles are.
enum { TILE = 128, WAVES = 4, MOST_TASKS = 64, TASK_SUMS_BYTES = 8 << 20, ROW_GRAIN = 2048 };
enum { WIDTH_STEP = 8 };
enum { MOVED, JOINED_OUT, JOINED_IN, MOVES };
static const double SETTLED = 2e-3;   // the mean change of a vertex's shares at which sweeps stop
static const double RATE_PRIOR = 0.5; // counts added to each side of a ratio
static const float TEMPERATURE = 1.25F;

static size_t width_of(size_t count) {
    return parallel_blocks(count, WIDTH_STEP) * WIDTH_STEP;
}

// A vertex's evidence is its edges from each role (unless symmetric), its edges to each role, and its facts.
static size_t evidence_columns(const Model *model, size_t width) {
    return (model->symmetric ? 1 : 2) * width + FACTS;
}

// A task's sums: the moves, and then each role's edges and facts.
static size_t task_floats(size_t count) {
    return MOVES * width_of(count) + count * (width_of(count) + FACTS);
}

static void plan_waves(size_t rows, uint32_t capacity, Memberships *m) {
    size_t tasks = MAX(2, MIN(MOST_TASKS, TASK_SUMS_BYTES / sizeof(float) / task_floats(capacity)));
    m->wave_rows = MAX(1, rows / (rows < ROW_GRAIN ? 2 * WAVES : WAVES) + 1);
    m->task_rows = TILE * MAX(2, parallel_blocks(m->wave_rows, tasks * TILE));
    m->slot_floats = TILE * (3 * width_of(capacity) + FACTS);
}

bool memberships_new(Scratch *scratch, const Model *model, uint32_t capacity, Memberships *out) {
    *out = (Memberships){.run = scratch->run, .model = model};
    plan_waves(model->rows, capacity, out);
    size_t width = width_of(capacity);
    out->shares = matrixf_new(scratch, model->rows, width);
    out->tally = tally_new(scratch, capacity);
    out->wave = scratch_alloc(scratch, out->wave_rows, width * sizeof(float));
    out->slot_space = scratch_zeroed(scratch, parallel_slots(out->run), out->slot_floats * sizeof(float));
    out->task_sums =
        scratch_alloc(scratch, parallel_blocks(out->wave_rows, out->task_rows), task_floats(capacity) * sizeof(float));
    out->log_rates = scratch_alloc(scratch, capacity, evidence_columns(model, width) * sizeof(float));
    out->lifts = scratch_alloc(scratch, capacity, capacity * sizeof(float));
    out->masses = scratch_zeroed(scratch, capacity, 2 * sizeof(double));
    return run_ok(out->run);
}

size_t memberships_memory(size_t rows, uint32_t capacity, unsigned threads) {
    Memberships m;
    plan_waves(rows, capacity, &m);
    size_t width = width_of(capacity), tasks = parallel_blocks(m.wave_rows, m.task_rows);
    size_t floats = (rows + m.wave_rows) * width + threads * m.slot_floats + tasks * task_floats(capacity) +
                    capacity * (3 * width + FACTS);
    size_t doubles = (size_t)capacity * (capacity + FACTS + 2) + (capacity + 1) * parallel_blocks(rows, ROW_GRAIN);
    return floats * sizeof(float) + doubles * sizeof(double);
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

static void set_fact_rates(const Model *model, const double *facts, float *rates) {
    double size = facts[FACT_ONE] + 1e-9, one_way = facts[FACT_SENDS] + facts[FACT_TAKES] + 2 * RATE_PRIOR;
    double constant = model->favour_large ? log(size) : 0;
    rates[FACT_SENDS] = log((facts[FACT_SENDS] + RATE_PRIOR) / one_way);
    rates[FACT_TAKES] = log((facts[FACT_TAKES] + RATE_PRIOR) / one_way);
    for (size_t trait = FIRST_TRAIT; trait <= LAST_TRAIT; trait++) {
        double mean = facts[trait] / size;
        rates[trait] = model->precision[trait] * mean;
        constant -= model->precision[trait] * mean * mean / 2;
    }
    rates[FACT_ONE] = constant;
}

// A vertex's log-likelihood of a role is the dot product of its evidence and that role's row of log_rates.
KERNEL static void set_log_rates(Memberships *m) {
    const Model *model = m->model;
    size_t count = m->count, width = m->shares.columns;
    MatrixF rates = matrixf_of(m->log_rates, count, evidence_columns(model, width));
    const double *edges = m->tally.edges;
    double *out = m->masses, *in = m->masses + count;
    memset(m->masses, 0, 2 * count * sizeof(double));
    memset(rates.data, 0, count * rates.columns * sizeof(float));
    for (size_t r = 0; r < count; r++) {
        for (size_t s = 0; s < count; s++) {
            out[r] += edges[r * count + s];
            in[s] += edges[r * count + s];
        }
    }
    for (size_t r = 0; r < count; r++) {
        float *sent = matrixf_row(rates, r) + rates.columns - FACTS - width;
        set_fact_rates(model, tally_facts(&m->tally, r), sent + width);
        for (size_t s = 0; s < count; s++) {
            float lift = (edges[r * count + s] + RATE_PRIOR) / (out[r] * in[s] / model->total + RATE_PRIOR);
            m->lifts[r * count + s] = lift;
            sent[s] = model->scale * (model->symmetric ? 2 : 1) * vector_logf(lift);
        }
        for (size_t s = 0; s < count && !model->symmetric; s++) {
            matrixf_row(rates, s)[r] = sent[s];
        }
    }
    for (size_t r = 0; r < count; r++) {
        out[r] = tally_facts(&m->tally, r)[FACT_OUT];
        in[r] = tally_facts(&m->tally, r)[FACT_IN];
    }
}

// Charges a vertex for the edges that each role would have it make. That is the same for all roles until a wave has
// moved; without it, dense graphs then stampede into one role.
KERNEL static void set_expected_edges(Memberships *m) {
    const Model *model = m->model;
    size_t count = m->count, columns = evidence_columns(model, m->shares.columns);
    const double *out = m->masses, *in = m->masses + count;
    double unit = model->scale / model->total;
    for (size_t r = 0; r < count; r++) {
        double sent = 0, taken = 0;
#pragma omp simd reduction(+ : sent, taken)
        for (size_t s = 0; s < count; s++) {
            sent += m->lifts[r * count + s] * in[s];
            taken += m->lifts[s * count + r] * out[s];
        }
        float *rates = m->log_rates + (r + 1) * columns - FACTS;
        rates[FACT_OUT] = model->scale * (1 - sent * unit);
        rates[FACT_IN] = model->scale * (1 - taken * unit);
    }
}

// Turns each column of log-likelihoods into probabilities.
KERNEL_INLINE void softmax(MatrixF tile) {
    float top[TILE], sum[TILE];
    for (size_t i = 0; i < TILE; i++) {
        top[i] = -INFINITY;
        sum[i] = 0;
    }
    for (size_t r = 0; r < tile.rows; r++) {
        const float *score = matrixf_row(tile, r);
        for (size_t i = 0; i < tile.columns; i++) {
            top[i] = score[i] > top[i] ? score[i] : top[i];
        }
    }
    for (size_t r = 0; r < tile.rows; r++) {
        float *score = matrixf_row(tile, r);
        for (size_t i = 0; i < tile.columns; i++) {
            score[i] = vector_expf(score[i] - top[i]);
            sum[i] += score[i];
        }
    }
    for (size_t i = 0; i < tile.columns; i++) {
        sum[i] = 1 / sum[i];
    }
    for (size_t r = 0; r < tile.rows; r++) {
        float *score = matrixf_row(tile, r);
        for (size_t i = 0; i < tile.columns; i++) {
            score[i] *= sum[i];
        }
    }
}

// Writes the tile's probabilities to the rows of `to`. Adds, by role, how far they are from `before` to the first row
// of `moves`, and the weight out and in that has joined to the other two.
KERNEL static void settle_tile(MatrixF tile, MatrixF facts, MatrixF before, MatrixF to, MatrixF moves) {
    softmax(tile);
    memset(to.data, 0, to.rows * to.columns * sizeof(float));
    for (size_t r = 0; r < tile.rows; r++) {
        for (size_t i = 0; i < tile.columns; i++) {
            matrixf_row(to, i)[r] = matrixf_row(tile, r)[i];
        }
    }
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
            MatrixF tile = {space + TILE * columns, m->count, rows, TILE};
            dense_multiplyf(PRODUCT_A_BT, 1, matrixf_of(m->log_rates, m->count, columns), evidence, 0, tile);
            settle_tile(tile, matrixf_columns(evidence, facts, columns), shares, wave_rows(wave, at, at + rows), moves);
            shares = wave_rows(wave, at, at + rows);
        }
        dense_multiplyf(PRODUCT_AT_B, 1, matrixf_columns(shares, 0, m->count),
                        matrixf_columns(evidence, facts - width, columns), 1, sums);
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
        set_log_rates(m);
    }
    size_t count = m->tally.count = m->count;
    memset(m->tally.edges, 0, count * count * sizeof(double));
    memset(m->tally.facts, 0, count * FACTS * sizeof(double));
    double change = 0;
    for (Wave wave = {.m = m, .moving = moving, .to = m->shares}; wave.first < m->shares.rows;
         wave.first += m->wave_rows) {
        size_t rows = MIN(m->wave_rows, m->shares.rows - wave.first);
        if (moving) {
            set_expected_edges(m);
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

typedef struct {
    Memberships *m;
    const MergePath *path;
    double *sums; // for each block, by level
    Partition *partition;
    bool choosing;
} Reading;

// The shares of up to TILE rows from `first`, role by role.
KERNEL_INLINE MatrixF load_tile(const Memberships *m, size_t first, size_t end, unsigned slot) {
    MatrixF tile = {m->slot_space + slot * m->slot_floats, m->count, MIN(TILE, end - first), TILE};
    for (size_t r = 0; r < tile.rows; r++) {
        for (size_t i = 0; i < tile.columns; i++) {
            matrixf_row(tile, r)[i] = matrixf_row(m->shares, first + i)[r];
        }
    }
    return tile;
}

KERNEL_INLINE float row_entropy(MatrixF tile, size_t role) {
    const float *share = matrixf_row(tile, role);
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < tile.columns; i++) {
        sum -= share[i] * vector_logf(share[i]);
    }
    return sum;
}

KERNEL static void entropy_rows(void *context, size_t begin, size_t end, unsigned slot) {
    const Reading *reading = context;
    size_t count = reading->m->count;
    double *sums = reading->sums + begin / ROW_GRAIN * (count + 1);
    for (size_t first = begin; first < end; first += TILE) {
        MatrixF tile = load_tile(reading->m, first, end, slot);
        float *own = matrixf_row(tile, count);
        double total = 0;
        for (size_t r = 0; r < count; r++) {
            total += own[r] = row_entropy(tile, r);
        }
        const uint32_t *pair = reading->path->pairs;
        for (size_t left = count; left > 1; left--, pair += 2) {
            sums[left] += total;
            for (size_t i = 0; i < tile.columns; i++) {
                matrixf_row(tile, pair[0])[i] += matrixf_row(tile, pair[1])[i];
            }
            total -= own[pair[0]] + own[pair[1]];
            total += own[pair[0]] = row_entropy(tile, pair[0]);
        }
    }
}

bool memberships_entropy(Memberships *m, const MergePath *path, double *entropy) {
    size_t blocks = parallel_blocks(m->shares.rows, ROW_GRAIN), levels = m->count + 1;
    Reading reading = {.m = m, .path = path, .sums = memory_zeroed(m->run, blocks, levels * sizeof(double))};
    bool ok = reading.sums && parallel_for(m->run, m->shares.rows, ROW_GRAIN, entropy_rows, &reading);
    memset(entropy, 0, levels * sizeof(double));
    for (size_t i = 0; ok && i < blocks * levels; i++) {
        entropy[i % levels] += reading.sums[i];
    }
    memory_free(reading.sums);
    return ok;
}

KERNEL static void read_rows(void *context, size_t begin, size_t end, unsigned slot) {
    const Reading *reading = context;
    for (size_t first = begin; first < end; first += TILE) {
        MatrixF tile = load_tile(reading->m, first, end, slot);
        uint32_t *label = reading->partition->label + first, likeliest[TILE] = {0};
        float top[TILE] = {0};
        for (uint32_t r = 0; r < tile.rows; r++) {
            float *share = matrixf_row(tile, r);
            for (size_t i = 0; i < tile.columns; i++) {
                likeliest[i] = share[i] > top[i] ? r : likeliest[i];
                top[i] = share[i] > top[i] ? share[i] : top[i];
                share[i] = vector_logf(share[i]) / TEMPERATURE;
            }
        }
        softmax(tile);
        for (size_t i = 0; i < tile.columns; i++) {
            label[i] = reading->choosing ? likeliest[i] : label[i];
            reading->partition->confidence[first + i] = matrixf_row(tile, label[i])[i];
        }
    }
}

bool memberships_harden(Memberships *m, Partition *out) {
    Reading reading = {.m = m, .partition = out, .choosing = true};
    return parallel_for(m->run, out->rows, ROW_GRAIN, read_rows, &reading) &&
           partition_relabel(m->run, out, NULL, m->count);
}

bool memberships_judge(Memberships *m, Partition *partition) {
    Reading reading = {.m = m, .partition = partition};
    if (!memberships_start(m, partition)) {
        return false;
    }
    sweep(m, true);
    return parallel_for(m->run, partition->rows, ROW_GRAIN, read_rows, &reading);
}
