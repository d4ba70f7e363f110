#include "core/io/bytes/window.h"

#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/io/words.h"

#include <utf8proc.h>

enum { LARGEST_STEP = 32 * TEXT_UNIT, STRIDE = 128, LONGEST_CHARACTER = 4 };

KERNEL uint64_t count_line_ends(Text text) {
    uint64_t count = 0;
    size_t at = 0;
    for (; at + STRIDE < text.size; at += STRIDE) {
        uint8_t some = 0;
        for (size_t i = at; i < at + STRIDE; i++) {
            some += (text.data[i] == '\n') | ((text.data[i] == '\r') & (text.data[i + 1] != '\n'));
        }
        count += some;
    }
    for (; at < text.size; at++) {
        count += is_line_end(text.data[at]) && !text_starts_with(text_from(text, at), "\r\n");
    }
    return count;
}

Text without_byte_order_mark(Text text) {
    static const char mark[] = "\xef\xbb\xbf";
    return text_starts_with(text, mark) ? text_from(text, strlen(mark)) : text;
}

// How many bytes from the start are whole characters other than NUL.
KERNEL static size_t valid_prefix(Text text) {
    const uint8_t *bytes = (const uint8_t *)text.data;
    size_t at = 0;
    while (at < text.size) {
        size_t stop = MIN(text.size, at + STRIDE);
        if (stop - at == STRIDE) {
            uint8_t unusual = 0;
            for (size_t i = at; i < at + STRIDE; i++) {
                unusual |= bytes[i] | (uint8_t)(bytes[i] - 1);
            }
            at = unusual & 0x80 ? at : stop;
        }
        while (at < stop) {
            utf8proc_int32_t code = bytes[at];
            utf8proc_ssize_t size = code & 0x80 ? utf8proc_iterate(bytes + at, text.size - at, &code) : 1;
            if (size < 0 || code == 0) {
                return at;
            }
            at += size;
        }
    }
    return at;
}

bool window_read_ahead(Window *window) {
    if (window->has_ahead || window->ended) {
        return true;
    }
    Buffer *ahead = &window->ahead;
    char *space = buffer_reserve(ahead, window->step);
    size_t got = 0;
    if (!space || !stream_read(window->stream, space, window->step, &got)) {
        return false;
    }
    ahead->size += got;
    window->drained = got < window->step;
    window->step = MIN(LARGEST_STEP, 4 * window->step);
    Text valid = {ahead->data, valid_prefix((Text){ahead->data, ahead->size})};
    if (ahead->size - valid.size >= (window->drained ? 1 : LONGEST_CHARACTER)) {
        return run_fail_at(ahead->run, ERROR_MALFORMED, window->checked_lines + count_line_ends(valid) + 1,
                           "%s; save the file as UTF-8, or name its encoding, as in encoding=windows-1252 or "
                           "encoding=UTF-16",
                           valid.data[valid.size] ? "the text is not valid UTF-8" : "the text holds a NUL byte");
    }
    valid.size -= !window->drained && valid.size && valid.data[valid.size - 1] == '\r';
    window->checked_lines += count_line_ends(valid);
    window->ahead_ready = valid.size;
    window->has_ahead = true;
    return true;
}

bool window_extend(Window *window) {
    Buffer *text = &window->text, *ahead = &window->ahead;
    if (window->ended) {
        return true;
    }
    size_t kept = window->end - window->at;
    if (kept > MAX_LINE_BYTES) {
        return run_fail_at(text->run, ERROR_LIMIT, window->line,
                           "a line, a quoted value or the opening comment is longer than the limit of %d MiB",
                           MAX_LINE_MIB);
    }
    if (!window_read_ahead(window)) {
        return false;
    }
    if (kept) {
        memmove(text->data, window->at, kept);
    }
    text->size = kept;
    if (!buffer_reserve(text, window->ahead_ready + 1 + WINDOW_PADDING)) {
        return false;
    }
    buffer_append(text, ahead->data, window->ahead_ready);
    ahead->size -= window->ahead_ready;
    memmove(ahead->data, ahead->data + window->ahead_ready, ahead->size);
    window->has_ahead = false;
    window->ended = window->drained;
    if (window->ended && text->size && !is_line_end(text->data[text->size - 1])) {
        text->data[text->size++] = '\n';
    }
    memset(text->data + text->size, 0, WINDOW_PADDING);
    window->at = text->data;
    window->end = text->data + text->size;
    return true;
}

bool window_open(Window *window, Stream *stream) {
    *window = (Window){.stream = stream, .line = 1, .step = TEXT_UNIT, .at = ""};
    window->end = window->at;
    window->text.run = window->ahead.run = stream->run;
    if (!window_extend(window)) {
        return false;
    }
    window->at = without_byte_order_mark(window_text(window)).data;
    return true;
}

void window_close(Window *window) {
    buffer_free(&window->text);
    buffer_free(&window->ahead);
}

bool window_take_line(Window *window, Text *line) {
    for (;;) {
        Text rest = window_text(window);
        *line = text_take_line(&rest);
        if (line->data + line->size < window->end) {
            window->at = rest.data;
            window->line++;
            return true;
        }
        if (window->ended || !window_extend(window)) {
            return false;
        }
    }
}
