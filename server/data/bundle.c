#include "server/data/bundle.h"

#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/scope.h"
#include "core/base/util.h"

#include <stdio.h>

enum { WHOLE_ARRAY = -1, CHUNKS_PER_BLOCK = 4 };

size_t array_chunks(const Array *array) {
    return parallel_blocks(array->rows, array_chunk_rows(array));
}

size_t array_chunk_offset(const Array *array, size_t chunk) {
    return MIN(chunk * array_chunk_rows(array), array->rows) * array->row_bytes;
}

size_t array_chunk_bytes(const Array *array, size_t chunk) {
    return array_chunk_offset(array, chunk + 1) - array_chunk_offset(array, chunk);
}

static const char *part_name(char out[ARRAY_NAME_SIZE], const char *name, const char *part) {
    snprintf(out, ARRAY_NAME_SIZE, "%s%s", name, part);
    return out;
}

const void *source_chunk(RowSource source, const Array *array, size_t chunk) {
    return source.make_chunk ? source.make_chunk(source.context, array, chunk)
                             : (const char *)source.whole + array_chunk_offset(array, chunk);
}

bool sink_stream(Sink *sink, const char *name, RowSource source, size_t rows, size_t row_bytes) {
    Array array = {.rows = rows, .row_bytes = row_bytes};
    part_name(array.name, name, "");
    return run_ok(sink->run) && sink->write(sink, &array, source);
}

bool sink_put(Sink *sink, const char *name, const void *data, size_t rows, size_t row_bytes) {
    return sink_stream(sink, name, (RowSource){.whole = data}, rows, row_bytes);
}

bool sink_put_strings(Sink *sink, const char *name, const Strings *strings) {
    char part[ARRAY_NAME_SIZE];
    size_t count = strings->count;
    return sink_put(sink, part_name(part, name, ".offsets"), strings->offsets, count + 1, sizeof(uint64_t)) &&
           sink_put(sink, part_name(part, name, ".bytes"), strings->bytes, strings->offsets[count], 1);
}

void bundle_release(const Bundle *bundle, Loaded *loaded) {
    if (loaded->entry) {
        cache_release(bundle->cache, loaded->entry);
    } else {
        memory_free(loaded->data);
    }
    *loaded = (Loaded){0};
}

void bundle_unload(Bundle *bundle) {
    for (size_t i = 0; i < bundle->directory.count; i++) {
        bundle_release(bundle, &bundle->whole[i]);
    }
}

void bundle_close(Bundle *bundle) {
    if (bundle->close) {
        bundle_unload(bundle);
        bundle->close(bundle);
        *bundle = (Bundle){0};
    }
}

void bundle_cleanup(void *bundle) {
    bundle_close(bundle);
}

const Array *bundle_find(const Bundle *bundle, const char *name) {
    for (size_t i = 0; i < bundle->directory.count; i++) {
        if (strcmp(bundle->directory.arrays[i].name, name) == 0) {
            return &bundle->directory.arrays[i];
        }
    }
    return NULL;
}

size_t bundle_rows(const Bundle *bundle, const char *name) {
    const Array *array = bundle_find(bundle, name);
    return array ? array->rows : 0;
}

size_t bundle_bytes(const Bundle *bundle) {
    size_t bytes = 0;
    for (size_t i = 0; i < bundle->directory.count; i++) {
        bytes += bundle->directory.arrays[i].rows * bundle->directory.arrays[i].row_bytes;
    }
    return bytes;
}

typedef struct {
    const Bundle *bundle;
    const Array *array;
    int32_t part; // a chunk, or WHOLE_ARRAY
    char *data;
} Load;

static void read_chunks(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Load *load = context;
    for (size_t chunk = begin; chunk < end; chunk++) {
        load->bundle->read_chunk(load->bundle, load->array, chunk, load->data + array_chunk_offset(load->array, chunk));
    }
}

