// Answering with a table.
#pragma once

#include "server/api/context.h"
#include "server/tables/encode.h"

// Sends the request's table in the form asked for, after ?fields=, ?limit= and ?offset=.
bool respond_table(Request *request);

// Sends the whole table as the last member of an object. `opening` is the JSON up to that member's value.
bool respond_table_inside(Request *request, const char *opening);

// Sends one row of the table as an object.
bool respond_row(Request *request, size_t index);

// Fills a listing from the store.
typedef bool Lister(Request *request, Listing *listing);

// Sends a listing as a table with these columns, a list ended by NULL. `complete`, if not NULL, adds to each row.
bool respond_listing(Request *request, Lister *list, const char *const *columns,
                     void (*complete)(Request *request, json_t *row));
