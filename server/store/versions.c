#include "server/store/versions.h"

#include "core/base/parallel.h"
#include "server/data/graph_bundle.h"
#include "server/store/columns.h"

typedef struct {
    Store *store;
    Run *run;
    const GraphChange *change;
    Graph graph;
    Attributes attributes;
    json_t *last; // the row of the newest version so far, or NULL

    StoreSink sink;
    GraphShape shape;
    char digest[2 * GRAPH_DIGEST_SIZE - 1];
} NewVersion;

static void new_version_free(NewVersion *made) {
    store_sink_close(&made->sink);
    json_decref(made->last);
}

static int64_t last_bundle(const NewVersion *made) {
    return json_get_integer(made->last, "bundle");
}

static void take_digest(NewVersion *made) {
    if (!made->digest[0]) {
        graph_digest(made->run, &made->graph, made->digest);
        ledger_digest(made->run, &made->graph, &made->change->made->ledger, made->digest + GRAPH_DIGEST_SIZE - 1);
    }
}

// Writing keeps only one thread busy, so the others describe the graph meanwhile.
static void write_or_describe(void *context, size_t task, size_t end, unsigned slot) {
    (void)end, (void)slot;
    NewVersion *made = context;
    if (task == 0) {
        graph_write(&made->sink.sink, &made->graph);
        ledger_write(&made->sink.sink, &made->graph, &made->change->made->ledger);
    } else {
        take_digest(made);
        graph_measure(made->run, &made->graph, &made->shape);
    }
}

// Whether the first `length` characters of the digests agree.
static bool is_like_last(NewVersion *made, size_t length) {
    if (made->graph.edges.rows != json_get_integer(made->last, "vertices") ||
        (int64_t)csr_entries(&made->graph.edges) != json_get_integer(made->last, "edges")) {
        return false;
    }
    take_digest(made);
    return strncmp(made->digest, json_get_string(made->last, "digest"), length) == 0;
}

static bool changes_nothing(NewVersion *made) {
    bool brings_attributes = made->attributes.count > (made->graph.ids.sides != NULL);
    return !made->graph.edges.rows || (!brings_attributes && is_like_last(made, sizeof made->digest));
}

static void set_names(json_t *described, const json_t *names) {
    json_t *list = json_array();
    for (JsonMember name = {0}; json_next_member(names, &name);) {
        json_array_append_new(list, json_string(name.name));
    }
    json_object_set_new(described, "attributes", list);
}

static json_t *describe_last(const NewVersion *made) {
    return store_describe_graph(made->store, made->run, made->change->name, 0);
}

// Format 1 kept no sides for a two-mode graph, so the same file is compared with such a graph, and added to it, without
// them.
static json_t *add_to_same_graph(NewVersion *made) {
    const json_t *reading = json_object_get(made->last, "reading");
    if (made->graph.ids.sides && json_has(reading, "two_mode") && !json_has(reading, "sides")) {
        made->graph.ids.sides = NULL;
        made->attributes.count--; // `side` is the last
    }
    if (!is_like_last(made, GRAPH_DIGEST_SIZE - 1)) {
        run_record(made->run, ERROR_CONFLICT, 0,
                   "another graph is named \"%s\"; add ?replace=true to make this its next version, or choose another "
                   "name",
                   made->change->name);
        return NULL;
    }
    if (!made->change->dry_run) {
        return store_put_attributes(made->store, made->run, last_bundle(made), &made->attributes);
    }
    json_auto_t *names = columns_names_with(made->store, made->run, last_bundle(made), &made->attributes);
    json_t *described = names ? describe_last(made) : NULL;
    set_names(described, names);
    return described;
}

// An amended graph goes on showing how its first file was read.
static json_t *reading_of(const NewVersion *made) {
    json_t *own = made->change->made->reading;
    if (made->change->kind != GRAPH_AMEND) {
        return json_incref(own);
    }
    json_t *reading = json_copy(json_object_get(made->last, "reading"));
    if (made->graph.ids.sides) {
        json_object_set(reading, "sides", json_object_get(own, "sides"));
    }
    return reading;
}

static const json_t *precedent_of(const NewVersion *made) {
    if (made->change->kind != GRAPH_AMEND) {
        return made->change->made->precedent;
    }
    return json_has(made->last, "precedent") ? json_object_get(made->last, "precedent") : NULL;
}

static json_t *with_change(const NewVersion *made, json_t *described) {
    if (described && made->change->kind == GRAPH_AMEND) {
        json_int_t vertices = json_get_integer(described, "vertices") - json_get_integer(made->last, "vertices"),
                   edges = json_get_integer(described, "edges") - json_get_integer(made->last, "edges");
        json_object_set_new(
            described, "change",
            json_pack("{sI sI sO}", "vertices", vertices, "edges", edges, "reading", made->change->made->reading));
    }
    return described;
}

static json_t *commit(const NewVersion *made, Db *db, int64_t bundle) {
    const Receipt *receipt = &made->change->receipt;
    json_auto_t *reply = with_change(made, graphs_describe(db, bundle));
    if (receipt->idempotency_key) {
        db_execute(db, "INSERT INTO receipts VALUES (?, ?, ?, ?)",
                   WITH(INTEGER(json_get_integer(made->last, "id")), TEXT(receipt->idempotency_key),
                        TEXT(receipt->digest), JSON(reply)));
    }
    return db_end(db) ? json_incref(reply) : NULL;
}

