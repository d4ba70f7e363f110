// The graph generators, driven by JSON.
#pragma once

#include "core/io/read.h"
#include "server/base/fields.h"

extern const Field HIERARCHICAL_MODEL_PARAMS[], ROLES_MODEL_PARAMS[];
extern const char *const ROLE_PATTERNS[];

// `request` is {"model", ...its parameters}. The reading echoes them with the defaults filled in.
bool model_generate(Run *run, const json_t *request, ReadGraph *out);
