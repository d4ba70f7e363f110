#include "tests/support/trees.h"

#include <math.h>

uint32_t ancestor(const Hierarchy *tree, uint32_t vertex, uint32_t level) {
    uint32_t c = tree->leaf[vertex];
    while (tree->communities[c].level > level) {
        c = tree->communities[c].parent;
    }
    return c;
}

static uint64_t rank_in_leaf(const Hierarchy *tree, uint32_t position) {
    return (uint64_t)hierarchy_fragment_at(tree, position) << 32 | tree->order[position];
}

static void check_structure(const Hierarchy *tree) {
    uint32_t next = 1;
    uint32_t counts[HIERARCHY_MAX_DEPTH + 1] = {0};
    require(tree->communities[0].size == tree->vertex_count && tree->communities[0].child_count > 0);
    for (uint32_t c = 0; c < tree->community_count; c++) {
        Community own = tree->communities[c];
        uint32_t at = own.begin;
        counts[own.level]++;
        require(own.size > 0 && (own.child_count == 0 || own.first_child == next));
        for (uint32_t i = 0; i < own.child_count; i++) {
            Community child = tree->communities[next++];
            require(child.parent == c && child.level == own.level + 1 && child.begin == at);
            at += child.size;
        }
        for (; own.child_count == 0 && at < own.begin + own.size; at++) {
            require(tree->leaf[tree->order[at]] == c);
            require(at == own.begin || rank_in_leaf(tree, at - 1) < rank_in_leaf(tree, at));
        }
        require(at == own.begin + own.size);
    }
    require(next == tree->community_count && tree->depth == tree->communities[next - 1].level);
    for (uint32_t level = 1; level <= tree->depth; level++) {
        assert_int_equal(tree->levels[level - 1].communities, counts[level]);
    }
}

static void check_modularity(Run *run, const Csr *a, const Hierarchy *tree) {
    for (uint32_t level = 1; level <= tree->depth; level++) {
        double *volumes = memory_zeroed(run, tree->community_count, sizeof(double));
        require(volumes);
        double inside = 0;
        double total = 0;
        for (uint32_t u = 0; u < a->rows; u++) {
            for (uint64_t e = a->offsets[u]; e < a->offsets[u + 1]; e++) {
                double weight = csr_weight(a, e) * (a->columns[e] == u ? 2 : 1);
                inside += ancestor(tree, u, level) == ancestor(tree, a->columns[e], level) ? weight : 0;
                volumes[ancestor(tree, u, level)] += weight;
                total += weight;
            }
        }
        double modularity = total > 0 ? inside / total : 0;
        for (uint32_t c = 0; total > 0 && c < tree->community_count; c++) {
            modularity -= pow(volumes[c] / total, 2);
        }
        assert_near(tree->levels[level - 1].modularity, modularity, 1e-9);
        memory_free(volumes);
    }
}

static double split_modularity(Run *run, const Specimen *specimen, Community parent) {
    const Csr *a = &specimen->adjacency;
    const Hierarchy *tree = &specimen->tree;
    double *volumes = memory_zeroed(run, parent.child_count, sizeof(double));
    require(volumes);
    double inside = 0, total = 0, expected = 0;
    for (const uint32_t *u = tree->order + parent.begin; u < tree->order + parent.begin + parent.size; u++) {
        uint32_t own = ancestor(tree, *u, parent.level + 1) - parent.first_child;
        for (uint64_t e = a->offsets[*u]; e < a->offsets[*u + 1]; e++) {
            uint32_t other = ancestor(tree, a->columns[e], parent.level + 1) - parent.first_child;
            double weight = other < parent.child_count ? csr_weight(a, e) * (a->columns[e] == *u ? 2 : 1) : 0;
            inside += other == own ? weight : 0;
            volumes[own] += weight;
            total += weight;
        }
    }
    for (uint32_t i = 0; i < parent.child_count; i++) {
        expected += specimen->params.resolution * volumes[i] * volumes[i];
    }
    memory_free(volumes);
    return total > 0 ? inside / total - expected / (total * total) : 0;
}

