// What follows from a stored graph or attribute alone. The cache keeps it, since zooming asks for it again and again.
// Everything here lasts as long as the request, and is NULL on failure.
#pragma once

#include "server/api/subject.h"
#include "server/tables/census.h"

const uint32_t *derived_degrees(Request *request, const Subject *subject);

// role_members, by falling degree.
const Members *derived_role_members(Request *request, const Subject *subject, const RoleLevel *level);

// `attributes` is from subject_attributes.
const Categories *derived_categories(Request *request, const json_t *attributes, const char *name);

// The attribute that is called label, name or title and holds names. NULL, with no error, if there is none.
const Categories *derived_names(Request *request, const json_t *attributes);

// The attribute that ?label= names, or else derived_names.
const Categories *derived_label(Request *request, const json_t *attributes);
