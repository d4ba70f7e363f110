#include "core/community/chance.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/community/rewire.h"

// A split must lead by a fixed part, which shrinks where there is little noise, as in a dense graph, and by SPREAD over
// the root of the number of edges. Two searches of one random graph differ by about a third of that.
static const double LEAD = 0.02, LEAD_PER_NOISE = 0.15, SPREAD = 0.5;

// An incumbent needs this share of that lead. With all of it, a split near the threshold stands or falls by the luck of
// each rewiring: bitcoin-otc's first level came and went 13 times in 27 days.
static const double INCUMBENT_SHARE = 0.5;

// A split that cuts so little weight stands anyway: chance divides a tree or a ring as well as any search. That does
// not hold if it cuts many edges, for then a few heavy ones made the cut look slight.
static const double SLIGHT_CUT = 0.1, MANY_EDGES = 1.0 / 3;

// Weights that count as under this share of their number lead the search, and leave the edges little say.
static const double UNEVEN = 0.1;

// Least squares on 1,100 rewired communities of 16 public graphs and 330 random graphs, with and without weights. The
// first term is that of Reichardt and Bornholdt (2006), and the power of 2/3 is a spin glass's correction for its size.
static const double PER_NOISE = 0.765, PER_HEAVIEST = 0.594, SMALLNESS = 0.48, PER_SELF = 1.353, THOROUGH_GAIN = 0.079;

// The formula can be too high above this, and too low by these shares: always, and where it is sparse or hubs fill it.
static const double SURE_BELOW = 0.7, ERROR_SHARE = 0.03, ERROR_PER_STRAIN = 0.25;

// Sums over the nodes. A survey holds them as shares of the whole volume.
typedef struct {
    double edges, cut; // weight that is not in loops, and that joins two parts
    double squares;    // of the weights
    double heaviest;   // each node's largest weight
    double length;     // of each row of the adjacency matrix
    double noise;      // the same for the modularity matrix
} RowSums;

typedef struct {
    RowSums rows;
    double modularity, volume;
    double self, largest; // the sum of the squares of the nodes' shares, and the largest share
} Survey;

typedef struct {
    const Network *network;
    const uint32_t *part;
    double scale, self;
    RowSums *blocks;
} Surveying;

KERNEL_INLINE void survey_row(const Surveying *job, uint32_t node, const float *weights, RowSums *sums) {
    const Network *network = job->network;
    const uint32_t *neighbors = network->neighbors, *part = job->part;
    const double *volumes = network->volumes;
    double all = 0, cut = 0, squares = 0, heaviest = 0, around = 0;
    uint32_t own = part[node], crossing = 0;
    for (uint64_t e = network->begin[node], end = network->end[node]; e < end; e++) {
        uint32_t other = opaque_u32(neighbors[e]);
        if (weights) {
            double weight = weights[e];
            all += weight;
            cut += weight * (part[other] != own);
            squares += weight * weight;
            heaviest = MAX(heaviest, weight);
            around += weight * volumes[other];
        } else {
            crossing += part[other] != own;
            around += volumes[other];
        }
    }
    if (!weights) {
        all = squares = network_degree(network, node);
        heaviest = MIN(all, 1);
        cut = crossing;
    }
    double scale = job->scale, share = volumes[node] * scale;
    double residue = (squares - 2 * share * around) * scale * scale + share * share * (job->self - share * share);
    sums->edges += all * scale;
    sums->cut += cut * scale;
    sums->squares += squares * scale * scale;
    sums->heaviest += heaviest * scale;
    sums->length += sqrt(squares) * scale;
    sums->noise += sqrt(MAX(residue, 0));
}

KERNEL static void survey_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Surveying *job = context;
    RowSums sums = {0};
    for (uint32_t node = begin; node < end; node++) {
        if (job->network->weights) {
            survey_row(job, node, job->network->weights, &sums);
        } else {
            survey_row(job, node, NULL, &sums);
        }
    }
    job->blocks[begin / network_grain(job->network)] = sums;
}

// All zero if the run fails.
static Survey survey_split(Run *run, const Network *network, const uint32_t *part, uint32_t count, double resolution) {
    SCRATCH_WITH_ROOM(scratch, run, 1024);
    Survey survey = {0};
    size_t grain = network_grain(network), blocks = parallel_blocks(network->size, grain);
    double total = network_volume(network);
    Surveying job = {network, part, total > 0 ? 1 / total : 0,
                     .blocks = scratch_alloc(&scratch, blocks, sizeof(RowSums))};
    double *shares = scratch_zeroed(&scratch, count, sizeof(double));
    for (uint32_t node = 0; shares && node < network->size; node++) {
        double share = network->volumes[node] * job.scale;
        shares[part[node]] += share;
        survey.self += share * share;
        survey.largest = MAX(survey.largest, share);
    }
    job.self = survey.self;
    survey.volume = total;
    if (shares && job.blocks && parallel_for(run, network->size, grain, survey_block, &job)) {
        for (const RowSums *block = job.blocks; block < job.blocks + blocks; block++) {
            survey.rows.edges += block->edges;
            survey.rows.cut += block->cut;
            survey.rows.squares += block->squares;
            survey.rows.heaviest += block->heaviest;
            survey.rows.length += block->length;
            survey.rows.noise += block->noise;
        }
        survey.modularity = (total > 0) - survey.rows.cut;
        for (uint32_t p = 0; p < count; p++) {
            survey.modularity -= resolution * shares[p] * shares[p];
        }
    }
    scratch_free(&scratch);
    return survey;
}

typedef enum { FALLS, IN_DOUBT, STANDS } Outlook;

// A split, measured with the network's weights or by its edges alone.
typedef struct {
    double modularity, chance, margin;
    double bar;   // the share of the margin that it must lead by
    double cut;   // as a share of what is not in loops
    double edges; // how many equal ones would be as noisy
    double cut_weight;
    Outlook outlook;
} Trial;

