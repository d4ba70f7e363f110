// Answering with a table.
#pragma once

#include "server/api/context.h"
#include "server/tables/encode.h"

// For the request's table, in the form asked for. `query` has the PAGE_FIELDS, resolved.
Encoder *table_encoder(Request *request, const json_t *query);

// Sends that table.
bool respond_table(Request *request, const json_t *query);
