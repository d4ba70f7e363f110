// Each vertex keeps its belief, and for each of its edges the factor that the other end put into that belief. Dividing
// the factor out gives the message to that end, and from it follows the factor that the other end holds in turn. So
// no edge needs to know where its reverse is stored. Weights are ignored.
#include "core/roles/faint.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/util.h"
#include "core/linalg/elementary.h"

enum {
    LANES = 4,
    MOST_ENDS = 1 << 18,
    LEAST_MEAN_DEGREE = 3,
    MOST_MEAN_DEGREE = 32,
    GUESSING_SWEEPS = 20,
    MOST_SWEEPS = 50
};
enum { OUT, IN, WAYS };
static const double MOST_RECIPROCITY = 0.1; // past it, returned edges would count twice
static const double LOUDNESS = 1.6;         // degree × contrast²; beliefs grow out of noise when this is above 1
static const double MOST_CONTRAST = 0.9, LEAST_LIFT = 1e-2, SETTLED = 2e-3;

// Equal roles, of which each links most to the one `step` after it.
typedef struct {
    uint32_t count, step;
} Guess;
static const Guess GUESSES[] = {{3, 1}, {4, 1}, {2, 1}, {2, 0}, {3, 0}, {4, 0}};

typedef float Lanes __attribute__((vector_size(LANES * sizeof(float)))); // one for each role

typedef struct {
    const Csr *edges[WAYS];
    int ways; // 1 if symmetric
    uint32_t count;
    Lanes *belief, *factors[WAYS];
    Lanes lift[WAYS][LANES]; // [way][s][r]: for a vertex of role r, and an edge that way to one of role s
    Lanes prior;
    Lanes mass[WAYS]; // each role's share of the edges' ends
    // Gathered in a sweep.
    Lanes pairs[LANES]; // [s][r]: the edges from r to s, over their lift
    Lanes sizes;
    double likelihood, change;
} Beliefs;

KERNEL_INLINE float total_of(Lanes v) {
    return (v[0] + v[2]) + (v[1] + v[3]);
}

KERNEL_INLINE Lanes shares_of(Lanes v) {
    return v / total_of(v);
}

KERNEL_INLINE Lanes through_edge(const Lanes lift[LANES], Lanes message) {
    return (lift[0] * message[0] + lift[1] * message[1]) + (lift[2] * message[2] + lift[3] * message[3]);
}

KERNEL_INLINE Lanes log_of(Lanes v) {
    for (int r = 0; r < LANES; r++) {
        v[r] = vector_logf(v[r]);
    }
    return v;
}

// Renews the factors of the vertex's edges one way, and returns the logarithm of their product.
KERNEL_INLINE Lanes hear_edges(Beliefs *b, uint32_t row, int way) {
    enum { SAFE_FACTORS = 8 }; // to multiply without leaving the range of a float
    const Csr *a = b->edges[way];
    Lanes score = {0}, own = b->belief[row];
    for (uint64_t e = a->offsets[row]; e < a->offsets[row + 1];) {
        Lanes product = {1, 1, 1, 1};
        float all_evidence = 1;
        for (uint64_t stop = MIN(e + SAFE_FACTORS, a->offsets[row + 1]); e < stop; e++) {
            Lanes told = own / b->factors[way][e];
            Lanes heard = shares_of(b->belief[a->columns[e]] / through_edge(b->lift[!way], told));
            Lanes factor = b->factors[way][e] = through_edge(b->lift[way], heard);
            float evidence = total_of(told * factor);
            product *= factor;
            all_evidence *= evidence / total_of(told);
            for (int s = 0; s < LANES && way == OUT; s++) {
                b->pairs[s] += told / evidence * heard[s];
            }
        }
        score += log_of(product);
        b->likelihood -= vector_logf(all_evidence) / 2;
    }
    return score - through_edge(b->lift[way], b->mass[!way]) * (float)csr_degree(a, row);
}

