// Puts ids in the order of a graph's vertices.
#pragma once

#include "core/graph/graph.h"

// Names that Unicode holds to be the same text, such as é in one character and in two, become one vertex. It takes
// the composed spelling if that is among them. vertex_of[i] is the vertex of name i.
bool ids_order(Run *run, const Strings *names, Ids *out, uint32_t *vertex_of);

// The caller frees the copy even on failure.
bool ids_copy(Run *run, const Ids *ids, Ids *out);

// Like ids_find, but also tries the composed and the decomposed spelling.
uint32_t ids_find_equivalent(const Ids *ids, Text id);
