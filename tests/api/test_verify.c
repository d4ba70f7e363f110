// The test is the worker here, and a faulty one.
#include "core/roles/roles.h"
#include "tests/support/cluster.h"

#include "core/base/random.h"
#include "core/community/hierarchy.h"
#include "core/linalg/dense.h"
#include "server/data/file_bundle.h"
#include "server/queue/lease.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MODEL "{\"model\": \"hierarchical\", \"vertices\": 120, \"branching\": [3, 2], \"degree\": 8}"
#define GNE_PARAMS "{\"dimensions\": 4, \"hierarchy\": [\"kind\"], \"refine\": true, \"leaf_size\": 16}"
#define ROLES_PARAMS "{\"roles\": 3}"

enum { RANDOM_FAULTS = 120 };

typedef struct {
    Sink sink;
    Directory directory;
    char *data[BUNDLE_MAX_ARRAYS];
} Arrays;

typedef struct {
    Daemon *daemon;
    const char *type, *params;
    Budget budget;
    Run run;
    Lease lease;
    Arrays good;
    const json_t *order;
} Impostor;

static bool keep_array(Sink *sink, const Array *array, RowSource source) {
    Arrays *arrays = (Arrays *)sink;
    size_t size = array->rows * array->row_bytes;
    char *copy = calloc(1, size + array->row_bytes); // with room for a row too many
    require(copy);
    for (size_t chunk = 0; chunk < array_chunks(array); chunk++) {
        memcpy(copy + array_chunk_offset(array, chunk), source_chunk(source, array, chunk),
               array_chunk_bytes(array, chunk));
    }
    arrays->data[arrays->directory.count] = copy;
    arrays->directory.arrays[arrays->directory.count++] = *array;
    return true;
}

static void free_arrays(Arrays *arrays) {
    for (size_t i = 0; i < BUNDLE_MAX_ARRAYS; i++) {
        free(arrays->data[i]);
    }
}

static Arrays copy_of(const Arrays *arrays) {
    Arrays copy = {0};
    for (size_t i = 0; i < arrays->directory.count; i++) {
        keep_array(&copy.sink, &arrays->directory.arrays[i], (RowSource){.whole = arrays->data[i]});
    }
    return copy;
}

static size_t position_of(const Arrays *arrays, const char *name) {
    size_t i = 0;
    while (strcmp(arrays->directory.arrays[i].name, name) != 0) {
        require(++i < arrays->directory.count);
    }
    return i;
}

static bool fetch_input(void *source, Run *run, int64_t id, Bundle *out) {
    Impostor *impostor = source;
    const char *token = order_token(impostor->order, id);
    const Reply *reply = expect(200, http_get(impostor->daemon, "/v1/worker/bundles/%ld?token=%s", (long)id, token));
    int file = memfd_create("input", MFD_CLOEXEC);
    require(write(file, reply->body, reply->size) == (ssize_t)reply->size);
    bool ok = file_bundle_open(run, file, out);
    close(file);
    return ok;
}

static const Reply *try_claim(Impostor *impostor) {
    return http_post(impostor->daemon, "{\"version\": \"" ORRERY_VERSION "\", \"memory\": 1e12}",
                     "/v1/worker/jobs/%ld/claim", (long)impostor->lease.job);
}

// Claims the last job again, or a new one once that has ended.
static void claim(Impostor *impostor) {
    const Reply *reply = try_claim(impostor);
    if (reply->status == 404) {
        impostor->lease.job = submit(impostor->daemon, "g", impostor->type, impostor->params);
        reply = try_claim(impostor);
    }
    impostor->lease.attempt = json_get_integer(expect(200, reply)->json, "attempt");
    impostor->order = json_object_get(reply->json, "order");
}

static const Reply *deliver_bytes(Impostor *impostor, const char *bytes, size_t size) {
    return http(impostor->daemon, (Call){"PUT", bytes, size, NULL}, "/v1/worker/jobs/%ld/result?attempt=%ld",
                (long)impostor->lease.job, (long)impostor->lease.attempt);
}

