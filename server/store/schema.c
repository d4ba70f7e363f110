// Checking a database before anything writes to it, and bringing it up to date.
#include "server/store/db.h"

#include "server/base/assets.h"
#include "server/base/json.h"

#include <stdio.h>

enum { APPLICATION_ID = 0x4f525259 /* "ORRY" */, FULL_CHECK_BYTES = 64 << 20 };

static bool is_migration(const Asset *asset) {
    return strncmp(asset->path, "migrations/", strlen("migrations/")) == 0;
}

static bool refuse_damage(void *context, json_t *row) {
    Db *db = context;
    const char *finding = json_get_string(row, "quick_check");
    return strcmp(finding, "ok") == 0 ||
           run_fail(db->run, ERROR_IO, "the database is damaged (%s); restore a backup", finding);
}

// Reading every chunk of a large database would hold up the start, so there each is checked when it is read.
static bool check_integrity(Db *db, int64_t version) {
    if (db_integer(db, "PRAGMA page_count", NULL) <= FULL_CHECK_BYTES / DB_PAGE_BYTES) {
        return db_each(db, "SELECT quick_check FROM pragma_quick_check", NULL, refuse_damage, db) &&
               (version == 0 || bundles_verify(db));
    }
    return db_each(db,
                   "SELECT quick_check FROM sqlite_schema t, pragma_quick_check(t.name)"
                   " WHERE t.type = 'table' AND t.name != 'chunks'",
                   NULL, refuse_damage, db);
}

bool schema_check_whole(Db *db) {
    return db_each(db, "SELECT integrity_check AS quick_check FROM pragma_integrity_check", NULL, refuse_damage, db) &&
           bundles_verify(db);
}

static bool check_origin(Db *db, int64_t version) {
    int64_t latest = 0;
    for (const Asset *asset = ASSETS; asset->path; asset++) {
        latest += is_migration(asset);
    }
    bool empty = version == 0 && db_integer(db, "SELECT count(*) FROM sqlite_schema", NULL) == 0;
    if (!empty && db_integer(db, "PRAGMA application_id", NULL) != APPLICATION_ID) {
        return run_fail(db->run, ERROR_IO, "%s is not an Orrery database; choose another --data", db->store->database);
    }
    return version <= latest ||
           run_fail(db->run, ERROR_IO,
                    "the database has format %lld, from a newer release; this one reads up to %lld, so upgrade Orrery",
                    (long long)version, (long long)latest);
}

static bool migrate(Db *db, int64_t version) {
    int64_t number = 0;
    for (const Asset *asset = ASSETS; asset->path && run_ok(db->run); asset++) {
        if (is_migration(asset) && ++number > version) {
            char stamp[96];
            snprintf(stamp, sizeof stamp, "PRAGMA user_version = %lld; PRAGMA application_id = %d", (long long)number,
                     APPLICATION_ID);
            db_begin(db->store, db->run, WRITE_SYNCED | WRITE_ESSENTIAL);
            db_script(db, asset->data);
            db_script(db, stamp);
            db_end(db);
        }
    }
    return run_ok(db->run);
}

bool schema_prepare(Db *db) {
    int64_t version = db_integer(db, "PRAGMA user_version", NULL);
    // The first two settings are ignored once there is a write-ahead log. Setting auto_vacuum writes to the file.
    return check_origin(db, version) && check_integrity(db, version) &&
           (version > 0 || db_script(db, "PRAGMA page_size = 65536; PRAGMA auto_vacuum = INCREMENTAL")) &&
           db_script(db, "PRAGMA journal_mode = WAL; PRAGMA secure_delete = FAST; PRAGMA wal_autocheckpoint = 512;"
                         "PRAGMA journal_size_limit = 50331648; PRAGMA shrink_memory") &&
           db_check(db, sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL)) &&
           migrate(db, version);
}
