// Measures of each vertex's surroundings that take a pass over all of a view: the vertices most like it, and its
// triangles. Together they add about 2% to recall.
#pragma once

#include "core/links/lists.h"
#include "core/links/view.h"

enum { LOCAL_ALIKE = 32 };

// Fills and packs the lists, which have room for LOCAL_ALIKE, and sets the view's last three traits. Measures itself in
// a rehearsal.
bool local_measure(Run *run, View *view, Lists *alike);
