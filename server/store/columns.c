#include "server/store/columns.h"

#include "core/base/memory.h"
#include "core/lineage/match.h"
#include "server/data/graph_bundle.h"
#include "server/store/graphs.h"

enum { HELD_ATTRIBUTE_BYTES = 4 << 20 };

json_t *store_attributes(Store *store, Run *run, int64_t version_bundle) {
    return store_bundles_by_name(store, run, "SELECT name, bundle FROM attributes WHERE version = ? ORDER BY id",
                                 version_bundle);
}

static bool check_count(Run *run, size_t before, size_t after) {
    return after <= ATTRIBUTE_MAX_COLUMNS || after <= before ||
           run_fail(run, ERROR_LIMIT,
                    "the graph would have %zu attributes, past the limit of %d; delete some with DELETE "
                    "/v1/graphs/{name}/attributes/{attribute}",
                    after, ATTRIBUTE_MAX_COLUMNS);
}

json_t *columns_names_with(Store *store, Run *run, int64_t version_bundle, const Attributes *attributes) {
    json_auto_t *names = store_attributes(store, run, version_bundle);
    size_t before = json_object_size(names);
    for (size_t i = 0; i < attributes->count; i++) {
        json_object_set_new(names, attributes->columns[i].name, json_null());
    }
    return names && check_count(run, before, json_object_size(names)) ? json_incref(names) : NULL;
}

static bool start(Store *store, Run *run, size_t most, bool names_only, NewColumns *out) {
    *out = (NewColumns){store, run, json_object(), names_only ? NULL : memory_zeroed(run, most, sizeof(StoreSink)),
                        .most = most};
    return run_ok(run);
}

static void add(NewColumns *columns, const char *name, const Attribute *values) {
    json_object_set_new(columns->bundles, name, json_integer(0));
    if (columns->sinks && run_ok(columns->run)) {
        StoreSink *sink = &columns->sinks[columns->count++];
        *sink = store_sink(columns->store, columns->run);
        sink->hold_limit = HELD_ATTRIBUTE_BYTES / columns->most;
        attribute_write(&sink->sink, values);
    }
}

static bool add_the_rest(NewColumns *columns, const Attributes *attributes) {
    for (size_t i = 0; i < attributes->count; i++) {
        if (!json_object_get(columns->bundles, attributes->columns[i].name)) {
            add(columns, attributes->columns[i].name, &attributes->columns[i]);
        }
    }
    return run_ok(columns->run);
}

bool columns_write(Store *store, Run *run, const Attributes *attributes, NewColumns *out) {
    return start(store, run, attributes->count, false, out) && add_the_rest(out, attributes);
}

// `onward` has the new number of each vertex of the last version.
static void follow_column(NewColumns *columns, const char *name, int64_t bundle, const VertexMatch *onward,
                          const Attribute *newer) {
    bool same_ids = onward->shared == onward->count && onward->shared == onward->earlier_count;
    if (!columns->sinks || (same_ids && !newer)) {
        json_object_set_new(columns->bundles, name, json_integer(bundle));
        return;
    }
    SCOPED(bundle_close) Bundle stored = {0};
    SCOPED(attributes_free) Attributes followed = {0};
    Attribute old;
    if (store_open_bundle(columns->store, columns->run, bundle, false, &stored) && attribute_load(&stored, &old) &&
        attribute_follow(columns->run, &old, onward->earlier, newer, onward->earlier_count, &followed)) {
        add(columns, name, followed.columns);
    }
}

// A user's column named `side` makes way for the sides of a graph that has become two-mode.
static json_t *name_apart(const json_t *last, const Attributes *attributes) {
    for (unsigned number = 2;; number++) {
        json_auto_t *name = json_sprintf(SIDE_ATTRIBUTE "_%u", number);
        if (!name || (!json_object_get(last, json_string_value(name)) &&
                      !attributes_find(attributes, json_string_value(name)))) {
            return json_incref(name);
        }
    }
}

bool columns_follow(Store *store, Run *run, const Succession *succession, NewColumns *out) {
    const Attributes *attributes = succession->attributes;
    json_auto_t *last = store_attributes(store, run, succession->last_bundle);
    SCOPED(bundle_close) Bundle graph = {0};
    SCOPED(match_free) VertexMatch onward = {0};
    Ids ids = {0};
    if (!start(store, run, json_object_size(last) + attributes->count, succession->names_only, out) ||
        (json_object_size(last) &&
         !(store_open_bundle(store, run, succession->last_bundle, true, &graph) && graph_load_ids(&graph, &ids) &&
           match_vertices(run, &ids, succession->ids, &onward)))) {
        return false;
    }
    for (JsonMember old = {0}; run_ok(run) && json_next_member(last, &old);) {
        const Attribute *newer = attributes_find(attributes, old.name);
        bool named_side = strcmp(old.name, SIDE_ATTRIBUTE) == 0, was_sides = named_side && ids.sides;
        if (named_side && !was_sides && succession->ids->sides) {
            json_auto_t *name = name_apart(last, attributes);
            follow_column(out, json_string_value(name), json_integer_value(old.value), &onward, NULL);
        } else if (newer && (was_sides || !succession->merge)) {
            add(out, old.name, newer);
        } else if (!was_sides) {
            follow_column(out, old.name, json_integer_value(old.value), &onward, newer);
        }
    }
    return add_the_rest(out, attributes) && check_count(run, json_object_size(last), json_object_size(out->bundles));
}

void columns_attach(Db *db, int64_t version_bundle, const NewColumns *columns) {
    const StoreSink *next = columns->sinks;
    for (JsonMember column = {0}; run_ok(columns->run) && json_next_member(columns->bundles, &column);) {
        int64_t shared = json_integer_value(column.value);
        db_execute(db,
                   "INSERT INTO attributes (version, name, bundle) VALUES (?, ?, ?)"
                   " ON CONFLICT (version, name) DO UPDATE SET bundle = excluded.bundle",
                   WITH(INTEGER(version_bundle), TEXT(column.name), INTEGER(shared ? shared : sink_seal(db, next++))));
    }
}

void columns_close(NewColumns *columns) {
    for (size_t i = 0; i < columns->count; i++) {
        store_sink_close(&columns->sinks[i]);
    }
    memory_free(columns->sinks);
    json_decref(columns->bundles);
    if (columns->store) {
        janitor_wake(columns->store); // for what was replaced
    }
}

json_t *store_put_attributes(Store *store, Run *run, int64_t version_bundle, const Attributes *attributes) {
    json_auto_t *names = columns_names_with(store, run, version_bundle, attributes);
    SCOPED(columns_close) NewColumns columns = {0};
    if (!names || !columns_write(store, run, attributes, &columns)) {
        return NULL;
    }
    Db *db = db_begin(store, run, WRITE_SYNCED);
    columns_attach(db, version_bundle, &columns);
    json_auto_t *described = graphs_describe(db, version_bundle);
    return db_end(db) ? json_incref(described) : NULL;
}

bool store_delete_attribute(Store *store, Run *run, int64_t graph, const char *name) {
    Db *db = db_begin(store, run, WRITE_SYNCED | WRITE_ESSENTIAL);
    if (!db_integer(db,
                    "DELETE FROM attributes WHERE name = ? AND version IN (SELECT bundle FROM versions WHERE graph = ?)"
                    " RETURNING 1",
                    WITH(TEXT(name), INTEGER(graph)))) {
        run_record(run, ERROR_NOT_FOUND, 0,
                   "the graph has no attribute \"%.200s\"; its \"attributes\" lists those it has", name);
    }
    bool ok = db_end(db);
    janitor_wake(store);
    return ok;
}
