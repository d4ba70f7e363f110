// The flags of `orrery run` that come from declarations: the options of reading a file, and each type's parameters.
#pragma once

#include "server/base/fields.h"

// Before each option of reading the table of attributes.
#define TABLE_FLAG_PREFIX "attributes-"

// Sets a job's `target`, since --target is a column of the graph's file.
#define TARGET_FLAG "predict"

// An object from each flag to the name of its field.
json_t *run_flags_list(void);

void run_flags_print(FILE *out);

// The choices of a question that a file with these options raised, if it has any, as flags.
void run_flags_print_choices(const json_t *question, const Field *fields, FILE *out);

// One line of --help. `value` and `fallback` may be NULL.
void flag_print(const char *name, const char *value, const char *help, const char *fallback, FILE *out);
