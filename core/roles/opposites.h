// A degree-corrected model loses nothing by putting pure sources and pure sinks in one role, since their edges never
// meet in one count, though no vertices could be less alike.
// Without this, a source and a sink that are linked to every vertex of a cycle of roles share a role.
#pragma once

#include "core/roles/model.h"

// Where the two stand out among a role's best-linked members, gives its pure sinks a role of their own, making at most
// `limit` in all.
bool opposites_split(Run *run, const Model *model, uint32_t limit, Partition *roles);
