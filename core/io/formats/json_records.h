// JSON Lines, and a document that is just a list of objects, are tables: their fields are weighed as columns are.
#pragma once

#include "core/io/reader.h"

typedef struct {
    bool lines;                    // the file is a run of records, not one document
    Buffer source, target, weight; // the fields chosen; each empty if it is left to the usual names
} Records;

// Looks at the first records and leaves them unread. May set the reader's weight, which then lasts until records_free.
bool records_survey(Reader *reader, Records *out);
void records_free(Records *records);
