// One JSON object a line on standard error, so users' text can never start a line of its own.
#pragma once

#include <jansson.h>

// Adds the time, `level` and `event` to `fields`, and takes the reference.
void log_event(const char *level, const char *event, json_t *fields);
