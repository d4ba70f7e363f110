#include "core/community/regroup.h"

#include <math.h>

enum { SWEEPS = 3 };

#define HOMELESS UINT32_MAX

typedef struct {
    Run *run;
    Network network;
    double penalty; // the resolution over the whole volume
    uint32_t *home;
    Tally *tally;
    double *volumes; // by part, as is the next
    uint32_t *sizes;
    uint32_t *labels, *queue, *spare; // by member
} Regrouping;

static Regrouping regrouping_new(Scratch *scratch, uint32_t members, uint32_t parts) {
    return (Regrouping){
        .run = scratch->run,
        .tally = tallies_new(scratch, 1, parts),
        .volumes = scratch_zeroed(scratch, parts, sizeof(double)),
        .sizes = scratch_zeroed(scratch, parts, sizeof(uint32_t)),
        .labels = scratch_alloc(scratch, members, sizeof(uint32_t)),
        .queue = scratch_alloc(scratch, members, sizeof(uint32_t)),
        .spare = scratch_alloc(scratch, members, sizeof(uint32_t)),
    };
}

static void move(Regrouping *job, uint32_t node, uint32_t part) {
    if (job->home[node] != HOMELESS) {
        job->volumes[job->home[node]] -= job->network.volumes[node];
        job->sizes[job->home[node]]--;
    }
    if (part != HOMELESS) {
        job->volumes[part] += job->network.volumes[node];
        job->sizes[part]++;
    }
    job->home[node] = part;
}

// Of the parts that a homeless node touches, the one that gains most modularity by it. `otherwise` if there is none.
static uint32_t best_home(const Regrouping *job, uint32_t node, uint32_t otherwise) {
    Tally tally = *job->tally;
    uint32_t used = network_tally(&job->network, node, job->home, HOMELESS, tally, 0), best = otherwise;
    double most = -INFINITY;
    for (uint32_t i = 0; i < used; i++) {
        uint32_t part = tally.keys[i];
        double gain = tally_take(tally, part) - job->penalty * job->network.volumes[node] * job->volumes[part];
        best = gain > most ? part : best;
        most = MAX(most, gain);
    }
    return best;
}

// A search in breadth from those that have a home, so that each joins a part that it touches.
static void house_the_homeless(Regrouping *job) {
    const Network *network = &job->network;
    uint32_t *waiting = job->spare, end = 0;
    for (uint32_t node = 0; node < network->size; node++) {
        waiting[node] = job->home[node] == HOMELESS;
        if (waiting[node] && best_home(job, node, HOMELESS) != HOMELESS) {
            waiting[node] = false;
            job->queue[end++] = node;
        }
    }
    for (uint32_t next = 0; next < end && run_ok(job->run); next++) {
        uint32_t node = job->queue[next];
        move(job, node, best_home(job, node, HOMELESS));
        for (uint64_t e = network->begin[node]; e < network->end[node]; e++) {
            if (waiting[network->neighbors[e]]) {
                waiting[network->neighbors[e]] = false;
                job->queue[end++] = network->neighbors[e];
            }
        }
    }
}

// The search placed each node while its edges to a whole were spread over the fragments. Together they may win it back.
static void settle(Regrouping *job) {
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (uint32_t node = 0; node < job->network.size && run_ok(job->run); node++) {
            uint32_t own = job->home[node];
            if (job->sizes[own] > 1) {
                move(job, node, HOMELESS);
                move(job, node, best_home(job, node, own));
            }
        }
    }
}

// Where moves have cut a part in two, only its largest piece keeps it.
static void evict_strays(Regrouping *job, uint32_t parts) {
    uint32_t size = job->network.size, *piece = job->labels, *members = job->queue, *largest = job->spare;
    memcpy(piece, job->home, size * sizeof(uint32_t));
    uint32_t pieces = network_connect(job->run, &job->network, piece, job->queue, job->spare);
    memset(members, 0, pieces * sizeof(uint32_t));
    memset(largest, 0xff, parts * sizeof(uint32_t));
    for (uint32_t node = 0; node < size; node++) {
        uint32_t *best = &largest[job->home[node]];
        members[piece[node]]++;
        *best = *best == UINT32_MAX || members[piece[node]] > members[*best] ? piece[node] : *best;
    }
    for (uint32_t node = 0; node < size; node++) {
        if (piece[node] != largest[job->home[node]]) {
            move(job, node, HOMELESS);
        }
    }
}

bool regroup_members(Run *run, const Subgraph *subgraph, Division *division, double resolution, const uint32_t *former,
                     uint32_t *home) {
    bool splinters = false, wholes = false;
    for (uint32_t i = 0; i < subgraph->size; i++) {
        home[i] = division_head(division, division->part_of[i]);
        splinters |= division->parts[home[i]].splinter;
        wholes |= home[i] != division->part_of[i];
    }
    if (splinters || wholes) {
        division->cut = division->stands ? NAN : 0;
    }
    if (!division->stands || !(splinters || wholes)) { // then no edge leaves a whole
        return true;
    }
    Scratch scratch = {.run = run};
    Regrouping job = regrouping_new(&scratch, subgraph->size, division->count);
    job.home = home;
    bool extracted = run_ok(run) && network_extract(&scratch, subgraph, &job.network);
    if (extracted && former) {
        job.network = follow_bias(&scratch, &job.network, former);
    }
    if (extracted && run_ok(run)) {
        job.penalty = resolution / network_volume(&job.network);
        for (uint32_t node = 0; node < subgraph->size; node++) {
            uint32_t part = home[node];
            home[node] = HOMELESS;
            move(&job, node, division->parts[part].splinter ? HOMELESS : part);
        }
        house_the_homeless(&job);
        if (wholes && run_ok(run)) {
            settle(&job);
            evict_strays(&job, division->count);
            house_the_homeless(&job);
        }
    }
    scratch_free(&scratch);
    return run_ok(run);
}

void regroup_rehearse(Run *run, CsrShape inside, bool follows) {
    Scratch scratch = {.run = run};
    regrouping_new(&scratch, inside.rows, inside.rows);
    network_new(&scratch, inside.rows, inside.entries, inside.weighted);
    if (follows) {
        follow_bias(&scratch, &(Network){.entries = inside.entries}, NULL);
    }
    scratch_free(&scratch);
}
