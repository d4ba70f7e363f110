// The block model's parameters, in the form that a sweep multiplies by.
#include "core/roles/memberships_parts.h"

static const double RATE_PRIOR = 0.5; // counts added to each side of a ratio

// `rates` is the role's column, in the facts' rows.
static void set_fact_rates(const Model *model, const double *facts, MatrixF rates) {
    double size = facts[FACT_ONE] + 1e-9, one_way = facts[FACT_SENDS] + facts[FACT_TAKES] + 2 * RATE_PRIOR;
    double constant = model->favour_large ? log(size) : 0;
    *matrixf_row(rates, FACT_SENDS) = log((facts[FACT_SENDS] + RATE_PRIOR) / one_way);
    *matrixf_row(rates, FACT_TAKES) = log((facts[FACT_TAKES] + RATE_PRIOR) / one_way);
    for (size_t trait = FIRST_TRAIT; trait <= LAST_TRAIT; trait++) {
        double mean = facts[trait] / size;
        *matrixf_row(rates, trait) = model->precision[trait] * mean;
        constant -= model->precision[trait] * mean * mean / 2;
    }
    *matrixf_row(rates, FACT_ONE) = constant;
}

static MatrixF fact_rates(const Memberships *m) {
    size_t rows = evidence_columns(m->model, m->shares.width);
    return matrixf_rows(matrixf_of(m->log_rates, rows, m->shares.width), rows - FACTS, rows);
}

// A vertex's log-likelihood of a role is the dot product of its evidence and that role's column of log_rates.
KERNEL void memberships_set_rates(Memberships *m) {
    const Model *model = m->model;
    size_t count = m->count, width = m->shares.width;
    MatrixF rates = matrixf_of(m->log_rates, evidence_columns(model, width), width);
    MatrixF sent = matrixf_rows(rates, rates.rows - FACTS - width, rates.rows - FACTS);
    const double *edges = m->tally.edges;
    double *out = m->masses, *in = m->masses + count;
    memset(m->masses, 0, 2 * count * sizeof(double));
    memset(rates.data, 0, rates.rows * width * sizeof(float));
    for (size_t r = count; r < width; r++) {
        matrixf_row(fact_rates(m), FACT_ONE)[r] = IMPOSSIBLE;
    }
    for (size_t r = 0; r < count; r++) {
        for (size_t s = 0; s < count; s++) {
            out[r] += edges[r * count + s];
            in[s] += edges[r * count + s];
        }
    }
    for (size_t r = 0; r < count; r++) {
        set_fact_rates(model, tally_facts(&m->tally, r), matrixf_columns(fact_rates(m), r, r + 1));
        float *logs = matrixf_row(rates, r); // in a symmetric model these are the rows of `sent`
        for (size_t s = 0; s < count; s++) {
            float lift = (edges[r * count + s] + RATE_PRIOR) / (out[r] * in[s] / model->total + RATE_PRIOR);
            m->lifts[r * count + s] = lift;
            logs[s] = model->scale * (model->symmetric ? 2 : 1) * vector_logf(lift);
        }
        for (size_t s = 0; s < count && !model->symmetric; s++) {
            matrixf_row(sent, s)[r] = logs[s];
        }
    }
    for (size_t r = 0; r < count; r++) {
        out[r] = tally_facts(&m->tally, r)[FACT_OUT];
        in[r] = tally_facts(&m->tally, r)[FACT_IN];
    }
}

// Charges a vertex for the edges that each role would have it make. That is the same for all roles until a wave has
// moved; without it, dense graphs then stampede into one role.
KERNEL void memberships_set_expected_edges(Memberships *m) {
    const Model *model = m->model;
    size_t count = m->count;
    const double *out = m->masses, *in = m->masses + count;
    double unit = model->scale / model->total;
    for (size_t r = 0; r < count; r++) {
        double sent = 0, taken = 0;
#pragma omp simd reduction(+ : sent, taken)
        for (size_t s = 0; s < count; s++) {
            sent += m->lifts[r * count + s] * in[s];
            taken += m->lifts[s * count + r] * out[s];
        }
        matrixf_row(fact_rates(m), FACT_OUT)[r] = model->scale * (1 - sent * unit);
        matrixf_row(fact_rates(m), FACT_IN)[r] = model->scale * (1 - taken * unit);
    }
}
