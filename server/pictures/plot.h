// A result as a figure for a report. Its size has a bound that does not depend on the graph.
#pragma once

#include "core/gne/map/map.h"
#include "server/pictures/coloring.h"

typedef struct {
    Scratch *scratch;
    Graph graph;
    const uint32_t *degrees;
    const Categories *names;  // NULL names vertices by their ids
    const Coloring *coloring; // NULL colours by community or role
    Buffer *out;
} Plot;

// One community of the map, as nested discs with a legend.
bool plot_galaxy(const Plot *plot, const Hierarchy *tree, const Map *map, uint32_t community);

// The role graph, the ordered adjacency matrix and a legend. `roles` is from role_members.
bool plot_roles(const Plot *plot, const RoleLevel *level, const Members *roles);

// Appends the names of as many of the vertices as fit, and at least one, with commas between them.
void plot_list_names(const Plot *plot, Members listed, Lettering lettering, Buffer *line);
