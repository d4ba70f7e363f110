// The arrays of a roles job's result. Rows of vertices are in id order. What is loaded belongs to the bundle.
#pragma once

#include "core/roles/roles.h"
#include "server/data/bundle.h"

bool roles_write(Sink *sink, const Roles *roles, size_t vertices);
bool roles_load(Bundle *bundle, Roles *out);

// "factors" (doubles), with zeros for the vertices that the Flow leaves out.
bool factors_write(Sink *sink, Matrix factors, const uint32_t *vertex_of_row, size_t vertices);
