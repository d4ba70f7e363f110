// The part of a stream that a parser has in view: valid UTF-8 without NUL or a byte-order mark. It never ends inside
// a character or a CRLF. WINDOW_PADDING zeros follow it, and a last line always has its line end.
#pragma once

#include "core/io/bytes/stream.h"

enum { WINDOW_PADDING = 16, MAX_LINE_MIB = 16, MAX_LINE_BYTES = MAX_LINE_MIB << 20 };

// The scale of blocks and chunks. A fuzzer's are tiny, so that its short inputs cross their borders.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { TEXT_UNIT = 16 };
#else
enum { TEXT_UNIT = 1 << 16 };
#endif

typedef struct {
    Stream *stream;
    const char *at, *end; // the parser advances `at` and `line`
    uint64_t line;
    bool ended; // nothing follows `end`

    Buffer text, ahead;
    size_t step, ahead_ready; // how much of `ahead` is checked and whole
    bool has_ahead, drained;
    uint64_t checked_lines;
} Window;

// Shows the first block. The caller closes the window even on failure; the stream stays the caller's.
bool window_open(Window *window, Stream *stream);
void window_close(Window *window);

// Drops what is before `at` and shows more, which moves the text. Refuses to hold more than MAX_LINE_BYTES unread.
bool window_extend(Window *window);

// Prepares the next extension. Other threads may read the text meanwhile.
bool window_read_ahead(Window *window);

static inline Text window_text(const Window *window) {
    return (Text){window->at, window->end - window->at};
}

// Passes the white space that is in view.
static inline void window_skip_space(Window *window) {
    const char *at = window->at;
    for (; *at == ' ' || *at == '\n' || *at == '\t' || *at == '\r'; at++) {
        window->line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    }
    window->at = at;
}

// Takes the next line. False at the end, too.
bool window_take_line(Window *window, Text *line);

// LF, CRLF and a bare CR each count once.
uint64_t count_line_ends(Text text);

Text without_byte_order_mark(Text text);
