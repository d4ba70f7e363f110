// The kernels of the search for communities, each against a plain dense version.
#include "core/base/relabel.h"
#include "core/community/moves.h"
#include "tests/support/check.h"

#include <math.h>

enum { NODES = 1100, LABELS = 40 };

typedef struct {
    Run *run;
    Scratch scratch;
    Random random;
    Network network;
    float (*weight)[NODES];
    uint32_t labels[NODES];
} Sample;

// Node 0 is a hub, and the others' degrees run from none to about `density` of all.
static void sample_init(Sample *sample, double density, bool weighted) {
    Run *run = test_run_new(1);
    *sample = (Sample){run, {.run = run}, {7}, .labels = {0}};
    sample->weight = scratch_zeroed(&sample->scratch, NODES, sizeof *sample->weight);
    Network network = network_new(&sample->scratch, NODES, (uint64_t)NODES * NODES, weighted);
    require_ok(run, run_ok(run));
    for (uint32_t u = 0; u < NODES; u++) {
        sample->labels[u] = random_below(&sample->random, u % 2 ? LABELS : 2);
        for (uint32_t v = 0; v < u; v++) {
            double chance = v == 0 ? 0.97 : density * u * v / NODES / NODES;
            float weight = weighted ? 0.1F + (float)random_uniform(&sample->random) : 1;
            sample->weight[u][v] = sample->weight[v][u] = random_uniform(&sample->random) < chance ? weight : 0;
        }
    }
    network.entries = 0;
    for (uint32_t u = 0; u < NODES; u++) {
        network.begin[u] = network.entries;
        network.volumes[u] = 0;
        for (uint32_t v = 0; v < NODES; v++) {
            network.neighbors[network.entries] = v;
            if (weighted) {
                network.weights[network.entries] = sample->weight[u][v];
            }
            network.volumes[u] += sample->weight[u][v];
            network.entries += sample->weight[u][v] > 0;
        }
        network.end[u] = network.entries;
    }
    sample->network = network;
}

static void sample_free(Sample *sample) {
    scratch_free(&sample->scratch);
    test_run_free(sample->run);
}

static void check_move(const Sample *sample, const Clustering *clustering, Move move) {
    double weights[LABELS] = {0};
    for (uint32_t v = 0; v < NODES; v++) {
        weights[sample->labels[v]] += sample->weight[move.node][v];
    }
    uint32_t own = sample->labels[move.node];
    double volume = sample->network.volumes[move.node];
    double best = 0;
    double chosen = 0;
    for (uint32_t label = 0; label < LABELS; label++) {
        double gain =
            weights[label] - volume * (clustering->shares[label] - (label == own) * volume * clustering->penalty);
        bool open = label == own || !clustering->within || clustering->within[label] == clustering->within[move.node];
        require(open || label != move.target);
        best = open ? fmax(best, gain) : best;
        chosen = label == move.target ? gain : chosen;
    }
    assert_near(chosen, best, 1e-4 * (1 + volume));
    if (move.target != own) {
        assert_near(move.pull, (move.target == NEW_CLUSTER ? 0 : weights[move.target]) - weights[own], 1e-4 * volume);
    }
}

static void each_proposal_is_the_best_move(void **state) {
    (void)state;
    for (int variant = 0; variant < 8; variant++) {
        Sample sample;
        sample_init(&sample, 0.3, variant & 1);
        Mover mover = mover_new(&sample.scratch, &sample.network, variant & 2 ? 3 : 1, 0);
        float shares[LABELS] = {0};
        uint32_t within[NODES];
        Move moves[NODES];
        for (uint32_t v = 0; v < NODES; v++) {
            shares[sample.labels[v]] += (float)(sample.network.volumes[v] * mover.penalty);
            within[v] = v % 3;
            moves[v].node = v;
        }
        Clustering clustering = {&sample.network, sample.labels, shares, mover.penalty,
                                 .within = variant & 4 ? within : NULL};
        proposals_make(&clustering, mover.tallies[0], moves, NODES);
        for (uint32_t v = 0; v < NODES; v++) {
            check_move(&sample, &clustering, moves[v]);
        }
        sample_free(&sample);
    }
}

static void contraction_adds_up_the_weights_between_groups(void **state) {
    (void)state;
    Sample sample;
    sample_init(&sample, 0.3, true);
    Network coarse = network_new(&sample.scratch, LABELS, (uint64_t)LABELS * LABELS, true);
    Tally tally = *tallies_new(&sample.scratch, 1, LABELS);
    require_ok(sample.run, network_contract(sample.run, &sample.network, sample.labels, LABELS, &tally, &coarse));
    double left[LABELS][LABELS] = {0};
    for (uint32_t u = 0; u < NODES; u++) {
        for (uint32_t v = 0; v < NODES; v++) {
            left[sample.labels[u]][sample.labels[v]] += sample.labels[u] == sample.labels[v] ? 0 : sample.weight[u][v];
        }
    }
    for (uint32_t group = 0; group < LABELS; group++) {
        for (uint64_t e = coarse.begin[group]; e < coarse.end[group]; e++) {
            left[group][coarse.neighbors[e]] -= coarse.weights[e];
        }
        for (uint32_t other = 0; other < LABELS; other++) {
            assert_near(left[group][other], 0, 0.1);
        }
    }
    sample_free(&sample);
}

static void flood(const Sample *sample, uint32_t node, uint32_t part, uint32_t *parts) {
    uint32_t queue[NODES] = {node};
    parts[node] = part;
    for (uint32_t next = 0, found = 1; next < found; next++) {
        for (uint32_t v = 0; v < NODES; v++) {
            if (sample->weight[queue[next]][v] > 0 && sample->labels[v] == sample->labels[node] && parts[v] == NODES) {
                parts[v] = part;
                queue[found++] = v;
            }
        }
    }
}

static void communities_fall_into_their_connected_parts(void **state) {
    (void)state;
    for (int variant = 1; variant <= 3; variant++) {
        Sample sample;
        sample_init(&sample, 0.02 * variant * variant, false);
        uint32_t parts[NODES];
        uint32_t count = 0;
        for (uint32_t v = 0; v < NODES; v++) {
            parts[v] = NODES;
        }
        for (uint32_t v = 0; v < NODES; v++) {
            if (parts[v] == NODES) {
                flood(&sample, v, count++, parts);
            }
        }
        assert_int_equal(
            network_connect(sample.run, &sample.network, sample.labels, (uint32_t[NODES]){0}, (uint32_t[NODES]){0}),
            count);
        assert_memory_equal(sample.labels, parts, sizeof parts);
        sample_free(&sample);
    }
}

static void labels_are_intersected_and_renumbered(void **state) {
    (void)state;
    enum { SIZE = 7 };
    uint32_t labels[SIZE] = {5, 5, 2, 5, 2, 6, 5};
    uint32_t spare[2][SIZE];
    assert_int_equal(relabel_intersect(labels, (uint32_t[]){1, 3, 1, 1, 1, 3, 3}, SIZE, spare[0], spare[1]), 4);
    assert_int_equal(relabel_compact(labels, SIZE, SIZE, spare[0]), 4);
    assert_memory_equal(labels, ((uint32_t[]){0, 1, 2, 0, 2, 3, 1}), sizeof labels);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_proposal_is_the_best_move),
        cmocka_unit_test(contraction_adds_up_the_weights_between_groups),
        cmocka_unit_test(communities_fall_into_their_connected_parts),
        cmocka_unit_test(labels_are_intersected_and_renumbered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
