#include "core/io/delimited/number_rows.h"

#include "core/base/simd.h"

enum { PAIRS_AT_ONCE = 256 };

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

KERNEL_INLINE const char *take_pairs(const EdgeLayout *layout, const char *at, const char *end, EdgeBatch *batch,
                                     uint64_t *lines) {
    Arc pairs[PAIRS_AT_ONCE];
    size_t count = 0;
    do {
        for (count = 0; count < PAIRS_AT_ONCE && at < end; count++) {
            const char *stop = read_ends(layout, at, pairs + count);
            if (!stop || !is_line_end(*stop)) {
                break;
            }
            at = next_line(stop);
        }
        *lines += count;
    } while (count > 0 && batch_add_plain(batch, pairs, count, layout->kind) && count == PAIRS_AT_ONCE);
    return at;
}

KERNEL_INLINE const char *take_weighted(const EdgeLayout *layout, const char *at, const char *end, EdgeBatch *batch,
                                        uint64_t *lines) {
    for (; at < end; ++*lines) {
        Arc ends;
        double weight = 0;
        const char *gap = read_ends(layout, at, &ends);
        const char *stop = gap && *gap == layout->dialect.delimiter ? find_special(gap + 1, '\n') : NULL;
        if (!stop || !is_line_end(*stop) || !number_parse((Text){gap + 1, stop - gap - 1}, layout->mark, &weight) ||
            !batch_add(batch, ends, weight, layout->kind, *lines)) {
            break;
        }
        at = next_line(stop);
    }
    return at;
}

KERNEL const char *number_rows_take(const EdgeLayout *layout, const char *at, const char *end, EdgeBatch *batch,
                                    uint64_t *lines) {
    return layout->weight == NO_COLUMN ? take_pairs(layout, at, end, batch, lines)
                                       : take_weighted(layout, at, end, batch, lines);
}
