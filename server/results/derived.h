// What follows from a stored graph or attribute alone. The cache keeps it, since zooming asks for it again and again.
// Everything here lasts as long as the subject's answer, and is NULL on failure.
#pragma once

#include "server/results/subject.h"
#include "server/tables/ranks.h"

// The `size` bytes that `load` writes, as in bundle_derive.
const void *derived(Subject *subject, Bundle *bundle, int64_t part, size_t size, CacheLoad *load, void *context);

const uint32_t *derived_degrees(Subject *subject);

const Categories *derived_categories(Subject *subject, const char *attribute);

const Ranks *derived_ranks(Subject *subject, const Categories *attribute);

// The attribute that is called label, name or title and holds names. NULL, with no error, if there is none.
const Categories *derived_names(Subject *subject);

// The attribute that the query's "label" names, or else derived_names.
const Categories *derived_label(Subject *subject);
