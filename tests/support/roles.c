#include "tests/support/roles.h"

RolesCase case_of_graph(Run *run, Graph graph, bool normalize) {
    RolesCase c = {.graph = graph, .flow_params = {graph.direction == DIRECTION_DIRECTED, true, normalize}};
    SimilarityParams params = default_similarity();
    params.normalize = normalize;
    require_ok(run, flow_build(run, &graph, &c.flow_params, &c.flow));
    require_ok(run, similarity_compute(run, &c.flow, &params, &c.similarity));
    return c;
}

RolesCase case_of_model(Run *run, RolesModel model) {
    Graph graph;
    Attributes truth = {0};
    model.shuffle = true;
    require_ok(run, generate_roles(run, &model, &graph, &truth));
    RolesCase c = case_of_graph(run, graph, true);
    c.truth = memory_zeroed(run, graph.edges.rows, sizeof *c.truth);
    require(c.truth);
    for (uint32_t vertex = 0; vertex < graph.edges.rows; vertex++) {
        Text digits = strings_at(&truth.columns[0].values, vertex);
        for (size_t i = 0; i < digits.size; i++) {
            c.truth[vertex] = 10 * c.truth[vertex] + (digits.data[i] - '0');
        }
    }
    attributes_free(&truth);
    return c;
}

void case_free(RolesCase *c) {
    similarity_free(&c->similarity);
    flow_free(&c->flow);
    memory_free(c->truth);
    graph_free(&c->graph);
}

static void check_result(const RolesCase *c, const Found *found) {
    const RoleGraph *cut = &found->cut;
    uint32_t vertices = c->graph.edges.rows, sizes[ROLES_MAX] = {0}, isolated = 0;
    require(cut->count <= ROLES_MAX);
    for (uint32_t vertex = 0; vertex < vertices; vertex++) {
        require(found->roles.confidence[vertex] >= 0 && found->roles.confidence[vertex] <= 1);
        if (found->roles.group[vertex] == NO_GROUP) {
            isolated++;
        } else {
            sizes[found_role(found, vertex)]++;
        }
    }
    assert_int_equal(isolated, vertices - c->flow.out.rows);
    assert_int_equal(isolated, found->roles.tree.isolated);
    for (uint32_t role = 0; role < cut->count; role++) {
        assert_int_equal(cut->roles[role].size, sizes[role]);
        require(sizes[role] > 0 && (role == 0 || sizes[role] <= sizes[role - 1]));
        for (uint32_t i = 0; i < ROLE_TYPICAL_MEMBERS; i++) {
            uint32_t member = cut->roles[role].typical[i];
            require(i < sizes[role] ? member != NO_VERTEX && found_role(found, member) == role : member == NO_VERTEX);
        }
    }
    for (size_t i = 0; i < (size_t)cut->count * cut->count; i++) {
        const RoleLink *link = &cut->links[i];
        require(isfinite(link->weight) && isfinite(link->lift) && link->density >= 0 && link->density <= 1);
    }
}

Found case_solve(Run *run, const RolesCase *c, RolesParams params) {
    Found found;
    GraphShape shape;
    require_ok(run, graph_measure(run, &c->graph, &shape));
    size_t before = atomic_load(&run->budget->used);
    atomic_store(&run->budget->peak, before);
    require_ok(run, roles_compute(run, &c->graph, &c->flow, c->similarity.factors, &params, &found.roles));
    Run dry = rehearsal_of(run), flow_dry = rehearsal_of(run);
    Flow planned = flow_rehearse(&(Scratch){.run = &flow_dry}, &shape, &c->flow_params);
    Matrix factors = matrix_of(NULL, planned.out.rows, c->similarity.factors.columns);
    roles_rehearse(&dry, shape.vertices, &planned, factors, &params);
    assert_in_range(atomic_load(&run->budget->peak) - before, 0, rehearsal_peak(&dry));
    require_ok(run, role_graph_cut(run, &found.roles.tree, found.roles.tree.count, &found.cut));
    check_result(c, &found);
    return found;
}

void found_free(Found *found) {
    role_graph_free(&found->cut);
    roles_free(&found->roles);
}

static double pairs_in(const uint32_t *counts, size_t size) {
    double sum = 0;
    for (size_t i = 0; i < size; i++) {
        sum += counts[i] * (counts[i] - 1.) / 2;
    }
    return sum;
}

double found_agreement(Run *run, const RolesCase *c, const Found *found) {
    size_t cells = (size_t)ROLES_MAX * ROLES_MAX;
    uint32_t *both = memory_zeroed(run, cells, sizeof *both), planted[ROLES_MAX] = {0}, given[ROLES_MAX] = {0};
    require(both);
    for (uint32_t row = 0; row < c->flow.out.rows; row++) {
        uint32_t vertex = c->flow.vertex[row];
        both[c->truth[vertex] * ROLES_MAX + found_role(found, vertex)]++;
        planted[c->truth[vertex]]++;
        given[found_role(found, vertex)]++;
    }
    double shared = pairs_in(both, cells), a = pairs_in(planted, ROLES_MAX), b = pairs_in(given, ROLES_MAX);
    double by_chance = a * b / pairs_in(&c->flow.out.rows, 1);
    memory_free(both);
    return (shared - by_chance) / ((a + b) / 2 - by_chance);
}
