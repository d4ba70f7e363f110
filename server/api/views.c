// Summaries for drawing a graph or a result without fetching all of it.
#include "server/api/handlers.h"

#include "core/roles/density.h"
#include "server/api/derived.h"
#include "server/data/graph_bundle.h"
#include "server/tables/gne_tables.h"
#include "server/tables/graph_tables.h"
#include "server/tables/makeup.h"
#include "server/tables/search.h"

enum { DEFAULT_DENSITY_SIZE = 128 };

bool search_vertices(Request *request) {
    Table *table = request_table(request);
    Subject subject;
    const char *query = subject_graph(request, &subject) ? query_required(request, "q") : NULL;
    if (!query || !query[0]) {
        return run_fail(&request->run, ERROR_INVALID, "\"q\" is empty; give the text to look for");
    }
    Attributes attributes;
    return subject_load_attributes(request, subject_attributes(request, &subject), &attributes) &&
           table_of_vertices(table, subject.graph) &&
           table_keep_matches(table, &subject.ids, &attributes, text_of(query)) && respond_vertices(request, &subject);
}

static bool respond_within(Request *request, const char *parameter,
                           bool (*start)(Table *, Bundle *, const Hierarchy *, uint32_t)) {
    Subject subject;
    const Hierarchy *tree =
        subject_result(request, &subject) ? table_hierarchy(request_table(request), subject.result) : NULL;
    uint32_t community = 0;
    return tree && subject_community(request, tree, parameter, &community) &&
           start(request_table(request), subject.graph, tree, community) && respond_table(request);
}

bool get_ties(Request *request) {
    return respond_within(request, "parent", table_of_ties);
}

bool get_inner_edges(Request *request) {
    return respond_within(request, "community", table_of_inner_edges);
}

static bool choose_communities(Request *request, const Subject *subject, Makeup *makeup) {
    const RoleLevel *other = NULL;
    uint32_t id = 0;
    bool one = request_query(request, "community");
    if (one && request_query(request, "parent")) {
        return run_fail(&request->run, ERROR_INVALID,
                        "give \"community\" for one row or \"parent\" for its children's");
    }
    makeup->tree = table_hierarchy(request_table(request), subject->result);
    if (!makeup->tree || !subject_only_for(request, subject, &ROLES_JOB, "role") ||
        !subject_community(request, makeup->tree, one ? "community" : "parent", &id) ||
        !subject_other_roles(request, subject, &other)) {
        return false;
    }
    makeup->first = one ? id : makeup->tree->communities[id].first_child;
    makeup->count = one ? 1 : makeup->tree->communities[id].child_count;
    if (other) {
        makeup->other_roles = categories_of_roles(&request_table(request)->scratch, other, subject->ids.names.count,
                                                  community_members(makeup->tree, id));
    }
    return run_ok(&request->run);
}

static bool choose_roles(Request *request, const Subject *subject, Makeup *makeup) {
    const RoleLevel *level = subject_level_of(request, subject->result);
    if (!level || !subject_only_for(request, subject, &GNE_JOB, "community parent by") ||
        !subject_role(request, level, "role", &makeup->first)) {
        return false;
    }
    makeup->count = request_query(request, "role") ? 1 : level->graph.count + (level->roles.tree.isolated > 0);
    makeup->roles = role_members(&request_table(request)->scratch, level, NULL, subject->ids.names.count);
    return makeup->roles != NULL;
}

bool get_makeup(Request *request) {
    Subject subject;
    Makeup *makeup = request_alloc(request, sizeof *makeup, makeup_free);
    if (!makeup || !subject_result(request, &subject) ||
        !(subject.type == &GNE_JOB ? choose_communities : choose_roles)(request, &subject, makeup)) {
        return false;
    }
    const json_t *attributes = subject_attributes(request, &subject);
    makeup->ids = subject.ids;
    makeup->degrees = derived_degrees(request, &subject);
    makeup->names = derived_label(request, attributes);
    if (!run_ok(&request->run) || !table_of_makeup(request_table(request), makeup)) {
        return false;
    }
    json_t *wanted = subject_attribute_names(request, attributes, request_query(request, "attributes"));
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach(wanted, name, unused) {
        const Categories *attribute = derived_categories(request, attributes, name);
        if (!attribute || !table_add_census(request_table(request), makeup, attribute)) {
            return false;
        }
    }
    return wanted && respond_table(request);
}

static bool density_write_json(const Density *density, const RoleLevel *level, Buffer *out) {
    buffer_printf(out, "{\"size\":%u,\"bounds\":[0", density->size);
    uint32_t end = 0;
    for (uint32_t role = 0; role < level->graph.count; role++) {
        buffer_printf(out, ",%u", end += level->graph.roles[role].size);
    }
    if (level->roles.tree.isolated) {
        buffer_printf(out, ",%u", end + level->roles.tree.isolated);
    }
    buffer_append_text(out, "],\"cells\":[");
    for (size_t row = 0; row < density->size; row++) {
        buffer_append_text(out, row ? ",\n[" : "\n[");
        encode_plain(LIST_CELL(CELL_DOUBLES, density->cells + row * density->size, density->size), ',', out);
        buffer_append_byte(out, ']');
    }
    buffer_append_text(out, "\n]}\n");
    return run_ok(out->run);
}

bool get_density(Request *request) {
    Subject subject;
    uint64_t size = DEFAULT_DENSITY_SIZE;
    const RoleLevel *level = subject_role_level(request, &subject);
    if (!level || !query_integer(request, "size", 1, DENSITY_MAX_SIZE, &size)) {
        return false;
    }
    const Members *roles = derived_role_members(request, &subject, level);
    Graph graph;
    Density density = density_new(subject.ids.names.count, (uint32_t)size);
    Buffer out = {.run = &request->run};
    bool ok = roles && graph_load(subject.graph, &graph) &&
              density_fill(&request_table(request)->scratch, &graph, level, roles, &density) &&
              density_write_json(&density, level, &out) &&
              respond_bytes(request, JSON_FORMAT.media_type, out.data, out.size);
    buffer_free(&out);
    return ok;
}
