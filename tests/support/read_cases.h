// Small files and what they must be read as.
#pragma once

#include "core/io/read.h"
#include "tests/support/check.h"

// `options` is like "header=true weight=none", or NULL.
//
// A graph is written as its edges, its vertices without edges, and then each attribute's values by vertex:
//     "a>b=2 b>c lone size[1|2||4]"
// where '>' is directed, '-' undirected and '~' unknown. A refusal is its kind, line and part of its message:
//     "!AMBIGUOUS 3 negative="
// `reading` is part of that record's compact JSON, or NULL.
typedef struct {
    const char *input, *options, *expected, *reading;
} ReadCase;

// Also reads each input with a byte-order mark, CRLF and no last line end, and fails each allocation in turn.
void check_read_cases(const ReadCase *cases, size_t count);

// The same for an attribute table of the graph in the edge list `graph`. Only the attributes are described.
void check_attribute_cases(const char *graph, const ReadCase *cases, size_t count);

// One case, whose input may hold any bytes, exactly as it is.
void check_read_bytes(Text input, const char *options, const char *expected, const char *reading);

bool read_text(Run *run, Text input, const char *options, ReadGraph *out);
