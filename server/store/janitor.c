// Removes bundles that nothing uses, and gives their space back to the file system.
//
// Whoever reads or writes a bundle pins it. The janitor claims a bundle while it holds the writer, so no transaction
// can start to use it in between, and only if it has no pin. A claimed bundle cannot be pinned. All of its writes are
// short, and it resumes after a restart, since "unused" is a fact in the database.
#include "server/store/db.h"

#include "server/base/clock.h"
#include "server/base/json.h"
#include "server/base/log.h"

#include <stdlib.h>

enum { SLACK_PAGES = 16, CHECKPOINT_WAIT_MILLISECONDS = 100 };
static const double AWAIT_SECONDS = 1;

static Pin *find_pin(Store *store, int64_t bundle) {
    Pin *pin = LIST_FIRST(&store->pins);
    while (pin && pin->bundle != bundle) {
        pin = LIST_NEXT(pin, link);
    }
    return pin;
}

static bool add_pin(Store *store, Run *run, int64_t bundle, unsigned holders) {
    Pin *pin = malloc(sizeof *pin);
    if (!pin) {
        return run_fail_memory(run);
    }
    *pin = (Pin){.bundle = bundle, .holders = holders};
    LIST_INSERT_HEAD(&store->pins, pin, link);
    return true;
}

static uint64_t ask_for_sweep(Store *store) {
    pthread_cond_broadcast(&store->sweep_changed);
    return ++store->sweeps_asked;
}

bool pin_take(Store *store, Run *run, int64_t bundle) {
    LOCKED(&store->lock);
    Pin *pin = find_pin(store, bundle);
    return pin ? pin->holders > 0 && ++pin->holders : add_pin(store, run, bundle, 1);
}

void pin_drop(Store *store, int64_t bundle) {
    LOCKED(&store->lock);
    Pin *pin = find_pin(store, bundle);
    if (pin && pin->holders > 1) {
        pin->holders--;
    } else if (pin) {
        if (pin->unused) {
            ask_for_sweep(store);
        }
        LIST_REMOVE(pin, link);
        free(pin);
    }
}

// The janitor may keep the writer for as long as it waited for it. With one write a turn, like each of a crowd of
// clients, it would fall ever further behind them.
typedef struct {
    Db *db;
    double ends;
} Turn;

static Turn take_turn(Store *store, Run *run) {
    double asked = clock_now();
    Db *db = db_lock_writer(store, run);
    return (Turn){db, 2 * clock_now() - asked};
}

// Unlocking also takes back a reserve that was lent.
static void share_writer(Store *store, Run *run, Turn *turn) {
    if (clock_now() >= turn->ends || !store->has_reserve) {
        db_unlock_writer(turn->db);
        *turn = take_turn(store, run);
    }
}

static bool claim(Store *store, Run *run, int64_t bundle) {
    LOCKED(&store->lock);
    Pin *pin = find_pin(store, bundle);
    if (pin) {
        pin->unused = true;
    }
    return !pin && add_pin(store, run, bundle, 0);
}

static void remove_bundle(Store *store, Run *run, Turn *turn, int64_t bundle) {
    cache_forget(store->cache, bundle);
    for (bool more = true; more;) {
        share_writer(store, run, turn);
        Db *db = turn->db;
        db_start(db, WRITE_ESSENTIAL);
        // With its directory gone, a bundle that is only partly removed cannot be opened.
        db_execute(db, "DELETE FROM arrays WHERE bundle = ?", WITH(INTEGER(bundle)));
        db_execute(db, "DELETE FROM chunks WHERE id IN (SELECT id FROM chunks WHERE bundle = ? LIMIT 32)",
                   WITH(INTEGER(bundle)));
        more = db_integer(db, "SELECT 1 FROM chunks WHERE bundle = ? LIMIT 1", WITH(INTEGER(bundle)));
        if (!more) {
            db_execute(db, "DELETE FROM bundles WHERE id = ?", WITH(INTEGER(bundle)));
        }
        more = db_commit(db) && more;
    }
    pin_drop(store, bundle);
}

static bool sweep_is_wanted_after(Store *store, uint64_t asked) {
    LOCKED(&store->lock);
    return store->sweeps_asked > asked;
}

