// A list of Param is the one specification of a job's or a generator's parameters: validation, defaults and the
// echoed values all come from it.
#pragma once

#include "core/base/run.h"
#include "server/base/json.h"

typedef enum {
    PARAM_BOOLEAN,
    PARAM_INTEGER,
    PARAM_NUMBER,
    PARAM_CHOICE,
    PARAM_ATTRIBUTE, // the name of one of the graph's attributes, whose values become an input of the job
    PARAM_JOB,       // the id of a successful job of the same type, whose result and graph become inputs
    PARAM_ANY,       // its reader checks it
} ParamKind;

typedef struct {
    const char *name; // NULL ends the list
    ParamKind kind;
    const char *fallback;       // the default as JSON; NULL lets the value be null, and makes that the default
    double low, high;           // inclusive
    const char *const *choices; // ended by NULL
    uint32_t list_up_to;        // if not 0, the value is an array of such values
    bool above_low, below_high; // make the bounds exclusive
} Param;

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define PARAM_SEED \
    { "seed", PARAM_INTEGER, "0", .low = 0, .high = 0x1p53 }

// `given`, which may be NULL, checked and with every default filled in.
json_t *params_resolve(Run *run, const Param *spec, const json_t *given);

// What one value must be, such as "true or false".
enum { PARAM_PHRASE_SIZE = 400 };
void param_describe(const Param *param, char out[PARAM_PHRASE_SIZE]);

// The position of a resolved choice in its list.
int params_choice(const Param *spec, const json_t *params, const char *name);

// The position of `word` in a list ended by NULL, or -1.
int choice_index(const char *const *choices, const char *word);

// Refuses members of `object` that are not in `known`, and names those.
bool params_check_names(Run *run, const json_t *object, const char *const *known);
