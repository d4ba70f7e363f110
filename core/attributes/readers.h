// The two ways in which terms_read reads a column. Each fills in a Terms that has its column and room for its offsets.
// A rehearsal counts the workspace alone, and returns the most entries that such a column can have.
#pragma once

#include "core/attributes/terms.h"

// Leaves `entries` NULL if the column is not mostly numbers.
bool terms_read_numbers(Scratch *holder, Terms *terms);
size_t terms_rehearse_numbers(Run *dry, ColumnShape shape);

bool terms_read_text(Scratch *holder, uint32_t vertices, Terms *terms);
size_t terms_rehearse_text(Run *dry, ColumnShape shape);
