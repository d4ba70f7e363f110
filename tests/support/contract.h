// Checks against schema/openapi.json. Each fails the test on a disagreement.
#pragma once

#include <jansson.h>

const json_t *contract_document(void);

// Follows a $ref, if `node` is one.
const json_t *contract_resolve(const json_t *node);

// `target` is the path and query. `body` is NULL unless the reply is JSON.
void contract_check_reply(const char *method, const char *target, long status, const char *media_type,
                          const json_t *body);
