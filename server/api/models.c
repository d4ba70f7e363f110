#include "server/api/models.h"

#include "core/base/memory.h"
#include "core/graph/generate.h"

#define HEAVY_TAILS_FIELD \
    { "heavy_tails", FIELD_BOOLEAN, "Degrees follow a power law.", .fallback = "false" }
#define SHUFFLE_FIELD \
    { "shuffle", FIELD_BOOLEAN, "Ids say nothing of the planted truth.", .fallback = "true" }

enum { DEFAULT_ROLES = 3, DEFAULT_ROLE_VERTICES = 1200, MOST = GRAPH_MAX_VERTICES };

const Field HIERARCHICAL_MODEL_PARAMS[] = {
    {"model", FIELD_TEXT, "Communities within communities.", .choices = CHOICES("hierarchical"), .required = true},
    {"vertices", FIELD_INTEGER, "How many.", "2000", .low = 1, .high = MOST},
    {"branching", FIELD_INTEGER, "Children of each community, from the root down.", "[5, 4]", .low = 1, .high = MOST,
     .list_up_to = GENERATE_MAX_LEVELS},
    {"degree", FIELD_NUMBER, "The mean degree.", "20.0", .high = MOST},
    {"mixing", FIELD_NUMBER, "The share of a community's edges that leave it.", "0.2", .high = 1},
    HEAVY_TAILS_FIELD,
    SHUFFLE_FIELD,
    SEED_FIELD,
    {0},
};

const Field ROLES_MODEL_PARAMS[] = {
    {"model", FIELD_TEXT, "Roles with links between them.", .choices = CHOICES("roles"), .required = true},
    {"role_graph", FIELD_ANY, "A name, or a square matrix of the links' strengths.", "\"cycle\"",
     .title = "RolePattern"},
    {"roles", FIELD_INTEGER, "3, unless `sizes` or a matrix says otherwise.", .low = 1, .high = GENERATE_MAX_ROLES},
    {"sizes", FIELD_INTEGER, "One for each role; equal by default.", .low = 1, .high = MOST,
     .list_up_to = GENERATE_MAX_ROLES},
    {"vertices", FIELD_INTEGER, "1200, unless `sizes` says otherwise.", .low = 1, .high = MOST},
    {"p_in", FIELD_NUMBER, "The chance of an edge where the roles are linked.", .high = 1},
    {"p_out", FIELD_NUMBER, "The chance elsewhere. The two replace the next three.", .high = 1},
    {"degree", FIELD_NUMBER, "Edges per vertex.", "10.0", .high = MOST},
    {"noise", FIELD_NUMBER, "The share of edges that ignore the roles.", "0.1", .high = 1},
    HEAVY_TAILS_FIELD,
    {"directed", FIELD_BOOLEAN, "Whether the edges have a direction.", .fallback = "true"},
    SHUFFLE_FIELD,
    SEED_FIELD,
    {0},
};

const char *const ROLE_PATTERNS[] = {[ROLE_PATTERN_CYCLE] = "cycle",
                                     [ROLE_PATTERN_COMMUNITY] = "community",
                                     [ROLE_PATTERN_LAYERS] = "layers",
                                     [ROLE_PATTERN_MIXED] = "mixed",
                                     NULL};

// Returns the sum.
static int64_t copy_counts(const json_t *list, uint32_t *out) {
    int64_t sum = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        out[i] = (uint32_t)json_integer_value(json_array_get(list, i));
        sum += out[i];
    }
    return sum;
}

static bool make_hierarchical(Run *run, const json_t *params, ReadGraph *out) {
    const json_t *branching = json_object_get(params, "branching");
    HierarchicalModel model = {.vertices = (uint32_t)json_get_integer(params, "vertices"),
                               .levels = (uint32_t)json_array_size(branching),
                               .degree = json_get_number(params, "degree"),
                               .mixing = json_get_number(params, "mixing"),
                               .heavy_tails = json_get_boolean(params, "heavy_tails"),
                               .shuffle = json_get_boolean(params, "shuffle"),
                               .seed = (uint64_t)json_get_integer(params, "seed")};
    copy_counts(branching, model.branching);
    return generate_hierarchical(run, &model, &out->graph, &out->attributes);
}

