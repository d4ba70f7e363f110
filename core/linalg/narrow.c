// Lane i of one row meets lane i ^ k of another, for each k below 8. One factor is taken with its halves swapped or
// not, and the other in its four orders within a half, so eight products need only four shuffles.
#include "core/linalg/narrow.h"

#include "core/base/simd.h"
#include "core/base/util.h"

enum { PAIR = 2 * NARROW, HALF = NARROW / 2 };

typedef float One __attribute__((vector_size(NARROW * sizeof(float)), aligned(4), may_alias));
typedef float Two __attribute__((vector_size(PAIR * sizeof(float)), aligned(4), may_alias));

bool narrow_applies(Panels panels) {
    bool all = true;
    for (size_t p = 0; p < panels.count; p++) {
        all &= panels.at[p].single && panels.at[p].columns == NARROW;
    }
    return all;
}

#define Rows One
#define NAME(name) name##_singly
#define SHUFFLE(v, k) ((One){EIGHT(v, 0, k)})
#define EIGHT(v, at, k)                                                                                                \
    (v)[(at) + (0 ^ (k))], (v)[(at) + (1 ^ (k))], (v)[(at) + (2 ^ (k))], (v)[(at) + (3 ^ (k))], (v)[(at) + (4 ^ (k))], \
        (v)[(at) + (5 ^ (k))], (v)[(at) + (6 ^ (k))], (v)[(at) + (7 ^ (k))]
#include "core/linalg/narrow_template.h"

#define Rows Two
#define NAME(name) name##_in_pairs
#define SHUFFLE(v, k) ((Two){EIGHT(v, 0, k), EIGHT(v, NARROW, k)})
#include "core/linalg/narrow_template.h"

// Even and odd rows have sums of their own, however wide the registers.
KERNEL void narrow_cross(Panels left, Panel right, size_t first, size_t end, Matrix sums) {
    const float *b = (const float *)right.data + first * NARROW;
    size_t rows = end - first;
    for (size_t p = 0; p < left.count; p++) {
        const float *a = (const float *)left.at[p].data + first * NARROW;
        float lanes[NARROW][PAIR];
        if (simd_has_wide_registers() && rows % 2 == 0) {
            cross_in_pairs(a, b, rows / 2, lanes[0]);
        } else {
            cross_singly(a, b, (rows + 1) / 2, lanes[0]);
            cross_singly(a + NARROW, b + NARROW, rows / 2, lanes[0] + NARROW);
        }
        for (size_t k = 0; k < NARROW; k++) {
            for (size_t lane = 0; lane < NARROW; lane++) {
                matrix_row(sums, p * NARROW + (lane ^ (k & HALF)))[lane ^ k % HALF] +=
                    lanes[k][lane] + lanes[k][NARROW + lane];
            }
        }
    }
}

void narrow_arrange(Matrix weights, float *out) {
    for (size_t row = 0; row < weights.rows; row++) {
        size_t k = row % NARROW;
        for (size_t lane = 0; lane < PAIR; lane++) {
            *out++ = (float)matrix_row(weights, row - k + (lane % NARROW ^ (k & HALF)))[lane % NARROW ^ k % HALF];
        }
    }
}

KERNEL void narrow_combine(Panels in, size_t first, size_t end, const float *arranged, float *out) {
    size_t rows = end - first, done = 0;
    for (; simd_has_wide_registers() && done + 8 <= rows; done += 8) {
        combine_in_pairs(in, first + done, rows, arranged, 4, out + done * NARROW);
    }
    for (; done + 2 <= rows; done += 2) {
        combine_singly(in, first + done, rows, arranged, 2, out + done * NARROW);
    }
    if (done < rows) {
        combine_singly(in, first + done, rows, arranged, 1, out + done * NARROW);
    }
}
