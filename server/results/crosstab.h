// Counts the vertices of each group by their value of an attribute.
#pragma once

#include "server/results/roster.h"

enum { CROSSTAB_MAX_GROUPS = 1000, CROSSTAB_MAX_VALUES = 50 };

#define CROSSTAB_HELP "The vertices of each group, counted by their value of an attribute"

// clang-format off
#define CROSSTAB_QUERY                                                                                                 \
    {"attribute", FIELD_TEXT, "The one whose values are the columns.", .required = true},                              \
    {"values", FIELD_INTEGER, "At most this many values or ranges.", "12", .low = 1, .high = CROSSTAB_MAX_VALUES},     \
    {"ranges", FIELD_BOOLEAN, "Gather numbers into ranges, if they are too many.", .fallback = "true"},                \
    {"groups", FIELD_INTEGER, "At most this many rows.", "100", .low = 1, .high = CROSSTAB_MAX_GROUPS},                \
    ROSTER_FILTERS
// clang-format on

extern const Field CROSSTAB_MEMBERS[];

// Of the vertices that roster_filter keeps. The rows are the groups of one of the facets.
bool crosstab_make(Subject *subject, const Facet *facets, const Groups *rows);
