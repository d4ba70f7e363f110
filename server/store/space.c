// Deleting has to write before it frees anything, so a full disk must leave room for that. Two things see to it.
// A reserve file is lent to each essential write on a nearly full disk, and other writes fail until it is whole again.
// And the database file grows before each commit, not at the checkpoint, so the log can always be emptied and reused.
#include "server/store/db.h"

#include "core/base/util.h"
#include "server/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RESERVE_BYTES = 4 << 20, LOW_BYTES = 16 << 20, LOG_BYTES = 48 << 20 };

bool space_is_low(const Store *store) {
    return files_free_bytes(store->folder) < LOW_BYTES;
}

static uint64_t reserve_bytes(const Store *store) {
    struct stat file;
    return stat(store->reserve, &file) == 0 ? MIN((uint64_t)file.st_size, RESERVE_BYTES) : 0;
}

uint64_t store_room(const Store *store) {
    uint64_t bytes = files_free_bytes(store->folder);
    return bytes - MIN(bytes, RESERVE_BYTES - reserve_bytes(store));
}

uint64_t store_room_for(uint64_t bytes) {
    return bytes + MIN(bytes, LOG_BYTES);
}

void space_release_reserve(Store *store) {
    if (space_is_low(store)) {
        unlink(store->reserve);
        store->has_reserve = false;
    }
}

// Sets errno on failure.
static bool make_reserve(const Store *store, uint64_t bytes) {
    int file = open(store->reserve, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    int cause = file < 0 ? errno : posix_fallocate(file, 0, (off_t)bytes);
    files_close(&file);
    errno = cause;
    return cause == 0;
}

// At once, or a program that is filling the disk would take the room.
void space_keep_reserve(Store *store) {
    if (!store->has_reserve) {
        uint64_t bytes = MIN(reserve_bytes(store) + MIN(files_free_bytes(store->folder), RESERVE_BYTES), RESERVE_BYTES);
        store->has_reserve = bytes && make_reserve(store, bytes) && bytes == RESERVE_BYTES;
    }
}

bool space_before_write(Db *db, unsigned flags) {
    Store *store = db->store;
    if (space_is_low(store)) {
        sqlite3_wal_checkpoint_v2(db->handle, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
        if (flags & WRITE_ESSENTIAL) {
            space_release_reserve(store);
        }
    }
    if (!(flags & WRITE_ESSENTIAL) && !store->has_reserve) {
        store->has_reserve = make_reserve(store, RESERVE_BYTES) || db_check(db, SQLITE_IOERR);
    }
    return run_ok(db->run);
}

// SQLite may grow a file by writing a byte to each block, which costs more than writing the data. Where this fails,
// it still does so, and reports any error.
static void grow_at_once(const Store *store, off_t bytes) {
    struct stat file;
    if (store->file >= 0 && fstat(store->file, &file) == 0 && file.st_size < bytes) {
        (void)fallocate(store->file, 0, file.st_size, bytes - file.st_size);
    }
}

bool space_before_commit(Db *db) {
    sqlite3_int64 bytes = db_integer(db, "PRAGMA page_count", NULL) * DB_PAGE_BYTES;
    grow_at_once(db->store, bytes);
    // SQLite acts on a size hint only if the file has a chunk size.
    return run_ok(db->run) &&
           db_check(db, sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_CHUNK_SIZE, &(int){DB_PAGE_BYTES})) &&
           db_check(db, sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_SIZE_HINT, &bytes));
}
