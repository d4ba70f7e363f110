// One JSON object a line on standard error, so users' text can never start a line of its own.
#pragma once

#include "core/base/run.h"

#include <jansson.h>

// Adds the time, `level` and `event` to `fields`, and takes the reference. Never waits: a line that cannot be written,
// or that finds a long backlog, is dropped and counted.
void log_event(const char *level, const char *event, json_t *fields);
uint64_t log_dropped(void);

// Waits a moment at most for the backlog to be written. Exiting does this too.
void log_flush(void);

// For something that is tried again and again: logs <subject>_ready or <subject>_unavailable when the outcome changes.
typedef struct {
    bool known;
    char message[ERROR_MESSAGE_SIZE];
} LogState;

void log_state(LogState *state, const char *subject, const Run *outcome);
