// plot.svg and graph.gexf
#include "server/types/gne/parts.h"

#include "server/results/figures.h"
#include "server/types/gne/plot.h"

#include <stdio.h>

static bool make_plot(Subject *subject, const Field *none) {
    (void)none;
    uint32_t community = 0;
    Galaxy *galaxy = gne_load(subject, "community", &community);
    Plot plot;
    return galaxy && galaxy_load_map(subject->result, galaxy) &&
           figure_start_plot(subject, community_members(&galaxy->tree, community), &plot) &&
           plot_galaxy(&plot, &galaxy->tree, &galaxy->map, community);
}

const Result GNE_PLOT = PLOT_RESULT(make_plot, {"community", FIELD_INTEGER, .help = "Draw only this one."});

typedef struct {
    const Galaxy *galaxy;
    uint32_t focus; // its children have the colours
    GexfColumn columns[HIERARCHY_MAX_DEPTH];
} Nodes;

static GexfLook describe_node(void *context, uint32_t vertex, Cell *values) {
    const Nodes *nodes = context;
    const Hierarchy *tree = &nodes->galaxy->tree;
    const Map *map = &nodes->galaxy->map;
    uint32_t path[HIERARCHY_MAX_DEPTH];
    size_t depth = community_path(tree, tree->leaf[vertex], path);
    const Community *focus = &tree->communities[nodes->focus];
    uint32_t color = COLOR_OTHER;
    for (size_t i = 0; i < depth; i++) {
        values[i] = INTEGER_CELL(path[i]);
        uint32_t rank = path[i] - focus->first_child;
        color = rank < focus->child_count ? palette_color(rank) : color;
    }
    if (!map->points) {
        return (GexfLook){.color = color};
    }
    double scale = 2 * GEXF_SPACING * sqrt(tree->vertex_count);
    const double *point = map->points + 2 * (size_t)vertex;
    return (GexfLook){color, scale * point[0], scale * point[1],
                      scale * galaxy_dot_radius(tree, map->discs, tree->leaf[vertex])};
}

static bool make_gexf(Subject *subject, const Field *none) {
    (void)none;
    Galaxy *galaxy = gne_load(subject, NULL, NULL);
    Nodes *nodes = scratch_alloc(&subject->table->scratch, 1, sizeof *nodes);
    if (!galaxy || !nodes ||
        (bundle_find(subject->result, POINTS_ARRAY) && !galaxy_load_map(subject->result, galaxy))) {
        return false;
    }
    *nodes = (Nodes){galaxy, .focus = galaxy_focus(&galaxy->tree, 0)};
    for (unsigned level = 0; level < HIERARCHY_MAX_DEPTH; level++) {
        nodes->columns[level].type = "integer";
        snprintf(nodes->columns[level].title, sizeof nodes->columns->title, "level%u", level + 1);
    }
    return figure_make_gexf(subject, (GexfResult){nodes->columns, galaxy->tree.depth, describe_node, nodes});
}

const Result GNE_GEXF = GEXF_RESULT(make_gexf, {0});
