// Two edges at a time trade ends, unless that would make a loop or a double edge (Maslov and Sneppen, 2002).
#include "core/community/rewire.h"

#include "core/base/random.h"

enum { BITS_PER_EDGE = 64, MAX_PASSES = 8, CHECK_EVERY = 1 << 16 };

// Trades for each edge. Each changes two, so this leaves about one edge in twenty as it was.
static const double TRADES = 1.5;

// A bit for each pair of nodes. In a large sparse network pairs share bits, which at worst forbids a sound trade or
// lets a rare double edge through.
typedef struct {
    uint64_t *words;
    uint64_t bits;
    uint32_t nodes;
} PairSet;

typedef struct {
    Arc *ends;
    float *weights; // NULL if all are 1; in the end, the logarithms of what the factors leave unexplained
    uint64_t count;
    double *factors;          // by node: the logarithm of its part in each of its weights
    float lightest, heaviest; // no new weight lies outside these
} Edges;

static uint64_t scale_down(uint64_t random, uint64_t bound) {
    return (uint64_t)(((unsigned __int128)random * bound) >> 64);
}

static inline uint64_t pair_bit(const PairSet *set, uint32_t a, uint32_t b) {
    uint64_t pair = (uint64_t)MIN(a, b) * set->nodes + MAX(a, b);
    return set->bits == (uint64_t)set->nodes * set->nodes ? pair : scale_down(pair * 0x9e3779b97f4a7c15U, set->bits);
}

static inline uint64_t has_bit(const PairSet *set, uint64_t bit) {
    return set->words[bit / 64] >> bit % 64 & 1;
}

static inline void flip_bit(const PairSet *set, uint64_t bit, uint64_t whether) {
    set->words[bit / 64] ^= whether << bit % 64;
}

// Copies the rows into `edges`, and leaves only its loop in each node's volume.
static void take_edges(const Run *run, Network *network, Edges *edges, const PairSet *set) {
    for (uint32_t node = 0; node < network->size && run_ok(run); node++) {
        double row = 0;
        for (uint64_t e = network->begin[node]; e < network->end[node]; e++) {
            edges->ends[edges->count] = (Arc){node, network->neighbors[e]};
            if (edges->weights) {
                edges->weights[edges->count] = network->weights[e];
            }
            row += edges->weights ? network->weights[e] : 1;
            edges->count += node < network->neighbors[e];
        }
        network->volumes[node] = MAX(network->volumes[node] - row, 0);
    }
    for (uint64_t i = 0; i < edges->count; i++) {
        flip_bit(set, pair_bit(set, edges->ends[i].source, edges->ends[i].target), 1);
    }
}

// In trade or co-occurrence, much of a weight is the product of its ends' sizes. To shuffle that too would put the
// heaviest weights on the smallest nodes, and chance would beat real communities. A node's factor is the mean logarithm
// of its weights, shrunk as a random effect: if weights that share a node are no more alike than others, it is 0.
static void factor_weights(const Network *network, Edges *edges) {
    double mean = 0, squares = 0, products = 0, pairs = 0;
    edges->lightest = INFINITY;
    for (uint64_t i = 0; i < edges->count; i++) {
        edges->lightest = MIN(edges->lightest, edges->weights[i]);
        edges->heaviest = MAX(edges->heaviest, edges->weights[i]);
        edges->weights[i] = logf(edges->weights[i]);
        mean += edges->weights[i] / (double)edges->count;
    }
    for (uint64_t i = 0; i < edges->count; i++) {
        double excess = edges->weights[i] - mean;
        edges->factors[edges->ends[i].source] += excess;
        edges->factors[edges->ends[i].target] += excess;
        squares += excess * excess;
    }
    for (uint32_t node = 0; node < network->size; node++) {
        products += edges->factors[node] * edges->factors[node];
        pairs += network_degree(network, node) * (network_degree(network, node) - 1.0);
    }
    double variance = squares / (double)MAX(edges->count, 1);
    double shared = MIN((products - 2 * squares) / MAX(pairs, 1), variance / 2);
    for (uint32_t node = 0; node < network->size; node++) {
        edges->factors[node] *= shared > 0 ? shared / (variance + (network_degree(network, node) - 1.0) * shared) : 0;
    }
    for (uint64_t i = 0; i < edges->count; i++) {
        edges->weights[i] -= (float)(edges->factors[edges->ends[i].source] + edges->factors[edges->ends[i].target]);
    }
}

