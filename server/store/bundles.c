// Reading bundles from the database.
#include "server/store/db.h"

#include "server/base/json.h"

#include <stdio.h>
#include <xxhash.h>

bool store_report_gone(Run *run) {
    return run_fail(run, ERROR_GONE, "the graph or job has just been deleted");
}

bool store_look_again(Run *run, unsigned *tries) {
    enum { MOST_TRIES = 16 }; // each needs another change to land in the same moment
    if (run_ok(run) || run->error.kind != ERROR_GONE || ++*tries == MOST_TRIES) {
        return false;
    }
    run_recover(run);
    return true;
}

static bool add_named_bundle(void *bundles, json_t *row) {
    return json_object_set(bundles, json_get_string(row, "name"), json_object_get(row, "bundle")) == 0;
}

json_t *store_bundles_by_name(Store *store, Run *run, const char *sql, int64_t owner) {
    json_auto_t *bundles = json_object();
    return store_each(store, run, sql, WITH(INTEGER(owner)), add_named_bundle, bundles) ? json_incref(bundles) : NULL;
}

int64_t bundles_revision(const json_t *row) {
    const json_t *tokens = json_object_get(row, "tokens");
    return json_is_string(tokens) ? (int64_t)(XXH3_64bits(json_string_value(tokens), json_string_length(tokens)) >> 1)
                                  : 0;
}

static bool check_sum(Run *run, const void *data, size_t size, int64_t checksum) {
    return (int64_t)XXH3_64bits(data, size) == checksum ||
           run_fail(run, ERROR_IO, "the database is damaged (stored data fails its checksum); restore a backup");
}

bool bundles_verify(Db *db) {
    sqlite3_stmt *chunks = db_bind(db, "SELECT checksum, data FROM chunks", NULL);
    int status = SQLITE_OK;
    while (chunks && run_ok(db->run) && (status = sqlite3_step(chunks)) == SQLITE_ROW) {
        const void *data = sqlite3_column_blob(chunks, 1);
        check_sum(db->run, data, (size_t)sqlite3_column_bytes(chunks, 1), sqlite3_column_int64(chunks, 0));
    }
    sqlite3_reset(chunks);
    return db_check(db, status) && run_ok(db->run);
}

static bool read_chunk(const Bundle *bundle, const Array *array, size_t chunk, void *out) {
    size_t size = array_chunk_bytes(array, chunk);
    int64_t checksum = 0;
    Db *db = db_borrow(bundle->source, bundle->run);
    sqlite3_stmt *row = db_bind(db, "SELECT id, checksum FROM chunks WHERE bundle = ? AND array = ? AND position = ?",
                                WITH(INTEGER(bundle->id), INTEGER(array - bundle->directory.arrays), INTEGER(chunk)));
    int status = row ? sqlite3_step(row) : SQLITE_OK;
    if (status == SQLITE_ROW) {
        sqlite3_blob *blob = NULL;
        checksum = sqlite3_column_int64(row, 1);
        status = sqlite3_blob_open(db->handle, "main", "chunks", "data", sqlite3_column_int64(row, 0), 0, &blob);
        status = status == SQLITE_OK ? sqlite3_blob_read(blob, out, (int)size, 0) : status;
        sqlite3_blob_close(blob);
    }
    bool ok = row && db_check(db, status == SQLITE_DONE ? SQLITE_CORRUPT : status);
    sqlite3_reset(row);
    db_return(db);
    return ok && check_sum(bundle->run, out, size, checksum);
}

typedef struct {
    Run *run;
    Directory *directory;
} Reading;

static bool add_array(void *context, json_t *row) {
    const Reading *reading = context;
    Directory *directory = reading->directory;
    if (directory->count == BUNDLE_MAX_ARRAYS || json_string_length(json_object_get(row, "name")) >= ARRAY_NAME_SIZE) {
        return run_fail(reading->run, ERROR_IO,
                        "this was stored with more arrays, or longer names, than this release reads; upgrade Orrery");
    }
    Array *array = &directory->arrays[directory->count++];
    snprintf(directory->token, sizeof directory->token, "%s", json_get_string(row, "token"));
    snprintf(array->name, sizeof array->name, "%s", json_get_string(row, "name"));
    array->rows = (size_t)json_get_integer(row, "row_count");
    array->row_bytes = (size_t)json_get_integer(row, "row_bytes");
    return true;
}

static bool read_directory(void *context, void *data) {
    const Bundle *bundle = context;
    Directory *directory = data;
    directory->count = 0;
    return store_each(bundle->source, bundle->run,
                      "SELECT token, name, row_count, row_bytes FROM bundles JOIN arrays ON bundle = id"
                      " WHERE id = ? ORDER BY position",
                      WITH(INTEGER(bundle->id)), add_array, &(Reading){bundle->run, directory}) &&
           (directory->count > 0 || store_report_gone(bundle->run));
}

static bool load_directory(Bundle *bundle) {
    if (!bundle->cache) {
        return read_directory(bundle, &bundle->directory);
    }
    Loaded loaded = bundle_derive(bundle, 0, sizeof(Directory), read_directory, bundle);
    if (!loaded.data) {
        return false;
    }
    bundle->directory = *(const Directory *)loaded.data;
    bundle_release(bundle, &loaded);
    return true;
}

static void close_bundle(Bundle *bundle) {
    pin_drop(bundle->source, bundle->id);
}

bool store_open_bundle(Store *store, Run *run, int64_t id, bool shared, Bundle *out) {
    *out = (Bundle){0};
    if (!pin_take(store, run, id)) {
        return store_report_gone(run);
    }
    *out = (Bundle){.run = run,
                    .id = id,
                    .cache = shared ? store->cache : NULL,
                    .source = store,
                    .read_chunk = read_chunk,
                    .close = close_bundle};
    if (!load_directory(out)) {
        bundle_close(out);
        return false;
    }
    return true;
}
