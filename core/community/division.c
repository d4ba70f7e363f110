// A split is judged as a whole, and then where it may hide a mistake. Modularity gains from cutting up any community
// that has much of the volume, so one that lies beside real ones comes out in fragments, in a split that beats chance.
#include "core/community/division.h"

#include "core/base/random.h"

// Halving a community gains modularity if its share of the volume is over twice the share of its edges that are cut.
// In a random graph of mean degree 5 or more, that takes LARGE_SHARE. Its fragments then have over FRAGMENT_RESOLUTION
// of the weight between them that their volumes predict, so they merge at that resolution.
static const double LARGE_SHARE = 0.38, FRAGMENT_RESOLUTION = 0.65;

static const double HOST_SHARE = 0.15, SPLINTER_SHARE = 0.1; // of the volume, at least and at most

// A small community can fail the test for want of edges, as half of Zachary's karate club does. So only one of this
// many vertices is joined from fragments or takes in splinters. The first level, which people read most, asks for more.
static const uint32_t FEWEST_TO_JOIN[] = {[false] = 64, [true] = 256};

enum { MOST_TIES = 1 << 18 }; // between parts; with more, none is searched for fragments

typedef struct {
    uint32_t size;
    uint32_t component, group; // labels; a group is the parts that merge at FRAGMENT_RESOLUTION
    double cohesion;           // the share of its weight that stays inside, less what its volume predicts
    bool leans;                // has more weight to one large part than within itself
} PartFacts;

typedef struct {
    Run *run;
    const Subgraph *subgraph;
    PartitionParams search;
    Division *division;
    bool retests; // the parts are an earlier tree's, little changed
    PartFacts *facts;
    uint32_t tied;    // parts
    bool *chosen;     // by part
    uint32_t *labels; // by node of the network in hand
} Inquiry;

static uint32_t fewest_to_join(const Inquiry *inquiry) {
    return FEWEST_TO_JOIN[inquiry->search.thorough];
}

// The quotient has a node for each part.
static void weigh_parts(Inquiry *inquiry, const Network *quotient) {
    double total = network_volume(quotient);
    inquiry->division->fit = 0;
    for (uint32_t p = 0; p < quotient->size; p++) {
        double volume = quotient->volumes[p], inside = volume, to_host = 0;
        for (uint64_t e = quotient->begin[p]; e < quotient->end[p]; e++) {
            uint32_t other = quotient->neighbors[e];
            bool host =
                quotient->volumes[other] > HOST_SHARE * total && inquiry->facts[other].size >= fewest_to_join(inquiry);
            inside -= quotient->weights[e];
            to_host = host ? MAX(to_host, quotient->weights[e]) : to_host;
        }
        DivisionPart part = {volume > 0 ? volume / total : 0, PART_STANDS, .tied = network_degree(quotient, p) > 0};
        inquiry->division->parts[p] = part;
        inquiry->facts[p].cohesion = part.tied ? inside / volume - inquiry->search.resolution * part.share : 1;
        inquiry->facts[p].leans = to_host > MAX(inside, 0);
        inquiry->tied += part.tied;
        inquiry->division->fit +=
            volume > 0 ? inside / total - inquiry->search.resolution * part.share * part.share : 0;
    }
}

// `labels` has room for three to a part.
static void relate_parts(Inquiry *inquiry, const Network *quotient, uint32_t *labels) {
    uint32_t count = quotient->size, groups = 0;
    memset(labels, 0, count * sizeof *labels);
    network_connect(inquiry->run, quotient, labels, labels + count, labels + 2 * (size_t)count);
    for (uint32_t p = 0; p < count; p++) {
        inquiry->facts[p].component = labels[p];
    }
    fill_identity(labels, count);
    if (inquiry->tied > 2 && inquiry->subgraph->size > fewest_to_join(inquiry) && quotient->entries <= MOST_TIES) {
        PartitionParams coarse = {inquiry->search.resolution * FRAGMENT_RESOLUTION, .seed = inquiry->search.seed};
        partition_network(inquiry->run, quotient, &coarse, labels, &groups);
    }
    for (uint32_t p = 0; p < count; p++) {
        inquiry->facts[p].group = labels[p];
    }
}

typedef struct {
    Network quotient;
    Tally *tallies;
    uint32_t *labels;
} PartWork;