// Returns whether the trade was made. It has no branch, since that cannot be predicted.
static inline uint64_t trade(const PairSet *set, Arc *one, Arc *other, bool turned) {
    uint32_t a = one->source, b = one->target;
    uint32_t c = turned ? other->target : other->source, d = other->source ^ other->target ^ c;
    uint64_t first = pair_bit(set, a, d), second = pair_bit(set, c, b);
    uint64_t made = (a != d) & (c != b) & !(has_bit(set, first) | has_bit(set, second));
    flip_bit(set, first, made);
    flip_bit(set, second, made);
    flip_bit(set, pair_bit(set, a, b), made);
    flip_bit(set, pair_bit(set, c, d), made);
    uint32_t change = (b ^ d) & -(uint32_t)made;
    *other = (Arc){c, d ^ change};
    *one = (Arc){b ^ change, a};
    return made;
}

static void trade_ends(Run *run, Edges edges, PairSet set, Random *random) {
    uint64_t wanted = (uint64_t)(TRADES * (double)edges.count), made = 0;
    for (int pass = 0; pass < MAX_PASSES; pass++) {
        for (uint64_t i = 0; i < edges.count && made < wanted && (i % CHECK_EVERY != 0 || run_ok(run)); i++) {
            uint64_t draw = random_next(random);
            made += trade(&set, edges.ends + i, edges.ends + scale_down(draw, edges.count), draw & 1);
        }
    }
}

static void add_entry(Network *network, uint32_t node, uint32_t neighbor, float weight) {
    uint64_t at = network->end[node]++;
    network->neighbors[at] = neighbor;
    network->volumes[node] += weight;
    if (network->weights) {
        network->weights[at] = weight;
    }
}

// Each edge draws one of the weights that are left.
static void return_edges(Run *run, Network *network, Edges edges, Random *random) {
    memcpy(network->end, network->begin, network->size * sizeof(uint64_t));
    for (uint64_t left = edges.count; left > 0 && (left % CHECK_EVERY != 0 || run_ok(run)); left--) {
        Arc ends = edges.ends[left - 1];
        float weight = 1;
        if (edges.weights) {
            float *drawn = edges.weights + scale_down(random_next(random), left);
            weight = expf((float)(*drawn + edges.factors[ends.source] + edges.factors[ends.target]));
            weight = MAX(MIN(weight, edges.heaviest), edges.lightest);
            *drawn = edges.weights[left - 1];
        }
        add_entry(network, ends.source, ends.target, weight);
        add_entry(network, ends.target, ends.source, weight);
    }
}

bool network_rewire(Run *run, Network *network, uint64_t seed) {
    SCRATCH_WITH_ROOM(scratch, run, 16384);
    uint64_t room = network->entries / 2 + 1;
    PairSet set = {.bits = MIN((uint64_t)network->size * network->size, BITS_PER_EDGE * room), .nodes = network->size};
    set.words = scratch_zeroed(&scratch, set.bits / 64 + 1, sizeof(uint64_t));
    Edges edges = {.ends = scratch_alloc(&scratch, room, sizeof(Arc))};
    if (network->weights) {
        edges.weights = scratch_alloc(&scratch, room, sizeof(float));
        edges.factors = scratch_zeroed(&scratch, network->size, sizeof(double));
    }
    if (run_ok(run)) {
        Random random = {seed};
        take_edges(run, network, &edges, &set);
        if (edges.weights && run_ok(run)) {
            factor_weights(network, &edges);
        }
        trade_ends(run, edges, set, &random);
        return_edges(run, network, edges, &random);
    }
    scratch_free(&scratch);
    return run_ok(run);
}
