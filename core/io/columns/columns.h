// Which columns of a table of edges hold the ends and the weights. Names and contents are weighed here for every
// format that is such a table, and a question is asked unless one reading stands out.
#pragma once

#include "core/io/columns/survey.h"
#include "core/io/reader.h"

// Each column starts as what the options say, or NO_COLUMN.
typedef struct {
    size_t source, target, weight;
    bool weight_by_position; // only its place makes it the weight
    bool weightless;         // no column is the weight, whatever it holds
    bool gaps_allowed;       // a row without a weight counts 1
    bool unordered;          // the order of the columns means little, as that of JSON's fields does
    bool declared;           // the file says that each row begins with the ends
    bool weights_declared;   // and that a weight follows
    uint64_t line;           // of the table's start
} ColumnUse;

bool choose_ends(Reader *reader, const Survey *survey, ColumnUse *use);
bool choose_weight(Reader *reader, const Survey *survey, ColumnUse *use);

// Its name, or "column 3".
Excerpt column_title(Text name, size_t column);

// What to call the column in an option: its name if that is its own, and otherwise its number.
json_t *column_option(const Survey *survey, size_t column);
