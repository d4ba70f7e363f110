#include "core/roles/model.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/linalg/sums.h"

#include <math.h>
#include <string.h>

enum { ROW_GRAIN = 2048 };
// Real vertices lean out or in far more than coin flips would, so each one's edges count as at most this many flips.
static const double DIRECTION_CAP = 3;
// Edges that cannot repeat vary less than Poisson counts. Trusting that fully splits dense noise, unless every pair
// has an edge and the weights are all there is.
static const double LEAST_DISPERSION = 0.7, LEAST_DISPERSION_IF_COMPLETE = 0.05;
// Without the fee, 7 of 8 heavy-tailed dense graphs with no structure get 2 to 4 roles.
static const double HUB_FEE = 0.001, SECOND_ROLE_FEES = 10;
static const double SAFE_WEIGHT = 1e12; // float sums of weights within this factor of 1 stay in range

// Sums over the vertices, for W with row sums `out` and column sums `in`.
enum { TOTAL, SQUARES, CUBES, MUTUAL, OUT_W_IN, IN_W_OUT, OUT_OUT, IN_IN, OUT_IN, SENDERS, CHANCES, MOMENTS };

typedef struct {
    Model *model;
    double *out_sums, *in_sums;
} Survey;

// Returns how many of the row's edges are returned, and adds up the products of their two weights.
static uint32_t mutual_edges(const Model *model, uint32_t row, double *products) {
    const Csr *out = &model->out, *in = &model->in;
    uint64_t e = out->offsets[row], f = in->offsets[row];
    uint32_t count = 0;
    while (e < out->offsets[row + 1] && f < in->offsets[row + 1]) {
        uint32_t target = out->columns[e], source = in->columns[f];
        if (target == source) {
            *products += csr_weight(out, e) * csr_weight(in, f);
            count++;
        }
        e += target <= source;
        f += source <= target;
    }
    return count;
}

static void survey_rows(void *context, size_t begin, size_t end, unsigned slot, Matrix moments) {
    (void)slot;
    const Survey *survey = context;
    const Model *model = survey->model;
    double sum[MOMENTS] = {0};
    for (uint32_t row = begin; row < end; row++) {
        double out = survey->out_sums[row], in = survey->in_sums[row], w_in = 0, w_out = 0, squares = 0;
        for (uint64_t e = model->out.offsets[row]; e < model->out.offsets[row + 1]; e++) {
            double weight = csr_weight(&model->out, e);
            squares += weight * weight;
            sum[CUBES] += weight * weight * weight;
            w_in += weight * survey->in_sums[model->out.columns[e]];
            w_out += weight * survey->out_sums[model->out.columns[e]];
        }
        sum[TOTAL] += out;
        sum[SQUARES] += squares;
        sum[OUT_W_IN] += out * w_in;
        sum[IN_W_OUT] += in * w_out;
        sum[OUT_OUT] += out * out;
        sum[IN_IN] += in * in;
        sum[OUT_IN] += out * in;
        sum[SENDERS] += squares > 0;
        sum[CHANCES] += squares > 0 ? out * w_in / squares : 0;

        double targets = csr_degree(&model->out, row), sources = csr_degree(&model->in, row);
        double mutual = model->symmetric ? targets : mutual_edges(model, row, &sum[MUTUAL]);
        double shrink = DIRECTION_CAP / fmax(targets + sources - 2 * mutual, DIRECTION_CAP);
        float *facts = matrixf_row(model->facts, row);
        facts[FACT_ONE] = 1;
        facts[FACT_OUT] = out;
        facts[FACT_IN] = in;
        facts[FACT_PADDING] = 0;
        facts[FACT_SENDS] = (targets - mutual) * shrink;
        facts[FACT_TAKES] = (sources - mutual) * shrink;
        facts[FACT_BALANCE] = (targets - sources) / (targets + sources);
        facts[FACT_DEGREE] = logf(targets + sources);
    }
    memcpy(moments.data, sum, sizeof sum);
}

static void centre_traits(Model *model) {
    for (size_t trait = FIRST_TRAIT; trait <= LAST_TRAIT; trait++) {
        double sum = 0;
        for (uint32_t row = 0; row < model->rows; row++) {
            sum += matrixf_row(model->facts, row)[trait];
        }
        for (uint32_t row = 0; row < model->rows; row++) {
            matrixf_row(model->facts, row)[trait] -= (float)(sum / model->rows);
        }
    }
}

// Hubs that would link more than once, if they could, look like faint structure.
static bool hubs_saturate(const Model *model) {
    uint64_t most_out = 0, most_in = 0;
    for (uint32_t row = 0; row < model->rows; row++) {
        most_out = MAX(most_out, csr_degree(&model->out, row));
        most_in = MAX(most_in, csr_degree(&model->in, row));
    }
    return most_out * most_in > csr_entries(&model->out);
}

