#include "core/io/formats/scanner.h"

#include "core/base/util.h"

#include <stdlib.h>

enum { HEX_DIGITS = 4, HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATE_BITS = 10, BEYOND_16_BITS = 0x10000 };

char scanner_peek(Scanner *scanner) {
    Window *window = scanner->window;
    for (window_skip_space(window); window->at == window->end; window_skip_space(window)) {
        if (window->ended || !window_extend(window)) {
            return 0;
        }
    }
    return *window->at;
}

bool scanner_fail(Scanner *scanner, const char *expected) {
    enum { SHOWN = 24 };
    if (!run_ok(scanner->run)) {
        return false;
    }
    Text rest = window_text(scanner->window);
    rest.size = MIN(rest.size, SHOWN);
    if (rest.size == 0) {
        return run_fail_at(scanner->run, ERROR_MALFORMED, scanner->window->line,
                           "the JSON ends where %s should come; the file may be cut short", expected);
    }
    return run_fail_at(scanner->run, ERROR_MALFORMED, scanner->window->line, "the JSON has '%s' where %s should come%s",
                       excerpt(text_take_line(&rest)).text, expected,
                       *scanner->window->at == '/' ? "; JSON allows no comments" : "");
}

bool scanner_enter(Scanner *scanner) {
    scanner->window->at++;
    scanner->opened = true;
    return ++scanner->depth <= MAX_NESTING || fail_nesting(scanner->run, scanner->window->line);
}

static bool next_item(Scanner *scanner, char closer) {
    char next = scanner_peek(scanner);
    bool first = scanner->opened;
    scanner->opened = false;
    if (!run_ok(scanner->run)) {
        return false;
    }
    if (next == closer) {
        scanner->window->at++;
        scanner->depth--;
        return false;
    }
    if (first) {
        return true;
    }
    if (next != ',') {
        return scanner_fail(scanner, closer == ']' ? "',' or ']'" : "',' or '}'");
    }
    scanner->window->at++;
    return scanner_peek(scanner) != closer || scanner_fail(scanner, "another item, after the comma before it,");
}

bool scanner_next_element(Scanner *scanner) {
    return next_item(scanner, ']');
}

static inline bool is_literal_character(char c) {
    return is_digit(c) || is_letter(c) || c == '.' || c == '-' || c == '+';
}

// Brings the whole string or literal at the window's start into view, and gives it as it is written.
static bool view_token(Scanner *scanner, Text *token, bool *escaped) {
    Window *window = scanner->window;
    for (;;) {
        const char *stop = window->at;
        bool string = *stop == '"';
        if (string) {
            for (stop++; *stop != '"' && (unsigned char)*stop >= ' '; stop++) {
                *escaped |= *stop == '\\';
                stop += *stop == '\\' && (unsigned char)stop[1] >= ' ';
            }
        }
        while (!string && is_literal_character(*stop)) {
            stop++;
        }
        if (stop < window->end || window->ended) {
            *token = (Text){window->at, stop + string - window->at};
            return !string || *stop == '"' ||
                   run_fail_at(scanner->run, ERROR_MALFORMED, window->line,
                               "a JSON string never closes, or holds a tab or line break that is not escaped");
        }
        if (!window_extend(window)) {
            return false;
        }
    }
}

// Takes \uXXXX off the text; -1 if that is not there.
static int32_t take_code_unit(Text *text) {
    char digits[HEX_DIGITS + 1] = "";
    if (text->size < 2 + HEX_DIGITS || !text_starts_with(*text, "\\u")) {
        return -1;
    }
    memcpy(digits, text->data + 2, HEX_DIGITS);
    *text = text_from(*text, 2 + HEX_DIGITS);
    return strspn(digits, "0123456789abcdefABCDEF") == HEX_DIGITS ? (int32_t)strtol(digits, NULL, 16) : -1;
}