// A replacement may still have been read in another way, which later files are to follow.
static json_t *keep_last(const NewVersion *made) {
    const GraphChange *change = made->change;
    if (change->dry_run || (change->kind == GRAPH_AMEND && !change->receipt.idempotency_key)) {
        return with_change(made, describe_last(made));
    }
    Db *db = db_begin(made->store, made->run, WRITE_SYNCED);
    if (change->kind == GRAPH_REPLACE) {
        db_execute(db, "UPDATE versions SET reading = ?, precedent = ? WHERE bundle = ?",
                   WITH(JSON(change->made->reading), JSON(change->made->precedent), INTEGER(last_bundle(made))));
    }
    return commit(made, db, last_bundle(made));
}

static int64_t next_version(const NewVersion *made) {
    return json_get_integer(made->last, "version") + 1;
}

static json_t *describe_unstored(NewVersion *made, const NewColumns *columns) {
    graph_measure(made->run, &made->graph, &made->shape);
    json_t *described = store_row(
        made->store, made->run,
        "SELECT ? AS name, ? AS version, coalesce(?, now) AS created_at, now AS updated_at"
        " FROM (SELECT strftime('%Y-%m-%dT%H:%M:%fZ') AS now)",
        WITH(TEXT(made->change->name), INTEGER(next_version(made)), TEXT(json_get_string(made->last, "created_at"))));
    json_object_update_new(described, shape_json(&made->shape));
    set_names(described, columns->bundles);
    json_object_set_new(described, "reading", reading_of(made));
    return with_change(made, described);
}

static json_t *publish(NewVersion *made, const NewColumns *columns) {
    parallel_for(made->run, 2, 1, write_or_describe, made);
    const GraphShape *shape = &made->shape;
    Value directed =
        shape->direction == DIRECTION_UNKNOWN ? TEXT(NULL) : INTEGER(shape->direction == DIRECTION_DIRECTED);
    json_auto_t *reading = reading_of(made);
    Db *db = db_begin(made->store, made->run, WRITE_SYNCED);
    int64_t bundle = sink_seal(db, &made->sink);
    int64_t graph = db_integer(db,
                               made->last ? "UPDATE graphs SET bundle = ?2 WHERE name = ?1 RETURNING id"
                                          : "INSERT INTO graphs (name, bundle) VALUES (?1, ?2) RETURNING id",
                               WITH(TEXT(made->change->name), INTEGER(bundle)));
    db_execute(db,
               "INSERT INTO versions (bundle, graph, version, digest, directed, vertices, edges, weighted, components,"
               " isolated, self_loops, reading, precedent) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               WITH(INTEGER(bundle), INTEGER(graph), INTEGER(next_version(made)), TEXT(made->digest), directed,
                    INTEGER(shape->vertices), INTEGER(shape->edges), INTEGER(shape->weighted),
                    INTEGER(shape->components), INTEGER(shape->isolated), INTEGER(shape->self_loops), JSON(reading),
                    JSON(precedent_of(made))));
    columns_attach(db, bundle, columns);
    return commit(made, db, bundle);
}

json_t *store_change_graph(Store *store, Run *run, const GraphChange *change, bool *created) {
    SCOPED(new_version_free)
    NewVersion made = {
        store, run, change, change->made->graph, change->made->attributes, .sink = store_sink(store, run)};
    made.last = store_row(store, run,
                          "SELECT id, bundle, version, digest, vertices, edges, reading, precedent, created_at"
                          " FROM graphs JOIN versions USING (bundle) WHERE name = ?",
                          WITH(TEXT(change->name)));
    *created = !made.last;
    if (made.last && change->kind == GRAPH_CREATE) {
        return add_to_same_graph(&made);
    }
    if (made.last && changes_nothing(&made)) {
        return keep_last(&made);
    }
    SCOPED(columns_close) NewColumns columns = {0};
    Succession succession = {last_bundle(&made), &made.graph.ids, &made.attributes, change->kind == GRAPH_AMEND,
                             change->dry_run};
    if (!columns_follow(store, run, &succession, &columns)) {
        return NULL;
    }
    return change->dry_run ? describe_unstored(&made, &columns) : publish(&made, &columns);
}

json_t *store_find_receipt(Store *store, Run *run, int64_t graph, Receipt receipt) {
    json_auto_t *row =
        store_row(store, run, "SELECT request, reply FROM receipts WHERE graph = ? AND idempotency_key = ?",
                  WITH(INTEGER(graph), TEXT(receipt.idempotency_key)));
    if (row && strcmp(json_get_string(row, "request"), receipt.digest) != 0) {
        run_record(run, ERROR_INVALID, 0, "this Idempotency-Key was used for another file or query; send a new key");
        return NULL;
    }
    return json_incref(json_object_get(row, "reply"));
}

json_t *store_first_reading(Store *store, Run *run, int64_t version_bundle) {
    return store_row(store, run, "SELECT reading, precedent FROM versions WHERE bundle = ?",
                     WITH(INTEGER(version_bundle)));
}
