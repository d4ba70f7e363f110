// What every type's plot.svg and graph.gexf start from.
#pragma once

#include "server/pictures/gexf.h"
#include "server/pictures/plot.h"
#include "server/results/result.h"

// Both are a Result. A type gives its function, and any further query.
#define PLOT_RESULT(function, ...)                                                                                  \
    {                                                                                                               \
        "plot.svg", RESULT_DOCUMENT, "A figure for a report", function,                                             \
            .media_type = "image/svg+xml", .reach = REACH_LINKED,                                                   \
            .query = FIELDS({"label", FIELD_TEXT,                                                                   \
                             .help = "An attribute to colour by, or to name vertices by if its values are names."}, \
                            __VA_ARGS__)                                                                            \
    }
#define GEXF_RESULT(function, ...)                                                                              \
    {                                                                                                           \
        "graph.gexf", RESULT_DOCUMENT, "The graph with its attributes and the result, for Gephi", function,     \
            .media_type = "application/gexf+xml", .reach = REACH_LINKED,                                        \
            .query = FIELDS({"label", FIELD_TEXT, .help = "The attribute that labels the nodes."}, __VA_ARGS__) \
    }

// Readies a plot of these vertices, which draws into the subject's text.
bool figure_start_plot(Subject *subject, Members shown, Plot *out);

// Answers with the graph, and what the job says of each node.
bool figure_make_gexf(Subject *subject, GexfResult result);
