// Numbers as decimal text, several times faster than printf. Each writes at most DECIMAL_SIZE bytes at `out`, adds no
// NUL, and returns the end of the number.
#pragma once

#include <stdint.h>

enum { DECIMAL_SIZE = 48 };

char *decimal_unsigned(char *out, uint64_t value);
