#include "server/store/graphs.h"

#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "server/base/json.h"
#include "server/data/graph_bundle.h"
#include "server/store/db.h"

#define DESCRIPTION                                                                                           \
    "SELECT name, vertices, edges, directed, weighted, components, isolated, self_loops,"                     \
    " (SELECT json_group_array(name) FROM (SELECT name FROM attributes WHERE graph = graphs.id ORDER BY id))" \
    " AS \"attributes:json\", created_at, reading FROM graphs"

static json_t *or_report_missing(Run *run, json_t *row, const char *name) {
    if (!row) {
        run_record(run, ERROR_NOT_FOUND, 0, "there is no graph named \"%s\"; GET /v1/graphs lists them", name);
    }
    return row;
}

bool store_find_graph(Store *store, Run *run, const char *name, StoredGraph *out) {
    json_t *row = store_row(store, run,
                            "SELECT id, bundle, directed, vertices, edges, components, isolated, self_loops,"
                            " weighted," ATTRIBUTE_TOKENS " FROM graphs g WHERE name = ?",
                            WITH(TEXT(name)));
    if (!or_report_missing(run, row, name)) {
        return false;
    }
    *out = (StoredGraph){.id = json_get_integer(row, "id"),
                         .bundle = json_get_integer(row, "bundle"),
                         .revision = bundles_revision(row),
                         .shape = shape_from_json(row)};
    json_decref(row);
    return true;
}

json_t *store_describe_graph(Store *store, Run *run, const char *name) {
    return or_report_missing(run, store_row(store, run, DESCRIPTION " WHERE name = ?", WITH(TEXT(name))), name);
}

bool store_list_graphs(Store *store, Run *run, Listing *listing) {
    Db *db = db_borrow_snapshot(store, run);
    if (!listing->last) {
        listing->total = (uint64_t)db_integer(db, "SELECT count(*) FROM graphs", NULL);
    }
    json_t *last = json_incref(listing->last); // the visitor may drop it
    db_each(db, DESCRIPTION " WHERE name > coalesce(?, '') ORDER BY name LIMIT -1 OFFSET ?",
            WITH(TEXT(json_get_string(last, "name")), INTEGER(listing->offset)), listing->visit, listing->context);
    json_decref(last);
    db_return(db);
    return run_ok(run);
}

enum { HELD_ATTRIBUTE_BYTES = 4 << 20 };

// Attributes whose values are stored, and which no graph has yet.
typedef struct {
    const Attributes *attributes;
    StoreSink *sinks;
} NewColumns;

static NewColumns write_columns(Store *store, Run *run, const Attributes *attributes) {
    NewColumns columns = {attributes, memory_zeroed(run, attributes->count, sizeof(StoreSink))};
    for (size_t i = 0; columns.sinks && i < attributes->count; i++) {
        columns.sinks[i] = store_sink(store, run);
        columns.sinks[i].hold_limit = HELD_ATTRIBUTE_BYTES / attributes->count;
        attribute_write(&columns.sinks[i].sink, &attributes->columns[i]);
    }
    return columns;
}

static bool check_attribute_count(Run *run, size_t before, size_t after) {
    return after <= ATTRIBUTE_MAX_COLUMNS || after == before ||
           run_fail(run, ERROR_LIMIT,
                    "the graph would have %zu attributes, past the limit of %d; delete some with DELETE "
                    "/v1/graphs/{name}/attributes/{attribute}",
                    after, ATTRIBUTE_MAX_COLUMNS);
}

static size_t count_attributes(Db *db, int64_t graph) {
    return (size_t)db_integer(db, "SELECT count(*) FROM attributes WHERE graph = ?", WITH(INTEGER(graph)));
}

static void attach_columns(Db *db, Run *run, int64_t graph, const NewColumns *columns) {
    size_t before = count_attributes(db, graph);
    for (size_t i = 0; columns->sinks && i < columns->attributes->count; i++) {
        db_execute(db,
                   "INSERT INTO attributes (graph, name, bundle) VALUES (?, ?, ?)"
                   " ON CONFLICT (graph, name) DO UPDATE SET bundle = excluded.bundle",
                   WITH(INTEGER(graph), TEXT(columns->attributes->columns[i].name),
                        INTEGER(sink_seal(db, &columns->sinks[i]))));
    }
    check_attribute_count(run, before, count_attributes(db, graph));
}

