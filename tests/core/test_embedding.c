#include "core/gne/embedding/embedding.h"
#include "tests/support/trees.h"

#include <math.h>

static EmbeddingParams params_for(const Specimen *specimen, uint32_t dimensions, EmbeddingSolver solver) {
    return (EmbeddingParams){dimensions, solver, specimen->params.eta, EMBEDDING_DEFAULT_MU, EMBEDDING_DEFAULT_GAMMA,
                             .seed = 0};
}

static Embedding embed(Run *run, const Specimen *specimen, EmbeddingParams params) {
    Embedding embedding;
    require_ok(run, embedding_compute(run, &specimen->ordered, &specimen->tree, &params, &embedding));
    return embedding;
}

static void check_as_composed(Run *run, const Specimen *specimen, EmbeddingParams params) {
    Embedding embedding = embed(run, specimen, params);
    check_embedding(run, specimen, embedding, params.dimensions);
    embedding_free(&embedding);
}

static void the_guarantee_holds_on_every_shape(void **state) {
    static const uint32_t DIMENSIONS[] = {2, 3, 20};
    for (SpecimenKind kind = 0; kind < SPECIMEN_COUNT; kind++) {
        Specimen specimen;
        specimen_init(*state, kind, &specimen);
        specimen_grow(*state, &specimen);
        for (size_t i = 0; i < COUNT_OF(DIMENSIONS); i++) {
            check_as_composed(*state, &specimen, params_for(&specimen, DIMENSIONS[i], EMBEDDING_DIRECT));
        }
        specimen_free(&specimen);
    }
}

static void the_guarantee_holds_at_any_setting(void **state) {
    static const struct {
        SpecimenKind kind;
        uint32_t dimensions;
        EmbeddingSolver solver;
        double eta, mu;
    } CASES[] = {
        {SPECIMEN_TWIN_GROUPS, 1024, EMBEDDING_DIRECT, 1.0 / 7, 1},
        {SPECIMEN_TWIN_GROUPS, 2, EMBEDDING_ADAM, 1.0 / 7, 0},
        {SPECIMEN_WILD_WEIGHTS, 8, EMBEDDING_ADAM, 1.0 / 7, 1e6},
        {SPECIMEN_DEEPEST, 2, EMBEDDING_DIRECT, 1.0 / 6 - 1e-15, 1},
        {SPECIMEN_CATERPILLAR, 5, EMBEDDING_DIRECT, 0.11, 0},
        {SPECIMEN_PLANTED, 2, EMBEDDING_DIRECT, 0.01, 1e6},
        {SPECIMEN_PLANTED, 64, EMBEDDING_DIRECT, 1e-3, 1},
        {SPECIMEN_PATH, 2, EMBEDDING_DIRECT, 1e-4, 1},
        {SPECIMEN_PLANTED, 3, EMBEDDING_DIRECT, 1e-10, 1},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Specimen specimen;
        specimen_init(*state, CASES[i].kind, &specimen);
        specimen.params.eta = CASES[i].eta;
        specimen.params.leaf_size = 2;
        specimen_grow(*state, &specimen);
        EmbeddingParams params = params_for(&specimen, CASES[i].dimensions, CASES[i].solver);
        params.mu = CASES[i].mu;
        check_as_composed(*state, &specimen, params);
        specimen_free(&specimen);
    }
}

// From where the tree fits with ease to where it cannot: every answer is a refusal or keeps the guarantee.
static void a_tree_near_the_floor_is_kept_or_refused(void **state) {
    Specimen specimen;
    specimen_init(*state, SPECIMEN_CATERPILLAR, &specimen);
    specimen_grow(*state, &specimen);
    int outcomes[2] = {0};
    for (uint32_t i = 0; i < 40; i++) {
        Run *run = test_run_new(1);
        EmbeddingParams params = params_for(&specimen, 2 + i % 4, EMBEDDING_DIRECT);
        params.eta = 0.07 + 0.002 * i;
        Embedding embedding;
        bool kept = embedding_compute(run, &specimen.ordered, &specimen.tree, &params, &embedding);
        embedding_free(&embedding);
        if (kept) {
            check_as_composed(run, &specimen, params);
        } else {
            require(run->error.kind == ERROR_INVALID && strstr(run->error.message, "1e-10"));
        }
        outcomes[kept]++;
        test_run_free(run);
    }
    require(outcomes[false] > 0 && outcomes[true] > 0);
    specimen_free(&specimen);
}

static double cosine(const float *directions, size_t a, size_t b, size_t dimensions) {
    double sum = 0;
    for (size_t k = 0; k < dimensions; k++) {
        sum += (double)directions[a * dimensions + k] * directions[b * dimensions + k];
    }
    return sum;
}

