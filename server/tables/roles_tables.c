#include "server/tables/roles_tables.h"

#include "core/base/sort.h"
#include "server/data/roles_bundle.h"

static void *copy_into(Scratch *scratch, const void *data, size_t count, size_t size) {
    void *copy = scratch_alloc(scratch, count, size);
    return copy && count ? memcpy(copy, data, count * size) : copy;
}

const RoleLevel *table_role_level(Table *table, Bundle *result, uint32_t count) {
    Scratch *scratch = &table->scratch;
    RoleLevel *level = scratch_alloc(scratch, 1, sizeof *level);
    if (!level || !roles_load(result, &level->roles)) {
        return NULL;
    }
    const RoleTree *tree = &level->roles.tree;
    if (count > tree->groups) {
        run_record(scratch->run, ERROR_INVALID, 0,
                   "\"count\" can be at most this job's max_count, %u; submit a job with more \"roles\"", tree->groups);
        return NULL;
    }
    RoleGraph cut;
    if (!role_graph_cut(scratch->run, tree, count ? count : tree->count, &cut)) {
        return NULL;
    }
    level->graph = (RoleGraph){
        .count = cut.count,
        .role_of_group = copy_into(scratch, cut.role_of_group, tree->groups, sizeof *cut.role_of_group),
        .roles = copy_into(scratch, cut.roles, cut.count, sizeof *cut.roles),
        .links = copy_into(scratch, cut.links, (size_t)cut.count * cut.count, sizeof *cut.links),
    };
    role_graph_free(&cut);
    return run_ok(scratch->run) ? level : NULL;
}

static Cell role_cell(const Column *column, Row row) {
    return INTEGER_CELL(role_of(column->context, row.index));
}

static Cell confidence_cell(const Column *column, Row row) {
    const RoleLevel *level = column->context;
    bool chosen = level->graph.count == level->roles.tree.count;
    return chosen ? (Cell){.type = CELL_FLOAT, .real = level->roles.confidence[row.index]} : NULL_CELL;
}

bool table_add_role(Table *table, const RoleLevel *level) {
    return table_add(table, (Column){"role", role_cell, .context = (void *)level});
}

bool table_add_roles(Table *table, const RoleLevel *level) {
    return table_add_role(table, level) &&
           table_add(table, (Column){"confidence", confidence_cell, .context = (void *)level});
}

bool table_order_by_confidence(Table *table, const RoleLevel *level) {
    Run *run = table->scratch.run;
    if (level->graph.count != level->roles.tree.count) {
        return run_fail(run, ERROR_INVALID, "only the job's own %u roles have confidences; leave out \"count\"",
                        level->roles.tree.count);
    }
    uint32_t *vertices = scratch_alloc(&table->scratch, table->total, sizeof *vertices);
    uint32_t *keys = memory_alloc(run, table->total, sizeof *keys);
    for (size_t i = 0; vertices && keys && i < table->total; i++) {
        vertices[i] = table->selection ? table->selection[i] : (uint32_t)i;
        memcpy(&keys[i], &level->roles.confidence[vertices[i]], sizeof *keys); // a positive float's bits rise with it
    }
    bool ok = vertices && keys && order_by_keys(run, keys, vertices, table->total);
    table->selection = vertices;
    memory_free(keys);
    return ok;
}

bool table_add_factors(Table *table, const char *name, Bundle *result) {
    return table_add(table, vector_column(name, table_cursor(table, result, "factors"), CELL_DOUBLES));
}

enum { LINK_FROM, LINK_TO, LINK_WEIGHT, LINK_DENSITY, LINK_LIFT, LINK_PRESENT, LINK_FIELDS };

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

bool table_of_role_links(Table *table, const RoleLevel *level) {
    static const char *const NAMES[LINK_FIELDS] = {"from", "to", "weight", "density", "lift", "present"};
    table->total = (size_t)level->graph.count * level->graph.count;
    for (size_t field = 0; field < LINK_FIELDS; field++) {
        table_add(table, (Column){NAMES[field], link_cell, (void *)&level->graph, .part = field});
    }
    return run_ok(table->scratch.run);
}

static json_t *role_json(uint32_t id, const Role *role, bool isolated, const Ids *ids) {
    json_t *typical = json_array();
    for (size_t i = 0; i < ROLE_TYPICAL_MEMBERS && role->typical[i] != NO_VERTEX; i++) {
        Text name = strings_at(&ids->names, role->typical[i]);
        json_array_append_new(typical, json_stringn(name.data, name.size));
    }
    return json_pack("{si si sb so}", "id", (int)id, "size", (int)role->size, "isolated", isolated, "typical", typical);
}

json_t *role_level_json(const RoleLevel *level, const Ids *ids) {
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
