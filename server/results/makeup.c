#include "server/results/makeup.h"

#include "server/types/type.h"

enum { TOP_VALUES = 8, DEFAULT_ATTRIBUTES = 16, QUANTILE_SAMPLE = 256 };
enum { COLUMN_ID, COLUMN_SIZE, COLUMN_LABEL, COLUMN_HUBS, COLUMN_ATTRIBUTES, COLUMN_OTHER };

const Field MAKEUP_HUB[] = {{"id", FIELD_TEXT, .title = "VertexId"},
                            {"label", .kind = FIELD_TEXT},
                            {"degree", FIELD_INTEGER, .help = "Edges in and out; a loop counts twice."},
                            {0}};

static const Field NUMBERS[] = {
    {"count", FIELD_INTEGER, .help = "Members with a number."},
    {"min", .kind = FIELD_NUMBER},
    {"max", .kind = FIELD_NUMBER},
    {"mean", .kind = FIELD_NUMBER},
    {"quantiles", FIELD_NUMBER, "At 5%, 50% and 95%, of up to 256 members.", .list_up_to = 3},
    {0},
};

const Field MAKEUP_CENSUS[] = {
    {"", FIELD_OBJECT,
     .members = FIELDS(CENSUS_FIELDS(FIELD_TEXT), {"numbers", FIELD_OBJECT, .members = NUMBERS, .optional = true})},
    {0}};

typedef struct {
    const Members *groups;
    uint32_t first;
    Ids ids;
    const uint32_t *degrees;
    const Categories *names; // of the hubs; may be NULL
    uint32_t *counts;
    Categories other; // another job's groups, as codes with no text
    json_t *cell;
} Makeup;

static Cell hold(Makeup *makeup, json_t *json) {
    json_decref(makeup->cell);
    makeup->cell = json;
    return (Cell){.type = CELL_JSON, .json = json};
}

static void makeup_free(void *makeup) {
    hold(makeup, NULL);
}

static json_t *text_json(Text text) {
    return json_stringn_nocheck(text.data, text.size);
}

static json_t *hubs_of(const Makeup *makeup, Members members) {
    Ranked hubs[CENSUS_HUBS];
    uint32_t count = census_of_hubs(members, makeup->degrees, CENSUS_HUBS, hubs);
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++) {
        json_t *id = text_json(strings_at(&makeup->ids.names, hubs[i].key));
        json_t *label = text_json(vertex_name(&makeup->ids, makeup->names, hubs[i].key));
        json_array_append_new(list,
                              json_pack("{so so sI}", "id", id, "label", label, "degree", (json_int_t)hubs[i].count));
    }
    return list;
}

static Cell group_cell(const Column *column, Row row) {
    Makeup *makeup = column->context;
    switch (column->part) {
    case COLUMN_ID:
        return INTEGER_CELL(makeup->first + row.index);
    case COLUMN_SIZE:
        return INTEGER_CELL(makeup->groups[row.index].count);
    case COLUMN_LABEL:
        return makeup->names ? TEXT_CELL(text_of(makeup->names->name)) : NULL_CELL;
    default:
        return hold(makeup, hubs_of(makeup, makeup->groups[row.index]));
    }
}

typedef struct {
    Makeup *makeup;
    const Categories *attribute;
} Question;

static json_t *numbers_json(const Categories *attribute, Members members, Range range) {
    double sample[QUANTILE_SAMPLE] = {range.mean}; // stands in if every member sampled has a mark such as NA
    size_t size = categories_sample(attribute, members, range.count, sample, QUANTILE_SAMPLE);
    size_t last = size ? size - 1 : 0;
    return json_pack("{sI sf sf sf s[fff]}", "count", (json_int_t)range.count, "min", range.min, "max", range.max,
                     "mean", range.mean, "quantiles", sample[last / 20], sample[last / 2], sample[last - last / 20]);
}

static Cell census_cell(const Column *column, Row row) {
    const Question *question = column->context;
    const Strings *values = &question->attribute->values;
    Members members = question->makeup->groups[row.index];
    uint32_t room = question->attribute == &question->makeup->other ? CENSUS_MAX_TOP : TOP_VALUES;
    Census census = census_of_values(members, question->attribute, room, question->makeup->counts);
    json_t *top = json_array();
    for (uint32_t i = 0; i < census.length; i++) {
        Ranked entry = census.top[i];
        json_t *value = values->count ? text_json(strings_at(values, entry.key)) : json_integer(entry.key);
        json_array_append_new(top, json_pack("{so sI}", "value", value, "count", (json_int_t)entry.count));
    }
    json_t *numbers = census.numeric ? numbers_json(question->attribute, members, census.range) : NULL;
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

static bool add_other_job(Subject *subject, const char *name, Makeup *makeup) {
    Groups other;
    uint32_t *codes = scratch_alloc(&subject->table->scratch, subject->ids.names.count, sizeof *codes);
    if (!codes || !subject->other->type->groups(subject->other, &other)) {
        return false;
    }
    for (const Members *group = makeup->groups; group < makeup->groups + subject->table->total; group++) {
        for (uint32_t i = 0; i < group->count; i++) {
            codes[group->vertices[i]] = other.of(other.context, group->vertices[i]);
        }
    }
    makeup->other = (Categories){name, .codes = codes};
    return add_question(subject->table, NULL, (Question){makeup, &makeup->other});
}

bool makeup_make(Subject *subject, const Field *columns, const Members *groups, uint32_t first, uint32_t count) {
    Table *table = subject->table;
    Makeup *makeup = owner_alloc(subject->owner, sizeof *makeup, makeup_free);
    if (!makeup) {
        return false;
    }
    *makeup = (Makeup){groups,
                       first,
                       subject->ids,
                       derived_degrees(subject),
                       derived_label(subject),
                       .counts = scratch_zeroed(&table->scratch, subject->ids.names.count, sizeof(uint32_t))};
    table->total = count;
    table->has_attributes = true;
    for (size_t part = 0; part < COLUMN_ATTRIBUTES; part++) {
        table_add(table, (Column){columns[part].name, group_cell, makeup, .part = part});
    }
    if (!run_ok(subject->run) || (subject->other && !add_other_job(subject, columns[COLUMN_OTHER].name, makeup))) {
        return false;
    }
    json_t *wanted = subject_attribute_names(subject);
    const char *name = NULL;
    json_t *unused = NULL;
    size_t room = json_has(subject->query, ATTRIBUTES_GROUP) ? SIZE_MAX : DEFAULT_ATTRIBUTES;
    json_object_foreach(wanted, name, unused) {
        if (room-- == 0) {
            break;
        }
        const Categories *attribute = derived_categories(subject, name);
        if (!attribute || !add_question(table, ATTRIBUTES_GROUP, (Question){makeup, attribute})) {
            return false;
        }
    }
    return run_ok(subject->run);
}
