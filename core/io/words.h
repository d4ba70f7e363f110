// Small tests on text. Letter case is ASCII's, whatever the locale.
#pragma once

#include "core/base/text.h"

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline char lower_case(char c) {
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static inline bool is_letter(char c) {
    return lower_case(c) >= 'a' && lower_case(c) <= 'z';
}

static inline Text text_from(Text text, size_t offset) {
    return (Text){text.data + offset, text.size - offset};
}

static inline bool text_is(Text text, const char *string) {
    return text_equal(text, text_of(string));
}

static inline bool text_starts_with(Text text, const char *prefix) {
    return text.size >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

static inline Text buffer_text(const Buffer *buffer) {
    return buffer->size ? (Text){buffer->data, buffer->size} : text_of("");
}

static inline bool buffer_set(Buffer *buffer, Text text) {
    buffer->size = 0;
    return buffer_append(buffer, text.data, text.size);
}

// Without white space at either end.
Text text_trim(Text text);

// Takes the first line off `text`, and gives it without its end.
Text text_take_line(Text *text);
// Takes off and gives the first run of characters that are not blank.
Text text_take_word(Text *text);

// Without white space, and without the first lines that begin with one of `marks`.
Text text_skip_comments(Text text, const char *marks);

// Any character beyond ASCII counts as a letter.
bool has_letter(Text text);

bool words_equal(Text a, Text b);

// The word's position, from 1, in a list that spaces separate; 0 if it is not there.
unsigned word_in(Text word, const char *list);

enum { PLAIN_NAME_SIZE = 64 };

// A name in lower case without punctuation, brackets or Neo4j's type: ":START_ID(User)" is "startid".
typedef struct {
    char text[PLAIN_NAME_SIZE];
} PlainName;

PlainName plain_name(Text name);
// word_in for the name's plain form.
unsigned name_in(Text name, const char *list);

bool append_character(Buffer *out, int32_t code);
