#include "core/base/excerpt.h"

#include <utf8proc.h>

enum { LONGEST_CHARACTER = 4 };

Excerpt excerpt(Text text) {
    static const char ellipsis[] = "...";
    Excerpt out = {{0}};
    size_t at = 0;
    while (at < text.size && at + LONGEST_CHARACTER + sizeof ellipsis <= EXCERPT_SIZE) {
        utf8proc_int32_t code = 0;
        utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)text.data + at, text.size - at, &code);
        if (size < 0 || code < ' ') {
            out.text[at++] = '?';
        } else {
            memcpy(out.text + at, text.data + at, size);
            at += size;
        }
    }
    if (at < text.size) {
        memcpy(out.text + at, ellipsis, sizeof ellipsis);
    }
    return out;
}
