#include "core/io/words.h"

#include "core/base/util.h"

#include <utf8proc.h>

Text text_trim(Text text) {
    while (text.size && (is_blank(text.data[0]) || is_line_end(text.data[0]))) {
        text = text_from(text, 1);
    }
    while (text.size && (is_blank(text.data[text.size - 1]) || is_line_end(text.data[text.size - 1]))) {
        text.size--;
    }
    return text;
}

Text text_take_line(Text *text) {
    Text line = {text->data, 0};
    while (line.size < text->size && !is_line_end(line.data[line.size])) {
        line.size++;
    }
    *text = text_from(*text, line.size);
    *text = text_from(*text, text_starts_with(*text, "\r\n") ? 2 : MIN(1, text->size));
    return line;
}

Text text_take_word(Text *text) {
    while (text->size && is_blank(text->data[0])) {
        *text = text_from(*text, 1);
    }
    Text word = {text->data, 0};
    while (word.size < text->size && !is_blank(word.data[word.size])) {
        word.size++;
    }
    *text = text_from(*text, word.size);
    return word;
}

Text text_skip_comments(Text text, const char *marks) {
    for (text = text_trim(text); text.size && text.data[0] && strchr(marks, text.data[0]); text = text_trim(text)) {
        text_take_line(&text);
    }
    return text;
}

bool words_equal(Text a, Text b) {
    if (a.size != b.size) {
        return false;
    }
    size_t i = 0;
    while (i < a.size && lower_case(a.data[i]) == lower_case(b.data[i])) {
        i++;
    }
    return i == a.size;
}

unsigned word_in(Text word, const char *list) {
    Text rest = text_of(list);
    for (unsigned position = 1; rest.size; position++) {
        if (words_equal(word, text_take_word(&rest))) {
            return position;
        }
    }
    return 0;
}

PlainName plain_name(Text name) {
    PlainName plain = {{0}};
    size_t size = 0;
    for (size_t i = 0; i < name.size && size + 1 < sizeof plain.text; i++) {
        char c = name.data[i];
        if (size && (c == '(' || c == '[' ||
                     (c == ':' && word_in(text_from(name, i + 1), "int long float double short string")))) {
            break;
        }
        if (c == ':' &&
            (text_starts_with(text_from(name, i), ":START_ID") || text_starts_with(text_from(name, i), ":END_ID") ||
             text_starts_with(text_from(name, i), ":ID"))) {
            size = 0;
        }
        if (is_letter(c) || is_digit(c) || (unsigned char)c > 0x7f) {
            plain.text[size++] = lower_case(c);
        }
    }
    plain.text[size] = '\0';
    return plain;
}

unsigned name_in(Text name, const char *list) {
    return word_in(text_of(plain_name(name).text), list);
}

bool append_character(Buffer *out, int32_t code) {
    uint8_t bytes[4];
    return buffer_append(out, bytes, utf8proc_encode_char(code, bytes));
}

bool has_letter(Text text) {
    for (size_t i = 0; i < text.size; i++) {
        if (is_letter(text.data[i]) || text.data[i] & 0x80) {
            return true;
        }
    }
    return false;
}