// Takes an escape off the text and gives its character, or no positive number if it has none.
static int32_t take_escape(Text *text) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = strchr(letters, text->data[1]);
    if (letter) {
        *text = text_from(*text, 2);
        return meanings[letter - letters];
    }
    int32_t code = take_code_unit(text);
    if (code < HIGH_SURROGATE || code >= LOW_SURROGATE + (1 << SURROGATE_BITS)) {
        return code;
    }
    int32_t low = take_code_unit(text) - LOW_SURROGATE;
    bool paired = code < LOW_SURROGATE && low >= 0 && low < 1 << SURROGATE_BITS;
    return paired ? BEYOND_16_BITS + ((code - HIGH_SURROGATE) << SURROGATE_BITS) + low : -1;
}

static bool append_decoded(Scanner *scanner, Text text, Buffer *out) {
    for (const char *mark; (mark = memchr(text.data, '\\', text.size));) {
        buffer_append(out, text.data, mark - text.data);
        text = text_from(text, mark - text.data);
        int32_t code = take_escape(&text);
        if (code <= 0) {
            return run_fail_at(scanner->run, ERROR_MALFORMED, scanner->window->line,
                               "a JSON string has an escape that is invalid, half a surrogate pair, or NUL");
        }
        append_character(out, code);
    }
    return buffer_append(out, text.data, text.size) && run_ok(scanner->run);
}

static bool is_json_number(Text token) {
    uint64_t whole;
    double value;
    return count_parse(token, &whole) || number_parse(token, DECIMAL_POINT, &value);
}

// Appends to `out` unless that is NULL. With `raw`, the token stays JSON.
static bool take_scalar(Scanner *scanner, Buffer *out, bool raw, ValueKind *kind) {
    Text token;
    bool escaped = false;
    if (!view_token(scanner, &token, &escaped)) {
        return false;
    }
    bool string = token.size && token.data[0] == '"';
    *kind = string                   ? VALUE_TEXT
            : is_json_number(token)  ? VALUE_NUMBER
            : text_is(token, "null") ? VALUE_NULL
                                     : VALUE_TEXT;
    if (!string && *kind == VALUE_TEXT && !text_is(token, "true") && !text_is(token, "false")) {
        return scanner_fail(scanner, "a value");
    }
    scanner->window->at += token.size;
    if (!out || (!raw && *kind == VALUE_NULL)) {
        return true;
    }
    if (string && !raw) {
        token = (Text){token.data + 1, token.size - 2};
    }
    return escaped && !raw ? append_decoded(scanner, token, out) : buffer_append(out, token.data, token.size);
}

static bool take_name(Scanner *scanner, Buffer *out, bool raw) {
    ValueKind kind;
    if (scanner_peek(scanner) != '"') {
        return scanner_fail(scanner, "a name in double quotes");
    }
    if (!take_scalar(scanner, out, raw, &kind) || (scanner_peek(scanner) != ':' && !scanner_fail(scanner, "':'"))) {
        return false;
    }
    scanner->window->at++;
    return true;
}

bool scanner_next_member(Scanner *scanner, Buffer *name) {
    return next_item(scanner, '}') && take_name(scanner, name, false);
}

static bool put(Buffer *out, char c) {
    return !out || buffer_append(out, &c, 1);
}

static bool take_value(Scanner *scanner, Buffer *out, bool raw, ValueKind *kind) {
    char opener = scanner_peek(scanner), closer = opener == '{' ? '}' : ']';
    if (opener != '{' && opener != '[') {
        return run_ok(scanner->run) && take_scalar(scanner, out, raw, kind);
    }
    bool ok = scanner_enter(scanner) && put(out, opener);
    for (bool first = true; ok && next_item(scanner, closer); first = false) {
        ok = (first || put(out, ',')) && (opener == '[' || (take_name(scanner, out, true) && put(out, ':'))) &&
             take_value(scanner, out, true, kind);
        if (ok && out && out->size > MAX_LINE_BYTES) {
            ok = run_fail_at(scanner->run, ERROR_LIMIT, scanner->window->line,
                             "a value is longer than the limit of %d MiB", MAX_LINE_MIB);
        }
    }
    *kind = VALUE_TEXT;
    return run_ok(scanner->run) && put(out, closer);
}

bool scanner_value(Scanner *scanner, Buffer *out, ValueKind *kind) {
    return take_value(scanner, out, false, kind);
}

bool scanner_skip(Scanner *scanner) {
    ValueKind kind;
    return take_value(scanner, NULL, false, &kind);
}
