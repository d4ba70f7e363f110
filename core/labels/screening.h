// Tries each attribute column alone, so that noise does not drown the columns that matter. A column is favoured only by
// as much as it is past what chance would give the best of so many: choosing among noise would flatter the later tests.
#pragma once

#include "core/attributes/terms.h"
#include "core/labels/known.h"
#include "core/labels/walks.h"

typedef struct {
    double accuracy; // from this column alone, each known vertex left out in turn
    double strength; // in standard errors beyond that chance, or 0
    double kept;     // the share of the known vertices that keep their value
} ColumnReport;

// A column that the known vertices have more often than the unknown ones, such as a note made when they were labelled,
// would pass every test and then be of no use. So the known ones lose its terms until they have it no more often.
// `most_terms` bounds any one column's. Can be rehearsed.
bool screen_columns(Run *run, const Walks *walks, const Known *known, Terms *columns, size_t count, size_t most_terms,
                    ColumnReport *reports);
