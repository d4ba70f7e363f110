#include "core/graph/generate.h"

#include "core/base/random.h"
#include "core/graph/generate_sampler.h"
#include "core/linalg/matrix.h"

// Besides the one link that each role of a mixed pattern is sure of.
static const double MIXED_EXTRA_LINKS = 1.5;
enum { STREAM_PATTERN = 100 };

typedef struct {
    const RolesModel *model;
    uint32_t starts[GENERATE_MAX_ROLES + 1];
    Matrix blocks; // for each pair of roles: first its link, then its density, then its rate
} Plan;

static bool is_share(double x) {
    return x >= 0 && x <= 1;
}

static bool check_model(Run *run, const RolesModel *model) {
    if (model->roles == 0 || model->roles > GENERATE_MAX_ROLES) {
        return run_fail(run, ERROR_INVALID, "roles must be from 1 to %d", GENERATE_MAX_ROLES);
    }
    for (uint32_t i = 0; model->links && i < model->roles * model->roles; i++) {
        if (!(model->links[i] >= 0 && isfinite(model->links[i]))) {
            return run_fail(run, ERROR_INVALID, "every entry of the role graph must be finite and not negative");
        }
    }
    if (model->by_probability) {
        return (is_share(model->p_in) && is_share(model->p_out)) ||
               run_fail(run, ERROR_INVALID, "p_in and p_out must be from 0 to 1");
    }
    if (!(model->degree >= 0 && isfinite(model->degree))) {
        return run_fail(run, ERROR_INVALID, "degree must be finite and not negative");
    }
    return is_share(model->noise) || run_fail(run, ERROR_INVALID, "noise must be from 0 to 1");
}

static bool plan_sizes(Run *run, Plan *plan) {
    const RolesModel *model = plan->model;
    for (uint32_t role = 0; role < model->roles; role++) {
        uint64_t end = model->sizes ? (uint64_t)plan->starts[role] + model->sizes[role]
                                    : (uint64_t)model->vertices * (role + 1) / model->roles;
        if (end == plan->starts[role]) {
            return run_fail(run, ERROR_INVALID, "each of the %u roles needs a vertex; add vertices or remove roles",
                            model->roles);
        }
        if (end > GRAPH_MAX_VERTICES) {
            return run_fail(run, ERROR_INVALID, "a graph may have %u vertices at most", GRAPH_MAX_VERTICES);
        }
        plan->starts[role + 1] = (uint32_t)end;
    }
    return true;
}

static void permute(Random *random, uint32_t count, uint32_t *order) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = random_below(random, i + 1);
        order[i] = other == i ? i : order[other];
        order[other] = i;
    }
}

// A full antidiagonal with random links above it is never singular, so each role has a pattern of its own.
static void mix_links(const RolesModel *model, Matrix links) {
    uint32_t roles = model->roles, from[GENERATE_MAX_ROLES], to[GENERATE_MAX_ROLES];
    Random random = random_stream(model->seed, STREAM_PATTERN);
    permute(&random, roles, from);
    permute(&random, roles, to);
    double chance = fmin(0.5, 2 * MIXED_EXTRA_LINKS / roles);
    for (uint32_t r = 0; r < roles; r++) {
        for (uint32_t s = model->directed ? 0 : r; r + s < roles; s++) {
            bool linked = r + s == roles - 1 || random_uniform(&random) < chance;
            matrix_row(links, from[r])[model->directed ? to[s] : from[s]] = linked;
        }
    }
}

static void plan_links(const RolesModel *model, Matrix links) {
    uint32_t roles = model->roles;
    memset(links.data, 0, sizeof(double) * roles * roles);
    if (model->links) {
        memcpy(links.data, model->links, sizeof(double) * roles * roles);
    } else if (model->pattern == ROLE_PATTERN_MIXED) {
        mix_links(model, links);
    } else {
        uint32_t step = model->pattern != ROLE_PATTERN_COMMUNITY;
        for (uint32_t r = 0; r + (model->pattern == ROLE_PATTERN_LAYERS) < roles; r++) {
            matrix_row(links, r)[(r + step) % roles] = 1;
        }
    }
    double largest = 0;
    for (uint32_t i = 0; i < roles * roles; i++) {
        largest = fmax(largest, links.data[i]);
    }
    for (uint32_t r = 0; r < roles && largest > 0; r++) {
        for (uint32_t s = 0; s < roles; s++) {
            double *link = &matrix_row(links, r)[s];
            *link = (model->directed || s < r ? *link : fmax(*link, matrix_row(links, s)[r])) / largest;
        }
    }
}