// Moves pages from the end of the file into the holes. Holes are reused anyway, so a few may stay.
static void shrink_file(Store *store, Run *run, uint64_t asked) {
    int64_t holes = store_integer(store, run, "PRAGMA freelist_count", NULL);
    if (holes <= SLACK_PAGES && !space_is_low(store)) {
        return;
    }
    for (bool first = true; holes > 0 && (first || !sweep_is_wanted_after(store, asked)); first = false) {
        Db *db = db_begin(store, run, WRITE_ESSENTIAL);
        db_script(db, space_is_low(store) ? "PRAGMA incremental_vacuum(16)" : "PRAGMA incremental_vacuum(128)");
        int64_t left = db_integer(db, "PRAGMA freelist_count", NULL);
        holes = db_end(db) ? left : 0;
    }
    // A backup's long read makes this give up, and the next sweep tries again.
    Db *db = db_lock_writer(store, run);
    if (run_ok(run)) {
        sqlite3_busy_timeout(db->handle, CHECKPOINT_WAIT_MILLISECONDS);
        sqlite3_wal_checkpoint_v2(db->handle, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
        sqlite3_busy_timeout(db->handle, DB_BUSY_MILLISECONDS);
    }
    db_unlock_writer(db);
}

// Gives whether there were any.
static bool remove_unused(Store *store, Run *run) {
    if (!store_integer(store, run, "SELECT 1 FROM bundles WHERE uses = 0 LIMIT 1", NULL)) {
        return false;
    }
    bool removed = false;
    Turn turn = take_turn(store, run);
    int64_t bundle = 0;
    while ((bundle =
                db_integer(turn.db, "SELECT min(id) FROM bundles WHERE uses = 0 AND id > ?", WITH(INTEGER(bundle))))) {
        if (claim(store, run, bundle)) {
            remove_bundle(store, run, &turn, bundle);
            removed = true;
        }
    }
    db_unlock_writer(turn.db);
    return removed;
}

static void sweep(Store *store, Run *run, uint64_t asked) {
    while (remove_unused(store, run)) { // a version that goes leaves its attributes unused
    }
    shrink_file(store, run, asked);
    if (!run_ok(run) && run->error.kind != ERROR_CANCELLED) {
        log_event("warning", "sweep_failed", error_json(&run->error));
    }
}

static void *keep_sweeping(void *argument) {
    Store *store = argument;
    pthread_mutex_lock(&store->lock);
    while (store->janitor_started) {
        uint64_t asked = store->sweeps_asked;
        if (store->sweeps_done == asked) {
            pthread_cond_wait(&store->sweep_changed, &store->lock);
            continue;
        }
        run_init(&store->janitor_run, NULL, NULL);
        pthread_mutex_unlock(&store->lock);
        sweep(store, &store->janitor_run, asked);
        pthread_mutex_lock(&store->lock);
        store->sweeps_done = asked;
        pthread_cond_broadcast(&store->sweep_changed);
    }
    pthread_mutex_unlock(&store->lock);
    return NULL;
}

bool janitor_start(Store *store, Run *run) {
    store->sweeps_asked = 1;
    store->janitor_started = true;
    if (pthread_create(&store->janitor, NULL, keep_sweeping, store) != 0) {
        store->janitor_started = false;
        return run_fail(run, ERROR_IO, "cannot start a thread");
    }
    return true;
}

void janitor_stop(Store *store) {
    pthread_mutex_lock(&store->lock);
    bool started = store->janitor_started;
    store->janitor_started = false;
    run_cancel(&store->janitor_run);
    ask_for_sweep(store);
    pthread_mutex_unlock(&store->lock);
    if (started) {
        pthread_join(store->janitor, NULL);
    }
}

void janitor_wake(Store *store) {
    LOCKED(&store->lock);
    ask_for_sweep(store);
}

void store_await_sweep(Store *store) {
    double deadline = clock_now() + AWAIT_SECONDS;
    LOCKED(&store->lock);
    uint64_t asked = ask_for_sweep(store);
    while (store->sweeps_done < asked && clock_wait(&store->sweep_changed, &store->lock, deadline)) {
    }
}
