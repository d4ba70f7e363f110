// A table with a row for each of some groups of vertices, which says what it is made of.
#pragma once

#include "server/results/derived.h"
#include "server/results/result.h"

#define MAKEUP_HELP "What each group of vertices is made of"
#define MAKEUP_QUERY                                                                                                  \
    {ATTRIBUTES_GROUP, FIELD_TEXT, .help = "The attributes to count, separated by commas; by default the first 16."}, \
    {                                                                                                                 \
        "label", FIELD_TEXT,                                                                                          \
            .help = "The attribute that names the hubs; by default `label`, `name` or `title`, or the id."            \
    }

// The members of a count of values, which are of this kind.
#define CENSUS_FIELDS(value_kind)                                                                          \
    {"distinct", .kind = FIELD_INTEGER}, {"missing", FIELD_INTEGER, .help = "Members without a value."}, { \
        "top", FIELD_OBJECT, "Up to 8 values or 18 groups, commonest first.",                              \
            .list_up_to = ANY_LENGTH,                                                                      \
            .members = FIELDS({"value", .kind = (value_kind)}, {"count", .kind = FIELD_INTEGER})           \
    }

extern const Field MAKEUP_HUB[], MAKEUP_CENSUS[];

// A type may follow these with one more, a census of another job's groups.
#define MAKEUP_COLUMNS                                                                                            \
    {"id", FIELD_INTEGER, .help = "Of the group."}, {"size", .kind = FIELD_INTEGER},                              \
        {"label", FIELD_TEXT, "The attribute that names the hubs.", .nullable = true},                            \
        {"hubs", FIELD_OBJECT, "Up to 3 members, best connected first.", .members = MAKEUP_HUB,                   \
         .list_up_to = ANY_LENGTH},                                                                               \
    {                                                                                                             \
        ATTRIBUTES_GROUP, FIELD_MAP, "With `numbers` if the values all are, or are NA.", .members = MAKEUP_CENSUS \
    }

// `groups` has the members of `count` groups, whose ids start at `first`.
bool makeup_make(Subject *subject, const Field *columns, const Members *groups, uint32_t first, uint32_t count);
