#include "server/api/routes.h"

#include "core/base/util.h"
#include "server/api/handlers.h"
#include "server/api/results.h"
#include "server/data/read_options.h"

#define CSV ".csv "
#define ABOUT(...) .about = (&(const About){.summary = __VA_ARGS__})
// clang-format off
#define STORED_GRAPH {{201, "Stored.", "Graph"}, {200, "This very graph was there already.", "Graph"}}
#define THE_JOB {{200, "The job.", "Job"}}
#define A_FILE(help, media_type) {{200, help, media_type}, {304, "It still has the ETag in `If-None-Match`.", NULL}}
#define DONE(help) {{204, help, NULL}}

static const Field ATTEMPT[] = {{"attempt", FIELD_INTEGER, "From the claim.", .low = 1, .required = true}, {0}};

static const Route ROUTES[] = {
    {"GET", "/v1/graphs", list_graphs, ACCESS_READ, FIELDS(PAGE_FIELDS), CSV,
     ABOUT("List the graphs, by name", {{200, "A table.", "Graphs"}})},
    {"GET", "/v1/graphs/{name}", get_graph, ACCESS_READ, FIELDS(GRAPH_VERSION_FIELD),
     ABOUT("Describe a graph", {{200, "The graph.", "Graph"}})},
    {"PUT", "/v1/graphs/{name}", put_graph, ACCESS_FULL, GRAPH_UPLOAD_OPTIONS, .body = BODY_FILE, .check = check_upload,
     ABOUT("Upload a graph", {{201, "Stored.", "Graph"}, {200, "Replaced, this very graph was there already, or `dry_run`.", "Tried"}},
           "GraphDocument")},
    {"POST", "/v1/graphs/{name}/edges", change_edges, ACCESS_FULL, EDGE_UPLOAD_OPTIONS, .body = BODY_FILE, .check = check_edges,
     ABOUT("Add a file's rows to a graph, or remove their pairs", {{200, "The graph afterwards.", "Amended"}}, "GraphDocument",
           FIELDS({"Idempotency-Key", FIELD_TEXT, .help = "A repeat changes nothing, and gets the same reply."}))},
    {"PUT", "/v1/graphs/{name}/attributes", put_attributes, ACCESS_FULL, ATTRIBUTE_FILE_OPTIONS, .body = BODY_FILE,
     .check = check_graph,
     ABOUT("Add or replace attributes, from a table whose first column is the id", {{200, "Stored.", "Added"}})},
    {"PATCH", "/v1/graphs/{name}/attributes", patch_attributes, ACCESS_FULL, ATTRIBUTE_FILE_OPTIONS, .body = BODY_FILE,
     .check = check_graph,
     ABOUT("Change the attributes of only the vertices that a table lists", {{200, "Stored.", "Added"}})},
    {"DELETE", "/v1/graphs/{name}/attributes/{attribute}", delete_attribute, ACCESS_FULL,
     ABOUT("Delete an attribute", DONE("Deleted."))},
    {"POST", "/v1/graphs/{name}/generate", generate_graph, ACCESS_FULL, .body = BODY_JSON, .check = check_upload,
     ABOUT("Make a graph with a planted truth", STORED_GRAPH, "Model")},
    {"DELETE", "/v1/graphs/{name}", delete_graph, ACCESS_FULL,
     FIELDS({"cascade", FIELD_BOOLEAN, .help = "Delete its jobs too."}), ABOUT("Delete a graph", DONE("Deleted."))},

    {"POST", "/v1/jobs", submit_job, ACCESS_FULL, SUBMIT_QUERY, .body = BODY_JSON,
     ABOUT("Submit a job", {{202, "Accepted.", "Job"}, {200, "It ended within `wait`.", "Job"}}, "JobRequest",
           FIELDS({"Idempotency-Key", FIELD_TEXT, .help = "A repeat gives the same job."}))},
    {"POST", "/v1/jobs/estimate", estimate_job, ACCESS_READ, .body = BODY_JSON,
     ABOUT("Estimate its memory", {{200, "A bound.", "Estimate"}}, "JobRequest")},
    {"GET", "/v1/jobs", list_jobs, ACCESS_READ, JOBS_QUERY, CSV,
     ABOUT("List the jobs, oldest first", {{200, "A table.", "Jobs"}})},
    {"GET", "/v1/jobs/{id}", get_job, ACCESS_READ, WAIT_QUERY, ABOUT("Describe a job, or wait for it", THE_JOB)},
    {"DELETE", "/v1/jobs/{id}", delete_job, ACCESS_FULL, ABOUT("Delete a job and its result", DONE("Deleted."))},
    {"GET", "/v1/jobs/{id}/events", get_job_events, ACCESS_READ,
     ABOUT("Follow a job", {{200, "The job at each change, until it ends.", "text/event-stream"},
                            {204, "`Last-Event-ID` is `end`, the id of the last event.", NULL}})},
    {"POST", "/v1/jobs/{id}/cancel", cancel_job, ACCESS_FULL, .vital = true,
     ABOUT("Cancel a job, unless it has ended", THE_JOB)},

    // These may change with any release.
    {"POST", "/v1/worker/pulse", take_pulse, ACCESS_FULL, .body = BODY_JSON, .check = check_queue, .vital = true,
     ABOUT("Report a worker and its progress", {{200, "Whether to go on, and where jobs are.", "Heard"}}, "Pulse")},
    {"POST", "/v1/worker/jobs/{id}/claim", claim_job, ACCESS_FULL, .body = BODY_JSON, .check = check_queue,
     .vital = true, ABOUT("Start an attempt", {{200, "The job is the worker's.", "Claimed"}}, "Claim")},
    {"GET", "/v1/worker/bundles/{bundle}", get_bundle, ACCESS_FULL,
     FIELDS({"token", FIELD_TEXT, "From the order.", .required = true}), .check = check_queue, .vital = true,
     ABOUT("Fetch one of a job's inputs", {{200, "Its arrays.", "application/octet-stream"}})},
    {"PUT", "/v1/worker/jobs/{id}/result", put_result, ACCESS_FULL, ATTEMPT, .body = BODY_FILE, .check = check_lease,
     .vital = true, ABOUT("Deliver a result", DONE("Checked and published."))},
    {"POST", "/v1/worker/jobs/{id}/end", end_attempt, ACCESS_FULL, ATTEMPT, .body = BODY_JSON, .check = check_lease,
     .vital = true, ABOUT("End an attempt without a result", DONE("Recorded."), "End")},

    {"GET", "/livez", get_liveness, ACCESS_OPEN, .vital = true,
     ABOUT("Whether the daemon is alive", {{200, "It is.", "Health"}})},
    {"GET", "/readyz", get_readiness, ACCESS_OPEN, .vital = true,
     ABOUT("Whether it can serve", {{200, "It is.", "Health"}})},
    {"GET", "/metrics", get_metrics, ACCESS_READ, .vital = true,
     ABOUT("Metrics for Prometheus", {{200, "The metrics.", "text/plain"}})},
    {"GET", "/v1/backup", get_backup, ACCESS_FULL,
     ABOUT("Back up everything; needs the full key", {{200, "The database at one moment.", "application/vnd.sqlite3"}})},
    {"GET", "/v1/openapi.json", get_openapi, ACCESS_OPEN, ABOUT("This description", {{200, "It.", "Anything"}})},
    {"GET", "/", get_explorer, ACCESS_OPEN, ABOUT("The explorer", A_FILE("A page.", "text/html"))},
    {"GET", "/docs", get_reference, ACCESS_OPEN, ABOUT("This description, as a page", A_FILE("A page.", "text/html"))},
    {"GET", "/assets/{folder}/{file}", get_asset, ACCESS_OPEN,
     ABOUT("A file that those pages load", A_FILE("The file.", "*/*"))},
};
// clang-format on

