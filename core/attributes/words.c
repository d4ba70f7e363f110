#include "core/attributes/words.h"

#include "core/base/random.h"
#include "core/io/words.h"

#include <utf8proc.h>

typedef enum { BETWEEN_WORDS, IN_WORD, UNSPACED } Character;

// Thai and Lao, Burmese, Khmer, and all that is written double width: Chinese, Japanese, Korean and emoji.
static bool is_unspaced(int32_t code) {
    return (code >= 0xe00 && code < 0xf00) || (code >= 0x1000 && code < 0x10a0) || (code >= 0x1780 && code < 0x1800) ||
           utf8proc_charwidth(code) == 2;
}

// Takes the character at *at, and gives it in lower case.
static Character take_character(Text text, size_t *at, int32_t *code) {
    char byte = text.data[*at];
    if ((unsigned char)byte < 0x80) {
        ++*at;
        *code = byte | 0x20;
        return is_digit(byte) || (*code >= 'a' && *code <= 'z') ? IN_WORD : BETWEEN_WORDS;
    }
    utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)text.data + *at, (ssize_t)(text.size - *at), code);
    *at += size > 0 ? (size_t)size : 1;
    utf8proc_category_t category = size > 0 ? utf8proc_category(*code) : UTF8PROC_CATEGORY_CN;
    bool is_word = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
    if ((is_word || category == UTF8PROC_CATEGORY_SO) && is_unspaced(*code)) {
        return UNSPACED;
    }
    *code = utf8proc_tolower(*code);
    return is_word ? IN_WORD : BETWEEN_WORDS;
}

static uint64_t extend(uint64_t word, int32_t code) {
    return (word + (uint64_t)code) * 0x9e3779b97f4a7c15U;
}

// 0 is no word.
static size_t emit(uint64_t word, Term *out, size_t count) {
    if (word && out) {
        out[count].index = (uint32_t)random_mix(word);
    }
    return count + (word != 0);
}

size_t words_hash(Text text, Term *out) {
    size_t count = 0;
    uint64_t word = 0, last_unspaced = 0;
    for (size_t at = 0; at < text.size;) {
        int32_t code = 0;
        Character character = take_character(text, &at, &code);
        if (character == IN_WORD) {
            word = extend(word, code);
        } else {
            count = emit(word, out, count);
            word = 0;
        }
        if (character == UNSPACED) {
            count = emit(extend(0, code), out, count);
            count = emit(last_unspaced ? extend(last_unspaced, code) : 0, out, count);
        }
        last_unspaced = character == UNSPACED ? extend(0, code) : 0;
    }
    return emit(word, out, count);
}
