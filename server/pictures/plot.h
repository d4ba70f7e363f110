// A result as a figure for a report. Its size has a bound that does not depend on the graph.
#pragma once

#include "server/pictures/coloring.h"

typedef struct {
    Scratch *scratch;
    Graph graph;
    const uint32_t *degrees;
    const Categories *names;  // NULL names vertices by their ids
    const Coloring *coloring; // NULL colours by the job's own groups
    Buffer *out;
} Plot;

// Appends the names of as many of the vertices as fit, and at least one, with commas between them.
void plot_list_names(const Plot *plot, Members listed, Lettering lettering, Buffer *line);
