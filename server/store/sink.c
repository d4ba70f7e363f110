// Writing bundles to the database. Each transaction rewrites several pages however little it adds, so small arrays
// are held back and go with the one that publishes the bundle.
#include "server/store/db.h"

#include <xxhash.h>

// Short enough that other writers wait only briefly.
enum { CHUNKS_PER_TRANSACTION = 8 };

static int64_t insert_bundle(Db *db) {
    return db_integer(db, "INSERT INTO bundles DEFAULT VALUES RETURNING id", NULL);
}

static void insert_array(Db *db, int64_t bundle, size_t position, const Array *array) {
    if (db && position >= BUNDLE_MAX_ARRAYS) {
        run_record(db->run, ERROR_LIMIT, 0, "a result has at most %d arrays", BUNDLE_MAX_ARRAYS);
    }
    db_execute(
        db, "INSERT INTO arrays VALUES (?, ?, ?, ?, ?)",
        WITH(INTEGER(bundle), INTEGER(position), TEXT(array->name), INTEGER(array->rows), INTEGER(array->row_bytes)));
}

static void insert_chunk(Db *db, int64_t bundle, size_t position, size_t chunk, const char *bytes, size_t size) {
    db_execute(
        db, "INSERT INTO chunks (bundle, array, position, checksum, data) VALUES (?, ?, ?, ?, ?)",
        WITH(INTEGER(bundle), INTEGER(position), INTEGER(chunk), INTEGER(XXH3_64bits(bytes, size)), BLOB(bytes, size)));
}

// The bundle's row goes in a transaction of its own: if that were rolled back, its id could be given out again.
static bool create_bundle(StoreSink *sink) {
    Run *run = sink->sink.run;
    Db *db = db_begin(sink->store, run, 0);
    int64_t id = insert_bundle(db);
    bool pinned = id && pin_take(sink->store, run, id);
    if (db_end(db)) {
        sink->bundle = id;
    } else if (pinned) {
        pin_drop(sink->store, id);
    }
    return sink->bundle != 0;
}

static bool write_chunks(StoreSink *sink, const Array *array, RowSource source) {
    Run *run = sink->sink.run;
    if (!sink->bundle && !create_bundle(sink)) {
        return false;
    }
    size_t position = sink->written++;
    Db *db = db_begin(sink->store, run, 0);
    insert_array(db, sink->bundle, position, array);
    for (size_t chunk = 0; chunk < array_chunks(array) && run_ok(run); chunk++) {
        if (chunk > 0 && chunk % CHUNKS_PER_TRANSACTION == 0) {
            db_end(db);
            db = db_begin(sink->store, run, 0);
        }
        const char *bytes = source_chunk(source, array, chunk);
        if (bytes) {
            insert_chunk(db, sink->bundle, position, chunk, bytes, array_chunk_bytes(array, chunk));
        }
    }
    return db_end(db);
}

static bool write_array(Sink *base, const Array *array, RowSource source) {
    StoreSink *sink = (StoreSink *)base;
    size_t size = array->rows * array->row_bytes;
    sink->offered += size;
    if (array_chunks(array) > 1 || sink->held.size + size > sink->hold_limit) {
        return write_chunks(sink, array, source);
    }
    const void *bytes = size > 0 ? source_chunk(source, array, 0) : "";
    return bytes && buffer_append(&sink->held, array, sizeof *array) && buffer_append(&sink->held, bytes, size);
}

StoreSink store_sink(Store *store, Run *run) {
    return (StoreSink){.sink = {run, write_array}, .store = store, .held = {.run = run}, .hold_limit = CHUNK_BYTES};
}

int64_t sink_seal(Db *db, const StoreSink *sink) {
    int64_t bundle = sink->bundle ? sink->bundle : insert_bundle(db);
    for (size_t at = 0, position = sink->written; at < sink->held.size && run_ok(sink->sink.run); position++) {
        Array array;
        memcpy(&array, sink->held.data + at, sizeof array);
        at += sizeof array;
        insert_array(db, bundle, position, &array);
        if (array.rows > 0) {
            insert_chunk(db, bundle, position, 0, sink->held.data + at, array_chunk_bytes(&array, 0));
        }
        at += array_chunk_bytes(&array, 0);
    }
    return bundle;
}

void store_sink_close(StoreSink *sink) {
    buffer_free(&sink->held);
    if (sink->bundle) {
        pin_drop(sink->store, sink->bundle);
        janitor_wake(sink->store);
        sink->bundle = 0;
    }
}
