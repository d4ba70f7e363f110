// A bundle in a file, whose bytes are also how it travels between a daemon and its workers.
//
// Each array is a header (a name padded with zeros to 32 bytes, then the number of rows and the bytes in a row, 64 bits
// each), and then its chunks, each followed by its 64-bit XXH3. A header of zeros ends the file.
#pragma once

#include "server/data/bundle.h"

typedef struct {
    Sink sink;
    int file; // empty at first; stays the caller's
} FileSink;

FileSink file_sink(Run *run, int file);
// Ends the file.
bool file_sink_finish(FileSink *sink);

// Trusts nothing in the file: a broken layout now, or a wrong checksum later, is ERROR_MALFORMED. The descriptor stays
// the caller's; the bundle has a copy of it.
bool file_bundle_open(Run *run, int file, Bundle *out);

// Gives any bundle as those bytes, a chunk at a time.
typedef struct {
    const Bundle *bundle;
    size_t array, chunk;
} BundleStream;

// Its context is a BundleStream.
Producer bundle_stream_next;
