#include "server/api/handlers.h"

#include "server/api/subject.h"
#include "server/tables/gne_tables.h"
#include "server/tables/graph_tables.h"

static bool respond_with_column(Request *request, const char *name, bool (*add)(Table *, const char *, Bundle *)) {
    Table *table = request_table(request);
    Subject subject;
    const RoleLevel *roles = NULL;
    if (!subject_result(request, &subject) || !table_of_vertices(table, subject.graph) ||
        !add(table, name, subject.result) || !subject_other_roles(request, &subject, &roles) ||
        (roles && !table_add_role(table, roles))) {
        return false;
    }
    if (request_query(request, "community")) {
        const Hierarchy *tree = table_hierarchy(table, subject.result);
        uint32_t community = 0;
        if (!tree || !subject_community(request, tree, "community", &community) ||
            !table_keep_members(table, tree, community)) {
            return false;
        }
    }
    return respond_vertices(request, &subject);
}

bool get_embedding(Request *request) {
    return respond_with_column(request, "vector", table_add_embedding);
}

bool get_features(Request *request) {
    return respond_with_column(request, "vector", table_add_features);
}

bool get_map(Request *request) {
    return respond_with_column(request, "vector", table_add_map);
}

bool get_membership(Request *request) {
    return respond_with_column(request, "path", table_add_path);
}

typedef struct {
    const Hierarchy *tree;
    uint64_t level;  // UINT64_MAX for any
    uint32_t parent; // NO_COMMUNITY for any
} CommunityFilter;

static bool matches(const void *context, size_t index) {
    const CommunityFilter *filter = context;
    const Community *community = &filter->tree->communities[index];
    return (filter->level == UINT64_MAX || filter->level == community->level) &&
           (filter->parent == NO_COMMUNITY || filter->parent == community->parent);
}

bool get_communities(Request *request) {
    Table *table = request_table(request);
    Subject subject;
    if (!subject_result(request, &subject) || !table_of_communities(table, subject.result)) {
        return false;
    }
    CommunityFilter filter = {table_hierarchy(table, subject.result), UINT64_MAX, NO_COMMUNITY};
    bool filtered = request_query(request, "level") || request_query(request, "parent");
    return filter.tree && query_integer(request, "level", 0, UINT32_MAX, &filter.level) &&
           subject_community(request, filter.tree, "parent", &filter.parent) &&
           (!filtered || table_filter(table, matches, &filter)) && respond_table(request);
}
