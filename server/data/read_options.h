// The options of reading a file, for an upload's query and for the flags of `orrery run`.
#pragma once

#include "core/io/read.h"
#include "server/base/fields.h"

extern const Field GRAPH_FILE_OPTIONS[], GRAPH_UPLOAD_OPTIONS[], EDGE_UPLOAD_OPTIONS[], ATTRIBUTE_FILE_OPTIONS[];

// From any of these lists, resolved. Borrows its texts.
ReadOptions read_options_of(const json_t *options, uint64_t max_bytes, json_t *question);
