#include "core/community/network.h"

#include "core/base/parallel.h"
#include "core/base/util.h"

enum { BLOCK_ENTRIES = 1 << 14, LOOK_AHEAD = 4 };

Network network_new(Scratch *scratch, uint32_t size, uint64_t entries, bool weighted) {
    return (Network){
        .size = size,
        .entries = entries,
        .begin = scratch_alloc(scratch, size, sizeof(uint64_t)),
        .end = scratch_alloc(scratch, size, sizeof(uint64_t)),
        .neighbors = scratch_alloc(scratch, entries, sizeof(uint32_t)),
        .weights = weighted ? scratch_alloc(scratch, entries, sizeof(float)) : NULL,
        .volumes = scratch_alloc(scratch, size, sizeof(double)),
    };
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

static uint64_t extract_row(const Extraction *job, uint32_t node, uint64_t at) {
    const Csr *a = job->adjacency;
    Network out = *job->out;
    uint32_t vertex = job->members[node];
    uint32_t first = job->first;
    uint64_t start = at;
    uint64_t end = a->offsets[vertex + 1];
    double loop = 0;
    double volume = 0;
    if (a->weights) {
        for (uint64_t e = a->offsets[vertex]; e < end; e++) {
            uint32_t other = job->position[a->columns[e]] - first;
            double weight = a->weights[e] * TALLY_SCALE;
            out.neighbors[at] = other;
            out.weights[at] = (float)weight;
            at += (other < out.size) & (other != node);
            loop = other == node ? weight : loop;
        }
        for (uint64_t e = start; e < at; e++) {
            volume += out.weights[e];
        }
    } else {
        uint32_t loops = 0;
        for (uint64_t e = a->offsets[vertex]; e < end; e++) {
            uint32_t other = job->position[a->columns[e]] - first;
            out.neighbors[at] = other;
            at += (other < out.size) & (other != node);
            loops += other == node;
        }
        loop = loops;
        volume = (double)(at - start);
    }
    out.begin[node] = start;
    out.end[node] = at;
    out.volumes[node] = volume + 2 * loop;
    return at;
}

static void extract_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Extraction *job = context;
    const Csr *a = job->adjacency;
    uint64_t at = job->out->begin[begin];
    for (size_t node = begin; node < end; node++) {
        __builtin_prefetch(a->offsets + job->members[MIN(node + LOOK_AHEAD + LOOK_AHEAD, end - 1)]);
        const uint32_t *ahead = a->columns + a->offsets[job->members[MIN(node + LOOK_AHEAD, end - 1)]];
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + 16);
        uint32_t next = job->members[MIN(node + 1, end - 1)];
        for (uint64_t e = a->offsets[next]; e < MIN(a->offsets[next + 1], a->offsets[next] + 32); e++) {
            __builtin_prefetch(job->position + a->columns[e]);
        }
        at = extract_row(job, (uint32_t)node, at);
    }
}

bool network_extract(Scratch *scratch, const Csr *adjacency, const uint32_t *order, const uint32_t *position,
                     uint32_t first, uint32_t size, Network *out) {
    Extraction job = {adjacency, order + first, position, first, out};
    uint64_t room = 0;
    for (uint32_t node = 0; node < size; node++) {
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

typedef struct {
    const Network *fine;
    const uint32_t *group;
    const uint32_t *members, *starts; // the nodes, group after group
    const Tally *tallies;
    Network *out;
    atomic_uint_least64_t filled;
} Contraction;

static void contract_rows(void *context, size_t begin, size_t end, unsigned slot) {
    Contraction *job = context;
    const Network *fine = job->fine;
    const uint32_t *members = job->members; // copies, since other threads keep writing to the job's cache line
    const uint32_t *starts = job->starts;
    const uint32_t *labels = job->group;
    Network out = *job->out;
    Tally tally = job->tallies[network_is_large(fine) ? slot : 0];
    uint32_t last = fine->size - 1;
    for (size_t group = begin; group < end; group++) {
        uint32_t used = 0;
        for (uint32_t i = starts[group]; i < starts[group + 1]; i++) {
            uint32_t far = members[MIN(i + 2 * LOOK_AHEAD, last)];
            __builtin_prefetch(fine->begin + far);
            __builtin_prefetch(fine->end + far);
            uint64_t near = fine->begin[members[MIN(i + LOOK_AHEAD, last)]];
            __builtin_prefetch(fine->neighbors + near);
            __builtin_prefetch(fine->neighbors + near + 16);
            if (fine->weights) {
                __builtin_prefetch(fine->weights + near);
            }
            used = network_tally(fine, members[i], labels, tally, used);
        }
        // Where a row lands depends on the threads, but no result does, and only the memory in use is ever touched.
        uint64_t at = atomic_fetch_add_explicit(&job->filled, used, memory_order_relaxed);
        out.begin[group] = at;
        for (uint32_t i = 0; i < used; i++) {
            out.neighbors[at] = tally.keys[i];
            out.weights[at] = tally_take(tally, tally.keys[i]);
            at += tally.keys[i] != group;
        }
        out.end[group] = at;
    }
}

bool network_contract(Run *run, const Network *fine, const uint32_t *group, uint32_t count, const Tally *tallies,
                      Network *out) {
    uint32_t *members = memory_zeroed(run, (size_t)fine->size + count + 2, sizeof(uint32_t));
    if (!members) {
        return false;
    }
    uint32_t *starts = members + fine->size;
    out->size = count;
    for (uint32_t g = 0; g < count; g++) {
        out->volumes[g] = 0;
    }
    for (uint32_t node = 0; node < fine->size; node++) {
        starts[group[node] + 2]++;
        out->volumes[group[node]] += fine->volumes[node];
    }
    for (uint32_t g = 0; g < count; g++) {
        starts[g + 2] += starts[g + 1];
    }
    for (uint32_t node = 0; node < fine->size; node++) {
        members[starts[group[node] + 1]++] = node;
    }
    Contraction job = {fine, group, members, starts, tallies, out, 0};
    if (parallel_for(run, count, 1 + network_grain(fine) * count / MAX(fine->size, 1), contract_rows, &job)) {
        count_entries(out);
    }
    memory_free(members);
    return run_ok(run);
}
