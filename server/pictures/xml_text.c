#include "server/pictures/xml_text.h"

enum { LONGEST_ESCAPE = sizeof "&quot;" - 1, SYMBOL_BYTES = 3 };

static const char *const ESCAPES[] = {['\t'] = "&#9;", ['\n'] = "&#10;", ['\r'] = "&#13;", ['"'] = "&quot;",
                                      ['&'] = "&amp;", ['<'] = "&lt;",   ['>'] = "&gt;"};

static bool is_control(unsigned char byte) {
    return byte < ' ' && !ESCAPES[byte];
}

static bool ends_noncharacter(Text text, size_t at) {
    return ((unsigned char)text.data[at] | 1) == 0xBF && at >= 2 && memcmp(text.data + at - 2, "\xEF\xBF", 2) == 0;
}

void xml_write_text(Buffer *out, Text text) {
    char *end = buffer_reserve(out, LONGEST_ESCAPE * text.size + 1);
    if (!end) {
        return;
    }
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = text.data[i];
        if (byte <= '>' && ESCAPES[byte]) {
            end = stpcpy(end, ESCAPES[byte]);
        } else if (is_control(byte)) {
            end = mempcpy(end, (unsigned char[]){0xE2, 0x90, 0x80 + byte}, SYMBOL_BYTES);
        } else {
            *end++ = (char)(ends_noncharacter(text, i) ? 0xBD : byte);
        }
    }
    out->size = (size_t)(end - out->data);
}

bool xml_keeps_text(Text text) {
    for (size_t i = 0; i < text.size; i++) {
        if (is_control(text.data[i]) || ends_noncharacter(text, i)) {
            return false;
        }
    }
    return true;
}
