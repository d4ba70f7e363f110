#include "core/community/network.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/graph/union_find.h"

enum { BLOCK_ENTRIES = 1 << 14, BATCH = 16 };

Network network_new(Scratch *scratch, uint32_t size, uint64_t entries, bool weighted) {
    return (Network){
        .size = size,
        .entries = entries,
        .begin = scratch_alloc(scratch, size, sizeof(uint64_t)),
        .end = scratch_alloc(scratch, size, sizeof(uint64_t)),
        .neighbors = scratch_alloc(scratch, entries + NETWORK_SLACK, sizeof(uint32_t)),
        .weights = weighted ? scratch_alloc(scratch, entries + NETWORK_SLACK, sizeof(float)) : NULL,
        .volumes = scratch_alloc(scratch, size, sizeof(double)),
    };
}

unsigned network_slots(const Run *run, const Network *network) {
    return network_is_large(network) ? parallel_slots(run) : 1;
}

double network_volume(const Network *network) {
    double total = 0;
    for (uint32_t node = 0; network->volumes && node < network->size; node++) {
        total += network->volumes[node];
    }
    return total;
}

size_t network_grain(const Network *network) {
    if (!network_is_large(network)) {
        return MAX(network->size, 1);
    }
    return 1 + (size_t)BLOCK_ENTRIES * network->size / (network->entries + network->size);
}

// Turns the room that each row may need, in `begin`, into its offset. Returns the total.
static uint64_t lay_out_rows(uint64_t *begin, uint32_t size) {
    uint64_t total = 0;
    for (uint32_t node = 0; node < size; node++) {
        uint64_t room = begin[node];
        begin[node] = total;
        total += room;
    }
    return total;
}

static void count_entries(Network *network) {
    network->entries = 0;
    for (uint32_t node = 0; node < network->size; node++) {
        network->entries += network->end[node] - network->begin[node];
    }
}

typedef struct {
    const Csr *adjacency;
    const uint32_t *members, *position;
    uint32_t first;
    Network *out;
} Extraction;

// Keeps the entries of a row, now at `from`, that stay inside, and moves them down to `at`. Returns their end.
KERNEL_INLINE uint64_t filter_row(Network out, uint32_t first, uint32_t node, const double *weights, uint64_t from,
                                  uint32_t degree, uint64_t at) {
    const uint32_t *positions = out.neighbors + from;
    double loop = 0;
    uint32_t loops = 0;
    out.begin[node] = at;
    for (uint32_t i = 0; i < degree; i++) {
        uint32_t other = positions[i] - first;
        out.neighbors[at] = other;
        if (weights) {
            out.weights[at] = (float)(weights[i] * TALLY_SCALE);
            loop = other == node ? weights[i] * TALLY_SCALE : loop;
        }
        loops += other == node;
        at += (other < out.size) - (other == node);
    }
    out.end[node] = at;
    double volume = weights ? 2 * loop : (double)(at - out.begin[node]) + 2 * loops;
    for (uint64_t e = out.begin[node]; weights && e < at; e++) {
        volume += out.weights[e];
    }
    out.volumes[node] = volume;
    return at;
}

// Each step is a loop of its own over a batch of rows, which keeps many loads in flight.
KERNEL static void extract_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Extraction *job = context;
    Csr a = *job->adjacency;
    Network out = *job->out;
    const uint32_t *members = job->members;
    uint64_t at = out.begin[begin];
    for (size_t first = begin; first < end; first += BATCH) {
        size_t last = MIN(first + BATCH, end);
        uint64_t filled = at;
        for (size_t node = first; node < last; node++) {
            __builtin_prefetch(a.offsets + members[MIN(node + BATCH + BATCH, end - 1)]);
            csr_prefetch_row(&a, members[MIN(node + BATCH, end - 1)]);
            uint32_t degree = csr_degree(&a, members[node]);
            memcpy(out.neighbors + filled, a.columns + a.offsets[members[node]], degree * sizeof(uint32_t));
            filled += degree;
        }
        gather_u32(job->position, out.neighbors + at, filled - at, out.neighbors + at);
        for (uint64_t node = first, from = at; node < last; node++) {
            uint32_t degree = csr_degree(&a, members[node]);
            at = a.weights ? filter_row(out, job->first, node, a.weights + a.offsets[members[node]], from, degree, at)
                           : filter_row(out, job->first, node, NULL, from, degree, at);
            from += degree;
        }
    }
}

