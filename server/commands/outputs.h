// The files that `orrery run` writes: <table>.csv for each result that it saves, and summary.json.
#pragma once

#include "server/commands/inputs.h"

// `result` is one of the bundles in `inputs`.
bool outputs_write(Run *run, const Config *config, const Plan *plan, Inputs *inputs, int64_t result,
                   const json_t *summary);
