#include "core/graph/generate.h"

#include "core/graph/generate_sampler.h"

#include <math.h>
#include <stdio.h>

// Level 0 is the root. A pair belongs to the deepest level at which it shares a community.
typedef struct {
    uint32_t vertices, levels;
    uint64_t communities[GENERATE_MAX_LEVELS + 1];
    double rate[GENERATE_MAX_LEVELS + 1];
} Plan;

static uint32_t community_start(const Plan *plan, uint32_t level, uint64_t community) {
    return (uint32_t)(community * plan->vertices / plan->communities[level]);
}

static bool plan_levels(Run *run, const HierarchicalModel *model, Plan *plan) {
    if (model->levels == 0 || model->levels > GENERATE_MAX_LEVELS) {
        return run_fail(run, ERROR_INVALID, "branching must list from 1 to %d levels", GENERATE_MAX_LEVELS);
    }
    if (!(model->mixing >= 0 && model->mixing <= 1)) {
        return run_fail(run, ERROR_INVALID, "mixing must be from 0 to 1");
    }
    *plan = (Plan){.vertices = model->vertices, .levels = model->levels, .communities = {1}};
    for (uint32_t level = 0; level < model->levels; level++) {
        if (model->branching[level] == 0) {
            return run_fail(run, ERROR_INVALID, "each number in branching must be at least 1");
        }
        plan->communities[level + 1] = plan->communities[level] * model->branching[level];
        if (plan->communities[level + 1] > model->vertices) {
            return run_fail(run, ERROR_INVALID,
                            "branching makes more communities than the %u vertices can fill; lower it or add vertices",
                            model->vertices);
        }
    }
    if (!(model->degree >= 0 && model->degree <= model->vertices - 1)) {
        return run_fail(run, ERROR_INVALID, "with %u vertices, degree must be from 0 to %u", model->vertices,
                        model->vertices - 1);
    }
    return true;
}

// The pairs that share a community of this level. Sizes differ by one at most.
static double pairs_within(const Plan *plan, uint32_t level) {
    if (level > plan->levels) {
        return 0;
    }
    uint64_t count = plan->communities[level], size = plan->vertices / count, larger = plan->vertices % count;
    uint64_t pairs = count * (size * (size - 1) / 2) + larger * size;
    return (double)pairs;
}

static void plan_rates(const Sampler *sampler, double edges, double mixing, Plan *plan) {
    for (uint32_t level = 0; level <= plan->levels; level++) {
        double below = pairs_within(plan, level + 1), pairs = pairs_within(plan, level) - below;
        // A level keeps what the levels below it have no room for.
        double kept = fmin(fmax(mixing * edges, edges - below), pairs);
        plan->rate[level] = kept > 0 ? sampler_rate(sampler, kept / pairs) : 0;
        edges -= kept;
    }
}

static void link_later_vertices(const void *model, uint32_t position, SamplerRow *row) {
    const Plan *plan = model;
    uint32_t begin = position + 1;
    for (uint32_t level = plan->levels + 1; level-- > 0;) {
        uint64_t community = (((uint64_t)position + 1) * plan->communities[level] - 1) / plan->vertices;
        uint32_t end = community_start(plan, level, community + 1);
        sampler_link(row, begin, end, plan->rate[level]);
        begin = end;
    }
}

static bool label_levels(Scratch *scratch, const Sampler *sampler, const Plan *plan, Attributes *truth) {
    uint32_t *starts = scratch_alloc(scratch, plan->communities[plan->levels] + 1, sizeof(uint32_t));
    bool ok = starts != NULL;
    for (uint32_t level = 1; ok && level <= plan->levels; level++) {
        for (uint64_t community = 0; community <= plan->communities[level]; community++) {
            starts[community] = community_start(plan, level, community);
        }
        char name[sizeof "level4294967295"];
        snprintf(name, sizeof name, "level%u", level);
        ok = sampler_label(sampler, name, starts, truth);
    }
    return ok;
}

bool generate_hierarchical(Run *run, const HierarchicalModel *model, Graph *graph, Attributes *truth) {
    *graph = (Graph){0};
    *truth = (Attributes){0};
    Plan plan;
    if (!plan_levels(run, model, &plan)) {
        return false;
    }
    double edges = model->degree * model->vertices / 2;
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Sampler sampler;
    bool ok = sampler_init(&scratch, model->vertices, edges, model->heavy_tails, model->shuffle, model->seed, &sampler);
    if (ok) {
        plan_rates(&sampler, edges, model->mixing, &plan);
        ok = sampler_draw(&sampler, link_later_vertices, &plan, edges, DIRECTION_UNDIRECTED, graph) &&
             label_levels(&scratch, &sampler, &plan, truth);
    }
    if (!ok) {
        graph_free(graph);
        attributes_free(truth);
    }
    return ok;
}
