// Bytes in layers: a file, then any compression or archive, then any change of encoding.
#pragma once

#include "core/base/excerpt.h"
#include "core/io/input.h"

enum { STREAM_BLOCK = 1 << 16 };

typedef struct Stream Stream;

// A layer is one allocation that begins with this.
struct Stream {
    Run *run;
    Input *input;
    Stream *below;
    bool is_sheet;    // it gives a workbook's cells as CSV
    const char *name; // of its compression, or NULL
    // Gives some bytes; none means the end.
    bool (*fill)(Stream *stream, char *out, size_t capacity, size_t *size);
    void (*release)(Stream *stream);
    uint64_t produced, limit;
    // What a library allocated to remember its output. Pages that it has not yet written cost nothing, so the budget is
    // charged for as much of this as the layer has produced.
    size_t dictionary, charged;
    bool ended;
    Text head; // peeked at and not yet read
    char *head_space;
};

// A zeroed layer of `size` bytes. It owns `below` even if this fails, as every layer does.
void *stream_new(Stream *below, size_t size);
// Closes every layer. Accepts NULL.
void stream_close(Stream *stream);

// Gives fewer than `capacity` bytes only at the end.
bool stream_read(Stream *stream, char *out, size_t capacity, size_t *size);
// Up to STREAM_BLOCK bytes from the start, which a read then gives again.
bool stream_peek(Stream *stream, Text *head);

// Converts to UTF-8.
Stream *stream_transcode(Stream *below, const char *encoding);

extern const struct Codec GZIP_CODEC, BZIP2_CODEC, XZ_CODEC, ZSTD_CODEC;

// A kind of compression or archive, and the bytes that show it.
typedef struct {
    const char *name;
    size_t offset;
    Text magic;
    const struct Codec *codec; // NULL for an archive
} Packing;

Stream *stream_decompress(Stream *below, const Packing *packing);

// An archive whose files together are one table or matrix.
typedef enum { CONTAINER_NONE, CONTAINER_WORKBOOK, CONTAINER_NPZ } Container;

typedef struct Members Members;

// Reads a whole archive, offers each of its files to `members`, and closes it.
bool archive_list(Stream *below, const Packing *packing, Members *members);
Stream *stream_unpack(Stream *below, const Packing *packing, size_t member);

// Every layer that the file and the options call for, which it records in the reading. For a container the result is
// NULL with the run still well.
Stream *stream_open(Input *input, Container *container);

// A file of a container. NULL with the run still well if there is none.
Stream *stream_open_part(Input *input, const char *path);

// Whether member= is given for a file that proved to be no archive.
bool member_is_unused(const ReadOptions *options, const json_t *reading);
bool fail_unused_member(Run *run);
