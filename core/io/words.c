#include "core/io/words.h"

#include "core/base/util.h"

#include <stdlib.h>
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

unsigned weight_rank(Text name) {
    return name_in(name, "weight weights edgeweight linkweight wt combinedscore value count counts freq frequency "
                         "score strength");
}

bool append_character(Buffer *out, int32_t code) {
    uint8_t bytes[4];
    return buffer_append(out, bytes, utf8proc_encode_char(code, bytes));
}

// The character that "&name;" stands for, or 0.
static int32_t referenced(Text name) {
    enum { DECIMAL = 10, HEXADECIMAL = 16 };
    if (!text_starts_with(name, "#")) {
        return "\0&\"<>'"[word_in(name, "amp quot lt gt apos")];
    }
    bool hexadecimal = lower_case(name.data[1]) == 'x';
    char *end = NULL;
    long code = strtol(name.data + 1 + hexadecimal, &end, hexadecimal ? HEXADECIMAL : DECIMAL);
    bool valid = end == name.data + name.size && code > 0 && code <= INT32_MAX && utf8proc_codepoint_valid(code);
    return valid ? (int32_t)code : 0;
}

bool append_unescaped(Buffer *out, Text text) {
    enum { LONGEST_REFERENCE = 10 };
    for (const char *mark; (mark = memchr(text.data, '&', text.size));) {
        buffer_append(out, text.data, mark - text.data);
        text = text_from(text, mark + 1 - text.data);
        const char *end = memchr(text.data, ';', MIN(text.size, LONGEST_REFERENCE));
        int32_t code = end ? referenced((Text){text.data, end - text.data}) : 0;
        append_character(out, code ? code : '&');
        text = text_from(text, code ? end + 1 - text.data : 0);
    }
    return buffer_append(out, text.data, text.size) && run_ok(out->run);
}

bool has_letter(Text text) {
    for (size_t i = 0; i < text.size; i++) {
        if (is_letter(text.data[i]) || text.data[i] & 0x80) {
            return true;
        }
    }
    return false;
}
