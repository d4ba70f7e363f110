// The flags of `orrery run` that come from declarations: the options of reading a file, and each type's parameters.
#pragma once

#include <jansson.h>

// An object from each flag to the name of its field.
json_t *run_flags_list(void);

void run_flags_print(FILE *out);

// One line of --help. `value` and `fallback` may be NULL.
void flag_print(const char *name, const char *value, const char *help, const char *fallback, FILE *out);