// Works from <R, R> and <R, Rᵀ>, where R is what the degrees leave unexplained: W - out inᵀ / total.
static void calibrate(Model *model, const double sum[MOMENTS]) {
    double total = sum[TOTAL];
    double square = sum[SQUARES] - 2 * sum[OUT_W_IN] / total + sum[OUT_OUT] * sum[IN_IN] / (total * total);
    double cross = sum[MUTUAL] - 2 * sum[IN_W_OUT] / total + sum[OUT_IN] * sum[OUT_IN] / (total * total);
    model->reciprocity = model->symmetric ? 1 : fmin(fmax(cross / fmax(square, 1e-12 * sum[SQUARES]), 0), 1);
    bool complete = csr_entries(&model->out) >= (uint64_t)model->rows * (model->rows - 1);
    double least = complete ? LEAST_DISPERSION_IF_COMPLETE : LEAST_DISPERSION;
    // A dense core must not make the single edge of a vertex outside it count for more than one.
    least = fmax(least, 1 - sum[CHANCES] / sum[SENDERS] / total);
    double dispersion = fmin(fmax(square / sum[SQUARES], least), 1) * sum[SQUARES] / total;
    model->scale = 1 / (dispersion * (1 + model->reciprocity));
    model->total = total * model->scale;
    model->skew = sum[CUBES] / sum[SQUARES] * total / sum[SQUARES];
    model->hub_fee = hubs_saturate(model) ? HUB_FEE * model->total : 0;
}

static bool survey_graph(Run *run, Model *model) {
    Scratch scratch = {.run = run};
    Survey survey = {.model = model, .out_sums = scratch_alloc(&scratch, model->rows, sizeof(double))};
    survey.in_sums = model->symmetric ? survey.out_sums : scratch_alloc(&scratch, model->rows, sizeof(double));
    double moments[MOMENTS];
    if (run_ok(run) && csr_row_sums(run, &model->out, survey.out_sums) && !model->symmetric) {
        csr_row_sums(run, &model->in, survey.in_sums);
    }
    if (sums_by_block(run, model->rows, ROW_GRAIN, survey_rows, &survey, matrix_of(moments, 1, MOMENTS))) {
        calibrate(model, moments);
        centre_traits(model);
    }
    scratch_free(&scratch);
    return run_ok(run);
}

static void divide_weights(Scratch *scratch, Csr *a, uint64_t entries, double divisor) {
    double *weights = scratch_alloc(scratch, entries, sizeof(double));
    for (uint64_t e = 0; weights && a->weights && e < entries; e++) {
        weights[e] = a->weights[e] / divisor;
    }
    a->weights = weights;
}

static bool bring_weights_in_range(Scratch *scratch, uint64_t entries, Model *model) {
    double heaviest = 0; // out of range, for a rehearsal
    for (uint64_t e = 0; model->out.weights && e < entries; e++) {
        heaviest = MAX(heaviest, model->out.weights[e]);
    }
    if (heaviest > SAFE_WEIGHT || heaviest < 1 / SAFE_WEIGHT) {
        divide_weights(scratch, &model->out, entries, heaviest);
        if (model->symmetric) {
            model->in = model->out;
        } else {
            divide_weights(scratch, &model->in, entries, heaviest);
        }
    }
    return run_ok(scratch->run);
}

static bool pattern_of(Run *run, const Model *model, const Partition *partition, double *pattern) {
    Scratch scratch = {.run = run};
    Tally tally = tally_new(&scratch, partition->count);
    if (run_ok(run) && tally_partition(run, model, partition, &tally)) {
        *pattern = tally_pattern(&tally);
    }
    scratch_free(&scratch);
    return run_ok(run);
}

// With the flow's weights, and not yet surveyed.
static Model model_new(Scratch *scratch, const Flow *flow) {
    return (Model){flow->out,           flow->in,      flow->symmetric,
                   flow->out.rows,      flow->entries, .facts = matrixf_new(scratch, flow->out.rows, FACTS),
                   .favour_large = true};
}

// Scaled by their variance alone, a few heavy edges would count several times each and pass for structure.
static void discount_skew(Model *model) {
    model->scale /= model->skew;
    model->total /= model->skew;
}