static void close_columns(Store *store, NewColumns *columns) {
    for (size_t i = 0; columns->sinks && i < columns->attributes->count; i++) {
        store_sink_close(&columns->sinks[i]);
    }
    memory_free(columns->sinks);
    janitor_wake(store); // for those that were replaced
}

// Ends a transaction that made or changed a graph, and describes it as it was then.
static json_t *commit_and_describe(Db *db, int64_t graph) {
    json_t *described = db_row(db, DESCRIPTION " WHERE id = ?", WITH(INTEGER(graph)));
    if (!db_end(db)) {
        json_decref(described);
        return NULL;
    }
    return described;
}

// Before any column is written; the transaction checks again.
static bool check_room(Store *store, Run *run, int64_t graph, const Attributes *attributes) {
    json_t *stored = store_attributes(store, run, graph);
    size_t before = json_object_size(stored), after = before;
    for (size_t i = 0; i < attributes->count; i++) {
        after += !json_has(stored, attributes->columns[i].name);
    }
    json_decref(stored);
    return run_ok(run) && check_attribute_count(run, before, after);
}

json_t *store_put_attributes(Store *store, Run *run, int64_t graph, const Attributes *attributes) {
    if (!check_room(store, run, graph, attributes)) {
        return NULL;
    }
    NewColumns columns = write_columns(store, run, attributes);
    Db *db = db_begin(store, run, WRITE_SYNCED);
    if (!db_integer(db, "SELECT 1 FROM graphs WHERE id = ?", WITH(INTEGER(graph)))) {
        store_report_gone(run);
    }
    attach_columns(db, run, graph, &columns);
    json_t *described = commit_and_describe(db, graph);
    close_columns(store, &columns);
    return described;
}

bool store_delete_attribute(Store *store, Run *run, int64_t graph, const char *name) {
    Db *db = db_begin(store, run, WRITE_SYNCED | WRITE_ESSENTIAL);
    if (!db_integer(db, "DELETE FROM attributes WHERE graph = ? AND name = ? RETURNING 1",
                    WITH(INTEGER(graph), TEXT(name)))) {
        run_record(run, ERROR_NOT_FOUND, 0,
                   "the graph has no attribute \"%.200s\"; its \"attributes\" lists those it has", name);
    }
    bool ok = db_end(db);
    janitor_wake(store);
    return ok;
}

// The id of this very graph under `name`, or 0.
static int64_t find_same(Db *db, Run *run, const char *name, const char *digest) {
    int64_t id =
        db_integer(db, "SELECT iif(digest = ?, id, -1) FROM graphs WHERE name = ?", WITH(TEXT(digest), TEXT(name)));
    if (id < 0) {
        run_record(run, ERROR_CONFLICT, 0, "another graph is named \"%s\"; delete it first or choose another name",
                   name);
    }
    return id < 0 ? 0 : id;
}

static int64_t insert_graph(Db *db, const char *name, const char *digest, int64_t bundle, const GraphShape *shape,
                            const json_t *reading) {
    Value directed =
        shape->direction == DIRECTION_UNKNOWN ? TEXT(NULL) : INTEGER(shape->direction == DIRECTION_DIRECTED);
    return db_integer(db,
                      "INSERT INTO graphs (name, digest, bundle, directed, vertices, edges, weighted, components,"
                      " isolated, self_loops, reading) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                      WITH(TEXT(name), TEXT(digest), INTEGER(bundle), directed, INTEGER(shape->vertices),
                           INTEGER(shape->edges), INTEGER(shape->weighted), INTEGER(shape->components),
                           INTEGER(shape->isolated), INTEGER(shape->self_loops), JSON(reading)));
}

typedef struct {
    const Graph *graph;
    StoreSink sink;
    GraphShape shape;
    char digest[GRAPH_DIGEST_SIZE];
} NewGraph;

// Writing keeps only one thread busy, so the others describe the graph meanwhile.
static void write_or_describe(void *context, size_t task, size_t end, unsigned slot) {
    (void)end, (void)slot;
    NewGraph *made = context;
    if (task == 0) {
        graph_write(&made->sink.sink, made->graph);
    } else {
        graph_digest(made->sink.sink.run, made->graph, made->digest);
        graph_measure(made->sink.sink.run, made->graph, &made->shape);
    }
}

