// One JSON object a line on standard error, so users' text can never start a line of its own.
#pragma once

#include "core/base/run.h"

#include <jansson.h>

// Adds the time, `level` and `event` to `fields`, and takes the reference.
void log_event(const char *level, const char *event, json_t *fields);

// For something that is tried again and again: logs <subject>_ready or <subject>_unavailable when the outcome changes.
typedef struct {
    bool known;
    char message[ERROR_MESSAGE_SIZE];
} LogState;

void log_state(LogState *state, const char *subject, const Run *outcome);
