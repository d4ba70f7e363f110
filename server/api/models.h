// The graph generators, driven by JSON.
#pragma once

#include "core/io/read.h"
#include "server/base/params.h"

extern const Param HIERARCHICAL_MODEL_PARAMS[], ROLES_MODEL_PARAMS[];

// `request` is {"model", ...its parameters}. The reading echoes them with the defaults filled in.
bool model_generate(Run *run, const json_t *request, ReadGraph *out);
