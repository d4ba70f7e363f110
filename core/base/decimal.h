// Numbers as decimal text, several times faster than printf. Each writes at most DECIMAL_SIZE bytes at `out`, adds no
// NUL, and returns the end of the number.
#pragma once

#include <stdint.h>

enum { DECIMAL_SIZE = 48 };

char *decimal_unsigned(char *out, uint64_t value);

// These read back as the same value, and are valid JSON numbers. The value is finite.
char *decimal_float(char *out, float value);
char *decimal_double(char *out, double value);