// Like find_same, outside a transaction; gives the digest if the name is taken. Format 1 kept no sides for a two-mode
// graph, so the same file is compared with such a graph, and added to it, without them.
static int64_t find_stored(Store *store, Run *run, const char *name, Graph *graph, Attributes *attributes,
                           char digest[GRAPH_DIGEST_SIZE]) {
    json_t *row = store_row(store, run, "SELECT reading FROM graphs WHERE name = ?", WITH(TEXT(name)));
    if (!row) {
        return 0;
    }
    const json_t *reading = json_object_get(row, "reading");
    if (graph->ids.sides && json_has(reading, "two_mode") && !json_has(reading, "sides")) {
        graph->ids.sides = NULL;
        attributes->count--; // `side` is the last
    }
    json_decref(row);
    graph_digest(run, graph, digest);
    Db *reader = db_borrow(store, run);
    int64_t id = find_same(reader, run, name, digest);
    db_return(reader);
    return id;
}

static json_t *describe_unstored(Store *store, Run *run, const char *name, const Graph *graph, json_t *reading) {
    GraphShape shape;
    json_t *described =
        graph_measure(run, graph, &shape)
            ? store_row(store, run, "SELECT ? AS name, strftime('%Y-%m-%dT%H:%M:%fZ') AS created_at", WITH(TEXT(name)))
            : NULL;
    if (described) {
        json_object_update_new(described, shape_json(&shape));
        json_object_update_new(described, json_pack("{s[] sO}", "attributes", "reading", reading));
    }
    return described;
}

json_t *store_try_graph(Store *store, Run *run, const char *name, const Graph *graph, const Attributes *attributes,
                        json_t *reading) {
    Graph compared = *graph;
    Attributes added = *attributes;
    json_t *described = find_stored(store, run, name, &compared, &added, (char[GRAPH_DIGEST_SIZE]){0})
                            ? store_describe_graph(store, run, name)
                            : describe_unstored(store, run, name, graph, reading);
    json_t *names = json_object_get(described, "attributes");
    size_t before = json_array_size(names);
    for (size_t i = 0; i < added.count; i++) {
        size_t at = 0;
        while (at < before && strcmp(json_string_value(json_array_get(names, at)), added.columns[i].name) != 0) {
            at++;
        }
        if (at == before) {
            json_array_append_new(names, json_string(added.columns[i].name));
        }
    }
    if (!run_ok(run) || !check_attribute_count(run, before, json_array_size(names))) {
        json_decref(described);
        return NULL;
    }
    return described;
}

json_t *store_put_graph(Store *store, Run *run, const char *name, const Graph *graph, const Attributes *attributes,
                        const json_t *reading, bool *created) {
    Graph compared = *graph;
    Attributes added = *attributes;
    NewGraph made = {&compared, .sink = store_sink(store, run)};
    int64_t id = find_stored(store, run, name, &compared, &added, made.digest);
    NewColumns columns = write_columns(store, run, &added);
    json_t *described = NULL;
    // A second round is needed only if the same graph was there and is deleted meanwhile.
    do {
        bool written = !id && parallel_for(run, 2, 1, write_or_describe, &made);
        Db *db = db_begin(store, run, WRITE_SYNCED);
        id = find_same(db, run, name, made.digest);
        *created = !id && written;
        if (*created) {
            id = insert_graph(db, name, made.digest, sink_seal(db, &made.sink), &made.shape, reading);
        }
        if (id) {
            attach_columns(db, run, id, &columns);
        }
        described = commit_and_describe(db, id);
    } while (!described && run_ok(run));
    store_sink_close(&made.sink);
    close_columns(store, &columns);
    return described;
}

json_t *store_attributes(Store *store, Run *run, int64_t graph) {
    return store_bundles_by_name(store, run, "SELECT name, bundle FROM attributes WHERE graph = ? ORDER BY id", graph);
}

bool store_delete_graph(Store *store, Run *run, int64_t graph, bool cascade) {
    Db *db = db_begin(store, run, WRITE_SYNCED | WRITE_ESSENTIAL);
    int64_t jobs = db_integer(db, "SELECT count(*) FROM jobs WHERE graph = ?", WITH(INTEGER(graph)));
    if (jobs && !cascade) {
        run_record(run, ERROR_CONFLICT, 0, "the graph has %lld job%s; add ?cascade=true to delete them with it",
                   (long long)jobs, jobs == 1 ? "" : "s");
    }
    if (!db_integer(db, "DELETE FROM graphs WHERE id = ? RETURNING 1", WITH(INTEGER(graph)))) {
        store_report_gone(run);
    }
    return db_end(db);
}
