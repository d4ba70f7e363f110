// How programs write a cell that has no value.
#pragma once

#include "core/io/words.h"

static inline bool cell_is_gap(Text cell) {
    return cell.size == 0 || (cell.size <= strlen("null") && !is_digit(cell.data[0]) &&
                              word_in(cell, "NA n/a #N/A <NA> NaN null None \\N"));
}
