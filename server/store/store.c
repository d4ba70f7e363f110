#include "server/store/db.h"

#include "server/base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool lock_folder(Store *store, Run *run, const char *folder) {
    store->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (store->folder < 0) {
        return run_fail(run, ERROR_IO, "cannot open %s: %m", folder);
    }
    return flock(store->folder, LOCK_EX | LOCK_NB) == 0 ||
           run_fail(run, ERROR_CONFLICT, "%s is locked by another Orrery; stop it or choose another --data", folder);
}

// Removes what a crash left.
static bool clear_spool(const Store *store, Run *run) {
    DIR *spool = files_make_folder(run, store->spool, 0700) ? opendir(store->spool) : NULL;
    if (!spool) {
        return run_fail_errno(run, "open the spool folder");
    }
    for (const struct dirent *entry = readdir(spool); entry; entry = readdir(spool)) {
        unlinkat(dirfd(spool), entry->d_name, 0);
    }
    closedir(spool);
    return true;
}

// SQLite would take a file that has lost its contents for a new database, and delete the log beside it. So a new one
// gets its name only when it is whole.
static bool find_or_create(Store *store, Run *run) {
    enum { HEADER_BYTES = 100 };
    struct stat file;
    bool found = stat(store->database, &file) == 0;
    if (!found && errno != ENOENT) {
        return run_fail_errno(run, "read the database");
    }
    if (found ? file.st_size < HEADER_BYTES : store_bytes(store) > 0) {
        return run_fail(run, ERROR_IO,
                        "the database is damaged (%s is %s); restore a backup, or move orrery.db* away to start afresh",
                        store->database, found ? "empty or cut short" : "gone, and its log is not");
    }
    char path[PATH_MAX];
    if (found || !files_join(run, path, store->spool, "new.db")) {
        return run_ok(run);
    }
    bool made = db_connect(&store->writer, store, run, path) && schema_prepare(&store->writer);
    db_disconnect(&store->writer);
    return made && ((rename(path, store->database) == 0 && fsync(store->folder) == 0) ||
                    run_fail_errno(run, "name the new database"));
}

static bool open_database(Store *store, Run *run) {
    enum { INDEX_BYTES = 1 << 20 };
    space_release_reserve(store); // even reading makes the log's index
    // With no room for that, it is kept in memory, which shuts other processes out until the next start.
    store->vfs = files_free_bytes(store->folder) < INDEX_BYTES ? "unix-excl" : NULL;
    store->writer.essential = true;
    if (!find_or_create(store, run)) {
        return false;
    }
    store->file = open(store->database, O_WRONLY | O_CLOEXEC);
    return db_connect(&store->writer, store, run, store->database) && schema_prepare(&store->writer);
}

Store *store_open(Run *run, const char *folder, Cache *cache) {
    Store *store = malloc(sizeof *store);
    if (!store) {
        run_fail_errno(run, "open the store");
        return NULL;
    }
    *store = (Store){.folder = -1,
                     .file = -1,
                     .cache = cache,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .writer_free = PTHREAD_COND_INITIALIZER,
                     .reader_free = PTHREAD_COND_INITIALIZER,
                     .sweep_changed = PTHREAD_COND_INITIALIZER,
                     .turn_ended = PTHREAD_COND_INITIALIZER};
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); // the statistics put a global lock around each allocation
    if (!files_join(run, store->database, folder, "orrery.db") ||
        !files_join(run, store->spool, folder, "orrery.spool") ||
        !files_join(run, store->reserve, folder, "orrery.reserve") || !files_make_folder(run, folder, 0700) ||
        !lock_folder(store, run, folder) || !clear_spool(store, run) || !open_database(store, run) ||
        !janitor_start(store, run)) {
        store_close(store);
        return NULL;
    }
    return store;
}

void store_close(Store *store) {
    if (!store) {
        return;
    }
    bool served = store->janitor_started;
    janitor_stop(store);
    for (size_t i = 0; i < DB_READERS; i++) {
        db_disconnect(&store->readers[i]);
    }
    db_disconnect(&store->writer);
    if (served) { // the log has just been removed, and the next start needs its room
        space_keep_reserve(store);
    }
    files_close(&store->file);
    files_close(&store->folder);
    free(store);
}

int store_spool(Store *store, Run *run) {
    return files_nameless(run, store->spool);
}

static int interrupt_if_stopped(void *run) {
    return !run_ok(run);
}

int store_backup(Store *store, Run *run) {
    char path[PATH_MAX];
    int file = files_temporary(run, store->spool, path);
    if (file < 0) {
        return -1;
    }
    Db db = {0}; // its own, since it takes long
    if (db_connect(&db, store, run, store->database)) {
        sqlite3_progress_handler(db.handle, 100, interrupt_if_stopped, run);
        db_script(&db, "PRAGMA synchronous = OFF");
        db_execute(&db, "VACUUM INTO ?", WITH(TEXT(path)));
        db_disconnect(&db);
    }
    if (run_ok(run) && db_connect(&db, store, run, path)) {
        sqlite3_progress_handler(db.handle, 100, interrupt_if_stopped, run);
        schema_check_whole(&db);
        db_disconnect(&db);
    }
    unlink(path);
    if (!run_ok(run)) {
        files_close(&file);
    }
    return file;
}

uint64_t store_bytes(const Store *store) {
    const char *const names[] = {"orrery.db", "orrery.db-wal"};
    uint64_t bytes = 0;
    for (size_t i = 0; i < 2; i++) {
        struct stat file;
        bytes += fstatat(store->folder, names[i], &file, 0) == 0 ? (uint64_t)file.st_size : 0;
    }
    return bytes;
}

bool store_is_marked(Store *store, Run *run, const char *name) {
    return store_integer(store, run, "SELECT 1 FROM marks WHERE name = ?", WITH(TEXT(name)));
}

bool store_mark(Store *store, Run *run, const char *name) {
    Db *db = db_begin(store, run, WRITE_SYNCED);
    db_execute(db, "INSERT OR IGNORE INTO marks VALUES (?)", WITH(TEXT(name)));
    return db_end(db);
}
