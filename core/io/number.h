// Numbers in text. None of these reads past the text.
#pragma once

#include "core/base/text.h"

typedef enum { DECIMAL_POINT = 1, DECIMAL_COMMA = 2, DECIMAL_EITHER = 3 } DecimalMark;

// Correctly rounded. Takes decimal forms, NaN and infinity, with nothing around them.
bool number_parse(Text text, DecimalMark mark, double *value);

// Digits alone, of a value below 10^18.
bool count_parse(Text text, uint64_t *value);

// number_parse with white space allowed around the number, and an error for the user.
bool weight_parse(Run *run, Text text, DecimalMark mark, uint64_t line, double *value);

// If the values are all numbers such as 12,5 or 1.234,5, writes them as 12.5 and 1234.5.
void convert_decimal_commas(Strings *values);