KERNEL_INLINE void update_vertex(Beliefs *b, uint32_t row) {
    Lanes score = b->prior + hear_edges(b, row, OUT);
    if (b->ways == WAYS) {
        score += hear_edges(b, row, IN);
    }
    float top = MAX(MAX(score[0], score[1]), MAX(score[2], score[3])), entries = csr_entries(b->edges[OUT]);
    for (int r = 0; r < LANES; r++) {
        score[r] = vector_expf(score[r] - top);
    }
    b->likelihood += top + vector_logf(total_of(score));
    Lanes belief = shares_of(score), step = belief - b->belief[row];
    b->belief[row] = belief;
    b->sizes += belief;
    b->change += fabsf(step[0]) + fabsf(step[1]) + fabsf(step[2]) + fabsf(step[3]);
    for (int way = 0; way < WAYS; way++) {
        b->mass[way] += step * ((float)csr_degree(b->edges[way], row) / entries);
    }
}

// Leaves the Bethe log-likelihood, over that of one role, in b->likelihood.
KERNEL static void sweep(Beliefs *b) {
    b->likelihood = b->change = 0;
    b->sizes = (Lanes){0};
    memset(b->pairs, 0, sizeof b->pairs);
    for (uint32_t row = 0; row < b->edges[OUT]->rows; row++) {
        update_vertex(b, row);
    }
    double expected = total_of(b->mass[OUT] * through_edge(b->lift[OUT], b->mass[IN]));
    b->likelihood += (1 + expected) * csr_entries(b->edges[OUT]) * b->ways / 2;
}

static void learn_rates(Beliefs *b) {
    double edges[LANES][LANES] = {0}, out[LANES] = {0}, in[LANES] = {0}, total = 0;
    for (uint32_t r = 0; r < b->count; r++) {
        for (uint32_t s = 0; s < b->count; s++) {
            edges[r][s] = b->lift[OUT][s][r] * (b->ways == 1 ? (b->pairs[s][r] + b->pairs[r][s]) / 2 : b->pairs[s][r]);
            out[r] += edges[r][s];
            in[s] += edges[r][s];
            total += edges[r][s];
        }
    }
    for (uint32_t r = 0; r < b->count; r++) {
        b->prior[r] = log((b->sizes[r] + 1e-9) / b->edges[OUT]->rows);
        for (uint32_t s = 0; s < b->count; s++) {
            double lift = (edges[r][s] + 0.5) / (out[r] * in[s] / total + 0.5);
            b->lift[OUT][s][r] = b->lift[IN][r][s] = fmin(fmax(lift, LEAST_LIFT), 1 / LEAST_LIFT);
        }
    }
}

static void start(Beliefs *b, Guess guess, uint64_t seed) {
    size_t rows = b->edges[OUT]->rows, entries = csr_entries(b->edges[OUT]);
    double contrast = fmin(sqrt(LOUDNESS * rows / (entries * b->ways)), MOST_CONTRAST);
    Lanes even = {0};
    for (uint32_t r = 0; r < LANES; r++) {
        even[r] = r < guess.count ? 1. / guess.count : 0;
        b->prior[r] = r < guess.count ? -log(guess.count) : -1e30;
        for (uint32_t s = 0; s < LANES; s++) {
            bool favoured = s == r + guess.step || s + guess.count == r + guess.step;
            b->lift[OUT][s][r] = b->lift[IN][r][s] = 1 - contrast + favoured * contrast * guess.count;
        }
    }
    b->mass[OUT] = b->mass[IN] = even;
    for (size_t row = 0; row < rows; row++) {
        b->belief[row] = even;
    }
    Random random = random_stream(seed, guess.count);
    for (int way = 0; way < b->ways; way++) {
        for (uint64_t e = 0; e < entries; e++) {
            b->factors[way][e] = (Lanes){1, 1, 1, 1};
            b->factors[way][e][random_below(&random, guess.count)] += 1;
        }
    }
}

