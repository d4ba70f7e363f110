#include "core/roles/vote.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/util.h"
#include "core/linalg/kmeans.h"
#include "core/roles/consensus.h"
#include "core/roles/descent.h"

enum { FEWEST_BALLOTS = 12, JURIES = 3, LARGEST_ROUND = 48, ALL_THE_WAY_STEP = 4 };
// From 16 groups, runs on eight real graphs agree at 0.85 in place of 0.91; 48 are no better than 32.
enum { START_GROUPS = 32, GROUPS_A_ROLE = 12, START_ITERATIONS = 3, SAMPLE_A_GROUP = 32 };
enum { LANES_BYTES = 64 << 20 };
// Juries of a third are as far from the whole vote as two votes are from each other. Smaller ones also show what
// rests on the factors, which all ballots share.
enum { SMALL_JURY = 8 };
static const double SETTLED = 0.96; // the agreement of the thirds with the whole at which a vote ends
// The multiplications in a sweep up to which a vote may have DIVISIONS_MOST ballots. Beyond, they fall with its root.
static const double CHEAP_SWEEP = 1.2e7;
// What stage 1 and the diagnosis settle by chance, the ballots vary, so that it is voted on too: they drop up to this
// share of the factors' last columns, and weigh the balance up to this many times more or less. Without the first, runs
// on cora agree at 0.90 in place of 0.94; without the second, on celegans-chem at 0.88 in place of 0.95.
static const double RANK_SPREAD = 0.25, BALANCE_SPREAD = 2.2;

typedef struct {
    Run *run;
    const Model *model;
    MatrixF units;
    const VoteParams *params;
    KmeansParams start;
    uint32_t most;  // ballots
    uint32_t lanes; // ballots that are cast at once
    Divisions ballots;
    uint32_t order[DIVISIONS_MOST]; // of the ballots; each third of it is a jury
    Rivals *rivals;
} Vote;

static Vote vote_new(Scratch *scratch, const Model *model, MatrixF units, const VoteParams *params) {
    Vote vote = {.run = scratch->run, .model = model, .units = units, .params = params};
    uint32_t for_wanted = params->wanted + params->wanted / 2,
             room = MIN(params->groups, MAX(START_GROUPS, for_wanted));
    uint32_t groups = MIN(room, MAX(GROUPS_A_ROLE * params->most, for_wanted));
    vote.start = (KmeansParams){groups, 1, START_ITERATIONS, SAMPLE_A_GROUP * (size_t)groups, 0};
    double rows = model->rows + (double)SAMPLE_A_GROUP * room; // the second stands for k-means and the merges
    double sweep = room * (room * rows + (double)model->entries * (model->symmetric ? 1 : 2));
    double share = fmin(sqrt(CHEAP_SWEEP / sweep), 1);
    vote.most = FEWEST_BALLOTS * (uint32_t)fmax(round(share * DIVISIONS_MOST / FEWEST_BALLOTS), 1);
    vote.lanes = (uint32_t)fmin(fmax(LANES_BYTES / (rows * room * sizeof(float)), 1), parallel_slots(vote.run));
    vote.lanes = MIN(vote.lanes, LARGEST_ROUND);
    vote.ballots = divisions_new(scratch, model->rows, vote.most);
    return vote;
}

// With a count given, most ballots still stop where the graph suggests, since to press on is to guess. The rest go all
// the way, and so say which of the clear roles are to be joined. If all go on, runs agree at 0.84 in place of 0.9.
static Goal ballot_goal(const VoteParams *params, uint32_t index) {
    uint32_t fewest = params->wanted ? params->wanted : 2;
    bool all_the_way = params->wanted && index % ALL_THE_WAY_STEP == 0;
    return (Goal){fewest, all_the_way ? fewest : MAX(fewest, params->most), .coarse = true, .pace = PACE_HASTY};
}

typedef struct {
    Model model;
    Descent descent;
    Partition roles;
} Lane;

static void lane_open(Scratch *scratch, const Vote *vote, Lane *out) {
    *out = (Lane){.model = *vote->model, .roles = partition_new(scratch, vote->model->rows, false)};
    descent_new(scratch, &out->model, vote->start.clusters, &out->descent);
}

// From 0 to 1, evenly over any stretch of ballots, for a step that is far from any simple fraction.
static double spread(size_t index, double step) {
    return fmod(0.5 + (double)index * step, 1);
}

static bool cast_ballot(Vote *vote, Lane *lane, uint32_t index) {
    KmeansParams start = vote->start;
    start.seed = random_hash(vote->params->seed, index);
    size_t rank = vote->units.columns, dropped = (size_t)((double)rank * RANK_SPREAD * spread(index, M_PI));
    lane->model.precision[FACT_BALANCE] =
        vote->model->precision[FACT_BALANCE] * pow(BALANCE_SPREAD, 2 * spread(index, M_SQRT2) - 1);
    descent_aim(&lane->descent, ballot_goal(vote->params, index), &lane->roles);
    return kmeans(vote->run, matrixf_columns(vote->units, 0, rank - dropped), &start, lane->roles.label,
                  &lane->roles.count) &&
           descent_run(&lane->descent, &lane->roles, index == 0 ? &vote->rivals->groups : NULL);
}

static void cast_ballots(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    Vote *vote = context;
    Scratch scratch = {.run = vote->run};
    Lane lane;
    lane_open(&scratch, vote, &lane);
    for (size_t i = begin; i < end && run_ok(vote->run) && cast_ballot(vote, &lane, vote->ballots.count + i); i++) {
        divisions_put(&vote->ballots, vote->ballots.count + i, &lane.roles);
        descent_progress(vote->run, 1. / vote->most);
    }
    scratch_free(&scratch);
}

