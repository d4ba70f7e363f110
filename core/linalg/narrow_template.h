// The narrow products for one width of vector. The includer defines Rows, NAME(name) and SHUFFLE(vector, k).

// Takes a vector from each of `count` pairs of rows. The eight sums land a pair apart.
KERNEL_INLINE void NAME(cross)(const float *a, const float *b, size_t count, float *out) {
    Rows sums[NARROW] = {0};
    for (size_t at = 0; at < count * PAIR; at += PAIR) {
        __builtin_prefetch(a + at + count * PAIR);
        Rows left = *(const Rows *)(a + at), right = *(const Rows *)(b + at);
        Rows lefts[] = {left, SHUFFLE(left, HALF)},
             rights[] = {right, SHUFFLE(right, 1), SHUFFLE(right, 2), SHUFFLE(right, 3)};
        UNROLLED(8)
        for (size_t k = 0; k < NARROW; k++) {
            sums[k] += lefts[k / HALF] * rights[k % HALF];
        }
    }
    UNROLLED(8)
    for (size_t k = 0; k < NARROW; k++) {
        *(Rows *)(out + k * PAIR) = sums[k];
    }
}

// Makes `count` vectors, at most four, from `row` on, and prefetches the rows that are `ahead` of them.
KERNEL_INLINE void NAME(combine)(Panels in, size_t row, size_t ahead, const float *weights, size_t count, float *out) {
    Rows sums[4][HALF] = {0};
    for (size_t p = 0; p < in.count; p++, weights += (size_t)NARROW * PAIR) {
        const Rows *from = (const Rows *)((const float *)in.at[p].data + row * NARROW);
        UNROLLED(4)
        for (size_t i = 0; i < count; i++) {
            __builtin_prefetch((const float *)(from + i) + ahead * NARROW);
            Rows straight = from[i], swapped = SHUFFLE(straight, HALF);
            UNROLLED(8)
            for (size_t k = 0; k < NARROW; k++) {
                sums[i][k % HALF] += (k < HALF ? straight : swapped) * *(const Rows *)(weights + k * PAIR);
            }
        }
    }
    UNROLLED(4)
    for (size_t i = 0; i < count; i++) {
        ((Rows *)out)[i] = sums[i][0] + SHUFFLE(sums[i][1], 1) + (SHUFFLE(sums[i][2], 2) + SHUFFLE(sums[i][3], 3));
    }
}

#undef Rows
#undef NAME
#undef SHUFFLE
