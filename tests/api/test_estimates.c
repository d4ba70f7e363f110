// A job's memory estimate against the peak that its budget records.
#include "core/base/random.h"
#include "tests/support/daemon.h"

typedef struct {
    const char *type, *params;
} Request;

static double estimate(Daemon *daemon, const char *graph, Request request) {
    char body[512];
    snprintf(body, sizeof body, "{\"graph\": \"%s\", \"type\": \"%s\", \"params\": %s}", graph, request.type,
             request.params);
    return json_get_number(expect(200, http_post(daemon, body, "/v1/jobs/estimate"))->json, "memory_bytes");
}

static double peak(Daemon *daemon, const char *graph, Request request) {
    long id = run_job(daemon, graph, request.type, request.params);
    const Reply *line = NULL;
    while ((line = shell(daemon, "grep '\"event\":\"job\",\"id\":%ld,' %s/log", id, daemon->folder))->status != 0) {
        sleep_milliseconds(5);
    }
    json_t *logged = json_loads(line->body, 0, NULL);
    double bytes = json_get_number(logged, "peak_bytes");
    json_decref(logged);
    require(bytes > 0);
    return bytes;
}

static void generate_at_random(Daemon *daemon, const char *name, const char *model, uint32_t least, Random *random) {
    char body[256];
    uint32_t vertices = least + random_below(random, least), degree = 3 + random_below(random, 8);
    snprintf(body, sizeof body, "{%s, \"vertices\": %u, \"degree\": %u, \"heavy_tails\": %s}", model, vertices, degree,
             random_below(random, 2) ? "true" : "false");
    generate(daemon, name, body);
}

#define NESTED "\"model\": \"hierarchical\""
#define DIRECTED "\"model\": \"roles\", \"directed\": true"

static void no_job_outgrows_its_estimate(void **state) {
    Daemon *daemon = *state;
    static const Request REQUESTS[] = {
        {"gne", "{\"dimensions\": 128}"},
        {"gne", "{\"dimensions\": 128, \"align_to\": 1, \"resolution\": 2, \"outputs\": [\"embedding\", \"map\"]}"},
        {"gne", "{\"dimensions\": 128, \"align_to\": 1, \"outputs\": [\"features\"]}"},
        {"gne", "{\"dimensions\": 128, \"align_to\": 1, \"attributes\": [\"level2\"], \"outputs\": [\"features\"]}"},
        {"gne", "{\"hierarchy\": [\"level1\"], \"refine\": true, \"leaf_size\": 2, \"outputs\": [\"map\"]}"},
        {"roles", "{\"rank\": 8, \"roles\": 5, \"solver\": \"subspace\"}"},
        {"roles", "{\"rank\": 8, \"roles\": 4, \"solver\": \"subspace\", \"align_to\": \"latest\"}"},
    };
    generate(daemon, "g", "{" NESTED ", \"vertices\": 6000, \"degree\": 6, \"heavy_tails\": true}");
    for (size_t i = 0; i < COUNT_OF(REQUESTS); i++) {
        require(peak(daemon, "g", REQUESTS[i]) <= estimate(daemon, "g", REQUESTS[i]));
    }
}

// What does not grow with the graph would be most of the estimate at this size, so the upper bound leaves it out.
static void the_estimate_grows_little_faster_than_the_peak(void **state) {
    Daemon *daemon = *state;
    static const struct {
        const char *model;
        Request request;
    } CASES[] = {
        {NESTED, {"gne", "{\"dimensions\": 16, \"outputs\": [\"features\"]}"}},
        {DIRECTED, {"gne", "{\"dimensions\": 32, \"weights\": false}"}},
        {NESTED, {"roles", "{\"rank\": 6, \"solver\": \"browet\", \"clustering\": \"modularity\"}"}},
        {DIRECTED, {"roles", "{\"rank\": 8, \"solver\": \"subspace\", \"clustering\": \"kmeans\", \"roles\": 4}"}},
    };
    Random random = {1};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Request request = CASES[i].request;
        generate_at_random(daemon, "small", CASES[i].model, 300, &random);
        generate_at_random(daemon, "large", CASES[i].model, 6000, &random);
        double estimates[] = {estimate(daemon, "small", request), estimate(daemon, "large", request)};
        double peaks[] = {peak(daemon, "small", request), peak(daemon, "large", request)};
        require(peaks[0] <= estimates[0] && peaks[1] <= estimates[1]);
        require(estimates[1] - estimates[0] <= 1.3 * (peaks[1] - peaks[0]));
        expect(204, http_delete(daemon, "/v1/graphs/small?cascade=true"));
        expect(204, http_delete(daemon, "/v1/graphs/large?cascade=true"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_job_outgrows_its_estimate),
        cmocka_unit_test(the_estimate_grows_little_faster_than_the_peak),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
