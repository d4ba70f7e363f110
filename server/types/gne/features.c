// The features of a gne job, with its attributes if it has any: fresh, or following those of the job in "align_to".
#include "server/types/gne/parts.h"

#include "core/base/scope.h"
#include "core/gne/features/attributes.h"
#include "core/gne/features/features.h"
#include "core/gne/features/follow.h"
#include "server/jobs/attribute_inputs.h"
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

static size_t attribute_count(const json_t *params) {
    return json_array_size(json_object_get(params, "attributes"));
}

static Bundle *earlier_features(const Job *job) {
    Bundle *earlier = job_input(job->inputs, ALIGN_TO);
    return earlier && bundle_find(earlier, FEATURES_ARRAY) ? earlier : NULL;
}

// Sets the galaxy's hashes too, unless the part has no columns.
static MatrixF describe_attributes(Scratch *holder, Job *job, const Csr *ordered, Galaxy *galaxy) {
    size_t count = attribute_count(job->params), vertices = ordered->rows;
    const Attribute *columns = count ? job_load_attributes(holder, job, "attributes") : NULL;
    MatrixF part = {0};
    if (columns) {
        part = features_of_attributes(holder, ordered, galaxy->tree.order, columns, count, galaxy->dimensions,
                                      gne_embedding_params(job->params).seed);
    }
    if (part.columns > 0 && run_ok(job->run) &&
        (galaxy->chain.attribute_hashes = memory_alloc(job->run, vertices, sizeof(uint32_t)))) {
        features_hash_attributes(job->run, columns, count, vertices, galaxy->chain.attribute_hashes);
    }
    job_inputs_unload(job->inputs);
    return part;
}

static void compute_fresh(Run *run, FeatureFollowing *parts) {
    if (run_ok(run)) {
        features_compute(run, parts->ordered, parts->tree, parts->fresh.columns, parts->seed, &parts->fresh.data);
    }
}

static void start_chain(Run *run, FeatureFollowing *parts, Galaxy *galaxy) {
    compute_fresh(run, parts);
    if (parts->attributes.columns == 0) {
        galaxy->features = parts->fresh.data;
        return;
    }
    galaxy->features = memory_alloc(run, parts->fresh.rows, galaxy->dimensions * sizeof(float));
    features_join(run, parts->fresh, parts->attributes,
                  matrixf_of(galaxy->features, parts->fresh.rows, galaxy->dimensions));
    memory_free(parts->fresh.data);
}

// Features of another recipe, or with other parts, have drifted all the way: only their axes are kept.
static double drift_so_far(const FeatureChain *earlier, const FeatureChain *now) {
    return earlier->recipe == now->recipe && !earlier->attribute_hashes == !now->attribute_hashes ? earlier->drift : 1;
}

static void continue_chain(Job *job, Bundle *earlier, FeatureFollowing *parts, Galaxy *galaxy) {
    Run *run = job->run;
    size_t vertices = parts->match->count, earlier_vertices = parts->match->earlier_count, width = galaxy->dimensions;
    FeatureChain chain = {0};
    transfer_feature_chain(&(Transfer){.bundle = earlier}, earlier_vertices, &chain);
    double drift = drift_so_far(&chain, &galaxy->chain) + features_drift(parts->ordered, parts->tree, parts->shares);
    parts->renewal = features_renewal(drift);
    galaxy->chain.drift = parts->renewal > 0 ? 0 : drift;
    if (parts->renewal > 0) {
        compute_fresh(run, parts);
    }
    parts->earlier = matrixf_of(bundle_load(earlier, FEATURES_ARRAY, NULL), earlier_vertices, width);
    parts->hashes = galaxy->chain.attribute_hashes;
    parts->earlier_hashes = chain.attribute_hashes;
    galaxy->features = memory_alloc(run, vertices, width * sizeof(float));
    double cosine = 0;
    if (run_ok(run) && features_follow(run, parts, matrixf_of(galaxy->features, vertices, width), &cosine)) {
        json_object_set_new(job->summary, "alignment",
                            json_pack("{sI sf sf}", "vertices", (json_int_t)parts->match->shared, "mean_cosine", cosine,
                                      "renewal", parts->renewal));
    }
    memory_free(parts->fresh.data);
    job_inputs_unload(job->inputs);
}

bool gne_make_features(Job *job, const Csr *ordered, Galaxy *galaxy, const VertexMatch *match, const float *shares) {
    SCOPED(scratch_free) Scratch scratch = {.run = job->run};
    FeatureFollowing parts = {ordered, &galaxy->tree, match, shares, .seed = gne_embedding_params(job->params).seed};
    galaxy->chain = (FeatureChain){.recipe = recipe_of(job->params)};
    parts.attributes = describe_attributes(&scratch, job, ordered, galaxy);
    parts.fresh = matrixf_of(NULL, ordered->rows, galaxy->dimensions - parts.attributes.columns);
    Bundle *earlier = earlier_features(job);
    if (earlier && run_ok(job->run)) {
        continue_chain(job, earlier, &parts, galaxy);
    } else if (run_ok(job->run)) {
        start_chain(job->run, &parts, galaxy);
    }
    if (!run_ok(job->run)) {
        gne_free_features(galaxy);
    }
    return run_ok(job->run);
}

void gne_free_features(Galaxy *galaxy) {
    memory_free(galaxy->features);
    memory_free(galaxy->chain.attribute_hashes);
}

static void rehearse_attributes(Scratch *holder, const Job *job, size_t dimensions) {
    SCOPED(scratch_free) Scratch inputs = {.run = holder->run};
    ColumnShape shapes[ATTRIBUTE_MAX_COLUMNS];
    size_t count = job_rehearse_attributes(&inputs, job, "attributes", shapes);
    memory_alloc(holder->run, job->shape.vertices, sizeof(uint32_t));
    features_rehearse_attributes(holder, job->shape.vertices, shapes, count, dimensions);
}

// The edges' part is counted at the full width, which it has if the attributes turn out to say nothing. It stands for
// the result afterwards.
void gne_rehearse_features(Run *dry, const Job *job) {
    SCOPED(scratch_free) Scratch held = {.run = dry};
    size_t vertices = job->shape.vertices, width = gne_embedding_params(job->params).dimensions;
    const Bundle *earlier = earlier_features(job);
    if (attribute_count(job->params) > 0) {
        rehearse_attributes(&held, job, width);
    }
    features_rehearse(dry, vertices, width);
    if (earlier) {
        scratch_alloc(&held, bundle_rows(earlier, FEATURES_ARRAY), width * sizeof(float) + sizeof(uint32_t));
        MatrixF out = matrixf_new(&held, vertices, width);
        features_follow(dry, &(FeatureFollowing){.tree = &(Hierarchy){0}, .fresh = out, .renewal = 0.5}, out, NULL);
    }
}

bool gne_verify_features(const Job *job, Transfer *check, Galaxy *galaxy) {
    FeatureChain chain = {0};
    return transfer_features(check, galaxy) &&
           transfer_feature_chain(&(Transfer){.bundle = check->bundle}, job->shape.vertices, &chain) &&
           verify_that(check, chain.recipe == recipe_of(job->params), "features.recipe") &&
           verify_that(check, !chain.attribute_hashes || attribute_count(job->params) > 0, ATTRIBUTE_HASHES_ARRAY);
}