static char *pack(Impostor *impostor, const Arrays *arrays, size_t *size) {
    FileSink sink = file_sink(&impostor->run, memfd_create("result", MFD_CLOEXEC));
    for (size_t i = 0; i < arrays->directory.count; i++) {
        const Array *array = &arrays->directory.arrays[i];
        require(!array->name[0] || sink.sink.write(&sink.sink, array, (RowSource){.whole = arrays->data[i]}));
    }
    require(file_sink_finish(&sink));
    *size = (size_t)lseek(sink.file, 0, SEEK_END);
    char *bytes = calloc(1, *size + 1);
    require(bytes && pread(sink.file, bytes, *size, 0) == (ssize_t)*size);
    close(sink.file);
    return bytes;
}

static const Reply *deliver(Impostor *impostor, const Arrays *arrays) {
    size_t size = 0;
    char *bytes = pack(impostor, arrays, &size);
    const Reply *reply = deliver_bytes(impostor, bytes, size);
    free(bytes);
    return reply;
}

// Frees `arrays`.
static void expect_refused(Impostor *impostor, Arrays *arrays, const char *name) {
    claim(impostor);
    const Reply *reply = deliver(impostor, arrays);
    if (reply->status != 422) {
        test_fail(__FILE__, __LINE__, "a fault in %s gave %ld", name, reply->status);
    }
    free_arrays(arrays);
}

// Makes the true result, and shows that the daemon takes it.
static Impostor *impostor_new(void **state, const char *type, const char *params) {
    Impostor *impostor = calloc(1, sizeof *impostor);
    require(impostor);
    *impostor = (Impostor){((Cluster *)*state)->daemon, type, params, .lease = {.job = INT32_MAX}};
    budget_init(&impostor->budget, SIZE_MAX);
    run_init(&impostor->run, NULL, &impostor->budget);
    impostor->good.sink = (Sink){&impostor->run, keep_array};
    claim(impostor);

    Plan plan;
    Progress progress;
    progress_init(&progress);
    require(plan_from_order(&impostor->run, impostor->order, fetch_input, impostor, &plan));
    require(lease_run(&plan, &impostor->good.sink, &progress, impostor->order));
    plan_free(&plan);
    expect(204, deliver(impostor, &impostor->good));
    return impostor;
}

static void impostor_free(Impostor *impostor) {
    free_arrays(&impostor->good);
    free(impostor);
}

static void refuse_each_wrong_shape(Impostor *impostor) {
    enum { MISSING, ROW_MORE, ROW_FEWER, HALVED_ROWS, TWICE, WAYS };
    for (size_t i = 0; i < impostor->good.directory.count * WAYS; i++) {
        Arrays arrays = copy_of(&impostor->good);
        Array *array = &arrays.directory.arrays[i / WAYS];
        size_t way = i % WAYS;
        if (way == MISSING) {
            array->name[0] = 0;
        } else if (way == TWICE) {
            keep_array(&arrays.sink, array, (RowSource){.whole = arrays.data[i / WAYS]});
        } else if (way == HALVED_ROWS && array->row_bytes > 1) {
            array->rows *= 2;
            array->row_bytes /= 2;
        } else {
            array->rows = way == ROW_MORE ? array->rows + 1 : array->rows - 1;
        }
        expect_refused(impostor, &arrays, impostor->good.directory.arrays[i / WAYS].name);
    }
    Arrays arrays = copy_of(&impostor->good);
    keep_array(&arrays.sink, &(Array){"extra", 1, 1}, (RowSource){.whole = "x"});
    expect_refused(impostor, &arrays, "extra");
}

// All ones is the largest index, a NaN and bad UTF-8 at once.
static void refuse_all_ones_in_each_array(Impostor *impostor) {
    for (size_t i = 0; i < impostor->good.directory.count; i++) {
        Arrays arrays = copy_of(&impostor->good);
        const Array *array = &arrays.directory.arrays[i];
        size_t row = strcmp(array->name, "facts") == 0 ? 0 : array->rows - 1;
        require(arrays.data[i]);
        memset(arrays.data[i] + row * array->row_bytes, 0xff, array->row_bytes);
        expect_refused(impostor, &arrays, impostor->good.directory.arrays[i].name);
    }
}