static bool fill(void *context, void *data) {
    Load *load = context;
    load->data = data;
    return load->part == WHOLE_ARRAY
               ? parallel_for(load->bundle->run, array_chunks(load->array), CHUNKS_PER_BLOCK, read_chunks, load)
               : load->bundle->read_chunk(load->bundle, load->array, (size_t)load->part, data);
}

static Loaded obtain(const Bundle *bundle, CacheKey key, size_t size, bool keep, CacheLoad *load, void *context) {
    if (bundle->cache) {
        CacheEntry *entry = cache_get(bundle->cache, bundle->run, key, size, keep, load, context);
        return (Loaded){entry ? cache_data(entry) : NULL, entry};
    }
    void *data = memory_alloc(bundle->run, size, 1);
    if (!data || !load(context, data)) {
        memory_free(data);
        return (Loaded){0};
    }
    return (Loaded){data, NULL};
}

static Loaded load_part(const Bundle *bundle, const Array *array, int32_t part, bool keep) {
    // An array of one chunk has one entry, however it is asked for.
    Load load = {bundle, array, array_chunks(array) == 1 ? 0 : part, NULL};
    size_t size = part == WHOLE_ARRAY ? array->rows * array->row_bytes : array_chunk_bytes(array, (size_t)part);
    return obtain(bundle, (CacheKey){bundle->id, array - bundle->directory.arrays, load.part}, size, keep, fill, &load);
}

Loaded bundle_derive(const Bundle *bundle, int64_t part, size_t size, CacheLoad *derive, void *context) {
    return obtain(bundle, (CacheKey){bundle->id, (intptr_t)derive, part}, size, true, derive, context);
}

void *bundle_load(Bundle *bundle, const char *name, size_t *rows) {
    const Array *array = bundle_find(bundle, name);
    if (!array) {
        run_record(bundle->run, ERROR_IO, 0, "the stored array \"%s\" is missing", name);
        return NULL;
    }
    Loaded *whole = &bundle->whole[array - bundle->directory.arrays];
    if (!whole->data) {
        *whole = load_part(bundle, array, WHOLE_ARRAY, true);
    }
    if (rows) {
        *rows = array->rows;
    }
    return (void *)whole->data;
}

bool bundle_load_strings(Bundle *bundle, const char *name, Strings *out) {
    char part[ARRAY_NAME_SIZE];
    size_t offsets = 1;
    out->offsets = bundle_load(bundle, part_name(part, name, ".offsets"), &offsets);
    out->bytes = bundle_load(bundle, part_name(part, name, ".bytes"), NULL);
    out->count = (uint32_t)(offsets - 1);
    return out->offsets && out->bytes;
}

const void *cursor_row(Cursor *cursor, size_t row) {
    if (row - cursor->first >= cursor->count) {
        cursor_close(cursor);
        size_t rows = array_chunk_rows(cursor->array);
        cursor->chunk = load_part(cursor->bundle, cursor->array, (int32_t)(row / rows), cursor->keep);
        if (!cursor->chunk.data) {
            return NULL;
        }
        cursor->first = row / rows * rows;
        cursor->count = MIN(rows, cursor->array->rows - cursor->first);
    }
    return (const char *)cursor->chunk.data + (row - cursor->first) * cursor->array->row_bytes;
}

void cursor_close(Cursor *cursor) {
    bundle_release(cursor->bundle, &cursor->chunk);
    cursor->count = 0;
}

static const void *chunk_at_cursor(void *cursor, const Array *array, size_t chunk) {
    return cursor_row(cursor, chunk * array_chunk_rows(array));
}

bool sink_copy(Sink *sink, const Bundle *from, const Array *array) {
    SCOPED(cursor_close) Cursor cursor = {.bundle = from, .array = array};
    return sink_stream(sink, array->name, (RowSource){NULL, chunk_at_cursor, &cursor}, array->rows, array->row_bytes);
}