// Appends the names that the list lacks, or with no list counts them. The handler checks the values, since two types
// may mean different things by one name.
static size_t add_names(Field *list, size_t count, const Field *more) {
    for (; more && more->name; more++) {
        if (list && !field_find(list, more->name)) {
            list[count++] = (Field){more->name, .kind = FIELD_TEXT};
        }
        count += !list;
    }
    return count;
}

static size_t gather_query(Field *list, const Result *result, bool of_job) {
    size_t count = add_names(list, 0, result->query);
    for (const JobType *const *type = JOB_TYPES; of_job && *type; type++) {
        const Result *namesake = result_find((*type)->results, result->name);
        count = add_names(list, count, namesake ? namesake->query : NULL);
    }
    return add_names(list, count, QUERY_OF_KIND[result->kind]);
}

static Route route_of(Owner *owner, const char *under, Handler *handle, const Result *result) {
    static const char *const SUFFIXES[RESULT_DOCUMENT + 1] = {
        [RESULT_TABLE] = CSV, [RESULT_VERTICES] = CSV, [RESULT_VECTORS] = CSV ".npy .txt "};
    size_t count = gather_query(NULL, result, handle == get_job_result);
    Field *query = count ? owner_alloc(owner, (count + 1) * sizeof *query, NULL) : NULL;
    gather_query(query, result, handle == get_job_result);
    const char *pattern = json_string_value(owner_keep(owner, json_sprintf("%s/%s", under, result->name)));
    return (Route){
        result->body ? "POST" : "GET",        pattern,        handle, ACCESS_READ, query, SUFFIXES[result->kind],
        result->body ? BODY_JSON : BODY_NONE, .about = result};
}

static size_t count_results(const Result *const *results) {
    return *results ? 1 + count_results(results + 1) : 0;
}

const Route *routes_make(Owner *owner) {
    size_t most = COUNT_OF(ROUTES) + count_results(GRAPH_RESULTS);
    for (const JobType *const *type = JOB_TYPES; *type; type++) {
        most += 2 * count_results((*type)->results);
    }
    Route *routes = owner_alloc(owner, (most + 1) * sizeof *routes, NULL);
    if (!routes) {
        return NULL;
    }
    Route *next = mempcpy(routes, ROUTES, sizeof ROUTES);
    for (const Result *const *result = GRAPH_RESULTS; *result; result++) {
        *next++ = route_of(owner, "/v1/graphs/{name}", get_graph_result, *result);
    }
    for (const JobType *const *type = JOB_TYPES; *type; type++) {
        for (const Result *const *result = (*type)->results; *result; result++) {
            const JobType *const *first = JOB_TYPES;
            while (!result_find((*first)->results, (*result)->name)) {
                first++;
            }
            if (first == type) {
                *next++ = route_of(owner, "/v1/jobs/{id}", get_job_result, *result);
                *next++ = route_of(owner, "/v1/graphs/{name}/{type}", get_job_result, *result);
            }
        }
    }
    return run_ok(owner->run) ? routes : NULL;
}
