#include "server/store/db.h"

#include "server/base/files.h"

#include <errno.h>
#include <fcntl.h>

bool db_check(Db *db, int status) {
    int kind = status & 0xff;
    if (kind == SQLITE_OK || kind == SQLITE_ROW || kind == SQLITE_DONE) {
        return true;
    }
    // A failed COMMIT does not set the connection's errno, so the thread's own counts too.
    int cause = errno ? errno : sqlite3_system_errno(db->handle);
    bool no_space = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
    // SQLite also says "full" when a damaged pointer leads past the last page that a database can have.
    if (kind == SQLITE_FULL ? no_space || (!db->busy && space_is_low(db->store))
                            : no_space && (kind == SQLITE_IOERR || kind == SQLITE_CANTOPEN)) {
        return run_fail(db->run, ERROR_DISK_FULL, "the disk is full; %s",
                        db->essential ? "free a few MiB on it by other means, since even deleting needs some room"
                                      : "delete graphs or jobs, or give --data more room");
    }
    if (kind == SQLITE_CORRUPT || kind == SQLITE_NOTADB || kind == SQLITE_FULL) {
        return run_fail(db->run, ERROR_IO, "the database is damaged (%s); restore a backup",
                        kind == SQLITE_FULL ? "a page refers past the end" : sqlite3_errstr(status));
    }
    return run_fail(db->run, kind == SQLITE_NOMEM ? ERROR_MEMORY : ERROR_IO, "the database failed: %s",
                    sqlite3_errcode(db->handle) == kind ? sqlite3_errmsg(db->handle) : sqlite3_errstr(status));
}

bool db_connect(Db *db, Store *store, Run *run, const char *path) {
    db->store = store;
    db->run = run;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    // Closing must not touch a database that is about to be refused.
    bool ok = db_check(db, sqlite3_open_v2(path, &db->handle, flags, store->vfs)) &&
              db_check(db, sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL)) &&
              db_check(db, sqlite3_busy_timeout(db->handle, DB_BUSY_MILLISECONDS)) &&
              db_script(db, "PRAGMA cache_size = -1536; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY");
    if (!ok) {
        db_disconnect(db);
    }
    return ok;
}

void db_disconnect(Db *db) {
    for (size_t i = 0; i < DB_STATEMENTS; i++) {
        sqlite3_finalize(db->prepared[i].statement);
    }
    memset(db->prepared, 0, sizeof db->prepared);
    sqlite3_close(db->handle);
    db->handle = NULL;
}

Db *db_borrow(Store *store, Run *run) {
    Db *db = NULL;
    pthread_mutex_lock(&store->lock);
    while (!db) {
        for (size_t i = DB_READERS; i-- > 0;) {
            db = store->readers[i].busy ? db : &store->readers[i];
        }
        if (!db) {
            pthread_cond_wait(&store->reader_free, &store->lock);
        }
    }
    db->busy = true;
    pthread_mutex_unlock(&store->lock);
    db->run = run;
    if (!db->handle && !db_connect(db, store, run, store->database)) {
        db_return(db);
        return NULL;
    }
    return db;
}

Db *db_borrow_snapshot(Store *store, Run *run) {
    Db *db = db_borrow(store, run);
    db_execute(db, "BEGIN", NULL);
    return db;
}

static void roll_back(Db *db) {
    if (db->handle && !sqlite3_get_autocommit(db->handle)) {
        sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    }
}

void db_return(Db *db) {
    if (db) {
        roll_back(db);
        Store *store = db->store;
        LOCKED(&store->lock);
        db->busy = false;
        pthread_cond_signal(&store->reader_free);
    }
}

Db *db_lock_writer(Store *store, Run *run) {
    pthread_mutex_lock(&store->lock);
    uint64_t ticket = store->next_ticket++;
    while (store->serving != ticket) {
        pthread_cond_wait(&store->writer_free, &store->lock);
    }
    pthread_mutex_unlock(&store->lock);
    store->writer.run = run;
    return &store->writer;
}

void db_unlock_writer(Db *db) {
    Store *store = db->store;
    space_keep_reserve(store);
    LOCKED(&store->lock);
    store->serving++;
    pthread_cond_broadcast(&store->writer_free);
}

void db_start(Db *db, unsigned flags) {
    db->essential = flags & WRITE_ESSENTIAL;
    if (space_before_write(db, flags)) {
        db_script(db, flags & WRITE_SYNCED ? "PRAGMA synchronous = FULL; BEGIN IMMEDIATE"
                                           : "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE");
    }
}

Db *db_begin(Store *store, Run *run, unsigned flags) {
    if (!run_ok(run)) {
        return NULL;
    }
    Db *db = db_lock_writer(store, run);
    db_start(db, flags);
    return db;
}

// After a large write the disk starts on the log at once, so that the next sync has little left to wait for.
static void start_writing_out(Db *db) {
    enum { LARGE_PAGES = 16 };
    int pages = 0, most = 0;
    sqlite3_db_status(db->handle, SQLITE_DBSTATUS_CACHE_WRITE, &pages, &most, true);
    int log = pages >= LARGE_PAGES ? openat(db->store->folder, "orrery.db-wal", O_WRONLY | O_CLOEXEC) : -1;
    if (log >= 0) {
        sync_file_range(log, 0, 0, SYNC_FILE_RANGE_WRITE);
        files_close(&log);
    }
}

bool db_commit(Db *db) {
    bool committed = space_before_commit(db) && db_script(db, "COMMIT");
    roll_back(db);
    if (committed) {
        start_writing_out(db);
    }
    return committed;
}

bool db_end(Db *db) {
    if (!db) {
        return false;
    }
    bool committed = db_commit(db);
    db_unlock_writer(db);
    return committed;
}