bool network_extract(Scratch *scratch, const Subgraph *subgraph, Network *out) {
    const Csr *adjacency = subgraph->adjacency;
    uint32_t size = subgraph->size;
    Extraction job = {adjacency, subgraph->order + subgraph->begin, subgraph->position, subgraph->begin, out};
    uint64_t room = size == adjacency->rows ? csr_entries(adjacency) : 0;
    for (uint32_t node = 0; size < adjacency->rows && node < size; node++) {
        room += csr_degree(adjacency, job.members[node]);
    }
    *out = network_new(scratch, size, room, adjacency->weights != NULL);
    if (!run_ok(scratch->run)) {
        return false;
    }
    for (uint32_t node = 0; node < size; node++) {
        out->begin[node] = csr_degree(adjacency, job.members[node]);
    }
    lay_out_rows(out->begin, size);
    if (!parallel_for(scratch->run, size, network_grain(out), extract_rows, &job)) {
        return false;
    }
    count_entries(out);
    return true;
}

void network_narrow(Network *network, const uint32_t *number) {
    uint32_t kept = 0;
    for (uint32_t node = 0; node < network->size; node++) {
        if (number[node] == NO_NODE) {
            continue;
        }
        uint64_t at = network->begin[node];
        double loop = network->volumes[node], left = 0;
        for (uint64_t e = at, end = network->end[node]; e < end; e++) {
            uint32_t other = number[network->neighbors[e]];
            float weight = network->weights ? network->weights[e] : 1;
            network->neighbors[at] = other;
            if (network->weights) {
                network->weights[at] = weight;
            }
            loop -= weight;
            left += other == NO_NODE ? 0 : weight;
            at += other != NO_NODE;
        }
        network->volumes[kept] = left + MAX(loop, 0);
        network->begin[kept] = network->begin[node];
        network->end[kept++] = at;
    }
    network->size = kept;
    count_entries(network);
}

typedef struct {
    const Network *network;
    const uint32_t *community, *first;
    uint32_t *parent;
} Forest;

// A node that has reached its community's first one stops looking, since any edge that still matters is seen from its
// other end. That leaves most edges unread.
static void connect_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Forest forest = *(const Forest *)context;
    const Network network = *forest.network;
    for (uint32_t node = (uint32_t)begin; node < end; node++) {
        size_t ahead = MIN(node + BATCH, end - 1);
        for (uint32_t i = 0; network_is_large(&network) && i < MIN(network_degree(&network, ahead), 4); i++) {
            __builtin_prefetch(forest.community + network.neighbors[network.begin[ahead] + i]);
            __builtin_prefetch(forest.parent + network.neighbors[network.begin[ahead] + i]);
        }
        uint32_t label = forest.community[node], root = union_find_root(forest.parent, node);
        for (uint64_t e = network.begin[node]; e < network.end[node] && root != forest.first[label]; e++) {
            if (forest.community[network.neighbors[e]] == label) {
                root = union_find_join(forest.parent, root, network.neighbors[e]);
            }
        }
    }
}

uint32_t network_connect(Run *run, const Network *network, uint32_t *community, uint32_t *parent, uint32_t *first) {
    for (uint32_t node = network->size; node-- > 0;) {
        parent[node] = first[community[node]] = node;
    }
    parallel_for(run, network->size, network_grain(network), connect_rows,
                 &(Forest){network, community, first, parent});
    return union_find_label(parent, network->size, community);
}
