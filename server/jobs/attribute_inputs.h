// The attribute columns that a job's list parameter names, one item for each name, in order.
#pragma once

#include "core/attributes/terms.h"
#include "server/jobs/job.h"

// The list lasts until `holder` is freed; its names belong to the parameters, and its values to the inputs. NULL on
// failure.
Attribute *job_load_attributes(Scratch *holder, const Job *job, const char *param);

// Counts the same in a rehearsal, and returns how many `shapes` it has filled. The parameter's `list_up_to` is at most
// ATTRIBUTE_MAX_COLUMNS.
size_t job_rehearse_attributes(Scratch *holder, const Job *job, const char *param,
                               ColumnShape shapes[ATTRIBUTE_MAX_COLUMNS]);
