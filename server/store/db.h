// Connections, transactions and queries; private to server/store.
//
// There is one writing connection, granted first come first served, and a few readers to borrow. Every call accepts
// a NULL Db and does nothing once its run has failed, so a transaction reads as a plain list of statements.
#pragma once

#include "server/store/store.h"

#include <limits.h>
#include <sqlite3.h>
#include <sys/queue.h>

enum { DB_STATEMENTS = 80, DB_READERS = 8, DB_PAGE_BYTES = 65536, DB_BUSY_MILLISECONDS = 5000 };

typedef struct {
    Store *store;
    Run *run; // of whoever has the connection
    sqlite3 *handle;
    bool busy;      // a reader that is borrowed
    bool essential; // its write has no reserve to fall back on
    struct {
        const char *sql; // a literal, so its address identifies it
        sqlite3_stmt *statement;
    } prepared[DB_STATEMENTS];
} Db;

typedef struct Pin {
    int64_t bundle;
    unsigned holders; // 0 while the janitor removes the bundle
    bool unused;      // the janitor is waiting for it
    LIST_ENTRY(Pin) link;
} Pin;

struct Store {
    char database[PATH_MAX], spool[PATH_MAX], reserve[PATH_MAX];
    int folder;      // holds the lock
    int file;        // the database; closing it would drop the locks of every connection
    const char *vfs; // for every connection; NULL is the usual one
    Cache *cache;
    Db writer;
    bool has_reserve; // the writer's

    pthread_mutex_t lock; // guards the rest
    pthread_cond_t writer_free, reader_free, sweep_changed, turn_ended;
    struct GraphTurn *turns;
    uint64_t next_ticket, serving;
    Db readers[DB_READERS];
    LIST_HEAD(, Pin) pins;
    uint64_t sweeps_asked, sweeps_done;
    bool janitor_started;
    Run janitor_run;
    pthread_t janitor;
};

bool db_connect(Db *db, Store *store, Run *run, const char *path);
void db_disconnect(Db *db);

Db *db_borrow(Store *store, Run *run);
// A reader whose queries all see the database at one moment.
Db *db_borrow_snapshot(Store *store, Run *run);
void db_return(Db *db);

typedef enum {
    WRITE_SYNCED = 1,    // must outlast a power cut; others outlast a crash, and are synced by the next such write
    WRITE_ESSENTIAL = 2, // may use the disk space kept in reserve
} WriteFlags;

// The writer outside a transaction.
Db *db_lock_writer(Store *store, Run *run);
void db_unlock_writer(Db *db);

// A transaction of the writer, which the caller has locked.
void db_start(Db *db, unsigned flags);
// Rolls back instead if the run has failed. Returns whether it committed.
bool db_commit(Db *db);

// The same, with the locking and unlocking.
Db *db_begin(Store *store, Run *run, unsigned flags);
bool db_end(Db *db);

// Records the error that `status` stands for, if any, and returns whether there was none.
bool db_check(Db *db, int status);

typedef struct {
    enum { VALUE_END, VALUE_INTEGER, VALUE_TEXT, VALUE_JSON, VALUE_BLOB } kind;
    int64_t number;      // or a blob's size
    const void *pointer; // NULL is SQL's NULL
} Value;

#define INTEGER(value) ((Value){VALUE_INTEGER, (int64_t)(value), ""})
#define TEXT(value) ((Value){VALUE_TEXT, 0, value})
#define JSON(value) ((Value){VALUE_JSON, 0, value})
#define BLOB(data, size) ((Value){VALUE_BLOB, (int64_t)(size), data})
#define WITH(...) ((const Value[]){__VA_ARGS__, {VALUE_END, 0, NULL}})

// The statement with its values bound, for the caller to step and reset. `values` may be NULL.
sqlite3_stmt *db_bind(Db *db, const char *sql, const Value *values);

bool db_script(Db *db, const char *sql);
void db_execute(Db *db, const char *sql, const Value *values);

// The first column of the first row; 0 if there is none.
int64_t db_integer(Db *db, const char *sql, const Value *values);

// Rows as objects keyed by column name. Columns declared JSON or BOOLEAN get those types, and so does one whose name
// ends in ":json", less that ending. A visitor borrows its row, and returns whether to go on.
typedef bool RowVisitor(void *context, json_t *row);
bool db_each(Db *db, const char *sql, const Value *values, RowVisitor *visit, void *context);
// The first row; NULL, with no error, if there is none.
json_t *db_row(Db *db, const char *sql, const Value *values);

// The same on a borrowed reader.
int64_t store_integer(Store *store, Run *run, const char *sql, const Value *values);
json_t *store_row(Store *store, Run *run, const char *sql, const Value *values);
bool store_each(Store *store, Run *run, const char *sql, const Value *values, RowVisitor *visit, void *context);

// space.c: keeping a full disk workable.
bool space_is_low(const Store *store);
void space_release_reserve(Store *store); // if space is low
void space_keep_reserve(Store *store);    // as much of it as fits
bool space_before_write(Db *db, unsigned flags);
bool space_before_commit(Db *db);

// schema.c
bool schema_prepare(Db *db);
// Reads all of a database.
bool schema_check_whole(Db *db);

// bundles.c
bool bundles_verify(Db *db);
// A column that differs whenever the attributes of the version `v` do, even in a restored database. A count would not.
#define ATTRIBUTE_TOKENS                                                                                               \
    " (SELECT group_concat(token) FROM attributes a JOIN bundles b ON b.id = a.bundle WHERE a.version = v.bundle) AS " \
    "tokens"
int64_t bundles_revision(const json_t *row);
// An object from a query's `name` column to its `bundle` column.
json_t *store_bundles_by_name(Store *store, Run *run, const char *sql, int64_t owner);

// graphs.c. A version as users see it.
json_t *graphs_describe(Db *db, int64_t version_bundle);

// sink.c. Completes a bundle, within the transaction that is about to use it, and returns its id.
int64_t sink_seal(Db *db, const StoreSink *sink);

// janitor.c
bool janitor_start(Store *store, Run *run);
void janitor_stop(Store *store);
void janitor_wake(Store *store);
bool pin_take(Store *store, Run *run, int64_t bundle);
void pin_drop(Store *store, int64_t bundle);
