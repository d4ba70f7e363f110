// The block model that scores a set of roles: a directed, degree-corrected stochastic block model, with a term for each
// role's share of one-way edges that leave it, and optional Gaussian terms for two traits of a vertex.
#pragma once

#include "core/roles/partition.h"
#include "core/roles/roles.h"

// What the model knows of each vertex apart from its neighbours.
enum {
    FACT_ONE, // 1, so that its sum is a role's size
    FACT_OUT, // the weights of its edges, out and in
    FACT_IN,
    FACT_SENDS, // one-way edges out and in, scaled down together in a vertex that has many
    FACT_TAKES,
    FACT_BALANCE, // (out-degree - in-degree) / degree, less its mean
    FACT_DEGREE,  // the logarithm of the degree, less its mean
    FACT_PADDING,
    FACTS,
    FIRST_TRAIT = FACT_BALANCE,
    LAST_TRAIT = FACT_DEGREE,
};

typedef struct {
    Csr out, in;
    bool symmetric;
    uint32_t rows;
    uint64_t entries;   // of each matrix
    double scale;       // turns weights into independent Poisson counts
    double total;       // of those counts
    double reciprocity; // from 0 to 1
    double skew;        // of the weights: 1 if they are equal, more if a few are heavy
    double hub_fee;     // nats a role
    MatrixF facts;
    double precision[FACTS]; // how much each trait counts; 0 ignores it
    bool favour_large;       // a vertex is more likely to join a larger role
    bool net_merges;         // a merge is credited with the cost of labels that it saves, so large roles merge sooner
} Model;

// The model borrows the flow, and keeps its own arrays in `scratch`. It ignores the weights if they show the groups of
// `guide` less clearly than the bare edges do.
bool model_build(Scratch *scratch, const Flow *flow, const Partition *guide, Model *out);

// The settings that a search has left in the model, and a model of any flow that has them.
RoleBasis model_basis(const Model *model);
bool model_restore(Scratch *scratch, const Flow *flow, const RoleBasis *basis, Model *out);

// The model's sufficient statistics for `count` roles, hard or soft.
typedef struct {
    uint32_t count;
    double *edges; // count × count, in the model's counts
    double *facts; // count × FACTS
} Tally;

// Room for `capacity` roles. Check run_ok.
Tally tally_new(Scratch *scratch, uint32_t capacity);

bool tally_partition(Run *run, const Model *model, const Partition *partition, Tally *out);

// Adds up the roles of each of `count` clusters.
bool tally_merge(Run *run, Tally *tally, const uint32_t *cluster, uint32_t count);

static inline double *tally_facts(const Tally *tally, size_t role) {
    return tally->facts + role * FACTS;
}

// The information in nats that the roles of an edge's two ends give of each other, times the number of edges.
double tally_pattern(const Tally *tally);

// The nats that naming every vertex's role takes.
double tally_label_cost(const Tally *tally);

// The nats that the parameters of `count` roles take.
double model_price(const Model *model, uint32_t count);