static bool cast_up_to(Vote *vote, uint32_t count) {
    uint32_t more = count - vote->ballots.count;
    bool ok = parallel_for(vote->run, more, parallel_blocks(more, vote->lanes), cast_ballots, vote);
    vote->ballots.count = count;
    fill_identity(vote->order, count);
    return ok;
}

static Jury whole_jury(const Vote *vote) {
    return (Jury){vote->ballots.count, vote->order};
}

static Jury third_jury(const Vote *vote, size_t third) {
    uint32_t size = vote->ballots.count / JURIES;
    return (Jury){size, vote->order + third * size};
}

// How well the thirds agree with the whole, on the sample.
static double agreement_within(const Vote *vote, const Consensus *consensus) {
    Scratch scratch = {.run = vote->run};
    const Divisions *sample = &consensus->sample;
    Partition whole = partition_new(&scratch, sample->rows, false), part = partition_new(&scratch, sample->rows, false);
    double sum = 0, agreement = 0;
    consensus_elect(vote->run, consensus, whole_jury(vote), sample, &whole);
    for (size_t third = 0; third < JURIES; third++) {
        consensus_elect(vote->run, consensus, third_jury(vote, third), sample, &part);
        partitions_agreement(vote->run, &whole, &part, consensus->weights, &agreement);
        sum += agreement;
    }
    scratch_free(&scratch);
    return sum / JURIES;
}

static bool elect_rivals(Vote *vote, const Consensus *consensus, Partition *spare) {
    Divisions *rivals = &vote->rivals->roles;
    Random random = random_stream(vote->params->seed, 0);
    for (rivals->count = 0; rivals->count < RIVALS_MOST; rivals->count++) {
        // The thirds that ended the vote may have agreed by luck, so even the first are drawn anew.
        if (rivals->count % JURIES == 0) {
            random_shuffle(&random, vote->order, vote->ballots.count);
        }
        Jury jury = third_jury(vote, rivals->count % JURIES);
        jury.count = rivals->count < JURIES ? jury.count : MIN(jury.count, SMALL_JURY);
        if (!consensus_elect(vote->run, consensus, jury, &vote->ballots, spare)) {
            return false;
        }
        divisions_put(rivals, rivals->count, spare);
    }
    return true;
}

// A few ballots can agree by luck, so a vote that can afford many starts with a third of those.
static uint32_t first_round(const Vote *vote) {
    return FEWEST_BALLOTS * parallel_blocks(vote->most, 3 * (size_t)FEWEST_BALLOTS);
}

bool vote_roles(Run *run, const Model *model, MatrixF units, const VoteParams *params, Partition *out, Rivals *rivals) {
    Scratch scratch = {.run = run}, round = {.run = run};
    Vote vote = vote_new(&scratch, model, units, params);
    vote.rivals = rivals;
    Consensus consensus;
    bool ok = run_ok(run), settled = false;
    for (uint32_t count = first_round(&vote); ok && !settled;
         count = MIN(count + MIN(count, LARGEST_ROUND), vote.most)) {
        scratch_free(&round);
        ok = cast_up_to(&vote, count) && consensus_new(&round, &vote.ballots, params->wanted, params->seed, &consensus);
        settled = ok && (count == vote.most || agreement_within(&vote, &consensus) >= SETTLED);
    }
    ok = ok && elect_rivals(&vote, &consensus, out) &&
         consensus_elect(run, &consensus, whole_jury(&vote), &vote.ballots, out);
    if (ok) {
        partition_trust(out);
    }
    scratch_free(&round);
    scratch_free(&scratch);
    return ok;
}

// The most that one ballot's steps allocate beside its lane.
static size_t ballot_peak(const Vote *vote, Lane *lane) {
    Run dry = rehearsal_of(vote->run);
    Memberships *m = &lane->descent.memberships;
    m->run = &dry;
    kmeans(&dry, vote->units, &vote->start, NULL, &lane->roles.count);
    memberships_entropy(m, NULL, NULL);
    for (lane->roles.count = 1; lane->roles.count <= vote->start.clusters; lane->roles.count++) {
        tally_partition(&dry, vote->model, &lane->roles, &m->tally);
    }
    merge_greedily(&dry, vote->model, &m->tally, NULL, &lane->descent.path);
    m->run = vote->run;
    return dry.peak;
}

void vote_rehearse(Run *run, const Model *model, MatrixF units, const VoteParams *params) {
    Scratch scratch = {.run = run}, lanes = {.run = run};
    Vote vote = vote_new(&scratch, model, units, params);
    Model sparsest = *model; // the entries are only a bound, and fewer of them afford more ballots
    sparsest.entries = 0;
    vote.ballots.count = vote_new(&lanes, &sparsest, units, params).most;
    scratch_free(&lanes);
    divisions_new(&scratch, model->rows, vote.ballots.count - vote.most);
    for (uint32_t i = 0; i < vote.lanes; i++) {
        Lane lane;
        lane_open(&lanes, &vote, &lane);
        scratch_alloc(&lanes, 1, ballot_peak(&vote, &lane));
    }
    scratch_free(&lanes);
    fill_identity(vote.order, vote.ballots.count);
    for (uint32_t b = 0; b < vote.ballots.count; b++) {
        vote.ballots.roles[b] = vote.start.clusters;
    }
    Consensus consensus;
    consensus_new(&scratch, &vote.ballots, 0, 0, &consensus);
    agreement_within(&vote, &consensus);
    scratch_free(&scratch);
}
