// The end of reading a file that amends a graph: from the rows in the reader's builder to the amended graph.
#pragma once

#include "core/io/reader.h"

// `ids` are those of the file alone. A two-mode graph's prefixes are added to them.
bool amend_graph(Reader *reader, Ids *ids, ReadGraph *out);
