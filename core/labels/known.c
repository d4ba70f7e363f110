#include "core/labels/known.h"

#include "core/base/random.h"
#include "core/base/scope.h"
#include "core/base/sort.h"
#include "core/base/util.h"
#include "core/linalg/product.h"

enum { TRIAL_CELLS = 1 << 19, TRIALS_A_CLASS = 3 };

Known known_new(Scratch *scratch, const Target *target, size_t vertices) {
    size_t classes = target->classes, width = MIN(classes, MOST_CODE_COLUMNS);
    size_t trials = MIN(MAX(TRIAL_CELLS / classes, TRIALS_A_CLASS * classes), MOST_SAMPLED);
    return (Known){target,
                   vertices,
                   .fold = scratch_alloc(scratch, vertices, sizeof(uint8_t)),
                   .vertices = scratch_alloc(scratch, target->known, sizeof(uint32_t)),
                   .trials = MIN(trials, target->known),
                   .likeness = scratch_alloc(scratch, target->known, sizeof(float)),
                   .asked = scratch_alloc(scratch, MIN(vertices, MOST_SAMPLED), sizeof(uint32_t)),
                   .codes = matrixf_new(scratch, classes, width),
                   .decoding = matrixf_new(scratch, width, classes)};
}

static void draw_codes(const Known *known, Random *random) {
    MatrixF codes = known->codes;
    float size = 1 / sqrtf((float)codes.columns);
    for (size_t k = 0; k < codes.rows; k++) {
        for (size_t j = 0; j < codes.columns; j++) {
            float code = codes.rows == codes.columns ? (float)(j == k) : random_below(random, 2) ? size : -size;
            matrixf_row(codes, k)[j] = matrixf_row(known->decoding, j)[k] = code;
        }
    }
}

// By reservoir sampling.
static void sample_unknown(Known *known, const uint8_t *sides, Random *random) {
    bool has_known[2] = {false, false};
    for (size_t i = 0; sides && i < known->target->known; i++) {
        has_known[sides[known->vertices[i]]] = true;
    }
    uint32_t met = 0;
    for (uint32_t vertex = 0; vertex < known->vertex_count; vertex++) {
        if (sides && !has_known[sides[vertex]]) {
            known->off_side++;
        } else if (known->class_of[vertex] == NO_CLASS) {
            uint32_t place = met < MOST_SAMPLED ? met : random_below(random, met + 1);
            met++;
            if (place < MOST_SAMPLED) {
                known->asked[place] = vertex;
            }
        }
    }
    known->asked_count = MIN(met, MOST_SAMPLED);
}

bool known_deal(Run *run, Known *known, const uint32_t *class_of, const uint8_t *sides, uint64_t seed) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    const Target *target = known->target;
    uint32_t *ranks = scratch_alloc(&scratch, target->known, sizeof *ranks);
    if (!run_ok(run)) {
        return false;
    }
    Random random = random_stream(seed, 0);
    known->class_of = class_of;
    memset(known->fold, NO_FOLD, known->vertex_count);
    for (uint32_t vertex = 0, count = 0; vertex < known->vertex_count; vertex++) {
        if (class_of[vertex] != NO_CLASS) {
            known->likeness[count] = 1;
            known->vertices[count++] = vertex;
        }
    }
    random_shuffle(&random, known->vertices, target->known);
    uint32_t dealt[LABELS_MAX_CLASSES] = {0}, before[LABELS_MAX_CLASSES] = {0};
    for (size_t k = 1; k < target->classes; k++) {
        before[k] = before[k - 1] + target->sizes[k - 1];
    }
    for (size_t i = 0; i < target->known; i++) {
        uint32_t vertex = known->vertices[i];
        ranks[i] = dealt[class_of[vertex]]++;
        known->fold[vertex] = (before[class_of[vertex]] + ranks[i]) % FOLDS;
    }
    draw_codes(known, &random);
    sample_unknown(known, sides, &random);
    return order_by_keys(run, ranks, known->vertices, target->known);
}

size_t known_seen(const Known *known, uint32_t fit, size_t limit, uint32_t *seen) {
    size_t count = 0;
    for (size_t i = 0; i < known->target->known && count < limit; i++) {
        seen[count] = known->vertices[i];
        count += known->fold[known->vertices[i]] != fit;
    }
    return count;
}

void known_votes(const Known *known, const uint32_t *seen, size_t count, MatrixF votes) {
    double mean[MOST_CODE_COLUMNS] = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < votes.columns; j++) {
            mean[j] += known_code(known, seen[i])[j];
        }
    }
    memset(votes.data, 0, votes.rows * votes.stride * sizeof(float));
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < votes.columns; j++) {
            matrixf_row(votes, seen[i])[j] = (float)(known_code(known, seen[i])[j] - mean[j] / (double)count);
        }
    }
}

void known_decode(const Known *known, MatrixF scores, MatrixF by_class) {
    product_multiply(scores, known->decoding, by_class);
}

void known_encode(const Known *known, MatrixF by_class, MatrixF scores) {
    product_multiply(by_class, known->codes, scores);
}