// A small change may be one that no check can tell from a true result. Then every route must still read it.
static void survive_random_faults(Impostor *impostor, const char *const *routes) {
    for (uint64_t seed = 0; seed < RANDOM_FAULTS; seed++) {
        Arrays arrays = copy_of(&impostor->good);
        size_t i = seed % arrays.directory.count;
        const Array *array = &arrays.directory.arrays[i];
        char *byte = arrays.data[i] + random_hash(seed, 0) % MAX(array->rows * array->row_bytes, 1);
        *byte = (char)(*byte ^ 1 << random_hash(seed, 1) % 8);
        claim(impostor);
        const Reply *reply = deliver(impostor, &arrays);
        assert_true(reply->status == 204 || reply->status == 422);
        for (size_t r = 0; reply->status == 204 && routes[r]; r++) {
            expect(200, http_get(impostor->daemon, "/v1/jobs/%ld/%s", (long)impostor->lease.job, routes[r]));
        }
        free_arrays(&arrays);
    }
}

static void refuse_value(Impostor *impostor, const char *name, size_t index, const void *value, size_t size) {
    Arrays arrays = copy_of(&impostor->good);
    char *data = arrays.data[position_of(&arrays, name)];
    require(data);
    memcpy(data + index * size, value, size);
    expect_refused(impostor, &arrays, name);
}

static void refuse_report(Impostor *impostor, const char *member, const char *key, const char *value) {
    Arrays arrays = copy_of(&impostor->good);
    size_t last = --arrays.directory.count;
    json_t *report = json_loadb(arrays.data[last], arrays.directory.arrays[last].rows, 0, NULL);
    free(arrays.data[last]);
    json_object_set_new(json_object_get(report, member), key, json_loads(value, JSON_DECODE_ANY, NULL));
    char *text = json_dumps(report, 0);
    keep_array(&arrays.sink, &(Array){RESULT_REPORT, strlen(text), 1}, (RowSource){.whole = text});
    expect_refused(impostor, &arrays, key);
    free(text);
    json_decref(report);
}

static void faulty_gne_results_are_refused(void **state) {
    Impostor *impostor = impostor_new(state, "gne", GNE_PARAMS);
    const Arrays *good = &impostor->good;
    refuse_each_wrong_shape(impostor);
    refuse_all_ones_in_each_array(impostor);
    for (size_t field = 0; field < 2 * sizeof(Community) / sizeof(uint32_t); field++) {
        refuse_value(impostor, "communities", field, &(uint32_t){1000}, sizeof(uint32_t));
    }
    refuse_value(impostor, "order", 1, good->data[position_of(good, "order")], sizeof(uint32_t));
    refuse_value(impostor, "leaf", 0, &(uint32_t){0}, sizeof(uint32_t));
    refuse_value(impostor, "labels.offsets", 1, &(uint64_t){1ULL << 40}, sizeof(uint64_t));
    refuse_value(impostor, "kinds", 1, &(uint8_t){COMMUNITY_FOUND}, sizeof(uint8_t));
    refuse_value(impostor, "scores", 0, &(double){1.5}, sizeof(double));
    refuse_value(impostor, "scores", 1, &(double){0.5}, sizeof(double));
    refuse_value(impostor, "radii", 1, &(double){0}, sizeof(double));
    refuse_value(impostor, "features", 0, &(float){2}, sizeof(float));
    refuse_value(impostor, "points", 0, &(double){3}, sizeof(double));
    refuse_value(impostor, "discs", 2, &(double){-0.5}, sizeof(double));
    refuse_report(impostor, "summary", "depth", "17");
    refuse_report(impostor, "summary", "note", "\"All is well.\"");
    refuse_report(impostor, "summary", "levels", "[]");
    refuse_report(impostor, "timings", "lunch", "1");
    refuse_report(impostor, "timings", "load", "-1");
    refuse_report(impostor, "order", "tokens", "{}");
    survive_random_faults(impostor,
                          LIST("embedding.csv", "features.npy", "map", "communities", "membership?community=1",
                               "ties?parent=0", "vertex?id=5", "similar?id=5", "makeup?label=kind"));
    impostor_free(impostor);
}

