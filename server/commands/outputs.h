// The files that `orrery run` writes. Each takes its name only once it is whole.
#pragma once

#include "server/commands/inputs.h"

// <table>.csv for each table of the result, which is one of the bundles in `inputs`.
bool outputs_write_tables(Run *run, const Config *config, const Plan *plan, Inputs *inputs, int64_t result);

// summary.json
bool outputs_write_summary(Run *run, const Config *config, const json_t *summary);
