#include "core/community/leiden.h"

#include "core/base/util.h"

#include <string.h>

enum { CHEAP_ENTRIES = 20000, SPARSE_DEGREE = 8 };

// The relative gain below which the nodes' moves leave the communities settled, and the coarse ones end the iterations.
static const double ITERATION_TOLERANCE = 1e-3;

// A refinement that keeps this share of the nodes and gains under this modularity has found little but pairs.
static const double POOR_SHRINKAGE = 0.3;
static const double POOR_GAIN = 0.12;

Leiden leiden_new(Scratch *scratch, const Network *network, double resolution, uint64_t seed) {
    uint32_t size = network->size;
    return (Leiden){
        .run = scratch->run,
        .network = network,
        .mover = mover_new(scratch, network, resolution, seed),
        .coarse = {network_new(scratch, size, network->entries, true),
                   network_new(scratch, size, network->entries, true)},
        .node_of = scratch_alloc(scratch, size, sizeof(uint32_t)),
        .community = scratch_alloc(scratch, size, sizeof(uint32_t)),
        .cluster = scratch_alloc(scratch, size, sizeof(uint32_t)),
        .spare = scratch_alloc(scratch, size, sizeof(uint32_t)),
    };
}

Leiden leiden_nested(Scratch *scratch, const Leiden *outer, Network room, uint64_t seed) {
    const Network *network = &outer->coarse[0];
    Leiden inner = *outer;
    inner.network = network;
    inner.mover.random = (Random){seed};
    inner.coarse[0] = outer->coarse[1];
    inner.coarse[1] = room;
    inner.node_of = scratch_alloc(scratch, network->size, sizeof(uint32_t));
    inner.community = scratch_alloc(scratch, network->size, sizeof(uint32_t));
    return inner;
}

// Fills `cluster` and returns the number of clusters, or 0 if they are not worth merging. Where neighbours seldom know
// each other, they would leave the network with nearly all its entries, for level after level; that pays
// only while the communities are not yet `settled`.
static uint32_t refine(Leiden *leiden, const Network *network, bool settled) {
    double gain = moves_refine(&leiden->mover, network, leiden->community, leiden->cluster);
    uint32_t clusters = relabel_compact(leiden->cluster, network->size, network->size, leiden->spare);
    bool costly = network->entries > MAX(CHEAP_ENTRIES, (uint64_t)SPARSE_DEGREE * network->size);
    bool poor = clusters > POOR_SHRINKAGE * network->size && gain < POOR_GAIN;
    return clusters == network->size || (settled && costly && poor) ? 0 : clusters;
}

// Refines, contracts and moves until nothing merges, starting from `community`. Returns the last network, whose nodes
// are the communities, or NULL if the run fails.
static const Network *coarsen(Leiden *leiden, Effort effort, bool settled) {
    const Network *network = leiden->network;
    fill_identity(leiden->node_of, network->size);
    for (unsigned turn = 0;; turn ^= 1) {
        uint32_t communities = relabel_compact(leiden->community, network->size, network->size, leiden->spare);
        if (communities == network->size) {
            return network;
        }
        uint32_t clusters = effort.refines ? refine(leiden, network, settled) : 0;
        if (clusters == 0) {
            clusters = communities;
            memcpy(leiden->cluster, leiden->community, network->size * sizeof(uint32_t));
        }
        // No cluster's number is above that of its first node, so this can be done in place.
        for (uint32_t node = 0; node < network->size; node++) {
            leiden->community[leiden->cluster[node]] = leiden->community[node];
        }
        gather_u32(leiden->cluster, leiden->node_of, leiden->network->size, leiden->node_of);
        Network *coarse = &leiden->coarse[turn];
        if (!network_contract(leiden->run, network, leiden->cluster, clusters, leiden->mover.tallies, coarse)) {
            return NULL;
        }
        network = coarse;
        moves_improve(&leiden->mover, network, effort.tolerance, leiden->community);
    }
}

static double measure_quality(const Network *communities, double penalty) {
    double quality = 0;
    double before = 0;
    for (uint32_t node = 0; node < communities->size; node++) {
        for (uint64_t e = communities->begin[node]; e < communities->end[node]; e++) {
            quality -= communities->weights ? communities->weights[e] : 1;
        }
        quality += 2 * penalty * communities->volumes[node] * before;
        before += communities->volumes[node];
    }
    return before > 0 ? quality / before : 0;
}

double leiden_improve(Leiden *leiden, Effort effort, double quality) {
    Mover *mover = &leiden->mover;
    bool gaining = true;
    for (unsigned i = 0; i < effort.iterations && gaining; i++) {
        mover->gained = quality;
        memcpy(leiden->community, leiden->node_of, leiden->network->size * sizeof(uint32_t));
        moves_improve(mover, leiden->network, effort.tolerance, leiden->community);
        double moved = mover->gained;
        const Network *communities = coarsen(leiden, effort, moved - quality < ITERATION_TOLERANCE * quality);
        if (!communities) {
            break;
        }
        gaining = quality == 0 || mover->gained - moved > ITERATION_TOLERANCE * quality;
        quality = measure_quality(communities, mover->penalty);
    }
    return quality;
}
