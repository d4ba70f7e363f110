#include "server/types/links/parts.h"

const Field LINKS_PARAMS[] = {
    {"k", FIELD_INTEGER, "The length of each vertex's lists.", "10", .low = 1, .high = LINKS_MAX_K},
    {"directed", FIELD_BOOLEAN,
     .help = "The graph's by default, or `false` if its file did not say. A two-mode graph's directions are ignored."},
    {"weights", FIELD_BOOLEAN, "`false` counts every edge as 1.", .fallback = "true"},
    SEED_FIELD,
    {0},
};

static bool check_params(Run *run, json_t *params, Direction direction) {
    if (!json_has(params, "directed")) {
        json_object_set_new(params, "directed", json_boolean(direction == DIRECTION_DIRECTED));
    }
    return !json_get_boolean(params, "directed") || direction != DIRECTION_UNDIRECTED ||
           run_fail(run, ERROR_INVALID,
                    "the graph was stored without directions; leave out \"directed\", or upload it with directed=true");
}

// Tables number their rows in 32 bits.
static bool check_inputs(Run *run, const json_t *params, JobInputs *inputs) {
    size_t most = UINT32_MAX / bundle_rows(job_input(inputs, "graph"), "offsets");
    return (size_t)json_get_integer(params, "k") <= most ||
           run_fail(run, ERROR_INVALID, "with so many vertices, \"k\" can be at most %zu", most);
}

const JobType LINKS_JOB = {
    .name = "links",
    .params = LINKS_PARAMS,
    .summary = LINKS_SUMMARY,
    .costliest = "k",
    .phases = PHASES("learning", "suggesting", "nearest"),
    .check_params = check_params,
    .check_inputs = check_inputs,
    .memory = links_memory,
    .execute = links_execute,
    .verify = links_verify,
    .results = RESULTS(&LINKS_LINKS, &LINKS_NEAREST, &LINKS_VERTEX),
};
