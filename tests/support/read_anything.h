// What must hold of the readers whatever they are given. The fuzzers and the replay of their seeds share it.
#pragma once

#include "core/io/read.h"

// What is wrong with a result, or NULL if it is in canonical form.
const char *read_graph_fault(const ReadGraph *result);

// Reads `input` with plain options, and again with options that its bytes pick. `target` is a value of format=,
// "attributes", or "packed" for any format and compression. Gives what went wrong, or NULL.
const char *read_anything(const char *target, Text input, bool *accepted);
