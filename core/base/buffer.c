#include "core/base/buffer.h"

#include "core/base/memory.h"
#include "core/base/util.h"

#include <stdio.h>
#include <string.h>

enum { SMALLEST_CAPACITY = 256 };

bool buffer_grow(Buffer *buffer, size_t extra) {
    if (!run_ok(buffer->run)) {
        return false;
    }
    size_t capacity = MAX(buffer->size + MIN(extra, SIZE_MAX / 2), buffer->capacity + buffer->capacity / 2);
    capacity = MAX(capacity, SMALLEST_CAPACITY);
    char *data = memory_resize(buffer->run, buffer->data, capacity, 1);
    if (data) {
        buffer->data = data;
        buffer->capacity = capacity;
    }
    return data != NULL;
}

bool buffer_append(Buffer *buffer, const void *bytes, size_t size) {
    char *end = buffer_reserve(buffer, size);
    if (end && size) {
        memcpy(end, bytes, size);
        buffer->size += size;
    }
    return end != NULL;
}

bool buffer_append_text(Buffer *buffer, const char *text) {
    return buffer_append(buffer, text, strlen(text));
}

bool buffer_printf(Buffer *buffer, const char *format, ...) {
    size_t room = SMALLEST_CAPACITY;
    for (char *end = buffer_reserve(buffer, room); end; end = buffer_reserve(buffer, room)) {
        va_list arguments;
        va_start(arguments, format);
        size_t size = (size_t)vsnprintf(end, room, format, arguments);
        va_end(arguments);
        if (size < room) {
            buffer->size += size;
            return true;
        }
        room = size + 1;
    }
    return false;
}

void buffer_free(Buffer *buffer) {
    memory_free(buffer->data);
    *buffer = (Buffer){.run = buffer->run};
}
