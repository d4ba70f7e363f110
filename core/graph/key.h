// What stands for a vertex while its file is read. A small plain integer is its own key, which spares most files
// all hashing; any other id is KEY_TEXT plus its number in the builder's table.
#pragma once

#include "core/base/text.h"

#include <endian.h>

typedef uint32_t Key;

#define KEY_TEXT 0x80000000U

enum { KEY_MAX_DIGITS = 10 };

// The key of a non-empty id that is a small plain integer, else KEY_TEXT.
static inline Key key_of_number(Text id) {
    if (id.size > KEY_MAX_DIGITS || (id.data[0] == '0' && id.size > 1)) {
        return KEY_TEXT;
    }
    uint64_t value = 0;
    for (size_t i = 0; i < id.size; i++) {
        unsigned digit = (unsigned char)id.data[i] - (unsigned)'0';
        if (digit > 9) {
            return KEY_TEXT;
        }
        value = value * 10 + digit;
    }
    return value < KEY_TEXT ? (Key)value : KEY_TEXT;
}

// Eight bytes, the first lowest, in which a digit has become its value.
static inline uint64_t digit_values(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return le64toh(word) ^ 0x3030303030303030U;
}

// Has a bit in the first byte that was no digit, and none before it.
static inline uint64_t non_digits(uint64_t values) {
    return (values | (values + 0x0606060606060606U)) & 0xf0f0f0f0f0f0f0f0U;
}

// The digits that begin the eight bytes at `at`.
static inline Text leading_digits(const char *at) {
    uint64_t others = non_digits(digit_values(at));
    return (Text){at, others ? (size_t)__builtin_ctzll(others) / 8 : sizeof others};
}

// key_of_number without a branch on each digit. Reads eight bytes, however short the id is.
static inline Key key_of_padded_number(Text id) {
    if (id.size > sizeof(uint64_t) || id.data[0] == '0') {
        return key_of_number(id);
    }
    uint64_t word = digit_values(id.data) << (8 * (sizeof word - id.size));
    if (non_digits(word)) {
        return KEY_TEXT;
    }
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ffU;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffffU;
    return (Key)(word * 10000 + (word >> 32));
}
