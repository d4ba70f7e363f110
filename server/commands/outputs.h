// The files that `orrery run` writes: <table>.csv for each result that it saves, and summary.json. An earlier run's
// files stay until all of the new ones are whole.
#pragma once

#include "server/commands/inputs.h"

// `result` is one of the bundles in `inputs`.
bool outputs_write(Run *run, const Config *config, const Plan *plan, Inputs *inputs, int64_t result,
                   const json_t *summary);
