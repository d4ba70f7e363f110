// The roles themselves, and the flow between them.
#include "server/types/roles/parts.h"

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

static const Field ROLE[] = {{"id", .kind = FIELD_INTEGER},
                             {"size", .kind = FIELD_INTEGER},
                             {"isolated", .kind = FIELD_BOOLEAN},
                             {"typical", FIELD_TEXT, .list_up_to = ANY_LENGTH},
                             {0}};

static json_t *role_json(uint32_t id, const Role *role, bool isolated, const Ids *ids) {
    json_t *typical = json_array();
    for (size_t i = 0; i < ROLE_TYPICAL_MEMBERS && role->typical[i] != NO_VERTEX; i++) {
        Text name = strings_at(&ids->names, role->typical[i]);
        json_array_append_new(typical, json_stringn(name.data, name.size));
    }
    return json_pack("{si si sb so}", "id", (int)id, "size", (int)role->size, "isolated", isolated, "typical", typical);
}

static json_t *role_level_json(const RoleLevel *level, const Ids *ids) {
    json_t *roles = json_array();
    for (uint32_t role = 0; role < level->graph.count; role++) {
        json_array_append_new(roles, role_json(role, &level->graph.roles[role], false, ids));
    }
    Role isolated = {.size = level->roles.tree.isolated};
    uint32_t vertex = 0;
    for (size_t i = 0; isolated.size && i < ROLE_TYPICAL_MEMBERS; i++) {
        while (vertex < ids->names.count && level->roles.group[vertex] != NO_GROUP) {
            vertex++;
        }
        isolated.typical[i] = vertex < ids->names.count ? vertex++ : NO_VERTEX;
    }
    if (isolated.size) {
        json_array_append_new(roles, role_json(level->graph.count, &isolated, true, ids));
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
    encode_json_value(owner_keep(subject->owner, role_level_json(level, &subject->ids)), opening);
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
