#include "server/results/roster.h"

#include "core/io/number.h"
#include "server/results/derived.h"
#include "server/tables/search.h"

#include <math.h>

static const Field DEGREE = ROSTER_DEGREE;
static const char BY_ATTRIBUTE[] = "attribute:";

// Each of these clears the marks of the vertices that fail one condition.
typedef bool Sift(Subject *subject, const Categories *attribute, const char *value, const char *parameter, bool *marks);

static bool sift_by_value(Subject *subject, const Categories *attribute, const char *value, const char *parameter,
                          bool *marks) {
    (void)parameter;
    Text wanted = text_of(value);
    const Ranks *ranks = wanted.size ? NULL : derived_ranks(subject, attribute);
    for (uint32_t vertex = 0; vertex < attribute->vertex_count; vertex++) {
        uint32_t code = categories_code(attribute, vertex);
        marks[vertex] &= ranks ? vertex_rank(attribute, ranks, vertex) == NO_VERTEX
                               : code != NO_VERTEX && text_equal(strings_at(&attribute->values, code), wanted);
    }
    return run_ok(subject->run);
}

static bool sift_by_bound(Subject *subject, const Categories *attribute, const char *value, const char *parameter,
                          bool *marks) {
    double bound = 0, number = 0;
    if (!number_parse(text_of(value), DECIMAL_POINT, &bound) || isnan(bound)) {
        return run_fail(subject->run, ERROR_INVALID, "\"%s\" needs a number for %.200s, not \"%.40s\"", parameter,
                        attribute->name, value);
    }
    bool least = strcmp(parameter, "min") == 0;
    for (uint32_t vertex = 0; vertex < attribute->vertex_count; vertex++) {
        marks[vertex] = marks[vertex] && categories_number(attribute, vertex, &number) &&
                        (least ? number >= bound : number <= bound);
    }
    return true;
}

static bool sift_by_each(Subject *subject, const char *parameter, Sift *sift, bool *marks) {
    const json_t *conditions = json_object_get(subject->query, parameter);
    for (size_t i = 0; i < json_array_size(conditions); i++) {
        const char *value = NULL;
        const char *name =
            subject_condition(subject, parameter, json_string_value(json_array_get(conditions, i)), &value);
        const Categories *attribute = name ? derived_categories(subject, name) : NULL;
        if (!attribute || !sift(subject, attribute, value, parameter, marks)) {
            return false;
        }
    }
    return true;
}

static bool sift_by_degree(Subject *subject, bool *marks) {
    json_int_t least = json_get_integer(subject->query, "min_degree");
    json_int_t most =
        json_has(subject->query, "max_degree") ? json_get_integer(subject->query, "max_degree") : UINT32_MAX;
    const uint32_t *degrees = derived_degrees(subject);
    for (uint32_t vertex = 0; degrees && vertex < subject->ids.names.count; vertex++) {
        marks[vertex] &= degrees[vertex] >= least && degrees[vertex] <= most;
    }
    return degrees != NULL;
}

static void sift_by_group(const Facet *facet, uint32_t vertices, bool *marks) {
    json_int_t only = json_is_integer(facet->only) ? json_integer_value(facet->only) : -1;
    for (uint32_t vertex = 0; vertex < vertices; vertex++) {
        uint32_t group = facet->groups.of(facet->groups.context, vertex);
        marks[vertex] &= group != NO_VERTEX && (only < 0 || group == only);
    }
}

static void mark_listed(const Subject *subject, bool *marks) {
    const json_t *ids = json_object_get(subject->query, "ids");
    memset(marks, !json_is_array(ids), subject->ids.names.count);
    for (size_t i = 0; i < json_array_size(ids); i++) {
        uint32_t vertex = ids_find(&subject->ids, text_of(json_string_value(json_array_get(ids, i))));
        if (vertex != NO_VERTEX) {
            marks[vertex] = true;
        }
    }
}

static bool is_marked(const void *marks, size_t vertex) {
    return ((const bool *)marks)[vertex];
}

bool roster_filter(Subject *subject, const Facet *facets) {
    uint32_t vertices = subject->ids.names.count;
    bool *marks = scratch_alloc(&subject->table->scratch, vertices, sizeof *marks);
    if (!marks) {
        return false;
    }
    mark_listed(subject, marks);
    for (const Facet *facet = facets; facet->name; facet++) {
        sift_by_group(facet, vertices, marks);
    }
    return sift_by_degree(subject, marks) && sift_by_each(subject, "where", sift_by_value, marks) &&
           sift_by_each(subject, "min", sift_by_bound, marks) && sift_by_each(subject, "max", sift_by_bound, marks) &&
           table_filter(subject->table, is_marked, marks) && subject_keep_sought(subject);
}

static uint32_t own_number(const void *context, size_t vertex) {
    (void)context;
    return (uint32_t)vertex;
}

typedef struct {
    const Categories *attribute;
    const Ranks *ranks;
} RankedAttribute;

static uint32_t rank_key(const void *context, size_t vertex) {
    const RankedAttribute *ranked = context;
    return vertex_rank(ranked->attribute, ranked->ranks, (uint32_t)vertex);
}

static bool sort_by_attribute(Subject *subject, const char *name, bool falling) {
    RankedAttribute ranked = {.attribute = derived_categories(subject, name)};
    ranked.ranks = ranked.attribute ? derived_ranks(subject, ranked.attribute) : NULL;
    return ranked.ranks && table_order(subject->table, rank_key, &ranked, falling);
}

static bool sort(Subject *subject, const Facet *facets, const uint32_t *degrees) {
    const char *order = json_get_string(subject->query, "order");
    bool falling = order[0] == '-';
    order += falling;
    if (strncmp(order, BY_ATTRIBUTE, strlen(BY_ATTRIBUTE)) == 0) {
        return sort_by_attribute(subject, order + strlen(BY_ATTRIBUTE), falling);
    }
    if (strcmp(order, "id") == 0) {
        return !falling || table_order(subject->table, own_number, NULL, falling);
    }
    if (strcmp(order, DEGREE.name) == 0) {
        return table_order(subject->table, number_at, degrees, falling);
    }
    Wording columns = {"id, degree"};
    for (const Facet *facet = facets; facet->name; facet++) {
        if (strcmp(order, facet->name) == 0) {
            return table_order(subject->table, facet->groups.of, facet->groups.context, falling);
        }
        columns = wording_extend(columns, ", %s", facet->name);
    }
    return run_fail(subject->run, ERROR_INVALID, "\"order\" can be %s or attribute:NAME, not \"%.200s\"", columns.text,
                    order);
}

Cell groups_cell(const Column *column, Row row) {
    const Groups *groups = column->context;
    return INTEGER_CELL(groups->of(groups->context, row.index));
}

static Cell degree_cell(const Column *column, Row row) {
    return INTEGER_CELL(number_at(column->context, row.index));
}

bool roster_make(Subject *subject, const Facet *facets) {
    Table *table = subject->table;
    const uint32_t *degrees = derived_degrees(subject);
    if (!degrees || !roster_filter(subject, facets) || !sort(subject, facets, degrees)) {
        return false;
    }
    table_add(table, (Column){DEGREE.name, degree_cell, .context = (void *)degrees});
    for (const Facet *facet = facets; facet->name; facet++) {
        table_add(table, (Column){facet->name, groups_cell, .context = (void *)&facet->groups});
    }
    return run_ok(subject->run) && (json_has(subject->query, ATTRIBUTES_GROUP) || subject_add_attributes(subject));
}
