// The roles as a figure, and what its parts share. Each panel is a square with its corner at (x, y).
#pragma once

#include "core/roles/level.h"
#include "server/pictures/plot.h"

// The role graph, the ordered adjacency matrix and a legend. `roles` is from role_members.
bool plot_roles(const Plot *plot, const RoleLevel *level, const Members *roles);

enum { PANEL_SIDE = 480, ROLES_SHOWN = 24, ROLE_LINKS_SHOWN = 60 };

// Roles are told apart by their numbers alone when an attribute has the colours.
static inline Paint role_paint(const Plot *plot, const RoleLevel *level, uint32_t role) {
    if (plot->coloring) {
        return (Paint){SVG_MUTED, true};
    }
    return (Paint){role < level->graph.count ? palette_color(role) : COLOR_MISSING, false};
}

// The largest roles on a circle, with the densest links between them. Returns how many present links it left out.
uint32_t role_ring_draw(const Plot *plot, const RoleLevel *level, const Members *roles, double x, double y);

// With its scale beneath it.
bool role_matrix_draw(const Plot *plot, const RoleLevel *level, const Members *roles, double x, double y);
