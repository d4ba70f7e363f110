#include "server/tables/makeup.h"

enum { TOP_VALUES = 8 };

static Members members_at(const Makeup *makeup, Row row) {
    uint32_t id = makeup->first + (uint32_t)row.index;
    return makeup->tree ? community_members(makeup->tree, id) : makeup->roles[id];
}

static Cell hold(Makeup *makeup, json_t *json) {
    json_decref(makeup->cell);
    makeup->cell = json;
    return (Cell){.type = CELL_JSON, .json = json};
}

void makeup_free(void *makeup) {
    hold(makeup, NULL);
}

static json_t *text_json(Text text) {
    return json_stringn_nocheck(text.data, text.size);
}

static Cell id_cell(const Column *column, Row row) {
    return INTEGER_CELL(((const Makeup *)column->context)->first + row.index);
}

static Cell size_cell(const Column *column, Row row) {
    return INTEGER_CELL(members_at(column->context, row).count);
}

static Cell label_cell(const Column *column, Row row) {
    (void)row;
    const Categories *names = ((const Makeup *)column->context)->names;
    return names ? TEXT_CELL(text_of(names->name)) : NULL_CELL;
}

static Cell hubs_cell(const Column *column, Row row) {
    Makeup *makeup = column->context;
    Ranked hubs[CENSUS_HUBS];
    uint32_t count = census_of_hubs(members_at(makeup, row), makeup->degrees, CENSUS_HUBS, hubs);
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++) {
        json_t *id = text_json(strings_at(&makeup->ids.names, hubs[i].key));
        json_t *label = text_json(vertex_name(&makeup->ids, makeup->names, hubs[i].key));
        json_array_append_new(list,
                              json_pack("{so so sI}", "id", id, "label", label, "degree", (json_int_t)hubs[i].count));
    }
    return hold(makeup, list);
}

typedef struct {
    Makeup *makeup;
    const Categories *attribute;
} Question;

static Cell census_cell(const Column *column, Row row) {
    const Question *question = column->context;
    const Strings *values = &question->attribute->values;
    Census census =
        census_of_values(members_at(question->makeup, row), question->attribute, TOP_VALUES, question->makeup->counts);
    json_t *top = json_array();
    for (uint32_t i = 0; i < census.length; i++) {
        Ranked entry = census.top[i];
        json_t *value = values->count ? text_json(strings_at(values, entry.key)) : json_integer(entry.key);
        json_array_append_new(top, json_pack("{so sI}", "value", value, "count", (json_int_t)entry.count));
    }
    Range range = census.range;
    json_t *numbers =
        census.numeric ? json_pack("{sf sf sf}", "min", range.min, "max", range.max, "mean", range.mean) : NULL;
    return hold(question->makeup, json_pack("{sI sI so so*}", "distinct", (json_int_t)census.distinct, "missing",
                                            (json_int_t)census.missing, "top", top, "numbers", numbers));
}

static bool add_question(Table *table, const char *group, Question question) {
    Question *kept = scratch_alloc(&table->scratch, 1, sizeof *kept);
    if (kept) {
        *kept = question;
    }
    return kept && table_add(table, (Column){question.attribute->name, census_cell, kept, .group = group});
}

bool table_of_makeup(Table *table, Makeup *makeup) {
    makeup->counts = scratch_zeroed(&table->scratch, makeup->ids.names.count, sizeof *makeup->counts);
    table->total = makeup->count;
    table->has_attributes = true;
    return makeup->counts && table_add(table, (Column){"id", id_cell, .context = makeup}) &&
           table_add(table, (Column){"size", size_cell, .context = makeup}) &&
           table_add(table, (Column){"label", label_cell, .context = makeup}) &&
           table_add(table, (Column){"hubs", hubs_cell, .context = makeup}) &&
           (!makeup->other_roles.codes || add_question(table, NULL, (Question){makeup, &makeup->other_roles}));
}

bool table_add_census(Table *table, Makeup *makeup, const Categories *attribute) {
    return add_question(table, ATTRIBUTES_GROUP, (Question){makeup, attribute});
}
