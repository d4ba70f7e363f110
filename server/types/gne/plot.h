// The map as a figure, and what its parts share.
#pragma once

#include "core/community/paths.h"
#include "core/gne/map/map.h"
#include "server/pictures/plot.h"

#include <math.h>

// One community of the map, as nested discs with a legend.
bool plot_galaxy(const Plot *plot, const Hierarchy *tree, const Map *map, uint32_t community);

enum { GALAXY_SIDE = 780 }; // of the largest map

typedef struct {
    const Plot *plot;
    const Hierarchy *tree;
    const Map *map;
    uint32_t root;    // fills the picture
    uint32_t focus;   // its children have the colours and numbers
    uint32_t notable; // how many of them do; the rest are specks or gatherings of unlinked parts, and stay grey
    double height;    // of the picture
    double scale;     // from the map's units to the picture's
    double x, y;      // where the map's origin falls
    bool gathered;    // whether there are such gatherings
    bool merged;      // whether some dots stand for several vertices
    bool linked;      // whether the edges are drawn
} GalaxyPlot;

// The root, or its deepest descendant that is nearly all of it and still splits.
uint32_t galaxy_focus(const Hierarchy *tree, uint32_t root);

// The radius of a leaf's dots, in the map's units.
static inline double galaxy_dot_radius(const Hierarchy *tree, const Disc *discs, uint32_t leaf) {
    return 0.62 * discs[leaf].r / sqrt(tree->communities[leaf].size);
}

// A disc of the map, in the picture's units.
static inline Disc galaxy_place(const GalaxyPlot *galaxy, Disc disc) {
    return (Disc){galaxy->x + galaxy->scale * disc.x, galaxy->y + galaxy->scale * disc.y, galaxy->scale * disc.r};
}

// A vertex's dot, in the picture's units.
Disc galaxy_dot(const GalaxyPlot *galaxy, uint32_t vertex);

// The discs, edges and dots. Sets `merged` and `linked`.
bool galaxy_draw_map(GalaxyPlot *galaxy);
