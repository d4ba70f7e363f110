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

// An encoder of the request's table in the form asked for, after ?fields=. Its rows are those of ?offset= and ?limit=,
// whether or not the table has that many.
Encoder *table_encoder(Request *request);