// What the inquiry keeps goes on `scratch`, and the rest on `brief`.
static PartWork equip(Scratch *scratch, Scratch *brief, Inquiry *inquiry, const Network *network) {
    uint32_t count = inquiry->division->count;
    inquiry->division->parts = scratch_alloc(scratch, count, sizeof(DivisionPart));
    inquiry->facts = scratch_zeroed(scratch, count, sizeof(PartFacts));
    inquiry->chosen = scratch_alloc(scratch, count, sizeof(bool));
    inquiry->labels = scratch_alloc(scratch, network->size, sizeof(uint32_t));
    return (PartWork){network_new(brief, count, MIN(network->entries, (uint64_t)count * count), true),
                      tallies_new(brief, network_slots(inquiry->run, network), count),
                      scratch_alloc(brief, count, 3 * sizeof(uint32_t))};
}

static bool study_parts(Scratch *scratch, Inquiry *inquiry, const Network *network) {
    const Division *division = inquiry->division;
    SCRATCH_WITH_ROOM(brief, inquiry->run, 4096);
    PartWork work = equip(scratch, &brief, inquiry, network);
    if (run_ok(inquiry->run) &&
        network_contract(inquiry->run, network, division->part_of, division->count, work.tallies, &work.quotient)) {
        for (uint32_t node = 0; node < network->size; node++) {
            inquiry->facts[division->part_of[node]].size++;
        }
        inquiry->division->volume = network_volume(&work.quotient) / network_unit(network);
        weigh_parts(inquiry, &work.quotient);
        relate_parts(inquiry, &work.quotient, work.labels);
    }
    scratch_free(&brief);
    return run_ok(inquiry->run);
}

// Narrows the subgraph's network to the chosen parts, and leaves each node's part in `labels`.
static void narrow(Inquiry *inquiry, Network *network) {
    const uint32_t *part_of = inquiry->division->part_of;
    uint32_t size = network->size, kept = 0;
    for (uint32_t node = 0; node < size; node++) {
        inquiry->labels[node] = inquiry->chosen[part_of[node]] ? kept++ : NO_NODE;
    }
    if (kept < size) {
        network_narrow(network, inquiry->labels);
    }
    for (uint32_t node = 0, at = 0; node < size; node++) {
        if (inquiry->chosen[part_of[node]]) {
            inquiry->labels[at++] = part_of[node];
        }
    }
}

// Judges the parts that have ties, if there are any: the others need no test, and must not vouch for these.
static bool judge_split(Inquiry *inquiry, Network *network, PartsStatus status) {
    Division *division = inquiry->division;
    for (uint32_t p = 0; p < division->count; p++) {
        inquiry->chosen[p] = division->parts[p].tied || inquiry->tied == 0;
    }
    narrow(inquiry, network);
    ChanceNeed need = inquiry->tied > 0 && status == PARTS_UNTESTED ? CHANCE_VERDICT : CHANCE_FIGURES;
    need = division->count == 1 && !inquiry->search.thorough ? CHANCE_HINT : need; // a leaf shows no figures
    need = inquiry->retests ? CHANCE_HINT : need;
    Verdict verdict;
    bool ok = chance_judge(inquiry->run, network, inquiry->labels, division->count, &inquiry->search, need, &verdict);
    division->cut = verdict.cut / network_unit(network);
    division->chance = verdict.chance;
    division->stands = need == CHANCE_VERDICT ? verdict.stands : inquiry->tied > 0 && status == PARTS_EXEMPT;
    if (inquiry->retests) {
        division->stands = inquiry->tied > 0 && (verdict.stands || isnan(verdict.chance) || status != PARTS_UNTESTED);
    }
    return ok;
}

// Makes a whole of each component. If several were divided, each is still to be searched alone.
static void join_components(Inquiry *inquiry) {
    Division *division = inquiry->division;
    uint32_t *first = inquiry->labels, divided = 0;
    for (uint32_t p = division->count; p-- > 0;) {
        first[inquiry->facts[p].component] = p;
    }
    for (uint32_t p = 0; p < division->count; p++) {
        division->parts[p].whole = division->parts[p].tied ? first[inquiry->facts[p].component] : PART_STANDS;
        divided += division->parts[p].whole == p;
    }
    for (uint32_t p = 0; p < division->count; p++) {
        division->parts[p].settled = division->parts[p].tied && divided == 1;
    }
}