// The pairs that block (r, s) draws from. An undirected graph uses the upper triangle alone.
static double block_pairs(const Plan *plan, uint32_t r, uint32_t s) {
    double from = plan->starts[r + 1] - plan->starts[r], to = plan->starts[s + 1] - plan->starts[s];
    if (r != s) {
        return plan->model->directed || r < s ? from * to : 0;
    }
    return from * (from - 1) / (plan->model->directed ? 1 : 2) + (plan->model->by_probability ? from : 0);
}

static bool plan_densities(Run *run, Plan *plan, double *expected_edges) {
    const RolesModel *model = plan->model;
    uint32_t roles = model->roles;
    double *blocks = plan->blocks.data, all_pairs = 0, linked_pairs = 0;
    for (uint32_t i = 0; i < roles * roles; i++) {
        all_pairs += block_pairs(plan, i / roles, i % roles);
        linked_pairs += block_pairs(plan, i / roles, i % roles) * blocks[i];
    }
    double edges = model->degree * plan->starts[roles], signal = edges * (1 - model->noise), densest = 0;
    if (!model->by_probability && signal > 0 && linked_pairs == 0) {
        return run_fail(run, ERROR_INVALID, "the role graph links no two vertices; add a link, or set noise to 1");
    }
    *expected_edges = 0;
    for (uint32_t i = 0; i < roles * roles; i++) {
        double pairs = block_pairs(plan, i / roles, i % roles);
        if (pairs == 0) {
            blocks[i] = 0;
        } else if (model->by_probability) {
            blocks[i] = blocks[i] > 0 ? model->p_in : model->p_out;
        } else {
            blocks[i] = (signal > 0 ? signal * blocks[i] / linked_pairs : 0) + (edges - signal) / all_pairs;
        }
        densest = fmax(densest, blocks[i]);
        *expected_edges += pairs * blocks[i];
    }
    if (densest > 1 + 1e-9) {
        return run_fail(run, ERROR_INVALID,
                        "these roles have room for a degree of about %.3g; lower degree or add vertices",
                        model->degree / densest);
    }
    return true;
}

static void link_roles(const void *context, uint32_t position, SamplerRow *row) {
    const Plan *plan = context;
    const RolesModel *model = plan->model;
    uint32_t own = 0;
    while (plan->starts[own + 1] <= position) {
        own++;
    }
    const double *rate = matrix_row(plan->blocks, own);
    for (uint32_t role = model->directed ? 0 : own; role < model->roles; role++) {
        uint32_t begin = plan->starts[role];
        if (role == own) {
            sampler_link(row, begin, model->directed ? position : begin, rate[role]);
            begin = model->by_probability ? position : position + 1;
        }
        sampler_link(row, begin, plan->starts[role + 1], rate[role]);
    }
}

bool generate_roles(Run *run, const RolesModel *model, Graph *graph, Attributes *truth) {
    *graph = (Graph){0};
    *truth = (Attributes){0};
    Plan plan = {.model = model};
    if (!check_model(run, model) || !plan_sizes(run, &plan)) {
        return false;
    }
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Sampler sampler;
    double edges = 0;
    bool heavy_tails = model->heavy_tails && !model->by_probability;
    plan.blocks = matrix_new(&scratch, model->roles, model->roles);
    if (!plan.blocks.data) {
        return false;
    }
    plan_links(model, plan.blocks);
    if (!plan_densities(run, &plan, &edges) ||
        !sampler_init(&scratch, plan.starts[model->roles], edges, heavy_tails, model->shuffle, model->seed, &sampler)) {
        return false;
    }
    for (uint32_t i = 0; i < model->roles * model->roles && run_ok(run); i++) {
        plan.blocks.data[i] = sampler_rate(&sampler, plan.blocks.data[i]);
    }
    Direction direction = model->directed ? DIRECTION_DIRECTED : DIRECTION_UNDIRECTED;
    bool ok = sampler_draw(&sampler, link_roles, &plan, edges, direction, graph) &&
              sampler_label(&sampler, "role", plan.starts, truth);
    if (!ok) {
        graph_free(graph);
        attributes_free(truth);
    }
    return ok;
}
