#include "core/labels/term_votes.h"

#include "core/linalg/floats.h"

// Each term starts with this weight of votes for nothing, so that one that is rare says little.
static const float PRIOR_WEIGHT = 2, ROUNDING = 1e-6F;

TermVotes term_votes_new(Scratch *scratch, size_t terms, size_t width) {
    return (TermVotes){.sums = matrixf_new(scratch, terms, width + 1)};
}

KERNEL bool term_votes_count(Run *run, TermVotes *model, const Terms *terms, MatrixF votes, const uint32_t *vertices,
                             size_t count) {
    model->terms = terms;
    model->votes = votes;
    memset(model->sums.data, 0, terms->count * model->sums.stride * sizeof(float));
    for (size_t i = 0; i < count && run_ok(run); i++) {
        const float *vote = matrixf_row(votes, vertices[i]);
        for (TermRow row = terms_of_vertex(terms, vertices[i]); row.begin < row.end; row.begin++) {
            float *sum = matrixf_row(model->sums, row.begin->index), weight = row.begin->weight;
            floats_add(sum, weight, vote, votes.columns);
            sum[votes.columns] += weight;
        }
    }
    return run_ok(run);
}

KERNEL bool term_votes_score(const TermVotes *model, uint32_t vertex, bool counted, float *scores) {
    size_t width = model->votes.columns;
    const float *vote = matrixf_row(model->votes, vertex);
    bool shares = false;
    memset(scores, 0, width * sizeof *scores);
    for (TermRow row = terms_of_vertex(model->terms, vertex); row.begin < row.end; row.begin++) {
        const float *sum = matrixf_row(model->sums, row.begin->index);
        float own = counted ? row.begin->weight : 0, others = sum[width] - own;
        if (others > ROUNDING * own) {
            float factor = row.begin->weight / (others + PRIOR_WEIGHT);
#pragma omp simd
            for (size_t j = 0; j < width; j++) {
                scores[j] += factor * (sum[j] - own * vote[j]);
            }
            shares = true;
        }
    }
    return shares;
}
