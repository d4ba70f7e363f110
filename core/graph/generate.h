// Test graphs with a planted truth, which becomes their attributes. Time is linear in the vertices and edges.
// Vertices are named 0 to n - 1. Options that contradict each other are ERROR_INVALID.
#pragma once

#include "core/graph/graph.h"

enum { GENERATE_MAX_LEVELS = 12, GENERATE_MAX_ROLES = 256 };

typedef struct {
    uint32_t vertices;
    uint32_t branching[GENERATE_MAX_LEVELS]; // children of each community, from the root down
    uint32_t levels;
    double degree; // mean
    double mixing; // the share of a community's edges that leave it for the rest of its parent
    bool heavy_tails;
    bool shuffle; // ids say nothing of the communities
    uint64_t seed;
} HierarchicalModel;

// Undirected. The attributes are level1, level2 and so on, and a value names one community in the whole graph.
// A community too small for its share of the edges becomes a clique and leaves the rest to its parent.
bool generate_hierarchical(Run *run, const HierarchicalModel *model, Graph *graph, Attributes *truth);

typedef enum { ROLE_PATTERN_CYCLE, ROLE_PATTERN_COMMUNITY, ROLE_PATTERN_LAYERS, ROLE_PATTERN_MIXED } RolePattern;

typedef struct {
    uint32_t roles;
    RolePattern pattern;
    const double *links;   // roles × roles, not negative; if not NULL it replaces `pattern`
    const uint32_t *sizes; // one for each role; if NULL, `vertices` are shared equally
    uint32_t vertices;
    bool directed;
    bool shuffle;
    bool by_probability; // the paper's model, with self-pairs sampled: p_in and p_out replace the next three
    bool heavy_tails;
    double degree; // edges per vertex
    double noise;  // the share of edges that ignore the roles
    double p_in, p_out;
    uint64_t seed;
} RolesModel;

// The attribute is `role`. In an undirected graph two roles have the stronger of their two links.
bool generate_roles(Run *run, const RolesModel *model, Graph *graph, Attributes *truth);