typedef struct {
    Run *run;
    const Model *model;
    uint32_t wanted;
    uint64_t seed;
    Lanes *beliefs;                 // by guess and vertex
    double gain[COUNT_OF(GUESSES)]; // the nats saved against one role
} Trials;

static void try_guess(void *context, size_t index, size_t end, unsigned slot) {
    (void)end;
    (void)slot;
    Trials *trials = context;
    const Model *model = trials->model;
    Guess guess = GUESSES[index];
    bool needs_direction = guess.step && guess.count > 2;
    if ((trials->wanted && guess.count != trials->wanted) || (model->symmetric && needs_direction)) {
        return;
    }
    Beliefs b = {.edges = {&model->out, &model->in}, .ways = model->symmetric ? 1 : WAYS, .count = guess.count};
    b.belief = trials->beliefs + index * model->rows;
    b.factors[OUT] = memory_alloc(trials->run, b.ways * csr_entries(&model->out), sizeof(Lanes));
    if (!b.factors[OUT]) {
        return;
    }
    b.factors[IN] = b.factors[OUT] + csr_entries(&model->out);
    start(&b, guess, trials->seed);
    for (int done = 1; done <= MOST_SWEEPS && run_ok(trials->run); done++) {
        sweep(&b);
        if (done >= GUESSING_SWEEPS) {
            if (b.likelihood <= 0 || (done > GUESSING_SWEEPS && b.change < SETTLED * model->rows)) {
                break;
            }
            learn_rates(&b);
        }
    }
    // The likelihood means nothing while beliefs still swing, as they do in a graph with many short cycles.
    if (b.change < 10 * SETTLED * model->rows) {
        trials->gain[index] = b.likelihood - model_price(model, b.count) + model_price(model, 1);
    }
    memory_free(b.factors[OUT]);
}

bool faint_roles(Run *run, const Model *model, uint32_t wanted, uint64_t seed, Partition *roles) {
    uint64_t ends = csr_entries(&model->out) * (model->symmetric ? 1 : WAYS);
    if (ends > MOST_ENDS || ends < (uint64_t)LEAST_MEAN_DEGREE * model->rows ||
        ends > (uint64_t)MOST_MEAN_DEGREE * model->rows ||
        (!model->symmetric && model->reciprocity > MOST_RECIPROCITY)) {
        return true;
    }
    Trials trials = {run, model, wanted, seed, memory_alloc(run, model->rows, COUNT_OF(GUESSES) * sizeof(Lanes)), {0}};
    bool ok = trials.beliefs && parallel_for(run, COUNT_OF(GUESSES), 1, try_guess, &trials);
    size_t best = 0;
    for (size_t i = 1; i < COUNT_OF(GUESSES); i++) {
        best = trials.gain[i] > trials.gain[best] ? i : best;
    }
    if (ok && trials.gain[best] > 0) {
        for (uint32_t row = 0; row < model->rows; row++) {
            Lanes belief = trials.beliefs[best * model->rows + row];
            uint32_t role = 0;
            for (uint32_t r = 1; r < LANES; r++) {
                role = belief[r] > belief[role] ? r : role;
            }
            roles->label[row] = role;
            roles->confidence[row] = belief[role];
        }
        ok = partition_relabel(run, roles, NULL, LANES);
    }
    memory_free(trials.beliefs);
    return ok;
}

void faint_rehearse(Run *run, size_t rows, size_t ends) {
    Scratch scratch = {.run = run};
    if (ends <= 2 * (size_t)MOST_ENDS) { // the bound is at most twice the truth
        scratch_alloc(&scratch,
                      COUNT_OF(GUESSES) * rows + MIN(parallel_slots(run), COUNT_OF(GUESSES)) * MIN(ends, MOST_ENDS),
                      sizeof(Lanes));
    }
    scratch_free(&scratch);
}
