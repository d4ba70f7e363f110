// gzip goes through zlib because libarchive does not check its CRC.
#include "core/base/memory.h"
#include "core/base/util.h"
#include "core/io/bytes/stream.h"

#include <zlib.h>

enum { GZIP_WINDOW_BITS = MAX_WBITS + 16, LARGEST_STEP = 1 << 22 };

typedef struct {
    Stream stream;
    z_stream state;
    bool between_members;
    char input[STREAM_BLOCK];
} Gzip;

static void *allocate(void *run, unsigned count, unsigned size) {
    return memory_alloc(run, count, size);
}

static void deallocate(void *run, void *block) {
    (void)run;
    memory_free(block);
}

static bool fill(Stream *stream, char *out, size_t capacity, size_t *size) {
    Gzip *gzip = (Gzip *)stream;
    z_stream *state = &gzip->state;
    state->next_out = (Bytef *)out;
    state->avail_out = MIN(capacity, LARGEST_STEP);
    while (state->avail_out) {
        if (state->avail_in == 0) {
            size_t got = 0;
            if (!stream_read(stream->below, gzip->input, sizeof gzip->input, &got)) {
                return false;
            }
            if (got == 0 && gzip->between_members) {
                break;
            }
            state->next_in = (Bytef *)gzip->input;
            state->avail_in = got;
        }
        if (gzip->between_members && *state->next_in == 0) { // tar pads its output with zeros
            state->next_in++;
            state->avail_in--;
            continue;
        }
        int status = inflate(state, Z_NO_FLUSH);
        gzip->between_members = status == Z_STREAM_END;
        if (status == Z_STREAM_END) {
            inflateReset(state);
        } else if (status != Z_OK) {
            return run_fail(stream->run, ERROR_MALFORMED, "the gzip data is %s; fetch or compress the file again",
                            status == Z_BUF_ERROR ? "truncated" : "corrupt");
        }
    }
    *size = (char *)state->next_out - out;
    return true;
}

static void release(Stream *stream) {
    inflateEnd(&((Gzip *)stream)->state);
}

Stream *stream_gunzip(Stream *below) {
    Gzip *gzip = stream_new(below, sizeof *gzip);
    if (!gzip) {
        return NULL;
    }
    Stream *stream = &gzip->stream;
    stream->name = "gzip";
    stream->fill = fill;
    gzip->state = (z_stream){.zalloc = allocate, .zfree = deallocate, .opaque = stream->run};
    if (inflateInit2(&gzip->state, GZIP_WINDOW_BITS) != Z_OK) {
        run_record(stream->run, ERROR_MEMORY, 0, "zlib could not start");
        stream_close(stream);
        return NULL;
    }
    stream->release = release;
    return stream;
}
