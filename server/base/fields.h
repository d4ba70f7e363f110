// A Field declares one named value: a parameter, a column or a member of a reply. Checks, defaults, the echo, --help
// and the OpenAPI description all come from it. A list of them ends with one that has no name.
#pragma once

#include "core/base/text.h"
#include "server/base/json.h"

typedef enum {
    FIELD_BOOLEAN,
    FIELD_INTEGER,
    FIELD_NUMBER,
    FIELD_TEXT,   // one of `choices`, if it has those
    FIELD_OBJECT, // with `members`
    FIELD_MAP,    // an object with any names, whose values are all like members[0]
    FIELD_ANY,    // its reader checks it
    // As a job's parameters, these become its inputs; the last two need a store:
    FIELD_ATTRIBUTE, // the name of one of the graph's attributes
    FIELD_JOB,       // the id of a successful job, whose type is among `choices`, or LATEST_JOB
    FIELD_GRAPH,     // the name of a stored graph
} FieldKind;

typedef struct Field Field;
struct Field {
    const char *name;
    FieldKind kind;
    const char *help;
    const char *fallback; // the default as JSON; a parameter without one is null by default, unless it is `required`
    double low, high;     // inclusive; a `high` of 0 is no bound
    const char *const *choices;
    const Field *members;
    const char *title;   // if set, a shape in schema/shapes.c describes the value
    uint32_t list_up_to; // if not 0, the value is an array of such values
    bool above_low : 1, below_high : 1;
    bool required : 1;               // of a parameter
    bool nullable : 1, optional : 1; // of a reply's member: it may be null, or absent
};

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define FIELDS(...) ((const Field[]){__VA_ARGS__, {0}})
#define LATEST_JOB "latest"
#define ANY_LENGTH UINT32_MAX
#define SEED_FIELD \
    { "seed", FIELD_INTEGER, "Equal seeds give equal bytes.", "0", .high = 0x1p53 }

// NULL if there is none, or no list.
const Field *field_find(const Field *fields, const char *name);

// `given`, which may be NULL, checked and with every default filled in.
json_t *fields_resolve(Run *run, const Field *fields, const json_t *given);

// The same for flags or a query: an object of texts, whose other members are passed over. A list is JSON, or is
// separated by commas.
json_t *fields_from_text(Run *run, const Field *fields, const json_t *texts);

// Part of a message.
typedef struct {
    char text[400];
} Wording;
Wording wording_extend(Wording wording, const char *format, ...) __attribute__((format(printf, 2, 3)));

// What one value must be, such as "true or false".
Wording field_describe(const Field *field);

// The names of a list, and a list of choices, for a message.
Wording fields_listed(const Field *fields);
Wording choices_listed(const char *const *choices);

// The position of a resolved choice in its list.
int fields_choice(const Field *fields, const json_t *values, const char *name);

// The position of `word` in a list ended by NULL, or -1.
int choice_index(const char *const *choices, const char *word);