static double estimate_chance(const Survey *survey, bool careful) {
    double large = PER_NOISE * survey->rows.noise + PER_HEAVIEST * survey->rows.heaviest;
    double chance = large * (1 - SMALLNESS * cbrt(survey->self * survey->self)) * (1 + THOROUGH_GAIN * careful) -
                    PER_SELF * survey->self + 1 - survey->rows.edges;
    return MAX(MIN(chance, 1 - 2 * survey->largest), 0); // a star has none
}

static Trial open_trial(Run *run, const Network *network, const uint32_t *part, uint32_t count,
                        const PartitionParams *search) {
    Survey survey = survey_split(run, network, part, count, search->resolution);
    RowSums rows = survey.rows;
    Trial trial = {survey.modularity, .chance = survey.modularity, .bar = search->incumbent ? INCUMBENT_SHARE : 1};
    if (rows.edges == 0) {
        return trial;
    }
    trial.cut = rows.cut / rows.edges;
    trial.cut_weight = rows.cut * survey.volume;
    trial.edges = rows.edges * rows.edges / (2 * rows.squares);
    trial.margin = MIN(LEAD, LEAD_PER_NOISE * rows.noise) + SPREAD / sqrt(trial.edges);
    trial.chance = estimate_chance(&survey, search->thorough && !network->weights);
    double strain = MAX(rows.heaviest, 1 - pow(rows.noise / rows.length, 2));
    double for_loops = (1 - rows.edges) / 2;
    double lead = trial.modularity - trial.chance;
    if (search->resolution != 1) {
        trial.chance = NAN;
        trial.outlook = IN_DOUBT;
    } else if (lead > (trial.bar + 0.5) * trial.margin + trial.chance * (ERROR_SHARE + ERROR_PER_STRAIN * strain) +
                          for_loops) {
        trial.outlook = STANDS;
    } else {
        trial.outlook =
            lead < (trial.bar - 0.5) * trial.margin - for_loops && trial.chance < SURE_BELOW ? FALLS : IN_DOUBT;
    }
    return trial;
}

typedef struct {
    Run *run;
    const PartitionParams *search;
    Network *network;
    Network unweighted; // shares the rows; empty until it is needed
    Trial full, bare;
} Hearing;

static void drop_weights(Scratch *scratch, Hearing *hearing) {
    Network network = *hearing->network;
    network.weights = NULL;
    network.volumes = scratch_alloc(scratch, network.size, sizeof(double));
    for (uint32_t node = 0; network.volumes && node < network.size; node++) {
        network.volumes[node] = network_degree(&network, node);
    }
    hearing->unweighted = network;
}

static void close_trial(Trial *trial, double chance) {
    trial->chance = chance;
    trial->outlook = trial->modularity - chance > trial->bar * trial->margin ? STANDS : FALLS;
}

static void search_rewired(Hearing *hearing) {
    Run *run = hearing->run;
    PartitionParams search = *hearing->search;
    search.seed = random_hash(search.seed, 1);
    SCRATCH_WITH_ROOM(scratch, run, 2048);
    uint32_t *part = scratch_alloc(&scratch, hearing->network->size, sizeof(uint32_t));
    uint32_t count = 0;
    if (part && network_rewire(run, hearing->network, ~search.seed) &&
        partition_network(run, hearing->network, &search, part, &count)) {
        close_trial(&hearing->full, survey_split(run, hearing->network, part, count, search.resolution).modularity);
        if (hearing->unweighted.size > 0) {
            close_trial(&hearing->bare,
                        survey_split(run, &hearing->unweighted, part, count, search.resolution).modularity);
        }
    }
    scratch_free(&scratch);
}

// Uneven weights divide any network well, so the edges alone may vouch for a split that its weights cannot.
bool chance_judge(Run *run, Network *network, const uint32_t *part, uint32_t count, const PartitionParams *search,
                  ChanceNeed need, Verdict *out) {
    Scratch scratch = {.run = run};
    Hearing hearing = {run, search, network, .full = open_trial(run, network, part, count, search)};
    Trial *full = &hearing.full, *bare = &hearing.bare;
    if (network->weights && full->outlook != STANDS && need != CHANCE_FIGURES) {
        drop_weights(&scratch, &hearing);
        *bare = run_ok(run) ? open_trial(run, &hearing.unweighted, part, count, search) : *bare;
        // The formula is for a search of the edges, which finds more in them than one that follows such weights.
        if (bare->outlook == FALLS && full->edges < UNEVEN * bare->edges && bare->modularity > bare->margin) {
            bare->outlook = IN_DOUBT;
        }
    }
    bool cuts_little = full->cut < SLIGHT_CUT && bare->cut < MANY_EDGES;
    bool in_doubt = !cuts_little && MAX(full->outlook, bare->outlook) == IN_DOUBT;
    if (need != CHANCE_HINT && (isnan(full->chance) || (in_doubt && need == CHANCE_VERDICT))) {
        search_rewired(&hearing);
    }
    Outlook enough = need == CHANCE_HINT && !isnan(full->chance) ? IN_DOUBT : STANDS;
    *out = (Verdict){full->modularity, full->chance, cuts_little || MAX(full->outlook, bare->outlook) >= enough,
                     full->cut_weight};
    scratch_free(&scratch);
    return run_ok(run);
}

void chance_rehearse(Run *run, Network *network) {
    Scratch scratch = {.run = run};
    drop_weights(&scratch, &(Hearing){.network = network});
    scratch_alloc(&scratch, network->size, sizeof(uint32_t));
    partition_rehearse(run, network); // which takes more than rewiring
    scratch_free(&scratch);
}
