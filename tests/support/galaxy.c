#include "tests/support/galaxy.h"

#include "tests/support/check.h"

#include <math.h>
#include <stdlib.h>

static double distance(const double *rows, size_t a, const double *other_rows, size_t b, size_t dimensions) {
    double square = 0;
    for (size_t k = 0; k < dimensions; k++) {
        double difference = rows[a * dimensions + k] - other_rows[b * dimensions + k];
        square += difference * difference;
    }
    return sqrt(square);
}

static void check_spheres(TreeView tree, GalaxyView galaxy) {
    assert_near(galaxy.radii[0], 1, 0);
    for (size_t k = 0; k < galaxy.dimensions; k++) {
        assert_near(galaxy.centers[k], 0, 0);
    }
    for (size_t v = 0; v < tree.vertices; v++) {
        double reach = distance(galaxy.vectors, v, galaxy.centers, tree.leaves[v], galaxy.dimensions);
        assert_near(reach / galaxy.radii[tree.leaves[v]], 1, 1e-5);
    }
    for (size_t c = 1; c < tree.communities; c++) {
        uint32_t parent = tree.parents[c];
        assert_near(distance(galaxy.centers, c, galaxy.centers, parent, galaxy.dimensions) / galaxy.radii[parent], 1,
                    1e-5);
        require(galaxy.radii[c] >= 1e-10 && galaxy.radii[c] < galaxy.radii[parent] / 3);
        double nearest = INFINITY;
        double family = 1;
        for (size_t other = 1; other < tree.communities; other++) {
            if (other != c && tree.parents[other] == parent) {
                nearest = fmin(nearest, distance(galaxy.centers, c, galaxy.centers, other, galaxy.dimensions));
                family++;
            }
        }
        require(nearest >= fmin(0.1, 1 / family) * galaxy.radii[parent]);
    }
}

// The deepest community that holds both.
static uint32_t meeting_point(TreeView tree, uint32_t a, uint32_t b) {
    while (a != b) {
        if (a > b) {
            a = tree.parents[a];
        } else {
            b = tree.parents[b];
        }
    }
    return a;
}

void check_guarantee(TreeView tree, GalaxyView galaxy) {
    check_spheres(tree, galaxy);
    // For one vertex at a time, by community: the range of distances to the vertices that it first meets there.
    double *nearest = calloc(2 * tree.communities, sizeof(double));
    require(nearest);
    double *farthest = nearest + tree.communities;
    for (size_t u = 0; u < tree.vertices; u++) {
        for (uint32_t c = tree.leaves[u]; c != NO_COMMUNITY; c = c > 0 ? tree.parents[c] : NO_COMMUNITY) {
            nearest[c] = INFINITY;
            farthest[c] = 0;
        }
        for (size_t v = 0; v < tree.vertices; v++) {
            uint32_t c = meeting_point(tree, tree.leaves[u], tree.leaves[v]);
            double apart = distance(galaxy.vectors, u, galaxy.vectors, v, galaxy.dimensions);
            nearest[c] = MIN(nearest[c], apart);
            farthest[c] = MAX(farthest[c], apart);
        }
        double members = 0;
        for (uint32_t c = tree.leaves[u]; c > 0; c = tree.parents[c]) {
            members = MAX(members, farthest[c]);
            require(members < nearest[tree.parents[c]]);
        }
    }
    free(nearest);
}

void check_map(TreeView tree, const Disc *discs, const double *points) {
    double *sizes = calloc(tree.communities, sizeof(double));
    require(sizes);
    require(discs[0].x == 0 && discs[0].y == 0 && discs[0].r == 1);
    for (size_t v = 0; v < tree.vertices; v++) {
        Disc leaf = discs[tree.leaves[v]];
        require(hypot(points[2 * v] - leaf.x, points[2 * v + 1] - leaf.y) < leaf.r);
        sizes[tree.leaves[v]]++;
    }
    for (size_t c = tree.communities - 1; c > 0; c--) {
        sizes[tree.parents[c]] += sizes[c];
    }
    for (size_t c = 1; c < tree.communities; c++) {
        Disc own = discs[c];
        Disc parent = discs[tree.parents[c]];
        require(own.r > 0 && hypot(own.x - parent.x, own.y - parent.y) + own.r < parent.r);
        for (size_t other = 1; other < c; other++) {
            if (tree.parents[other] == tree.parents[c]) {
                require(hypot(own.x - discs[other].x, own.y - discs[other].y) > own.r + discs[other].r);
                assert_near(pow(own.r / discs[other].r, 2) * sizes[other] / sizes[c], 1, 1e-6);
            }
        }
    }
    free(sizes);
}
