#include "server/store/jobs.h"

#include "server/base/json.h"
#include "server/store/db.h"

#include <stdio.h>

#define JOBS_WITH_GRAPHS " FROM jobs j JOIN graphs g ON g.id = j.graph"
#define DESCRIPTION                                                                                             \
    "SELECT j.id, g.name AS graph, version, type, params, status, NULL AS progress, j.created_at, started_at, " \
    "finished_at,"                                                                                              \
    " timings, summary, error" JOBS_WITH_GRAPHS
#define FILTER " WHERE (?1 IS NULL OR g.name = ?1) AND (?2 IS NULL OR type = ?2) AND (?3 IS NULL OR status = ?3)"
#define RESULT                                                                                          \
    "SELECT j.id, j.graph, j.version, v.bundle AS graph_bundle, v.bundle != g.bundle AS superseded,"    \
    " type, status," ATTRIBUTE_TOKENS ","                                                               \
    " (SELECT bundle FROM job_bundles WHERE job = j.id AND name = 'result') AS bundle" JOBS_WITH_GRAPHS \
    " LEFT JOIN versions v ON v.graph = j.graph AND v.version = j.version"

static bool report_missing(Run *run, int64_t id) {
    return run_fail(run, ERROR_NOT_FOUND, "there is no job %lld; GET /v1/jobs lists them", (long long)id);
}

static void add_bundle(Db *db, Run *run, int64_t job, const char *name, int64_t bundle) {
    if (!db_integer(db, "INSERT INTO job_bundles SELECT ?, ?, id FROM bundles WHERE id = ? RETURNING 1",
                    WITH(INTEGER(job), TEXT(name), INTEGER(bundle)))) {
        store_report_gone(run);
    }
}

static int64_t insert_job(Db *db, Run *run, const NewJob *job) {
    const char *key = job->terms.idempotency_key;
    int64_t id = db_integer(db,
                            "INSERT INTO jobs (graph, version, type, params, idempotency_key, asked, keep)"
                            " SELECT id, ?, ?, ?, ?, ?, ? FROM graphs WHERE id = ? RETURNING id",
                            WITH(INTEGER(job->version), TEXT(job->type), JSON(job->params), TEXT(key),
                                 JSON(key ? job->asked : NULL), INTEGER(job->terms.keep), INTEGER(job->graph)));
    if (!id) {
        store_report_gone(run);
    }
    for (JsonMember input = {0}; json_next_member(job->inputs, &input);) {
        add_bundle(db, run, id, input.name, json_integer_value(input.value));
    }
    return id;
}

static int64_t find_repeated(Db *db, Run *run, const NewJob *job) {
    int64_t id = db_integer(db,
                            "SELECT iif(graph = ? AND type = ? AND coalesce(asked, params) = ? AND keep = ?, id, -1)"
                            " FROM jobs WHERE idempotency_key = ?",
                            WITH(INTEGER(job->graph), TEXT(job->type), JSON(job->asked), INTEGER(job->terms.keep),
                                 TEXT(job->terms.idempotency_key)));
    if (id < 0) {
        run_record(run, ERROR_INVALID, 0, "this Idempotency-Key was used for a different job; send a new key");
    }
    return id < 0 ? 0 : id;
}

int64_t store_find_repeated_job(Store *store, Run *run, const NewJob *job) {
    Db *db = job->terms.idempotency_key ? db_borrow(store, run) : NULL;
    int64_t id = find_repeated(db, run, job);
    db_return(db);
    return id;
}

int64_t store_add_job(Store *store, Run *run, const NewJob *job, bool *created) {
    Db *db = db_begin(store, run, WRITE_SYNCED);
    int64_t id = find_repeated(db, run, job);
    *created = id == 0;
    id = id ? id : insert_job(db, run, job);
    return db_end(db) ? id : 0;
}

json_t *store_describe_job(Store *store, Run *run, int64_t id) {
    json_t *job = store_row(store, run, DESCRIPTION " WHERE j.id = ?", WITH(INTEGER(id)));
    if (!job) {
        report_missing(run, id);
    }
    return job;
}

