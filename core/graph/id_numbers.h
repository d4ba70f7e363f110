// The names of integer ids.
#pragma once

#include "core/base/text.h"

// Like strings_from_numbers, for values that rise, on all threads. The caller frees `out` even on failure.
bool id_numbers_name(Run *run, const uint32_t *values, uint32_t count, Strings *out);
