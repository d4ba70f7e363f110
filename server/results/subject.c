#include "server/results/subject.h"

#include "server/data/graph_bundle.h"
#include "server/tables/encode.h"
#include "server/tables/graph_tables.h"
#include "server/tables/search.h"

Bundle *subject_bundle(Subject *subject, int64_t id) {
    Bundle *bundle = owner_alloc(subject->owner, sizeof *bundle, bundle_cleanup);
    return bundle && subject->open(subject->source, subject->run, id, bundle) ? bundle : NULL;
}

bool subject_open_graph(Subject *subject, int64_t bundle) {
    subject->graph = subject_bundle(subject, bundle);
    return subject->graph && graph_load_ids(subject->graph, &subject->ids);
}

bool subject_vertex(const Subject *subject, const char *parameter, uint32_t *out) {
    const char *id = json_get_string(subject->query, parameter);
    *out = ids_find(&subject->ids, text_of(id));
    return *out != NO_VERTEX ||
           run_fail(subject->run, ERROR_NOT_FOUND, "the graph has no vertex with the id \"%.200s\"", id);
}

bool subject_member(const Subject *subject, const char *parameter, const char *kind, uint32_t count, uint32_t *out) {
    long long value = json_get_integer(subject->query, parameter);
    *out = (uint32_t)value;
    return value < count || !json_has(subject->query, parameter) ||
           run_fail(subject->run, ERROR_NOT_FOUND, "there is no %s %lld; they go from 0 to %u", kind, value, count - 1);
}

json_t *subject_attributes(Subject *subject) {
    if (!subject->attributes) {
        subject->attributes = owner_keep(subject->owner, subject->list_attributes(subject));
    }
    return subject->attributes;
}

Bundle *subject_open_attribute(Subject *subject, const char *name) {
    if (subject->earlier_version && !json_has(subject_attributes(subject), name)) {
        run_record(subject->run, ERROR_INVALID, 0,
                   "the job is of version %lld of the graph, which has no attribute \"%.200s\"; attributes that came "
                   "after that version need a new job",
                   (long long)subject->earlier_version, name);
        return NULL;
    }
    int64_t id = attribute_find(subject->run, subject_attributes(subject), name);
    return id ? subject_bundle(subject, id) : NULL;
}

// A name and a value may both hold ':', so the name is the shortest beginning that the graph has.
const char *subject_condition(Subject *subject, const char *parameter, const char *condition, const char **value) {
    const char *colon = strchr(condition, ':');
    if (!colon) {
        run_record(subject->run, ERROR_INVALID, 0, "\"%s\" must be an attribute and a value, as in %s=year:1999",
                   parameter, parameter);
        return NULL;
    }
    const char *end = colon;
    while (end && !json_object_getn(subject_attributes(subject), condition, end - condition)) {
        end = strchr(end + 1, ':');
    }
    end = end ? end : colon;
    *value = end + 1;
    return json_string_value(owner_keep(subject->owner, json_stringn_nocheck(condition, end - condition)));
}

bool subject_keep_sought(Subject *subject) {
    const char *sought = json_get_string(subject->query, "q");
    Attributes attributes;
    return !sought || (subject_load_attributes(subject, &attributes) &&
                       table_keep_containing(subject->table, &subject->ids, &attributes, text_of(sought)));
}

bool subject_load_attributes(Subject *subject, Attributes *out) {
    json_t *attributes = subject_attributes(subject);
    *out = (Attributes){scratch_alloc(&subject->table->scratch, json_object_size(attributes), sizeof(Attribute)), 0};
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach(attributes, name, unused) {
        Bundle *values = subject_open_attribute(subject, name);
        if (!out->columns || !values || !attribute_load(values, &out->columns[out->count])) {
            return false;
        }
        out->columns[out->count++].name = (char *)name;
    }
    return run_ok(subject->run);
}

// An object whose keys are the names in a list, each once. A name with a comma in it works if it stands alone.
static json_t *split_names(const char *list, const json_t *attributes) {
    json_t *names = json_object();
    char separator = json_object_get(attributes, list) ? 0 : ',';
    for (Text name; text_next_field(&list, separator, &name);) {
        json_object_setn_new_nocheck(names, name.data, name.size, json_null());
    }
    return names;
}

json_t *subject_attribute_names(Subject *subject) {
    json_t *attributes = subject_attributes(subject);
    const char *names = json_get_string(subject->query, ATTRIBUTES_GROUP);
    return names ? owner_keep(subject->owner, split_names(names, attributes)) : attributes;
}

bool subject_add_attributes(Subject *subject) {
    json_t *wanted = subject_attribute_names(subject);
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach(wanted, name, unused) {
        Bundle *values = subject_open_attribute(subject, name);
        if (!values || !table_add_attribute(subject->table, name, values)) {
            return false;
        }
    }
    subject->table->has_attributes = true;
    return run_ok(subject->run);
}

bool subject_answer_json(Subject *subject, json_t *json) {
    if (!json) {
        return run_fail(subject->run, ERROR_MEMORY, "the machine is out of memory");
    }
    encode_json_value(json, subject->text);
    json_decref(json);
    return buffer_append_byte(subject->text, '\n');
}
