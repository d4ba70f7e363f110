// Splits text of any language into words, without regard to case.
#pragma once

#include "core/attributes/terms.h"

// Writes a hash of each word to the `index` of a term, unless `out` is NULL, and returns how many. A word is a run of
// letters, marks and digits. In scripts that put no spaces between words, each character is one, and so is each pair.
size_t words_hash(Text text, Term *out);

// The most that texts of so many bytes in all can give. Three bytes of Chinese give two.
static inline size_t words_at_most(ColumnShape shape) {
    return shape.bytes * 2 / 3 + shape.values;
}
