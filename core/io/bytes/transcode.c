#include "core/base/util.h"
#include "core/io/bytes/stream.h"
#include "core/io/bytes/window.h"

#include <errno.h>
#include <iconv.h>

typedef struct {
    Stream stream;
    iconv_t converter;
    const char *encoding;
    uint64_t line;
    char *unread; // in `input`
    size_t unread_size;
    Text ready; // in `output`
    bool after_return, flushed;
    char input[STREAM_BLOCK], output[STREAM_BLOCK];
} Transcoder;

static bool convert_block(Transcoder *coder) {
    size_t got = 0;
    memmove(coder->input, coder->unread, coder->unread_size);
    if (!stream_read(coder->stream.below, coder->input + coder->unread_size, STREAM_BLOCK - coder->unread_size, &got)) {
        return false;
    }
    coder->unread = coder->input;
    coder->unread_size += got;
    coder->flushed = coder->unread_size == 0;
    char *out = coder->output;
    size_t room = sizeof coder->output;
    size_t result = iconv(coder->converter, coder->flushed ? NULL : &coder->unread, &coder->unread_size, &out, &room);
    bool invalid = result == (size_t)-1 && errno != E2BIG && (errno != EINVAL || coder->unread == coder->input);
    coder->ready = (Text){coder->output, out - coder->output};
    if (coder->ready.size) {
        coder->line += count_line_ends(coder->ready) - (coder->after_return && coder->output[0] == '\n');
        coder->after_return = out[-1] == '\r';
    }
    return !invalid || run_fail_at(coder->stream.run, ERROR_MALFORMED, coder->line,
                                   "the text is not valid %s; give the file's own encoding in encoding=",
                                   excerpt(text_of(coder->encoding)).text);
}

static bool fill(Stream *stream, char *out, size_t capacity, size_t *size) {
    Transcoder *coder = (Transcoder *)stream;
    while (coder->ready.size == 0 && !coder->flushed) {
        if (!convert_block(coder)) {
            return false;
        }
    }
    *size = MIN(capacity, coder->ready.size);
    memcpy(out, coder->ready.data, *size);
    coder->ready = (Text){coder->ready.data + *size, coder->ready.size - *size};
    return true;
}

static void release(Stream *stream) {
    iconv_close(((Transcoder *)stream)->converter);
}

Stream *stream_transcode(Stream *below, const char *encoding) {
    Transcoder *coder = stream_new(below, sizeof *coder);
    if (!coder) {
        return NULL;
    }
    Stream *stream = &coder->stream;
    // An empty name would mean the locale's, and a suffix such as //IGNORE would lose text without a word.
    if (!*encoding || strchr(encoding, '/') || (intptr_t)(coder->converter = iconv_open("UTF-8", encoding)) == -1) {
        run_record(stream->run, ERROR_INVALID, 0,
                   "encoding=%s is unknown; use a name that `iconv -l` lists, such as windows-1252 or UTF-16",
                   excerpt(text_of(encoding)).text);
        stream_close(stream);
        return NULL;
    }
    coder->encoding = encoding;
    coder->line = 1;
    coder->unread = coder->input;
    stream->fill = fill;
    stream->release = release;
    stream->limit = UINT64_MAX;
    return stream;
}