bool store_list_jobs(Store *store, Run *run, const JobFilter *filter, Listing *listing) {
    Db *db = db_borrow_snapshot(store, run);
    if (!listing->last) {
        listing->total = (uint64_t)db_integer(db, "SELECT count(*)" JOBS_WITH_GRAPHS FILTER,
                                              WITH(TEXT(filter->graph), TEXT(filter->type), TEXT(filter->status)));
    }
    db_each(db, DESCRIPTION FILTER " AND j.id > ?4 ORDER BY j.id LIMIT -1 OFFSET ?5",
            WITH(TEXT(filter->graph), TEXT(filter->type), TEXT(filter->status),
                 INTEGER(json_get_integer(listing->last, "id")), INTEGER(listing->offset)),
            listing->visit, listing->context);
    db_return(db);
    return run_ok(run);
}

json_t *store_job_bundles(Store *store, Run *run, int64_t id) {
    return store_bundles_by_name(store, run, "SELECT name, bundle FROM job_bundles WHERE job = ?", id);
}

static bool read_result(Run *run, json_t *row, StoredResult *out) {
    if (!row) {
        return false;
    }
    *out = (StoredResult){.job = json_get_integer(row, "id"),
                          .graph = json_get_integer(row, "graph"),
                          .version = json_get_integer(row, "version"),
                          .graph_bundle = json_get_integer(row, "graph_bundle"),
                          .revision = bundles_revision(row),
                          .bundle = json_get_integer(row, "bundle"),
                          .superseded = json_get_integer(row, "superseded")};
    int length = snprintf(out->type, sizeof out->type, "%s", json_get_string(row, "type"));
    snprintf(out->status, sizeof out->status, "%s", json_get_string(row, "status"));
    json_decref(row);
    return length < JOB_WORD_SIZE ||
           run_fail(run, ERROR_LIMIT, "the name of job %lld's type is too long for this release", (long long)out->job);
}

bool store_find_result(Store *store, Run *run, int64_t job, StoredResult *out) {
    return read_result(run, store_row(store, run, RESULT " WHERE j.id = ?", WITH(INTEGER(job))), out) ||
           report_missing(run, job);
}

bool store_find_newest_result(Store *store, Run *run, const char *graph, const char *type, StoredResult *out) {
    json_t *row = store_row(store, run,
                            RESULT " WHERE g.name = ? AND type = ? AND status = 'succeeded' ORDER BY j.id DESC LIMIT 1",
                            WITH(TEXT(graph), TEXT(type)));
    return read_result(run, row, out) ||
           (store_find_graph(store, run, graph, &(StoredGraph){0}) &&
            run_fail(run, ERROR_NOT_FOUND, "the graph \"%s\" has no successful %s job yet; POST /v1/jobs starts one",
                     graph, type));
}

int64_t store_newest_job(Store *store, Run *run, int64_t graph, int64_t version, const char *type) {
    return store_integer(store, run,
                         "SELECT max(id) FROM jobs WHERE graph = ? AND type = ? AND status = 'succeeded'"
                         " AND ? IN (0, version)",
                         WITH(INTEGER(graph), TEXT(type), INTEGER(version)));
}

int64_t store_next_open_job(Store *store, Run *run, int64_t after) {
    return store_integer(store, run, "SELECT min(id) FROM jobs WHERE id > ? AND status IN ('queued', 'running')",
                         WITH(INTEGER(after)));
}

int64_t store_running_attempt(Store *store, Run *run, int64_t id) {
    return store_integer(store, run, "SELECT attempt FROM jobs WHERE id = ? AND status = 'running'", WITH(INTEGER(id)));
}

// One statement in a transaction that works on a full disk too. Gives what the statement returns, or 0.
static int64_t change(Store *store, Run *run, unsigned flags, const char *sql, const Value *values) {
    Db *db = db_begin(store, run, flags | WRITE_ESSENTIAL);
    int64_t returned = db_integer(db, sql, values);
    return db_end(db) ? returned : 0;
}

int64_t store_start_job(Store *store, Run *run, int64_t id) {
    return change(store, run, 0,
                  "UPDATE jobs SET status = 'running', attempt = attempt + 1,"
                  " started_at = strftime('%Y-%m-%dT%H:%M:%fZ') WHERE id = ? AND status IN ('queued', 'running')"
                  " RETURNING attempt",
                  WITH(INTEGER(id)));
}

