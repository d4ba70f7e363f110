// The decoders of gzip, bzip2, xz and zstd behind one interface. Each is its format's own library: libarchive checks
// neither gzip's CRC nor what follows a whole stream, and allocates dictionaries out of the budget's sight.
#pragma once

#include "core/base/text.h"

#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

typedef struct {
    Run *run;
    union {
        z_stream gzip;
        bz_stream bzip2;
        lzma_stream xz;
        ZSTD_DCtx *zstd;
    };
    Text input; // a step takes from the front of this, and adds at `output`
    char *output;
    size_t room;
    size_t dictionary; // the most that the library may fill with output, outside the budget
} Decoder;

typedef enum { STEP_MORE, STEP_END, STEP_CORRUPT, STEP_NO_MEMORY } Step;

// `start` is for each of a file's streams. `stop` follows it even if it fails.
typedef struct Codec {
    bool (*start)(Decoder *decoder);
    Step (*step)(Decoder *decoder);
    void (*stop)(Decoder *decoder);
} Codec;
