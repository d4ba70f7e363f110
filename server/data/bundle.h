// A bundle is an unchanging set of named arrays of plain numbers: a graph, one attribute or a job's result. A Sink
// writes one and a Bundle reads one, wherever it is kept. Arrays travel in chunks of whole rows.
#pragma once

#include "core/base/text.h"
#include "server/data/cache.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "stored arrays are little-endian and are used in place");

enum { BUNDLE_MAX_ARRAYS = 32, ARRAY_NAME_SIZE = 32, CHUNK_BYTES = 1 << 20, BUNDLE_TOKEN_SIZE = 17 };

typedef struct {
    char name[ARRAY_NAME_SIZE];
    size_t rows, row_bytes;
} Array;

static inline size_t array_chunk_rows(const Array *array) {
    return array->row_bytes < CHUNK_BYTES ? CHUNK_BYTES / array->row_bytes : 1;
}

size_t array_chunks(const Array *array);
// Where a chunk starts in the whole array, and its size.
size_t array_chunk_offset(const Array *array, size_t chunk);
size_t array_chunk_bytes(const Array *array, size_t chunk);

// Where an array's rows come from: memory, or without that a function that makes them a chunk at a time.
typedef struct {
    const void *whole;
    const void *(*make_chunk)(void *context, const Array *array, size_t chunk); // valid until the next call
    void *context;
} RowSource;

// NULL if the run has failed.
const void *source_chunk(RowSource source, const Array *array, size_t chunk);

typedef struct Sink Sink;
struct Sink {
    Run *run;
    bool (*write)(Sink *sink, const Array *array, RowSource source);
};

// `row_bytes` is not 0. Does nothing once the run has stopped, and returns run_ok.
bool sink_stream(Sink *sink, const char *name, RowSource source, size_t rows, size_t row_bytes);
bool sink_put(Sink *sink, const char *name, const void *data, size_t rows, size_t row_bytes);
// As the arrays <name>.offsets and <name>.bytes.
bool sink_put_strings(Sink *sink, const char *name, const Strings *strings);

typedef struct {
    char token[BUNDLE_TOKEN_SIZE]; // differs between any two bundles
    size_t count;
    Array arrays[BUNDLE_MAX_ARRAYS];
} Directory;

typedef struct {
    const void *data;
    CacheEntry *entry; // NULL if the data is this reader's own
} Loaded;

typedef struct Bundle Bundle;
struct Bundle {
    Run *run;
    int64_t id;
    Directory directory;
    Cache *cache; // NULL loads everything privately, into the run's budget
    void *source;
    bool (*read_chunk)(const Bundle *bundle, const Array *array, size_t chunk, void *out); // thread-safe
    void (*close)(Bundle *bundle);
    Loaded whole[BUNDLE_MAX_ARRAYS];
};

typedef bool BundleOpener(void *source, Run *run, int64_t id, Bundle *out);

// Accepts a bundle that is all zero, and leaves it so.
void bundle_close(Bundle *bundle);

// The same, for owner_alloc.
void bundle_cleanup(void *bundle);

// Lets go of the arrays loaded so far.
void bundle_unload(Bundle *bundle);

// NULL, with no error, if the bundle has no such array.
const Array *bundle_find(const Bundle *bundle, const char *name);

// 0 if it has none.
size_t bundle_rows(const Bundle *bundle, const char *name);

// The size of all its arrays.
size_t bundle_bytes(const Bundle *bundle);

// A whole array, read-only and valid until the bundle closes. One thread at a time. `rows` may be NULL.
void *bundle_load(Bundle *bundle, const char *name, size_t *rows);
bool bundle_load_strings(Bundle *bundle, const char *name, Strings *out);

// What follows from the bundle alone. The cache keeps it, under the function that derives it and `part`. Thread-safe.
Loaded bundle_derive(const Bundle *bundle, int64_t part, size_t size, CacheLoad *derive, void *context);
void bundle_release(const Bundle *bundle, Loaded *loaded);

// Reads rows while holding one chunk at a time. Threads may each have a cursor on one bundle.
typedef struct {
    const Bundle *bundle;
    const Array *array;
    bool keep; // leave the chunks in the cache
    Loaded chunk;
    size_t first, count; // the rows of `chunk`
} Cursor;

// Valid until the next call; the chunk's other rows follow it.
const void *cursor_row(Cursor *cursor, size_t row);
void cursor_close(Cursor *cursor);

// Adds an array of another bundle, holding one chunk at a time.
bool sink_copy(Sink *sink, const Bundle *from, const Array *array);
