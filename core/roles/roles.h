// Stage 2: groups the rows of the similarity's factor into roles, at every scale.
#pragma once

#include "core/linalg/matrix.h"
#include "core/similarity/flow.h"

enum { ROLES_MAX = 256, ROLE_TYPICAL_MEMBERS = 5, NO_GROUP = UINT16_MAX };

typedef enum { CLUSTERING_BLOCKMODEL, CLUSTERING_MODULARITY, CLUSTERING_KMEANS } Clustering;

typedef struct RolesPast RolesPast;

typedef struct {
    uint32_t roles; // 0 chooses how many
    Clustering clustering;
    uint64_t seed;
    const RolesPast *past; // if not NULL, the roles to follow; a rehearsal reads only their number of groups
} RolesParams;

// The finest groups and an order in which to merge them, which passes through the chosen roles. Plain arrays, so
// that it can be stored and cut at any count without the graph.
typedef struct {
    uint32_t groups;   // 0 if every vertex is isolated
    uint32_t count;    // the chosen number of roles
    uint32_t isolated; // vertices in no group
    bool symmetric;    // the graph was read as undirected
    uint32_t *merges;  // groups - 1 pairs of groups, whose clusters join; the first names the result
    uint32_t *sizes;   // by group
    double *weights;   // groups × groups: the weights as uploaded; symmetric if the graph is
    double *edges;     // groups × groups: the number of edges
    uint32_t *typical; // groups × ROLE_TYPICAL_MEMBERS vertices, best first, padded with NO_VERTEX

    // NULL in a result that was stored without them.
    uint32_t *role_typical; // the same for the chosen roles, in the order of merge_cut
    float *fit;             // by count - 1: the block model's gain over one role, in bits an edge
    float *stability; // by count - 1: the adjusted Rand index that another run is expected to have with that level
} RoleTree;

// What the last search settled, which holds for later jobs until there is another. Stored, as these numbers.
typedef struct {
    double drift;                              // since then: the sum, over jobs, of the share of edges that changed
    double weighted, favour_large, net_merges; // of the block model, each 0 or 1
    double balance_precision, degree_precision;
} RoleBasis;

typedef struct {
    RoleTree tree;
    uint16_t *group;   // by vertex; NO_GROUP if isolated
    float *confidence; // by vertex, in the chosen roles
    RoleBasis *basis;  // NULL in a result that was stored without it
} Roles;

// Gives fewer roles than params->roles if the graph has fewer distinct vertices.
bool roles_compute(Run *run, const Graph *graph, const Flow *flow, Matrix factors, const RolesParams *params,
                   Roles *out);
void roles_free(Roles *roles);

// For a graph of `vertices`, a rehearsed flow and factors of that shape.
void roles_rehearse(Run *run, uint32_t vertices, const Flow *flow, Matrix factors, const RolesParams *params);

typedef struct {
    uint32_t size;
    uint32_t typical[ROLE_TYPICAL_MEMBERS];
    double degree_out, degree_in; // means; both count all edges if the graph is symmetric
} Role;

typedef struct {
    double weight, edges, density, lift;
    double share_out, share_in; // of all the weight that leaves its first role, and that reaches its second
    bool present;
} RoleLink;

// Both ends of an undirected edge within a role are that role's.
static inline int role_link_ends(const RoleTree *tree, size_t r, size_t s) {
    return tree->symmetric && r == s ? 2 : 1;
}

// One level of a RoleTree. Roles are numbered from 0, largest first. Isolated vertices are not in it.
typedef struct {
    uint32_t count;
    uint16_t *role_of_group;
    Role *roles;
    RoleLink *links; // count × count, from row to column
} RoleGraph;

// `count` is from 1 to tree->groups, or 0 if that is 0.
bool role_graph_cut(Run *run, const RoleTree *tree, uint32_t count, RoleGraph *out);
void role_graph_free(RoleGraph *graph);