// Jobs may end out of order, so the job itself and the newest good result stay even if they are not among the newest.
static void delete_older_jobs(Db *db, int64_t id) {
    db_execute(
        db,
        "WITH this AS (SELECT graph, type, keep FROM jobs WHERE id = ?1 AND keep > 0),"
        " finished AS (SELECT id, status FROM jobs JOIN this USING (graph, type)"
        "  WHERE status NOT IN ('queued', 'running'))"
        " DELETE FROM jobs WHERE id != ?1 AND id != (SELECT max(id) FROM finished WHERE status = 'succeeded')"
        " AND id IN (SELECT id FROM finished ORDER BY id DESC LIMIT -1 OFFSET ifnull((SELECT keep FROM this), 0))",
        WITH(INTEGER(id)));
}

bool store_end_job(Store *store, Run *run, int64_t id, int64_t attempt, const JobOutcome *outcome) {
    Db *db = db_begin(store, run, WRITE_SYNCED | WRITE_ESSENTIAL);
    bool ended =
        db_integer(db,
                   "UPDATE jobs SET status = ?3, timings = ?4, summary = ?5, error = ?6 WHERE id = ?1 AND"
                   " iif(?2, status = 'running' AND attempt = ?2, status IN ('queued', 'running')) RETURNING 1",
                   WITH(INTEGER(id), INTEGER(attempt), TEXT(outcome->result ? "succeeded" : "failed"),
                        JSON(outcome->timings), JSON(outcome->summary), JSON(outcome->error)));
    if (ended && outcome->result) {
        add_bundle(db, run, id, "result", sink_seal(db, outcome->result));
        delete_older_jobs(db, id);
    }
    ended = db_end(db) && ended;
    janitor_wake(store);
    return ended;
}

bool store_requeue_job(Store *store, Run *run, int64_t id, int64_t attempt) {
    return change(store, run, WRITE_SYNCED,
                  "UPDATE jobs SET status = 'queued', started_at = NULL"
                  " WHERE id = ? AND attempt = ? AND status = 'running' RETURNING 1",
                  WITH(INTEGER(id), INTEGER(attempt)));
}

bool store_cancel_job(Store *store, Run *run, int64_t id) {
    bool cancelled = change(store, run, WRITE_SYNCED,
                            "UPDATE jobs SET status = 'cancelled' WHERE id = ? AND status IN ('queued', 'running')"
                            " RETURNING 1",
                            WITH(INTEGER(id)));
    janitor_wake(store);
    return cancelled;
}

bool store_delete_job(Store *store, Run *run, int64_t id) {
    return change(store, run, WRITE_SYNCED, "DELETE FROM jobs WHERE id = ? RETURNING 1", WITH(INTEGER(id))) ||
           report_missing(run, id);
}

// Takes the most crashes as ?1. `detail` is an expression.
#define COUNT_CRASH(detail)                                                                      \
    "UPDATE jobs SET crashes = crashes + 1, status = iif(crashes + 1 < ?1, 'queued', 'failed')," \
    " started_at = iif(crashes + 1 < ?1, NULL, started_at),"                                     \
    " error = iif(crashes + 1 < ?1, NULL, json_object('code', 'crashed', 'detail', " detail "))" \
    " WHERE status = 'running'"

bool store_lose_job(Store *store, Run *run, int64_t id, int64_t attempt, const char *reason) {
    change(store, run, WRITE_SYNCED,
           COUNT_CRASH(
               "?1 || ' attempts were lost, the last because ' || ?4 ||"
               " '; check the workers'' logs and --memory, then submit the job again'") " AND id = ?2 AND attempt = ?3",
           WITH(INTEGER(JOB_MAX_CRASHES), INTEGER(id), INTEGER(attempt), TEXT(reason)));
    janitor_wake(store);
    return run_ok(run);
}

bool store_recover_jobs(Store *store, Run *run) {
    change(store, run, WRITE_SYNCED,
           COUNT_CRASH("'the daemon crashed ' || ?1 ||"
                       " ' times while this job was running; check the log and --memory, then submit it again'"),
           WITH(INTEGER(JOB_MAX_CRASHES)));
    return run_ok(run);
}
