#include "core/io/delimited/number_rows.h"

#include "core/base/simd.h"

#include <float.h>

enum { ROWS_AT_ONCE = 256 };

bool number_rows_apply(const EdgeLayout *layout) {
    char delimiter = layout->dialect.delimiter;
    bool in_no_number = strchr(" \t;|", delimiter) || (delimiter == ',' && !(layout->mark & DECIMAL_COMMA));
    bool fits =
        layout->weight == NO_COLUMN ? layout->width == 2 : layout->width == 3 && layout->weight == 2 && in_no_number;
    return fits && !layout->dialect.doubled && layout->source == 0 && layout->target == 1 &&
           layout->dict == NO_COLUMN && layout->type == NO_COLUMN && !layout->skew &&
           leading_digits(layout->source_name.data).size == 0;
}

// Gives the end of the second integer, or NULL if the row does not begin with two that are their own keys.
KERNEL_INLINE const char *read_ends(const EdgeLayout *layout, const char *at, Arc *ends) {
    Text source = leading_digits(at);
    if (source.size == 0 || at[source.size] != layout->dialect.delimiter) {
        return NULL;
    }
    Text target = leading_digits(at + source.size + 1);
    if (target.size == 0) {
        return NULL;
    }
    *ends = (Arc){key_of_padded_number(source), key_of_padded_number(target)};
    bool usable = !((ends->source | ends->target) & KEY_TEXT) && !(layout->rows && outside_matrix(layout, *ends));
    return usable ? target.data + target.size : NULL;
}

KERNEL_INLINE const char *next_line(const char *line_end) {
    return __builtin_expect(line_end[0] == '\r', 0) && line_end[1] == '\n' ? line_end + 2 : line_end + 1;
}

// Gives the end of the row, or NULL unless the weight at `at` ends it and is one that no rule applies to.
KERNEL_INLINE const char *read_weight(const EdgeLayout *layout, const char *at, double *weight) {
    Text digits = leading_digits(at);
    if (digits.size && *at != '0' && is_line_end(at[digits.size])) {
        *weight = key_of_padded_number(digits);
        return at + digits.size;
    }
    const char *stop = find_special(at, '\n');
    bool plain = is_line_end(*stop) && number_parse((Text){at, stop - at}, layout->mark, weight) && *weight > 0 &&
                 *weight <= DBL_MAX;
    return plain ? stop : NULL;
}

KERNEL_INLINE const char *take_rows(const EdgeLayout *layout, bool weighted, const char *at, const char *end,
                                    EdgeBatch *batch, uint64_t *lines) {
    Arc pairs[ROWS_AT_ONCE];
    double weights[ROWS_AT_ONCE];
    size_t count = 0;
    bool all_ones = true;
    do {
        for (count = 0; count < ROWS_AT_ONCE && at < end; count++) {
            const char *stop = read_ends(layout, at, pairs + count);
            if (weighted) {
                stop =
                    stop && *stop == layout->dialect.delimiter ? read_weight(layout, stop + 1, weights + count) : NULL;
            }
            if (!stop || !is_line_end(*stop)) {
                break;
            }
            all_ones &= !weighted || weights[count] == 1;
            at = next_line(stop);
        }
        *lines += count;
    } while (count > 0 && batch_add_plain(batch, pairs, all_ones ? NULL : weights, count, layout->kind) &&
             count == ROWS_AT_ONCE);
    return at;
}

KERNEL const char *number_rows_take(const EdgeLayout *layout, const char *at, const char *end, EdgeBatch *batch,
                                    uint64_t *lines) {
    return layout->weight == NO_COLUMN ? take_rows(layout, false, at, end, batch, lines)
                                       : take_rows(layout, true, at, end, batch, lines);
}
