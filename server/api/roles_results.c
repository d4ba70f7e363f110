#include "server/api/handlers.h"

#include "server/api/subject.h"
#include "server/tables/graph_tables.h"

typedef struct {
    const RoleLevel *level;
    uint32_t role;
} RoleFilter;

static bool has_role(const void *context, size_t vertex) {
    const RoleFilter *filter = context;
    return role_of(filter->level, vertex) == filter->role;
}

static bool apply_order(Request *request, const RoleLevel *level) {
    const char *order = request_query(request, "order");
    return !order || (strcmp(order, "confidence") == 0
                          ? table_order_by_confidence(request_table(request), level)
                          : run_fail(&request->run, ERROR_INVALID, "\"order\" can only be \"confidence\""));
}

bool get_roles(Request *request) {
    Table *table = request_table(request);
    Subject subject;
    RoleFilter filter = {.level = subject_role_level(request, &subject)};
    return filter.level && table_of_vertices(table, subject.graph) && table_add_roles(table, filter.level) &&
           subject_role(request, filter.level, "role", &filter.role) &&
           (!request_query(request, "role") || table_filter(table, has_role, &filter)) &&
           apply_order(request, filter.level) && respond_vertices(request, &subject);
}

bool get_factors(Request *request) {
    Subject subject;
    return subject_result(request, &subject) && table_of_vertices(request_table(request), subject.graph) &&
           table_add_factors(request_table(request), "vector", subject.result) && respond_vertices(request, &subject);
}

bool get_role_links(Request *request) {
    Subject subject;
    const RoleLevel *level = subject_role_level(request, &subject);
    return level && table_of_role_links(request_table(request), level) && respond_table(request);
}

bool get_role_graph(Request *request) {
    Subject subject;
    const RoleLevel *level = subject_role_level(request, &subject);
    if (!level || !table_of_role_links(request_table(request), level)) {
        return false;
    }
    Buffer opening = {.run = &request->run};
    buffer_printf(&opening, "{\"directed\":%s,\"roles\":", level->roles.tree.symmetric ? "false" : "true");
    encode_json_value(request_keep(request, role_level_json(level, &subject.ids)), &opening);
    buffer_append_text(&opening, ",\"links\":");
    buffer_append_byte(&opening, 0);
    bool ok = run_ok(&request->run) && respond_table_inside(request, opening.data);
    buffer_free(&opening);
    return ok;
}