static void faulty_labels_results_are_refused(void **state) {
    Impostor *impostor = impostor_new(state, "labels", "{\"target\": \"kind\"}");
    refuse_each_wrong_shape(impostor);
    refuse_all_ones_in_each_array(impostor);
    refuse_value(impostor, "names", 0, "\n", 1);
    refuse_report(impostor, "summary", "classes", "[]");
    survive_random_faults(impostor, LIST("labels.csv?order=confidence", "probabilities", "vertex?id=5"));
    impostor_free(impostor);
}

static void faulty_roles_results_are_refused(void **state) {
    Impostor *impostor = impostor_new(state, "roles", ROLES_PARAMS);
    const Arrays *good = &impostor->good;
    refuse_each_wrong_shape(impostor);
    refuse_all_ones_in_each_array(impostor);
    for (size_t fact = 0; fact < 4; fact++) {
        uint32_t now = ((const uint32_t *)good->data[position_of(good, "facts")])[fact];
        refuse_value(impostor, "facts", fact, &(uint32_t){!now}, sizeof now);
    }
    refuse_value(impostor, "merges", 1, good->data[position_of(good, "merges")], sizeof(uint32_t));
    refuse_value(impostor, "group", 0, &(uint16_t){1000}, sizeof(uint16_t));
    refuse_value(impostor, "typical", 0, &(uint32_t){120}, sizeof(uint32_t));
    refuse_value(impostor, "role_typical", ROLE_TYPICAL_MEMBERS, good->data[position_of(good, "role_typical")],
                 sizeof(uint32_t));
    refuse_value(impostor, "fit", 0, &(float){-1}, sizeof(float));
    refuse_value(impostor, "stability", 0, &(float){1.5F}, sizeof(float));
    refuse_value(impostor, "confidence", 0, &(float){1.5F}, sizeof(float));
    refuse_value(impostor, "block_edges", 0, &(double){-1}, sizeof(double));
    refuse_value(impostor, "factors", 0, &(double){INFINITY}, sizeof(double));
    refuse_report(impostor, "summary", "rank", "0");
    refuse_report(impostor, "summary", "max_count", "1000");
    survive_random_faults(impostor, LIST("roles.csv", "roles?count=1", "factors", "role-graph", "role-graph?count=2",
                                         "role-counts", "density", "vertex?id=5", "similar?id=5", "makeup?label=kind"));
    impostor_free(impostor);
}

static void faulty_links_results_are_refused(void **state) {
    Impostor *impostor = impostor_new(state, "links", "{\"k\": 3}");
    refuse_each_wrong_shape(impostor);
    refuse_value(impostor, "links.picks", 0, &(uint32_t){120}, sizeof(uint32_t));
    refuse_value(impostor, "nearest.picks", 3, &(float){2}, sizeof(float));
    refuse_value(impostor, "nearest.offsets", 1, &(uint64_t){4}, sizeof(uint64_t));
    refuse_report(impostor, "summary", "links", "1");
    survive_random_faults(impostor, LIST("links.csv?order=score", "nearest?attributes=kind&limit=9", "vertex?id=5"));
    impostor_free(impostor);
}

// The graph loses a vertex, so that no array is empty.
static void faulty_changes_are_refused(void **state) {
    Daemon *daemon = ((Cluster *)*state)->daemon;
    const char *edges = expect(200, http_get(daemon, "/v1/graphs/g/edges.csv"))->body;
    expect(200, http_post(daemon, "source,target\n0,120\n", "/v1/graphs/g/edges"));
    Impostor *earlier = impostor_new(state, "roles", ROLES_PARAMS);
    char params[64];
    snprintf(params, sizeof params, "{\"roles\": 3, \"align_to\": %ld}", (long)earlier->lease.job);
    impostor_free(earlier);
    expect(200, http_put(daemon, edges, "/v1/graphs/g?replace=true&directed=false"));
    Impostor *impostor = impostor_new(state, "roles", params);
    refuse_all_ones_in_each_array(impostor);
    refuse_report(impostor, "summary", "changes", "null");
    survive_random_faults(impostor, LIST("changes", "changes.csv?change=gone", "roles"));
    impostor_free(impostor);
}

