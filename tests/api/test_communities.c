// What a gne job says of its communities: their kind, and how far each split is above chance.
#include "tests/support/samples.h"

#include <stdio.h>

#define NOISE "{\"model\": \"hierarchical\", \"vertices\": 600, \"branching\": [1], \"degree\": 16}"
#define TREE "{\"model\": \"hierarchical\", \"vertices\": 600, \"branching\": [3, 3]}"

static const json_t *summary_of(Daemon *daemon, long job) {
    return json_object_get(get_json(daemon, "/v1/jobs/%ld", job), "summary");
}

static bool is_null(const json_t *object, const char *name) {
    return json_is_null(json_object_get(object, name));
}

static size_t count_kind(const json_t *communities, const char *kind) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(communities); i++) {
        count += strcmp(json_get_string(json_array_get(communities, i), "kind"), kind) == 0;
    }
    return count;
}

static void noise_is_one_community_unless_all_splits_are_asked_for(void **state) {
    Daemon *daemon = *state;
    generate(daemon, "noise", NOISE);
    long job = run_job(daemon, "noise", "gne", "{\"dimensions\": 8}");
    const json_t *communities = get_items(daemon, "/v1/jobs/%ld/communities", job);
    assert_int_equal(json_array_size(communities), 2);
    assert_near(json_get_number(json_array_get(communities, 0), "modularity"), 0, 1e-9);
    assert_near(json_get_number(json_array_get(communities, 0), "chance"), 0.24, 0.02);
    require(strstr(json_get_string(summary_of(daemon, job), "note"), "No community structure"));
    assert_int_equal(json_array_size(get_items(daemon, "/v1/jobs/%ld/membership?community=1", job)), 600);

    job = run_job(daemon, "noise", "gne", "{\"splits\": \"all\", \"outputs\": []}");
    communities = get_items(daemon, "/v1/jobs/%ld/communities", job);
    require(json_array_size(communities) > 20 && !is_null(summary_of(daemon, job), "note"));
    assert_int_equal(count_kind(communities, "arbitrary"), json_array_size(communities) - 1);
}

static void each_kept_split_shows_its_lead(void **state) {
    Daemon *daemon = *state;
    generate(daemon, "tree", TREE);
    long job = run_job(daemon, "tree", "gne", "{\"outputs\": []}");
    const json_t *communities = get_items(daemon, "/v1/jobs/%ld/communities", job);
    size_t leaves = 0;
    for (size_t i = 0; i < json_array_size(communities); i++) {
        const json_t *own = json_array_get(communities, i);
        bool leaf = json_get_integer(own, "children") == 0;
        require(leaf ? is_null(own, "modularity") && is_null(own, "chance")
                     : json_get_number(own, "modularity") > json_get_number(own, "chance") + 0.02);
        leaves += leaf;
    }
    assert_int_equal(leaves, 9);
    assert_int_equal(count_kind(communities, "found"), json_array_size(communities));
    require(is_null(summary_of(daemon, job), "note"));

    job = run_job(daemon, "tree", "gne", "{\"hierarchy\": [\"level1\"], \"refine\": true, \"outputs\": []}");
    communities = get_items(daemon, "/v1/jobs/%ld/communities", job);
    require(count_kind(communities, "given") == 4 && count_kind(communities, "found") == 9);
    require(json_get_number(json_array_get(communities, 0), "modularity") > 0.4);
    require(is_null(json_array_get(communities, 0), "chance") && !is_null(json_array_get(communities, 1), "chance"));
}

static void bundles_are_called_bundles(void **state) {
    enum { PAIRS = 600 };
    Daemon *daemon = *state;
    char file[PAIRS * sizeof "a600 b600\n"];
    for (int i = 0, size = 0; i < PAIRS; i++) {
        size += snprintf(file + size, sizeof file - (size_t)size, "a%d b%d\n", i, i);
    }
    upload(daemon, "pairs", file);
    long job = run_job(daemon, "pairs", "gne", "{\"outputs\": []}");
    const json_t *communities = get_items(daemon, "/v1/jobs/%ld/communities", job);
    require(count_kind(communities, "bundle") == 256 && count_kind(communities, "found") == 1 + PAIRS);
}

static void format_1_has_null_for_what_it_lacks(void **state) {
    (void)state;
    Daemon *daemon = start_on_format_1();
    const json_t *root = json_array_get(get_items(daemon, "/v1/jobs/3/communities"), 0);
    require(is_null(root, "kind") && is_null(root, "modularity") && is_null(root, "chance"));
    require(is_null(summary_of(daemon, 3), "note"));
    daemon_free(daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_is_one_community_unless_all_splits_are_asked_for),
        cmocka_unit_test(each_kept_split_shows_its_lead),
        cmocka_unit_test(bundles_are_called_bundles),
        cmocka_unit_test(format_1_has_null_for_what_it_lacks),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
