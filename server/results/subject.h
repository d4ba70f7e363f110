// A graph or a job's result, opened to answer one question. It knows nothing of HTTP or the store, so the daemon and
// `orrery run` answer with the same code. What its functions return lasts as long as the answer.
#pragma once

#include "core/graph/graph.h"
#include "server/base/owner.h"
#include "server/tables/table.h"

typedef struct JobType JobType;

typedef struct Subject Subject;
struct Subject {
    Run *run;
    Owner *owner;
    const json_t *query, *body; // resolved

    BundleOpener *open;
    void *source;
    json_t *(*list_attributes)(const Subject *subject); // not called if `attributes` is set
    json_t *attributes; // an object from name to bundle, once some part of the answer has asked for it

    int64_t graph_id;
    int64_t earlier_version; // that of a job whose graph has changed since; otherwise 0
    Bundle *graph;
    Ids ids;
    const JobType *type; // with `result`, NULL for a graph's own results
    Bundle *result;
    Subject *other; // the job on the same graph that the query names, or NULL

    // The answer: a table, or a document, which is `text` unless something will `produce` it.
    Table *table;
    Buffer *text;
    Producer *produce;
    void *producer;
};

Bundle *subject_bundle(Subject *subject, int64_t id);

// Sets `graph` and `ids`.
bool subject_open_graph(Subject *subject, int64_t bundle);

// The vertex whose id is in this parameter.
bool subject_vertex(const Subject *subject, const char *parameter, uint32_t *out);

// The number in this parameter, which names one of `count` of a `kind`, such as "role". 0 if it is absent.
bool subject_member(const Subject *subject, const char *parameter, const char *kind, uint32_t count, uint32_t *out);

json_t *subject_attributes(Subject *subject);

// NULL, and a refusal, if there is none of that name.
Bundle *subject_open_attribute(Subject *subject, const char *name);

// Splits `attribute:value`, which this parameter gave, and returns the name. NULL, and a refusal, if it has no colon.
const char *subject_condition(Subject *subject, const char *parameter, const char *condition, const char **value);

// Narrows the table, which is of vertices, to those that contain the query's "q", if it has one.
bool subject_keep_sought(Subject *subject);

// The values of all the attributes.
bool subject_load_attributes(Subject *subject, Attributes *out);

// An object whose keys are the names in the query's "attributes", or without that, those of all the attributes.
json_t *subject_attribute_names(Subject *subject);

// Adds those to the table, which is of vertices.
bool subject_add_attributes(Subject *subject);

// Makes this the document. Takes the reference.
bool subject_answer_json(Subject *subject, json_t *json);