// Whether the chosen parts would be split if they were one community. Mostly they show that without a search.
static bool chosen_have_structure(Inquiry *inquiry) {
    Run *run = inquiry->run;
    Scratch scratch = {.run = run};
    PartitionParams search = {inquiry->search.resolution, .seed = ~inquiry->search.seed};
    uint32_t count = inquiry->division->count;
    Network network;
    Verdict verdict = {0};
    if (network_extract(&scratch, inquiry->subgraph, &network)) {
        narrow(inquiry, &network);
        if (chance_judge(run, &network, inquiry->labels, count, &search, CHANCE_HINT, &verdict) && !verdict.stands &&
            partition_network(run, &network, &search, inquiry->labels, &count) && count > 1) {
            chance_judge(run, &network, inquiry->labels, count, &search, CHANCE_VERDICT, &verdict);
        }
    }
    scratch_free(&scratch);
    return verdict.stands;
}

typedef struct {
    double share;
    uint32_t first, parts, size;
} Group;

static void join_fragments(Inquiry *inquiry, Group *groups) {
    Division *division = inquiry->division;
    for (uint32_t p = division->count; p-- > 0;) {
        Group *group = &groups[inquiry->facts[p].group];
        *group =
            (Group){group->share + division->parts[p].share, p, group->parts + 1, group->size + inquiry->facts[p].size};
    }
    for (uint32_t g = 0; g < division->count && run_ok(inquiry->run); g++) {
        Group group = groups[g];
        if (group.parts < 2 || group.parts == inquiry->tied || group.size < fewest_to_join(inquiry) ||
            group.share < LARGE_SHARE) {
            continue;
        }
        for (uint32_t p = 0; p < division->count; p++) {
            inquiry->chosen[p] = inquiry->facts[p].group == g;
        }
        bool joins = !chosen_have_structure(inquiry);
        for (uint32_t p = 0; joins && p < division->count; p++) {
            if (inquiry->chosen[p]) {
                division->parts[p].whole = group.first;
                division->parts[p].settled = true;
            }
        }
    }
}

// Between two large communities, modularity also gains from small parts of whatever vertices fit both least. Such a
// part holds together worse than one that chance would give.
static void mark_splinters(const Inquiry *inquiry) {
    const Division *division = inquiry->division;
    for (uint32_t p = 0; p < division->count; p++) {
        DivisionPart *part = &division->parts[p];
        part->splinter = part->whole == PART_STANDS && part->share < SPLINTER_SHARE && inquiry->facts[p].leans &&
                         inquiry->facts[p].cohesion < division->chance;
    }
}

bool division_find(Scratch *scratch, const Subgraph *subgraph, const PartitionParams *search, PartsStatus status,
                   Following *following, Division *out) {
    Run *run = scratch->run;
    SCRATCH_WITH_ROOM(brief, run, 32768);
    Inquiry inquiry = {run, subgraph, *search, .division = out};
    Network network;
    bool ok = network_extract(&brief, subgraph, &network) &&
              (following ? follow_partition(run, &network, search, following, out->part_of, &out->count)
                         : partition_network(run, &network, search, out->part_of, &out->count));
    inquiry.retests = following && following->tested && !following->searches;
    ok = ok && study_parts(scratch, &inquiry, &network) && judge_split(&inquiry, &network, status);
    scratch_free(&brief);
    if (inquiry.retests) {
        return ok;
    }
    Group *groups = ok && out->stands ? scratch_zeroed(&brief, out->count, sizeof(Group)) : NULL;
    if (groups) {
        join_fragments(&inquiry, groups);
        mark_splinters(&inquiry);
    } else if (ok && run_ok(run)) {
        join_components(&inquiry);
    }
    scratch_free(&brief);
    return run_ok(run);
}

void division_rehearse(Scratch *scratch, CsrShape inside, bool follows) {
    Run *run = scratch->run;
    Scratch held = {.run = run}, brief = {.run = run};
    Network network = network_new(&held, inside.rows, inside.entries, inside.weighted);
    equip(scratch, &brief, &(Inquiry){run, .division = &(Division){.count = inside.rows}}, &network);
    partition_rehearse(run, &(Network){.size = inside.rows, .entries = MIN(inside.entries, MOST_TIES)});
    scratch_free(&brief);
    scratch_alloc(&held, inside.rows, sizeof(Group));
    chance_rehearse(run, &network);
    if (follows) {
        follow_rehearse(run, &network);
    }
    scratch_free(&held);
}
