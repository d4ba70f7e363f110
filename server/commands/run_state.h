// What one `orrery run` leaves for the next to align to: its graph and its result, in the file <type>.state. It is one
// file, so that a run that is killed leaves either the old state or the new.
#pragma once

#include "server/commands/inputs.h"

// With --align-to, makes the earlier run an input of the plan. "latest" is the run in --out, or none if there is none.
bool run_state_read(Run *run, const Config *config, Plan *plan, Inputs *inputs);

// Writes the state of this run to a file.
bool run_state_write(Run *run, int file, const Plan *plan, const Inputs *inputs, int64_t result);

#define RUN_STATE_SUFFIX ".state"
