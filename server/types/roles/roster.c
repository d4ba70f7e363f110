// The table of vertices and the cross-table, by role.
#include "server/types/roles/parts.h"

#include "server/results/crosstab.h"

static const Facet *find_facets(Subject *subject) {
    Facet *facets = scratch_zeroed(&subject->table->scratch, 2, sizeof *facets);
    if (facets) {
        facets[0] = (Facet){"role", .only = json_object_get(subject->query, "role")};
    }
    return facets && subject->type->groups(subject, &facets[0].groups) ? facets : NULL;
}

static bool make_table(Subject *subject, const Field *columns) {
    (void)columns;
    const Facet *facets = find_facets(subject);
    return facets && roster_make(subject, facets);
}

const Result ROLES_TABLE = {"table",
                            RESULT_VERTICES,
                            ROSTER_HELP,
                            make_table,
                            FIELDS(ROSTER_DEGREE, {"role", .kind = FIELD_INTEGER}),
                            FIELDS(COUNT_QUERY, ROSTER_ROLE, ROSTER_FILTERS, ROSTER_ORDER),
                            .title = "VertexTable"};

static bool make_crosstab(Subject *subject, const Field *members) {
    (void)members;
    const Facet *facets = find_facets(subject);
    return facets && crosstab_make(subject, facets, &facets[0].groups);
}

const Result ROLES_CROSSTAB = {"crosstab",         RESULT_DOCUMENT,  CROSSTAB_HELP,
                               make_crosstab,      CROSSTAB_MEMBERS, FIELDS(CROSSTAB_QUERY, COUNT_QUERY, ROSTER_ROLE),
                               .title = "Crosstab"};