bool model_build(Scratch *scratch, const Flow *flow, const Partition *guide, Model *out) {
    Run *run = scratch->run;
    *out = model_new(scratch, flow);
    Model weighted = *out;
    out->out.weights = out->in.weights = NULL;
    if (run->rehearsal && flow->raw_weights) {
        bring_weights_in_range(scratch, flow->entries, &weighted);
    }
    if (!survey_graph(run, out) || !flow->out.weights) {
        return run_ok(run);
    }
    double bare = 0, with_weights = 0;
    if (bring_weights_in_range(scratch, flow->entries, &weighted) && survey_graph(run, &weighted) &&
        pattern_of(run, out, guide, &bare) && pattern_of(run, &weighted, guide, &with_weights) &&
        with_weights >= bare) {
        *out = weighted;
        discount_skew(out);
    } else if (run_ok(run)) {
        survey_graph(run, out); // the two share their facts
    }
    return run_ok(run);
}

RoleBasis model_basis(const Model *model) {
    return (RoleBasis){.weighted = model->out.weights != NULL,
                       .favour_large = model->favour_large,
                       .net_merges = model->net_merges,
                       .balance_precision = model->precision[FACT_BALANCE],
                       .degree_precision = model->precision[FACT_DEGREE]};
}

bool model_restore(Scratch *scratch, const Flow *flow, const RoleBasis *basis, Model *out) {
    *out = model_new(scratch, flow);
    out->favour_large = basis->favour_large != 0;
    out->net_merges = basis->net_merges != 0;
    out->precision[FACT_BALANCE] = basis->balance_precision;
    out->precision[FACT_DEGREE] = basis->degree_precision;
    if (basis->weighted == 0 || !flow->out.weights) {
        out->out.weights = out->in.weights = NULL;
        return survey_graph(scratch->run, out);
    }
    if (bring_weights_in_range(scratch, flow->entries, out) && survey_graph(scratch->run, out)) {
        discount_skew(out);
    }
    return run_ok(scratch->run);
}

Tally tally_new(Scratch *scratch, uint32_t capacity) {
    return (Tally){.edges = scratch_alloc(scratch, capacity, capacity * sizeof(double)),
                   .facts = scratch_alloc(scratch, capacity, FACTS * sizeof(double))};
}

bool tally_partition(Run *run, const Model *model, const Partition *partition, Tally *out) {
    size_t count = out->count = partition->count;
    bool ok = partition_sum_entries(run, &model->out, partition->label, false, matrix_of(out->edges, count, count));
    for (size_t i = 0; ok && i < count * count; i++) {
        out->edges[i] *= model->scale;
    }
    return partition_sum_rows(run, partition, model->facts, matrix_of(out->facts, count, FACTS));
}

bool tally_merge(Run *run, Tally *tally, const uint32_t *cluster, uint32_t count) {
    size_t cells = (size_t)count * count;
    double *edges = memory_zeroed(run, count, (count + FACTS) * sizeof(double));
    if (!edges) {
        return false;
    }
    Tally merged = {count, edges, edges + cells};
    for (size_t r = 0; r < tally->count; r++) {
        for (size_t s = 0; s < tally->count; s++) {
            edges[cluster[r] * count + cluster[s]] += tally->edges[r * tally->count + s];
        }
        for (size_t fact = 0; fact < FACTS; fact++) {
            tally_facts(&merged, cluster[r])[fact] += tally_facts(tally, r)[fact];
        }
    }
    tally->count = count;
    memcpy(tally->edges, merged.edges, cells * sizeof(double));
    memcpy(tally->facts, merged.facts, count * sizeof(double) * FACTS);
    memory_free(edges);
    return true;
}

static double x_log_x(double x) {
    return x > 0 ? x * log(x) : 0;
}

double tally_pattern(const Tally *tally) {
    size_t count = tally->count;
    double sum = 0, total = 0;
    for (size_t r = 0; r < count; r++) {
        double out = 0, in = 0;
        for (size_t s = 0; s < count; s++) {
            sum += x_log_x(tally->edges[r * count + s]);
            out += tally->edges[r * count + s];
            in += tally->edges[s * count + r];
        }
        sum -= x_log_x(out) + x_log_x(in);
        total += out;
    }
    return sum + x_log_x(total);
}

double tally_label_cost(const Tally *tally) {
    double sum = 0, total = 0;
    for (size_t r = 0; r < tally->count; r++) {
        sum += x_log_x(tally_facts(tally, r)[FACT_ONE]);
        total += tally_facts(tally, r)[FACT_ONE];
    }
    return x_log_x(total) - sum;
}

double model_price(const Model *model, uint32_t count) {
    double rates = count * (count + model->reciprocity) / (1 + model->reciprocity);
    double sharing = x_log_x(model->total + rates) - x_log_x(model->total) - x_log_x(rates);
    double fees = count > 1 ? SECOND_ROLE_FEES + count - 2 : 0;
    return (sharing + (count - 1) * log(model->rows)) / 2 + model->hub_fee * fees;
}
