// Cuts a RoleTree at one level.
#include "core/roles/merge.h"
#include "core/roles/roles.h"

#include <float.h>
#include <math.h>
#include <string.h>

// Where `sizes[index]` comes, largest first and equals in order.
static uint32_t place_of(const uint32_t *sizes, uint32_t count, uint32_t index) {
    uint32_t place = 0;
    for (uint32_t i = 0; i < count; i++) {
        place += sizes[i] > sizes[index] || (sizes[i] == sizes[index] && i < index);
    }
    return place;
}

static bool has_own_typical(const RoleTree *tree, uint32_t count) {
    return tree->role_typical && count == tree->count;
}

static bool number_roles(Run *run, const RoleTree *tree, RoleGraph *out) {
    uint32_t *cluster = memory_zeroed(run, (size_t)tree->groups + out->count, sizeof *cluster);
    if (!cluster) {
        return false;
    }
    uint32_t *sizes = cluster + tree->groups;
    merge_cut(tree->merges, tree->groups, out->count, cluster);
    for (uint32_t g = 0; g < tree->groups; g++) {
        sizes[cluster[g]] += tree->sizes[g];
    }
    for (uint32_t g = 0; g < tree->groups; g++) {
        out->role_of_group[g] = place_of(sizes, out->count, cluster[g]);
        Role *role = &out->roles[out->role_of_group[g]];
        role->size = sizes[cluster[g]];
        if (has_own_typical(tree, out->count)) {
            memcpy(role->typical, tree->role_typical + (size_t)cluster[g] * ROLE_TYPICAL_MEMBERS, sizeof role->typical);
        }
    }
    memory_free(cluster);
    return true;
}

// A role's groups share its places by their sizes: each goes to the group with the most members for the places it has.
static void share_typical(const RoleTree *tree, uint32_t role, RoleGraph *out) {
    uint32_t from[ROLE_TYPICAL_MEMBERS];
    for (int place = 0; place < ROLE_TYPICAL_MEMBERS; place++) {
        uint32_t *member = &out->roles[role].typical[place];
        double most = 0;
        *member = from[place] = NO_VERTEX;
        for (uint32_t g = 0; g < tree->groups; g++) {
            uint32_t taken = 0;
            for (int earlier = 0; earlier < place; earlier++) {
                taken += from[earlier] == g;
            }
            if (out->role_of_group[g] == role && taken < tree->sizes[g] && tree->sizes[g] / (taken + 1.) > most) {
                most = tree->sizes[g] / (taken + 1.);
                from[place] = g;
                *member = tree->typical[g * ROLE_TYPICAL_MEMBERS + taken];
            }
        }
    }
}

// The share of pairs of distinct vertices that are linked. Loops count as edges, up to a density of 1.
static double density_within(const RoleTree *tree, double edges, double size) {
    return fmin(edges / fmax(size * (size - 1) / (tree->symmetric ? 2 : 1), 1), 1);
}

static void measure_links(const RoleTree *tree, RoleGraph *out) {
    double edges = 0, vertices = 0;
    for (size_t g = 0; g < tree->groups; g++) {
        vertices += tree->sizes[g];
        for (size_t h = 0; h < tree->groups; h++) {
            bool mirror = tree->symmetric && h < g;
            size_t r = out->role_of_group[g], s = out->role_of_group[h], cell = g * tree->groups + h;
            edges += mirror ? 0 : tree->edges[cell];
            if (!mirror || r != s) {
                RoleLink *link = &out->links[r * out->count + s];
                link->weight = fmin(link->weight + tree->weights[cell], DBL_MAX);
                link->edges += tree->edges[cell];
            }
        }
    }
    double overall = density_within(tree, edges, vertices);
    for (size_t r = 0; r < out->count; r++) {
        for (size_t s = 0; s < out->count; s++) {
            RoleLink *link = &out->links[r * out->count + s];
            double size = out->roles[r].size;
            link->density = r == s ? density_within(tree, link->edges, size) : link->edges / size / out->roles[s].size;
            link->lift = link->density / overall;
            link->present = link->density >= overall;
        }
    }
}

// Sums of weights may pass the range of a double.
static void measure_profiles(const RoleTree *tree, RoleGraph *out) {
    size_t count = out->count;
    for (size_t r = 0; r < count; r++) {
        Role *role = &out->roles[r];
        long double sent = 0, taken = 0;
        for (size_t s = 0; s < count; s++) {
            const RoleLink *to = &out->links[r * count + s], *from = &out->links[s * count + r];
            role->degree_out += role_link_ends(tree, r, s) * to->edges;
            role->degree_in += role_link_ends(tree, r, s) * from->edges;
            sent += role_link_ends(tree, r, s) * (long double)to->weight;
            taken += role_link_ends(tree, r, s) * (long double)from->weight;
        }
        role->degree_out /= role->size;
        role->degree_in /= role->size;
        for (size_t s = 0; s < count; s++) {
            RoleLink *to = &out->links[r * count + s], *from = &out->links[s * count + r];
            to->share_out = sent > 0 ? (double)(to->weight / sent * role_link_ends(tree, r, s)) : 0;
            from->share_in = taken > 0 ? (double)(from->weight / taken * role_link_ends(tree, r, s)) : 0;
        }
    }
}

bool role_graph_cut(Run *run, const RoleTree *tree, uint32_t count, RoleGraph *out) {
    *out = (RoleGraph){0};
    if (count > tree->groups || (count == 0 && tree->groups > 0)) {
        return run_fail(run, ERROR_INVALID, "count is %u, and this result has levels of at most %u roles; ask for %s",
                        count, tree->groups, count ? "fewer, or run a job with more roles" : "1 or more");
    }
    out->count = count;
    out->role_of_group = memory_alloc(run, tree->groups, sizeof(uint16_t));
    out->roles = memory_zeroed(run, count, sizeof(Role));
    out->links = memory_zeroed(run, (size_t)count * count, sizeof(RoleLink));
    if (!run_ok(run) || !number_roles(run, tree, out)) {
        role_graph_free(out);
        return false;
    }
    for (uint32_t role = 0; role < count && !has_own_typical(tree, count); role++) {
        share_typical(tree, role, out);
    }
    measure_links(tree, out);
    measure_profiles(tree, out);
    return true;
}

void role_graph_free(RoleGraph *graph) {
    memory_free(graph->role_of_group);
    memory_free(graph->roles);
    memory_free(graph->links);
    *graph = (RoleGraph){0};
}
