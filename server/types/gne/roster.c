// The table of vertices and the cross-table, by the parts of one community and by another job's roles.
#include "server/types/gne/parts.h"

#include "core/base/util.h"
#include "server/results/crosstab.h"

enum { FACET_COMMUNITY, FACET_ROLE, FACETS };

// For each member of the query's community, the child of it that holds the member. In a leaf, that is the leaf itself.
static const uint32_t *find_parts(Subject *subject) {
    uint32_t id = 0, vertices = subject->ids.names.count;
    const Galaxy *galaxy = gne_load(subject, "community", &id);
    uint32_t *parts = galaxy ? scratch_alloc(&subject->table->scratch, vertices, sizeof *parts) : NULL;
    if (!parts) {
        return NULL;
    }
    memset(parts, 0xFF, vertices * sizeof *parts);
    const Community *community = &galaxy->tree.communities[id];
    uint32_t first = community->child_count ? community->first_child : id;
    for (uint32_t part = first; part < first + MAX(community->child_count, 1); part++) {
        Members members = community_members(&galaxy->tree, part);
        for (uint32_t i = 0; i < members.count; i++) {
            parts[members.vertices[i]] = part;
        }
    }
    return parts;
}

static const Facet *find_facets(Subject *subject) {
    const uint32_t *parts = find_parts(subject);
    Facet *facets = parts ? scratch_zeroed(&subject->table->scratch, FACETS + 1, sizeof *facets) : NULL;
    if (!facets) {
        return NULL;
    }
    facets[FACET_COMMUNITY] = (Facet){"community", .groups = {number_at, parts}};
    if (subject->other) {
        facets[FACET_ROLE] = (Facet){"role", .only = json_object_get(subject->query, "role")};
        return subject->other->type->groups(subject->other, &facets[FACET_ROLE].groups) ? facets : NULL;
    }
    return facets;
}

static bool has_roles_if(const Subject *subject, bool needed) {
    return !needed || subject->other || run_fail(subject->run, ERROR_INVALID, "name the job of the roles with \"by\"");
}

// clang-format off
#define FACET_QUERY                                                                                                    \
    {"community", FIELD_INTEGER, "Only this community's members, grouped by its children.", .fallback = "0"},          \
    {"by", FIELD_JOB, "A roles job on the same version of the graph.", .choices = CHOICES("roles")},                   \
    ROLE_COUNT_QUERY, ROSTER_ROLE
// clang-format on

static bool make_table(Subject *subject, const Field *columns) {
    (void)columns;
    const Facet *facets = has_roles_if(subject, json_has(subject->query, "role")) ? find_facets(subject) : NULL;
    return facets && roster_make(subject, facets);
}

const Result GNE_TABLE = {
    "table",
    RESULT_VERTICES,
    ROSTER_HELP,
    make_table,
    FIELDS(ROSTER_DEGREE,
           {"community", FIELD_INTEGER, .help = "The child of the query's community that holds it, or else that leaf."},
           {"role", FIELD_INTEGER, "With `by`.", .optional = true}),
    FIELDS(FACET_QUERY, ROSTER_FILTERS, ROSTER_ORDER),
    .title = "VertexTable"};

static const Field CROSSTAB[] = {{"rows", FIELD_TEXT, "What the groups are.", "\"community\"",
                                  .choices = CHOICES([FACET_COMMUNITY] = "community", [FACET_ROLE] = "role")},
                                 CROSSTAB_QUERY,
                                 FACET_QUERY,
                                 {0}};

static bool make_crosstab(Subject *subject, const Field *members) {
    (void)members;
    int rows = fields_choice(CROSSTAB, subject->query, "rows");
    bool needs_roles = rows == FACET_ROLE || json_has(subject->query, "role");
    const Facet *facets = has_roles_if(subject, needs_roles) ? find_facets(subject) : NULL;
    return facets && crosstab_make(subject, facets, &facets[rows].groups);
}

const Result GNE_CROSSTAB = {"crosstab",       RESULT_DOCUMENT, CROSSTAB_HELP,      make_crosstab,
                             CROSSTAB_MEMBERS, CROSSTAB,        .title = "Crosstab"};
