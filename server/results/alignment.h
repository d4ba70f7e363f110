// What every job that takes "align_to" does: it matches the earlier job's vertices, and stores and sums up what
// changed. The result then holds all that changes.h serves, so the earlier job and its graph may be deleted.
#pragma once

#include "core/lineage/changes.h"
#include "server/base/fields.h"
#include "server/data/transfer.h"
#include "server/jobs/job.h"

#define ALIGN_TO "align_to"

extern const Field CHANGES_SUMMARY_MEMBERS[];
#define CHANGES_SUMMARY                                                                                         \
    {                                                                                                           \
        "changes", FIELD_OBJECT, "Since the job in `align_to`, at the top level. Groups are named by lineage.", \
            .members = CHANGES_SUMMARY_MEMBERS, .optional = true                                                \
    }

// Loads the ids of both graphs, and leaves them loaded.
bool alignment_match(Run *run, JobInputs *inputs, VertexMatch *out);

// With the earlier job's own lineages.
bool alignment_trace(Job *job, const VertexMatch *match, Grouping before, Grouping now, Lineage *out);

// Writes to the job's sink, which must not be storing meanwhile, and sets "changes" in its summary.
bool alignment_store(Job *job, const VertexMatch *match, const Lineage *lineage, Clarity clarity);

// What those three hold at most, both graphs' ids included. 0 for a job that is not aligned.
size_t alignment_memory(const Job *job, size_t earlier_groups, size_t groups);

// Checks what alignment_store wrote, if the job is aligned.
bool alignment_verify(const Job *job, Transfer *check, uint32_t groups);

// For lineage_of: NULL, with no error, if the job was not aligned.
const uint32_t *alignment_lineages(Bundle *result);
