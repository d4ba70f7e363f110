// Answering with a list of graphs or jobs, which may change while it is sent.
#pragma once

#include "server/api/context.h"

// Goes on with a listing from the store.
typedef bool Lister(Request *request, Listing *listing);

// Sends a listing as a table with these columns. `complete`, if not NULL, adds to each row.
bool respond_listing(Request *request, Lister *list, const Field *columns,
                     void (*complete)(Request *request, json_t *row));