static void radii_follow_the_nearest_sibling(void **state) {
    Specimen specimen;
    specimen_init(*state, SPECIMEN_TWELVE_LEVELS, &specimen);
    specimen_grow(*state, &specimen);
    Embedding embedding = embed(*state, &specimen, params_for(&specimen, 16, EMBEDDING_DIRECT));
    for (uint32_t c = 1; c < specimen.tree.community_count; c++) {
        uint32_t parent = specimen.tree.communities[c].parent;
        Community family = specimen.tree.communities[parent];
        double closest = -1;
        for (uint32_t other = family.first_child; other < family.first_child + family.child_count; other++) {
            closest = other == c ? closest : MAX(closest, cosine(embedding.community_directions, c, other, 16));
        }
        assert_near(embedding.radii[c] / embedding.radii[parent], sqrt(2 - 2 * closest) / 7, 1e-5);
        require(family.child_count > 2 || closest < -1 + 1e-6);
    }
    embedding_free(&embedding);
    specimen_free(&specimen);
}

// The one group is larger than the landmarks, so this covers the vertices that are placed from them too.
static void vertices_lie_near_those_with_like_neighbors(void **state) {
    Specimen specimen;
    specimen_init(*state, SPECIMEN_ONE_GROUP, &specimen);
    specimen_grow(*state, &specimen);
    Embedding embedding = embed(*state, &specimen, params_for(&specimen, 16, EMBEDDING_DIRECT));
    uint32_t vertices = specimen.tree.vertex_count;
    uint32_t right = 0;
    for (uint32_t u = 0; u < vertices; u++) {
        uint32_t nearest = u;
        double best = -1;
        for (uint32_t v = 0; v < vertices; v++) {
            double score = v == u ? -1 : cosine(embedding.vertex_directions, u, v, 16);
            nearest = score > best ? v : nearest;
            best = MAX(best, score);
        }
        right += nearest / 25 == u / 25;
    }
    require(right > 0.9 * vertices); // chance gives 0.06
    embedding_free(&embedding);
    specimen_free(&specimen);
}

static void threads_change_no_byte_and_keep_the_estimate(void **state) {
    for (SpecimenKind kind = 0; kind < SPECIMEN_COUNT; kind++) {
        Specimen specimen;
        specimen_init(*state, kind, &specimen);
        specimen_grow(*state, &specimen);
        size_t communities = specimen.tree.community_count;
        EmbeddingParams params =
            params_for(&specimen, 4, kind == SPECIMEN_TWIN_GROUPS ? EMBEDDING_ADAM : EMBEDDING_DIRECT);
        Run *threaded = test_run_new(4);
        Embedding one = embed(*state, &specimen, params);
        Embedding four = embed(threaded, &specimen, params);
        size_t row = params.dimensions * sizeof(float);
        assert_memory_equal(one.community_directions, four.community_directions, communities * row);
        assert_memory_equal(one.vertex_directions, four.vertex_directions, specimen.tree.vertex_count * row);
        assert_memory_equal(one.radii, four.radii, communities * sizeof(double));
        assert_near(one.stress, four.stress, 0);
        Run dry = rehearsal_of(threaded);
        embedding_rehearse(&dry, shape_of(&specimen.ordered), communities, &params);
        require(threaded->budget->peak <= rehearsal_peak(&dry));
        embedding_free(&one);
        embedding_free(&four);
        test_run_free(threaded);
        specimen_free(&specimen);
    }
}

static bool embed_and_free(Run *run, void *context) {
    const Specimen *specimen = context;
    EmbeddingParams params = params_for(specimen, 4, EMBEDDING_DIRECT);
    Embedding embedding;
    bool ok = embedding_compute(run, &specimen->ordered, &specimen->tree, &params, &embedding);
    embedding_free(&embedding);
    return ok;
}

static void each_allocation_may_fail(void **state) {
    Specimen specimen;
    specimen_init(*state, SPECIMEN_PLANTED, &specimen);
    specimen_grow(*state, &specimen);
    check_allocation_failures(embed_and_free, &specimen);
    specimen_free(&specimen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_guarantee_holds_on_every_shape),
        cmocka_unit_test(the_guarantee_holds_at_any_setting),
        cmocka_unit_test(a_tree_near_the_floor_is_kept_or_refused),
        cmocka_unit_test(radii_follow_the_nearest_sibling),
        cmocka_unit_test(vertices_lie_near_those_with_like_neighbors),
        cmocka_unit_test(threads_change_no_byte_and_keep_the_estimate),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, specimen_open_run, specimen_close_run);
}
