// The table of vertices that sorts and filters, for a graph alone or with the groups that its jobs found.
#pragma once

#include "server/tables/order.h"
#include "server/types/type.h"

#define ROSTER_HELP "The vertices with their degrees, groups and attributes, filtered and sorted"
#define ROSTER_DEGREE \
    { "degree", FIELD_INTEGER, .help = "Edges in and out; a loop counts twice." }

enum { ROSTER_MAX_CONDITIONS = 32, ROSTER_MAX_IDS = 1000 };

// clang-format off
#define ROSTER_FILTERS                                                                                                 \
    {"ids", FIELD_TEXT, "Only these vertices, if the graph has them.", .title = "VertexId", .list_up_to = ROSTER_MAX_IDS},                  \
    {"q", FIELD_TEXT, .help = "Only vertices whose id or attribute has this text, as in `search`."},                   \
    {"where", FIELD_TEXT, "Each as `attribute:value`; with no value, those that lack one. Send a JSON list if any has " \
     "a comma.", .list_up_to = ROSTER_MAX_CONDITIONS},                                                                 \
    {"min", FIELD_TEXT, "Each as `attribute:number`: at least this.", .list_up_to = ROSTER_MAX_CONDITIONS},            \
    {"max", FIELD_TEXT, "Each as `attribute:number`: at most this.", .list_up_to = ROSTER_MAX_CONDITIONS},             \
    {"min_degree", FIELD_INTEGER, .help = "At least this many edges."},                                                \
    {"max_degree", FIELD_INTEGER, .help = "At most this many."}
#define ROSTER_ORDER                                                                                                   \
    {"order", FIELD_TEXT, "A column, or `attribute:NAME`; with `-` before it, falling. Missing values come last.",     \
     .fallback = "\"id\""}
#define ROSTER_ROLE {"role", FIELD_INTEGER, .help = "Only this role."}
// clang-format on

// A column of groups. The vertices whose group is NO_VERTEX are left out.
typedef struct {
    const char *name;
    Groups groups;
    const json_t *only; // the one group to keep, if it is a number
} Facet;

// The getter of a column whose context is a Groups.
Cell groups_cell(const Column *column, Row row);

// Narrows a table of all vertices by ROSTER_FILTERS and by the facets, of which the last has no name.
bool roster_filter(Subject *subject, const Facet *facets);

// Filters and sorts it, and adds the degree, the facets and the attributes. The facets must last as long as the answer.
bool roster_make(Subject *subject, const Facet *facets);
