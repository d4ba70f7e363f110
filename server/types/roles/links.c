// The roles themselves, and the flow between them.
#include "server/types/roles/parts.h"

#include "server/results/changes.h"
#include "server/tables/encode.h"

enum { LINK_FROM, LINK_TO, LINK_WEIGHT, LINK_DENSITY, LINK_LIFT, LINK_PRESENT };

static const Field LINK[] = {
    [LINK_FROM] = {"from", .kind = FIELD_INTEGER},
    [LINK_TO] = {"to", .kind = FIELD_INTEGER},
    [LINK_WEIGHT] = {"weight", FIELD_NUMBER, "The sum of the weights as uploaded.", .nullable = true},
    [LINK_DENSITY] = {"density", FIELD_NUMBER, .help = "The share of the possible edges that exist."},
    [LINK_LIFT] = {"lift", FIELD_NUMBER, .help = "That over the whole graph's density."},
    [LINK_PRESENT] = {"present", FIELD_BOOLEAN, .help = "Whether the lift is at least 1."},
    {0},
};

static Cell link_cell(const Column *column, Row row) {
    const RoleGraph *graph = column->context;
    const RoleLink *link = &graph->links[row.index];
    switch (column->part) {
    case LINK_FROM:
        return INTEGER_CELL(row.index / graph->count);
    case LINK_TO:
        return INTEGER_CELL(row.index % graph->count);
    case LINK_WEIGHT:
        return DOUBLE_CELL(link->weight);
    case LINK_DENSITY:
        return DOUBLE_CELL(link->density);
    case LINK_LIFT:
        return DOUBLE_CELL(link->lift);
    default:
        return BOOLEAN_CELL(link->present);
    }
}

static bool add_links(Table *table, const RoleLevel *level) {
    table->total = (size_t)level->graph.count * level->graph.count;
    return table_add_fields(table, LINK, link_cell, &level->graph);
}

static bool make_links(Subject *subject, const Field *columns) {
    (void)columns;
    const RoleLevel *level = roles_load(subject);
    return level && add_links(subject->table, level);
}

const Result ROLES_LINKS = {"role-links",
                            RESULT_TABLE,
                            "The flow for each ordered pair of roles",
                            make_links,
                            LINK,
                            FIELDS(COUNT_QUERY),
                            .title = "RoleLinks",
                            .reach = REACH_SAVED};

#define SHARES(name, help) \
    { name, FIELD_NUMBER, help, .list_up_to = ANY_LENGTH }

static const Field ROLE[] = {
    {"id", .kind = FIELD_INTEGER},
    {"size", .kind = FIELD_INTEGER},
    {"isolated", .kind = FIELD_BOOLEAN},
    {"typical", FIELD_TEXT, "The members nearest to its profile, nearest first.", .title = "VertexId",
     .list_up_to = ANY_LENGTH},
    {"degree_out", FIELD_NUMBER, .help = "The mean number of edges that leave a member; all its edges, if undirected."},
    {"degree_in", FIELD_NUMBER, .help = "The same for edges that arrive."},
    SHARES("shares_out", "For each role, the share of this one's outgoing weight that goes to it."),
    SHARES("shares_in", "For each role, the share of this one's incoming weight that comes from it."),
    {"description", FIELD_TEXT, .help = "Its profile in a sentence, for people."},
    LINEAGE_COLUMN,
    {0},
};

static json_t *shares_json(const RoleGraph *graph, uint32_t role, bool inward) {
    json_t *shares = json_array();
    for (uint32_t partner = 0; partner < graph->count; partner++) {
        json_array_append_new(shares, json_real(role < graph->count ? role_share(graph, role, partner, inward) : 0));
    }
    return shares;
}

static json_t *role_json(const Subject *subject, const RoleLevel *level, uint32_t id, const Role *role) {
    json_t *typical = json_array();
    for (size_t i = 0; i < ROLE_TYPICAL_MEMBERS && role->typical[i] != NO_VERTEX; i++) {
        Text name = strings_at(&subject->ids.names, role->typical[i]);
        json_array_append_new(typical, json_stringn(name.data, name.size));
    }
    const RoleGraph *graph = &level->graph;
    uint32_t lineage = role_lineage(level, id);
    return json_pack("{si si sb so sf sf so so so so}", "id", (int)id, "size", (int)role->size, "isolated",
                     id == graph->count, "typical", typical, "degree_out", role->degree_out, "degree_in",
                     role->degree_in, "shares_out", shares_json(graph, id, false), "shares_in",
                     shares_json(graph, id, true), "description", role_description(subject->run, level, id), "lineage",
                     lineage == UNGROUPED ? json_null() : json_integer(lineage));
}

static json_t *role_level_json(const Subject *subject, const RoleLevel *level) {
    json_t *roles = json_array();
    for (uint32_t role = 0; role < level->graph.count; role++) {
        json_array_append_new(roles, role_json(subject, level, role, &level->graph.roles[role]));
    }
    Role isolated = {.size = level->roles.tree.isolated};
    uint32_t vertex = 0, vertices = subject->ids.names.count;
    for (size_t i = 0; isolated.size && i < ROLE_TYPICAL_MEMBERS; i++) {
        while (vertex < vertices && level->roles.group[vertex] != NO_GROUP) {
            vertex++;
        }
        isolated.typical[i] = vertex < vertices ? vertex++ : NO_VERTEX;
    }
    if (isolated.size) {
        json_array_append_new(roles, role_json(subject, level, level->graph.count, &isolated));
    }
    return roles;
}

// The links stream as the last member.
static bool make_graph(Subject *subject, const Field *members) {
    const RoleLevel *level = roles_load(subject);
    Encoder *encoder = owner_alloc(subject->owner, sizeof *encoder, NULL);
    if (!level || !encoder || !add_links(subject->table, level)) {
        return false;
    }
    Buffer *opening = subject->text;
    buffer_printf(opening, "{\"%s\":%s,\"%s\":", members[0].name, level->roles.tree.symmetric ? "false" : "true",
                  members[1].name);
    encode_json_value(owner_keep(subject->owner, role_level_json(subject, level)), opening);
    buffer_printf(opening, ",\"%s\":", members[2].name);
    buffer_append_byte(opening, 0);
    *encoder = (Encoder){&JSON_FORMAT, subject->table, .end = subject->table->total, .opening = opening->data};
    subject->produce = encoder_produce;
    subject->producer = encoder;
    return run_ok(subject->run);
}

const Result ROLES_GRAPH = {"role-graph",
                            RESULT_DOCUMENT,
                            "The roles and the flow between them",
                            make_graph,
                            FIELDS({"directed", .kind = FIELD_BOOLEAN},
                                   {"roles", FIELD_OBJECT, .members = ROLE, .list_up_to = ANY_LENGTH},
                                   {"links", FIELD_OBJECT, .members = LINK, .list_up_to = ANY_LENGTH}),
                            FIELDS(COUNT_QUERY),
                            .title = "RoleGraph",
                            .reach = REACH_LINKED};
