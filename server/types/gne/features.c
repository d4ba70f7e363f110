// The features of a gne job: fresh, or following those of the job in "align_to".
#include "server/types/gne/parts.h"

#include "core/gne/features/features.h"
#include "core/gne/features/follow.h"
#include "server/results/alignment.h"

#include <xxhash.h>

// Stands for the parameters that change what features describe; the others change only how they are found. It is 0 for
// the defaults, which is all that can be assumed of a result without one.
static uint64_t recipe_of(const json_t *params) {
    uint64_t recipe = !json_get_boolean(params, "weights");
    const json_t *names = json_object_get(params, "hierarchy");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const json_t *name = json_array_get(names, i);
        recipe = XXH3_64bits_withSeed(json_string_value(name), json_string_length(name), recipe);
    }
    return recipe;
}

// Features of another recipe have drifted all the way: only their axes are kept.
static double drift_before(Bundle *earlier, uint64_t recipe) {
    FeatureChain chain = {0};
    return transfer_feature_chain(&(Transfer){.bundle = earlier}, &chain) && chain.recipe == recipe ? chain.drift : 1;
}

static void follow_earlier(Job *job, FeatureFollowing following, Galaxy *galaxy) {
    Run *run = job->run;
    Bundle *earlier = job_input(job->inputs, ALIGN_TO);
    uint32_t vertices = galaxy->tree.vertex_count, width = (uint32_t)galaxy->dimensions;
    double cosine = 0, drift = drift_before(earlier, galaxy->chain.recipe) +
                               features_drift(following.ordered, following.tree, following.shares);
    following.renewal = features_renewal(drift);
    galaxy->chain.drift = following.renewal > 0 ? 0 : drift;
    following.fresh = matrixf_of(NULL, vertices, width);
    if (following.renewal > 0) {
        features_compute(run, following.ordered, following.tree, width, following.seed, &following.fresh.data);
    }
    following.earlier = matrixf_of(bundle_load(earlier, FEATURES_ARRAY, NULL), following.match->earlier_count, width);
    galaxy->features = memory_alloc(run, vertices, width * sizeof(float));
    if (features_follow(run, &following, matrixf_of(galaxy->features, vertices, width), &cosine)) {
        json_object_set_new(job->summary, "alignment",
                            json_pack("{sI sf sf}", "vertices", (json_int_t)following.match->shared, "mean_cosine",
                                      cosine, "renewal", following.renewal));
    } else {
        memory_free(galaxy->features);
    }
    memory_free(following.fresh.data);
    job_inputs_unload(job->inputs);
}

static bool has_earlier_features(const Job *job) {
    const Bundle *earlier = job_input(job->inputs, ALIGN_TO);
    return earlier && bundle_find(earlier, FEATURES_ARRAY);
}

bool gne_make_features(Job *job, const Csr *ordered, Galaxy *galaxy, const VertexMatch *match, const float *shares) {
    EmbeddingParams params = gne_embedding_params(job->params);
    galaxy->chain = (FeatureChain){.recipe = recipe_of(job->params)};
    if (has_earlier_features(job)) {
        follow_earlier(job, (FeatureFollowing){ordered, &galaxy->tree, match, shares, .seed = params.seed}, galaxy);
    } else {
        features_compute(job->run, ordered, &galaxy->tree, params.dimensions, params.seed, &galaxy->features);
    }
    return run_ok(job->run);
}

void gne_rehearse_features(Run *dry, const Job *job) {
    uint32_t width = gne_embedding_params(job->params).dimensions;
    features_rehearse(dry, job->shape.vertices, width);
    if (has_earlier_features(job)) {
        // The result takes the place of the fresh features on the count.
        Scratch held = {.run = dry};
        matrixf_new(&held, bundle_rows(job_input(job->inputs, ALIGN_TO), FEATURES_ARRAY), width);
        MatrixF out = matrixf_new(&held, job->shape.vertices, width);
        features_follow(dry, &(FeatureFollowing){.tree = &(Hierarchy){0}, .fresh = out, .renewal = 0.5}, out, NULL);
        scratch_free(&held);
    }
}

bool gne_verify_features(const Job *job, Transfer *check, Galaxy *galaxy) {
    return transfer_features(check, galaxy) &&
           transfer_feature_chain(&(Transfer){.bundle = check->bundle}, &galaxy->chain) &&
           verify_that(check, galaxy->chain.recipe == recipe_of(job->params), "features.recipe");
}