static void check_scores(Run *run, const Specimen *specimen) {
    const Hierarchy *tree = &specimen->tree;
    for (uint32_t c = 0; c < tree->community_count; c++) {
        Community own = tree->communities[c];
        bool given = specimen->params.given_count > 0 && own.level <= specimen->params.given_count;
        bool searched =
            own.child_count > 0 && own.level >= specimen->params.given_count && tree->kinds[c] != COMMUNITY_BUNDLE;
        require(given == (tree->kinds[c] == COMMUNITY_GIVEN) && searched == !isnan(tree->scores[c].chance));
        require(specimen->params.all_splits || tree->kinds[c] != COMMUNITY_ARBITRARY);
        if (own.child_count > 0) {
            assert_near(tree->scores[c].modularity, split_modularity(run, specimen, own), 1e-5);
        } else {
            require(isnan(tree->scores[c].modularity));
        }
    }
}

// Each community below the given levels is connected, or is a bundle: not a leaf, and with no edge to a sibling.
static void check_connected(Run *run, const Specimen *specimen) {
    const Csr *a = &specimen->ordered;
    uint32_t *queue = memory_zeroed(run, a->rows, 2 * sizeof(uint32_t));
    require(queue);
    uint32_t *seen_in = queue + a->rows;
    for (uint32_t c = 1; c < specimen->tree.community_count; c++) {
        Community own = specimen->tree.communities[c];
        Community parent = specimen->tree.communities[own.parent];
        uint32_t found = 1;
        bool tied = false;
        queue[0] = own.begin;
        seen_in[own.begin] = c;
        for (uint32_t i = 0; i < found; i++) {
            for (uint64_t e = a->offsets[queue[i]]; e < a->offsets[queue[i] + 1]; e++) {
                uint32_t other = a->columns[e];
                bool member = other - own.begin < own.size;
                tied |= !member && other - parent.begin < parent.size;
                if (member && seen_in[other] != c) {
                    seen_in[other] = c;
                    queue[found++] = other;
                }
            }
        }
        require(own.level <= specimen->params.given_count || found == own.size ||
                (specimen->tree.kinds[c] == COMMUNITY_BUNDLE && own.child_count > 0 && !tied));
    }
    memory_free(queue);
}

void check_tree(Run *run, const Specimen *specimen) {
    const Hierarchy *tree = &specimen->tree;
    check_structure(tree);
    check_modularity(run, &specimen->adjacency, tree);
    check_scores(run, specimen);
    check_connected(run, specimen);
    require(tree->community_count <= hierarchy_max_communities(&specimen->shape, &specimen->params));
}

void check_embedding(Run *run, const Specimen *specimen, Embedding embedding, size_t width) {
    const Hierarchy *tree = &specimen->tree;
    double *centers = memory_zeroed(run, tree->community_count + tree->vertex_count, width * sizeof(double));
    require(centers);
    double *vectors = centers + tree->community_count * width;
    double smallest = 1;
    for (size_t c = 1; c < tree->community_count; c++) {
        uint32_t parent = tree->communities[c].parent;
        embedding_place(centers + parent * width, embedding.radii[parent], embedding.community_directions + c * width,
                        width, centers + c * width);
        smallest = MIN(smallest, embedding.radii[c]);
    }
    for (size_t v = 0; v < tree->vertex_count; v++) {
        embedding_place(centers + tree->leaf[v] * width, embedding.radii[tree->leaf[v]],
                        embedding.vertex_directions + v * width, width, vectors + v * width);
    }
    check_guarantee(specimen->view, (GalaxyView){width, embedding.radii, centers, vectors});
    require(embedding.smallest_radius == smallest && embedding.stress >= 0 && embedding.stress < 1);
    memory_free(centers);
}
