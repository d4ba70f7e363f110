// What the files of the gne job type share.
#pragma once

#include "core/lineage/match.h"
#include "server/types/gne/arrays.h"
#include "server/types/type.h"

// params.c
extern const Field GNE_PARAMS[];
bool gne_check_params(Run *run, json_t *params, Direction direction);
bool gne_has_result(const json_t *params, const char *result);
HierarchyParams gne_hierarchy_params(const json_t *params);
EmbeddingParams gne_embedding_params(const json_t *params);
Rules gne_rules(const json_t *params);

// features.c. Sets the galaxy's features, and unloads the inputs. `match` and `shares` (difference.h) are read only if
// the job in "align_to" has features.
bool gne_make_features(Job *job, const Csr *ordered, Galaxy *galaxy, const VertexMatch *match, const float *shares);
void gne_free_features(Galaxy *galaxy);
// Leaves them on the count.
void gne_rehearse_features(Run *dry, const Job *job);
bool gne_verify_features(const Job *job, Transfer *check, Galaxy *galaxy);

// memory.c
size_t gne_memory(const Job *job);

// What a job needs once it has a tree of so many communities, and whether that lets it store its features while it
// computes the embedding.
size_t gne_outputs_memory(const Job *job, size_t communities, bool *overlaps);
// Of the attributes that give the hierarchy.
size_t gne_given_bytes(const Job *job);

// job.c and verify.c
extern const Field GNE_SUMMARY[];
json_t *gne_note(const Job *job); // the summary's, for a graph without structure
bool gne_execute(Job *job);
bool gne_verify(const Job *job, Transfer *check);

// vertices.c, communities.c, infer.c, figures.c and roster.c
extern const Result GNE_EMBEDDING, GNE_FEATURES, GNE_MAP, GNE_MEMBERSHIP, GNE_VERTEX;
extern const Result GNE_COMMUNITIES, GNE_TIES, GNE_EDGES, GNE_MAKEUP;
extern const Result GNE_INFER, GNE_PLOT, GNE_GEXF;
extern const Result GNE_TABLE, GNE_CROSSTAB;

#define PATH_FIELD \
    { "path", FIELD_INTEGER, "Community ids from level 1 down to the vertex's own parent.", .list_up_to = ANY_LENGTH }
#define ROLE_COUNT_QUERY                                                                                             \
    {                                                                                                                \
        "count", FIELD_INTEGER, "Read the roles at this count, up to the summary's `max_count`.", .low = 1,          \
                                                                                                  .high = UINT32_MAX \
    }
#define OTHER_JOB_QUERY                                                                                               \
    {"by", FIELD_JOB, "A job on the same graph, whose roles to add, or whose labels, as positions in its `classes`.", \
     .choices = CHOICES("roles", "labels")},                                                                          \
        ROLE_COUNT_QUERY

// type.c. Loads the tree and, unless `parameter` is NULL, finds the community that it names: the root by default.
Galaxy *gne_load(Subject *subject, const char *parameter, uint32_t *community);
