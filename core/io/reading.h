// The record of how a file was understood. Text is stored as an excerpt, so any bytes will do.
#pragma once

#include "core/base/text.h"

#include <jansson.h>

// Owns `value`, whose absence is a failure of memory.
bool reading_set(Run *run, json_t *reading, const char *key, json_t *value);
bool reading_text(Run *run, json_t *reading, const char *key, Text value);
// Records nothing for 0.
bool reading_count(Run *run, json_t *reading, const char *key, uint64_t count);
// Adds to the list of columns and fields that were not used, unless the list has it or is long already.
bool reading_ignore(Run *run, json_t *reading, Text name);
