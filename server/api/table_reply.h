// Answering with a table, or with a list of graphs or jobs, which may change while it is sent.
#pragma once

#include "server/api/context.h"
#include "server/tables/encode.h"

// For the request's table, in the form asked for. `query` has the PAGE_FIELDS, resolved.
Encoder *table_encoder(Request *request, const json_t *query);

// Sends that table.
bool respond_table(Request *request, const json_t *query);

// listing.c. Sends a listing as a table with these columns. `list` goes on with it from the store, and `complete`, if
// not NULL, adds to each row.
typedef bool Lister(Request *request, Listing *listing);
bool respond_listing(Request *request, Lister *list, const Field *columns,
                     void (*complete)(Request *request, json_t *row));
