#include "server/store/graphs.h"

#include "server/base/json.h"
#include "server/data/graph_bundle.h"
#include "server/store/db.h"

#define VERSIONS " FROM graphs g JOIN versions v ON v.graph = g.id"
#define DESCRIPTION                                                                                                \
    "SELECT name, version, vertices, edges, directed, weighted, components, isolated, self_loops,"                 \
    " (SELECT json_group_array(name) FROM (SELECT name FROM attributes a WHERE a.version = v.bundle ORDER BY id))" \
    " AS \"attributes:json\", created_at, updated_at, reading" VERSIONS
#define NAMED_VERSION                                                                                      \
    " WHERE name = ?1 AND v.bundle = iif(?2, (SELECT bundle FROM versions JOIN bundles b ON b.id = bundle" \
    " WHERE graph = g.id AND version = ?2 AND uses > 0), g.bundle)"

static json_t *or_report_missing(Store *store, Run *run, json_t *row, const char *name, int64_t version) {
    StoredGraph newest;
    if (!row && version && store_find_graph(store, run, name, &newest)) {
        run_record(run, ERROR_NOT_FOUND, 0,
                   "the graph \"%s\" has no version %lld; its newest is %lld, and older ones last only while a job "
                   "needs them",
                   name, (long long)version, (long long)newest.version);
    } else if (!row) {
        run_record(run, ERROR_NOT_FOUND, 0, "there is no graph named \"%s\"; GET /v1/graphs lists them", name);
    }
    return row;
}

static bool read_version(const json_t *row, StoredGraph *out) {
    *out = (StoredGraph){.id = json_get_integer(row, "id"),
                         .version = json_get_integer(row, "version"),
                         .bundle = json_get_integer(row, "bundle"),
                         .revision = bundles_revision(row),
                         .shape = shape_from_json(row)};
    return row != NULL;
}

bool store_find_version(Store *store, Run *run, const char *name, int64_t version, StoredGraph *out) {
    json_auto_t *row = store_row(store, run,
                                 "SELECT id, version, v.bundle, directed, vertices, edges, components, isolated,"
                                 " self_loops, weighted," ATTRIBUTE_TOKENS VERSIONS NAMED_VERSION,
                                 WITH(TEXT(name), INTEGER(version)));
    return read_version(or_report_missing(store, run, row, name, version), out);
}

bool store_find_graph(Store *store, Run *run, const char *name, StoredGraph *out) {
    return store_find_version(store, run, name, 0, out);
}

json_t *store_describe_graph(Store *store, Run *run, const char *name, int64_t version) {
    json_t *row = store_row(store, run, DESCRIPTION NAMED_VERSION, WITH(TEXT(name), INTEGER(version)));
    return or_report_missing(store, run, row, name, version);
}

json_t *graphs_describe(Db *db, int64_t version_bundle) {
    return db_row(db, DESCRIPTION " WHERE v.bundle = ?", WITH(INTEGER(version_bundle)));
}

bool store_list_graphs(Store *store, Run *run, Listing *listing) {
    Db *db = db_borrow_snapshot(store, run);
    if (!listing->last) {
        listing->total = (uint64_t)db_integer(db, "SELECT count(*) FROM graphs", NULL);
    }
    json_t *last = json_incref(listing->last); // the visitor may drop it
    db_each(db, DESCRIPTION " WHERE v.bundle = g.bundle AND name > coalesce(?, '') ORDER BY name LIMIT -1 OFFSET ?",
            WITH(TEXT(json_get_string(last, "name")), INTEGER(listing->offset)), listing->visit, listing->context);
    json_decref(last);
    db_return(db);
    return run_ok(run);
}

// Turns are in the order of arrival.
static bool is_first_of_its_name(const GraphTurn *turn) {
    const GraphTurn *first = turn->store->turns;
    while (strcmp(first->name, turn->name) != 0) {
        first = first->next;
    }
    return first == turn;
}

static GraphTurn **link_to(Store *store, const GraphTurn *turn) {
    GraphTurn **link = &store->turns;
    while (*link != turn) {
        link = &(*link)->next;
    }
    return link;
}

void store_await_turn(GraphTurn *turn) {
    Store *store = turn->store;
    LOCKED(&store->lock);
    *link_to(store, NULL) = turn;
    while (!is_first_of_its_name(turn)) {
        pthread_cond_wait(&store->turn_ended, &store->lock);
    }
}

void store_end_turn(GraphTurn *turn) {
    LOCKED(&turn->store->lock);
    *link_to(turn->store, turn) = turn->next;
    pthread_cond_broadcast(&turn->store->turn_ended);
}

bool store_delete_graph(Store *store, Run *run, int64_t graph, bool cascade) {
    Db *db = db_begin(store, run, WRITE_SYNCED | WRITE_ESSENTIAL);
    int64_t jobs = db_integer(db, "SELECT count(*) FROM jobs WHERE graph = ?", WITH(INTEGER(graph)));
    if (jobs && !cascade) {
        run_record(run, ERROR_CONFLICT, 0, "the graph has %lld job%s; add ?cascade=true to delete them with it",
                   (long long)jobs, jobs == 1 ? "" : "s");
    }
    db_execute(db, "DELETE FROM graphs WHERE id = ?", WITH(INTEGER(graph)));
    return db_end(db);
}
