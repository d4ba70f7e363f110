#include "core/base/decimal.h"

#include <string.h>

char *decimal_unsigned(char *out, uint64_t value) {
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    memcpy(out, digits + first, sizeof digits - first);
    return out + sizeof digits - first;
}
