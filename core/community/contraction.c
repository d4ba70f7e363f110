// Rows are short and groups are small, so loops over either would mostly mispredict their ends. The members' rows are
// copied into one batch instead, and each further step is a flat loop over that.
#include "core/community/network.h"

#include "core/base/parallel.h"

enum { BATCH = 512, OUTGOING = 1024, NARROW = 8, LOOK_AHEAD = 12 };

typedef struct {
    const Network *fine;
    const uint32_t *group;
    const uint32_t *members, *starts; // the nodes, group after group
    const Tally *tallies;
    Network *out;
    atomic_uint_least64_t filled;
} Contraction;

typedef struct {
    uint32_t keys[BATCH + NETWORK_SLACK], owners[BATCH + NETWORK_SLACK];
    float weights[BATCH + NETWORK_SLACK];
} Batch;

// Holds finished rows back, so that threads seldom meet to claim room for them.
typedef struct {
    Contraction *job;
    Tally tally;
    uint32_t group, used;  // the row in the tally, and its keys
    uint32_t first, count; // the first row that is held, and the entries
    uint32_t neighbors[OUTGOING];
    float weights[OUTGOING];
} Writer;

// Where a row lands depends on the threads, but no result does, and only the memory in use is ever touched.
static uint64_t claim(Writer *writer, uint32_t entries) {
    return atomic_fetch_add_explicit(&writer->job->filled, entries, memory_order_relaxed);
}

static void release_rows(Writer *writer) {
    Network out = *writer->job->out;
    uint64_t at = claim(writer, writer->count);
    memcpy(out.neighbors + at, writer->neighbors, writer->count * sizeof(uint32_t));
    memcpy(out.weights + at, writer->weights, writer->count * sizeof(float));
    for (uint32_t group = writer->first; group < writer->group; group++) {
        out.begin[group] += at;
        out.end[group] += at;
    }
    writer->first = writer->group;
    writer->count = 0;
}

// Ends the row in the tally, and the empty ones between it and `next`.
KERNEL_INLINE void end_row(Writer *writer, uint32_t next) {
    const Network *out = writer->job->out;
    Tally tally = writer->tally;
    uint32_t used = writer->used, *neighbors = writer->neighbors;
    float *weights = writer->weights;
    if ((uint64_t)writer->count + used > OUTGOING) {
        release_rows(writer);
    }
    uint64_t at = writer->count;
    if (used > OUTGOING) {
        at = claim(writer, used);
        neighbors = out->neighbors;
        weights = out->weights;
        writer->first++;
    } else {
        writer->count += used;
    }
    out->begin[writer->group] = at;
    out->end[writer->group] = at + used;
    for (uint32_t i = 0; i < used; i++) {
        neighbors[at + i] = tally.keys[i];
        weights[at + i] = tally_take(tally, tally.keys[i]);
    }
    while (++writer->group < next) {
        out->begin[writer->group] = out->end[writer->group] = 0;
    }
    writer->used = 0;
}

KERNEL_INLINE void add_batch(Writer *writer, Batch *batch, size_t count, bool weighted) {
    Tally tally = writer->tally;
    gather_u32(writer->job->group, batch->keys, count, batch->keys);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t key = batch->keys[i], owner = batch->owners[i];
        batch->keys[kept] = key;
        batch->owners[kept] = owner;
        if (weighted) {
            batch->weights[kept] = batch->weights[i];
        }
        kept += key != owner;
    }
    batch->owners[kept] = NO_NODE;
    for (size_t i = 0; i < kept;) {
        uint32_t owner = batch->owners[i];
        if (owner != writer->group) {
            end_row(writer, owner);
        }
        uint32_t used = writer->used;
        do {
            used = tally_add(tally, used, batch->keys[i], weighted ? batch->weights[i] : 1);
        } while (batch->owners[++i] == owner);
        writer->used = used;
    }
}

// Copies `stretch` entries at a time, which most rows should not exceed.
KERNEL_INLINE void contract(Writer *writer, uint32_t end, bool weighted, uint32_t stretch) {
    const Contraction *job = writer->job;
    const Network fine = *job->fine;
    const uint32_t *members = job->members, *group = job->group;
    Batch batch;
    size_t count = 0;
    for (size_t i = job->starts[writer->group], stop = job->starts[end]; i < stop; i++) {
        uint32_t far = members[MIN(i + LOOK_AHEAD + LOOK_AHEAD, stop - 1)], node = members[i];
        __builtin_prefetch(fine.begin + far);
        __builtin_prefetch(fine.end + far);
        __builtin_prefetch(group + far);
        uint64_t near = fine.begin[members[MIN(i + LOOK_AHEAD, stop - 1)]];
        for (uint32_t ahead = 0; ahead <= stretch; ahead += MIN(stretch, 16)) {
            __builtin_prefetch(fine.neighbors + near + ahead);
            if (weighted) {
                __builtin_prefetch(fine.weights + near + ahead);
            }
        }
        uint32_t owner = group[node];
        for (uint64_t e = fine.begin[node], last = fine.end[node]; e < last; e += stretch) {
            memcpy(batch.keys + count, fine.neighbors + e, stretch * sizeof(uint32_t));
            if (weighted) {
                memcpy(batch.weights + count, fine.weights + e, stretch * sizeof(float));
            }
            for (size_t k = 0; k < stretch; k++) {
                batch.owners[count + k] = owner;
            }
            count += MIN(stretch, last - e);
            if (count >= BATCH) {
                add_batch(writer, &batch, count, weighted);
                count = 0;
            }
        }
    }
    add_batch(writer, &batch, count, weighted);
    end_row(writer, end);
    release_rows(writer);
}

KERNEL static void contract_rows(void *context, size_t begin, size_t end, unsigned slot) {
    Contraction *job = context;
    const Network *fine = job->fine;
    Writer writer; // without an initialiser, which would clear the arrays
    writer.job = job;
    writer.tally = job->tallies[network_is_large(fine) ? slot : 0];
    writer.group = writer.first = (uint32_t)begin;
    writer.used = writer.count = 0;
    bool narrow = fine->entries < (uint64_t)fine->size * (NARROW - 1);
    if (fine->weights && narrow) {
        contract(&writer, (uint32_t)end, true, NARROW);
    } else if (fine->weights) {
        contract(&writer, (uint32_t)end, true, NETWORK_SLACK);
    } else if (narrow) {
        contract(&writer, (uint32_t)end, false, NARROW);
    } else {
        contract(&writer, (uint32_t)end, false, NETWORK_SLACK);
    }
}

bool network_contract(Run *run, const Network *fine, const uint32_t *group, uint32_t count, const Tally *tallies,
                      Network *out) {
    SCRATCH_WITH_ROOM(scratch, run, 4096);
    uint32_t *members = scratch_zeroed(&scratch, (size_t)fine->size + count + 2, sizeof(uint32_t));
    if (!members) {
        scratch_free(&scratch);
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
        out->entries = job.filled;
    }
    scratch_free(&scratch);
    return run_ok(run);
}