static void damage_on_the_way_is_refused_and_three_losses_fail_the_job(void **state) {
    Impostor *impostor = impostor_new(state, "roles", ROLES_PARAMS);
    size_t size = 0;
    char *bytes = pack(impostor, &impostor->good, &size);
    claim(impostor);
    expect_problem(422, "malformed_file", "cut short", deliver_bytes(impostor, bytes, size - 1));
    claim(impostor);
    expect_problem(422, "malformed_file", "follows their end", deliver_bytes(impostor, bytes, size + 1));
    claim(impostor);
    bytes[sizeof(Array)] ^= 1;
    expect_problem(422, "malformed_file", "checksum", deliver_bytes(impostor, bytes, size));
    const json_t *error = json_object_get(await_job(impostor->daemon, impostor->lease.job), "error");
    assert_string_equal(json_get_string(error, "code"), "crashed");
    assert_non_null(strstr(json_get_string(error, "detail"), "checksum"));

    claim(impostor);
    memcpy(bytes + offsetof(Array, rows), &(uint64_t){1ULL << 61}, sizeof(uint64_t));
    expect_problem(422, "malformed_file", "cut short", deliver_bytes(impostor, bytes, size));
    free(bytes);
    impostor_free(impostor);
}

static const Reply *end(Impostor *impostor, const char *body) {
    return http_post(impostor->daemon, body, "/v1/worker/jobs/%ld/end?attempt=%ld", (long)impostor->lease.job,
                     (long)impostor->lease.attempt);
}

static void only_the_current_attempt_ends_a_job(void **state) {
    Impostor *impostor = impostor_new(state, "roles", ROLES_PARAMS);
    expect_problem(409, "conflict", "is over", deliver(impostor, &impostor->good));
    claim(impostor);
    expect_problem(409, "conflict", "another worker", try_claim(impostor));
    for (int times = 0; times < 2 * JOB_MAX_CRASHES; times++) {
        expect(204, end(impostor, "{\"outcome\": \"interrupted\"}"));
        claim(impostor);
    }
    assert_int_equal(impostor->lease.attempt--, 2 * JOB_MAX_CRASHES + 1);
    expect(409, deliver(impostor, &impostor->good));
    expect(409, end(impostor, "{\"outcome\": \"failed\"}"));
    impostor->lease.attempt++;
    expect(204,
           end(impostor, "{\"outcome\": \"failed\", \"error\": {\"code\": \"numeric_failure\", \"detail\": \"x\"}}"));
    const json_t *error = json_object_get(await_job(impostor->daemon, impostor->lease.job), "error");
    assert_string_equal(json_get_string(error, "code"), "numeric_failure");
    expect(404, http_get(impostor->daemon, "/v1/worker/bundles/1?token=0000000000000000"));
    impostor_free(impostor);
}

static int setup(void **state) {
    require(dense_init());
    Cluster *cluster = *state = cluster_start(LIST("--worker-timeout", "3600"));
    generate(cluster->daemon, "g", MODEL);
    expect(200, http_put(cluster->daemon, "id,kind\n0,a\n1,a\n2,b\n", "/v1/graphs/g/attributes"));
    return 0;
}

static int teardown(void **state) {
    cluster_free(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faulty_gne_results_are_refused),
        cmocka_unit_test(faulty_labels_results_are_refused),
        cmocka_unit_test(faulty_roles_results_are_refused),
        cmocka_unit_test(faulty_links_results_are_refused),
        cmocka_unit_test(damage_on_the_way_is_refused_and_three_losses_fail_the_job),
        cmocka_unit_test(only_the_current_attempt_ends_a_job),
        cmocka_unit_test(faulty_changes_are_refused),
    };
    return cmocka_run_group_tests(tests, setup, teardown);
}