static bool read_role_graph(Scratch *scratch, const json_t *given, RolesModel *model) {
    int pattern = choice_index(ROLE_PATTERNS, json_string_value(given));
    if (pattern >= 0) {
        model->pattern = pattern;
        return true;
    }
    size_t roles = json_array_size(given);
    double *links = roles && roles <= GENERATE_MAX_ROLES ? scratch_alloc(scratch, roles * roles, sizeof *links) : NULL;
    bool ok = links != NULL;
    for (size_t cell = 0; ok && cell < roles * roles; cell++) {
        const json_t *row = json_array_get(given, cell / roles);
        const json_t *link = json_array_get(row, cell % roles);
        links[cell] = json_number_value(link);
        ok = json_array_size(row) == roles && json_is_number(link) && links[cell] >= 0;
    }
    model->links = links;
    model->roles = (uint32_t)roles;
    return ok || run_fail(scratch->run, ERROR_INVALID,
                          "\"role_graph\" must be cycle, community, layers, mixed, or a square matrix of up to %d rows "
                          "of numbers that are not negative",
                          GENERATE_MAX_ROLES);
}

// Sets a parameter that another one implies, unless it was given as something else.
static bool imply(Run *run, json_t *params, const char *name, int64_t value, const char *by) {
    if (json_has(params, name) && json_get_integer(params, name) != value) {
        return run_fail(run, ERROR_INVALID, "\"%s\" makes \"%s\" %lld; leave one of them out", by, name,
                        (long long)value);
    }
    return json_object_set_new(params, name, json_integer(value)) == 0;
}

static bool choose_probabilities(Run *run, const json_t *request, json_t *params, RolesModel *model) {
    model->by_probability = json_has(params, "p_in") || json_has(params, "p_out");
    if (!model->by_probability) {
        return true;
    }
    if (!json_has(params, "p_in") || !json_has(params, "p_out") || json_has(request, "degree") ||
        json_has(request, "noise") || json_get_boolean(request, "heavy_tails")) {
        return run_fail(run, ERROR_INVALID, "give both p_in and p_out, or else degree, noise and heavy_tails");
    }
    json_object_set_new(params, "degree", json_null());
    json_object_set_new(params, "noise", json_null());
    return true;
}

static bool make_roles(Run *run, const json_t *request, json_t *params, ReadGraph *out) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    uint32_t sizes[GENERATE_MAX_ROLES];
    const json_t *given_sizes = json_object_get(params, "sizes");
    RolesModel model = {.sizes = json_has(params, "sizes") ? sizes : NULL,
                        .p_in = json_get_number(params, "p_in"),
                        .p_out = json_get_number(params, "p_out"),
                        .degree = json_get_number(params, "degree"),
                        .noise = json_get_number(params, "noise"),
                        .heavy_tails = json_get_boolean(params, "heavy_tails"),
                        .directed = json_get_boolean(params, "directed"),
                        .shuffle = json_get_boolean(params, "shuffle"),
                        .seed = (uint64_t)json_get_integer(params, "seed")};
    bool ok = choose_probabilities(run, request, params, &model) &&
              read_role_graph(&scratch, json_object_get(params, "role_graph"), &model) &&
              (!model.links || imply(run, params, "roles", model.roles, "role_graph")) &&
              (!model.sizes || (imply(run, params, "roles", (int64_t)json_array_size(given_sizes), "sizes") &&
                                imply(run, params, "vertices", copy_counts(given_sizes, sizes), "sizes"))) &&
              (json_has(params, "roles") || imply(run, params, "roles", DEFAULT_ROLES, "")) &&
              (json_has(params, "vertices") || imply(run, params, "vertices", DEFAULT_ROLE_VERTICES, ""));
    model.roles = (uint32_t)json_get_integer(params, "roles");
    model.vertices = (uint32_t)json_get_integer(params, "vertices");
    return ok && generate_roles(run, &model, &out->graph, &out->attributes);
}

bool model_generate(Run *run, const json_t *request, ReadGraph *out) {
    enum { HIERARCHICAL, ROLES };
    *out = (ReadGraph){0};
    int model =
        choice_index(CHOICES([HIERARCHICAL] = "hierarchical", [ROLES] = "roles"), json_get_string(request, "model"));
    if (model < 0) {
        return run_fail(run, ERROR_INVALID, "\"model\" must be \"hierarchical\" or \"roles\"");
    }
    json_auto_t *params = fields_resolve(run, model == ROLES ? ROLES_MODEL_PARAMS : HIERARCHICAL_MODEL_PARAMS, request);
    bool ok = params && (model == ROLES ? make_roles(run, request, params, out) : make_hierarchical(run, params, out));
    out->reading = ok ? json_pack("{ss sO}", "format", "generated", "generator", params) : NULL;
    return ok;
}
