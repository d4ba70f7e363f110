#include "core/links/net.h"

#include "core/base/util.h"
#include "core/linalg/product.h"
#include "core/linalg/tile.h"

void net_start(Net *net, size_t signals, Random *random) {
    *net = (Net){0};
    noise_add(net->first, signals * FIRST_UNITS, 1 / sqrtf((float)signals), random_next(random));
    noise_add(net->second, COUNT_OF(net->second), sqrtf(3.F / FIRST_UNITS), random_next(random));
}

KERNEL_INLINE void apply_layer(MatrixF in, const float *weights, const float *restrict bias, MatrixF out) {
    product_multiply(in, matrixf_of((float *)weights, in.columns, out.columns), out);
    for (size_t i = 0; i < out.rows; i++) {
        float *restrict row = matrixf_row(out, i);
#pragma omp simd
        for (size_t unit = 0; unit < out.columns; unit++) {
            row[unit] = MAX(row[unit] + bias[unit], 0);
        }
    }
}

KERNEL void net_forward(const Net *net, MatrixF rows, float factor, Units *units, float *sums) {
    MatrixF first = matrixf_of(units->first, rows.rows, FIRST_UNITS);
    MatrixF second = matrixf_of(units->second, rows.rows, SECOND_UNITS);
    apply_layer(rows, net->first, net->first_bias, first);
    apply_layer(first, net->second, net->second_bias, second);
    for (size_t i = 0; i < rows.rows; i++) {
        const float *row = matrixf_row(second, i);
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t unit = 0; unit < SECOND_UNITS; unit++) {
            sum += row[unit] * net->last[unit];
        }
        sums[i] += factor * sum;
    }
}

KERNEL void net_backward(const Net *net, MatrixF rows, const float *errors, Units *units, Net *slope) {
    MatrixF first = matrixf_of(units->first, rows.rows, FIRST_UNITS);
    MatrixF second = matrixf_of(units->second, rows.rows, SECOND_UNITS);
    for (size_t i = 0; i < rows.rows; i++) {
        float *row = matrixf_row(second, i);
#pragma omp simd
        for (size_t unit = 0; unit < SECOND_UNITS; unit++) {
            slope->last[unit] += errors[i] * row[unit];
            row[unit] = row[unit] > 0 ? errors[i] * net->last[unit] : 0;
            slope->second_bias[unit] += row[unit];
        }
    }
    product_cross(first, second, true, matrixf_of(slope->second, FIRST_UNITS, SECOND_UNITS));

    float turned[SECOND_UNITS * FIRST_UNITS], back[NET_ROWS * FIRST_UNITS];
    tile_transpose(matrixf_of((float *)net->second, FIRST_UNITS, SECOND_UNITS),
                   matrixf_of(turned, SECOND_UNITS, FIRST_UNITS));
    product_multiply(second, matrixf_of(turned, SECOND_UNITS, FIRST_UNITS), matrixf_of(back, rows.rows, FIRST_UNITS));
    for (size_t i = 0; i < rows.rows; i++) {
        float *row = matrixf_row(first, i);
#pragma omp simd
        for (size_t unit = 0; unit < FIRST_UNITS; unit++) {
            row[unit] = row[unit] > 0 ? back[i * FIRST_UNITS + unit] : 0;
            slope->first_bias[unit] += row[unit];
        }
    }
    product_cross(rows, first, true, matrixf_of(slope->first, rows.columns, FIRST_UNITS));
}
