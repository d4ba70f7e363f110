// Growing bytes. After a failure, which the run records, appends do nothing: check run_ok once at the end.
#pragma once

#include "core/base/run.h"

#include <stdarg.h>
#include <stddef.h>

typedef struct {
    Run *run;
    char *data;
    size_t size, capacity;
} Buffer;

bool buffer_grow(Buffer *buffer, size_t extra);

// Room for `extra` more bytes at the end, or NULL. The caller adds what it wrote to `size`.
static inline char *buffer_reserve(Buffer *buffer, size_t extra) {
    bool fits = buffer->data && buffer->capacity - buffer->size >= extra;
    return fits || buffer_grow(buffer, extra) ? buffer->data + buffer->size : NULL;
}

static inline bool buffer_append_byte(Buffer *buffer, char byte) {
    char *end = buffer_reserve(buffer, 1);
    if (end) {
        *end = byte;
        buffer->size++;
    }
    return end != NULL;
}

bool buffer_append(Buffer *buffer, const void *bytes, size_t size);
bool buffer_append_text(Buffer *buffer, const char *text);
bool buffer_printf(Buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));
void buffer_free(Buffer *buffer);

// Appends the next piece of a stream, and sets *finished after the last. May block.
typedef bool Producer(void *context, Buffer *out, bool *finished);
