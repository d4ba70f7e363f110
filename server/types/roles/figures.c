// density, plot.svg and graph.gexf
#include "server/types/roles/parts.h"

#include "core/roles/density.h"
#include "server/data/graph_bundle.h"
#include "server/results/derived.h"
#include "server/results/figures.h"
#include "server/tables/encode.h"
#include "server/types/roles/plot.h"

#include <math.h>

static const double GOLDEN_ANGLE = 2.399963229728653;

static const Members *members_by_degree(Subject *subject, const RoleLevel *level) {
    const uint32_t *degrees = level ? derived_degrees(subject) : NULL;
    return degrees ? role_members(&subject->table->scratch, level, degrees, subject->ids.names.count) : NULL;
}

static bool density_write_json(const Density *density, const RoleLevel *level, Buffer *out) {
    buffer_printf(out, "{\"size\":%u,\"bounds\":[0", density->size);
    uint32_t end = 0;
    for (uint32_t role = 0; role < level->graph.count; role++) {
        buffer_printf(out, ",%u", end += level->graph.roles[role].size);
    }
    if (level->roles.tree.isolated) {
        buffer_printf(out, ",%u", end + level->roles.tree.isolated);
    }
    buffer_append_text(out, "],\"cells\":[");
    for (size_t row = 0; row < density->size; row++) {
        buffer_append_text(out, row ? ",\n[" : "\n[");
        encode_plain(LIST_CELL(CELL_DOUBLES, density->cells + row * density->size, density->size), ',', out);
        buffer_append_byte(out, ']');
    }
    buffer_append_text(out, "\n]}\n");
    return run_ok(out->run);
}

static bool make_density(Subject *subject, const Field *members) {
    (void)members;
    const RoleLevel *level = roles_load(subject);
    const Members *roles = members_by_degree(subject, level);
    Graph graph;
    Density density = density_new(subject->ids.names.count, (uint32_t)json_get_integer(subject->query, "size"));
    return roles && graph_load(subject->graph, &graph) &&
           density_fill(&subject->table->scratch, &graph, level, roles, &density) &&
           density_write_json(&density, level, subject->text);
}

static const Field DENSITY[] = {
    {"size", FIELD_INTEGER, .help = "The vertex at position p is in row and column floor(p * size / vertices)."},
    {"bounds", FIELD_INTEGER, "The position at which each role starts, then the number of vertices.",
     .list_up_to = ANY_LENGTH},
    {"cells", FIELD_ANY, "From row to column: the share of the pairs that have an edge.", .title = "Matrix"},
    {0},
};

const Result ROLES_DENSITY = {
    "density",
    RESULT_DOCUMENT,
    "The adjacency matrix by role and falling degree, shrunk",
    make_density,
    DENSITY,
    FIELDS({"size", FIELD_INTEGER, "Never more than the vertices.", "128", .low = 1, .high = DENSITY_MAX_SIZE},
           COUNT_QUERY),
    .title = "Density"};

static bool make_plot(Subject *subject, const Field *none) {
    (void)none;
    const RoleLevel *level = roles_load(subject);
    const Members *roles = members_by_degree(subject, level);
    Plot plot;
    return roles && figure_start_plot(subject, (Members){roles[0].vertices, subject->ids.names.count}, &plot) &&
           plot_roles(&plot, level, roles);
}

const Result ROLES_PLOT = PLOT_RESULT(make_plot, COUNT_QUERY);

typedef struct {
    const RoleLevel *level;
    struct {
        double x, y, radius;
        uint32_t placed; // members so far
    } homes[];
} Nodes;

// A role's members fill its disc as a sunflower's seeds do.
static GexfLook describe_node(void *context, uint32_t vertex, Cell *values) {
    Nodes *nodes = context;
    const RoleLevel *level = nodes->level;
    uint32_t role = role_of(level, vertex);
    values[0] = INTEGER_CELL(role);
    if (level_is_chosen(level)) {
        values[1] = FLOAT_CELL(level->roles.confidence[vertex]);
    }
    double seed = nodes->homes[role].placed++;
    double reach = GEXF_SPACING * sqrt(seed + 0.5);
    return (GexfLook){role < level->graph.count ? palette_color(role) : COLOR_MISSING,
                      nodes->homes[role].x + reach * cos(seed * GOLDEN_ANGLE),
                      nodes->homes[role].y + reach * sin(seed * GOLDEN_ANGLE), GEXF_RADIUS};
}

// Around a circle, each with an arc as long as it is wide.
static void place_roles(Nodes *nodes) {
    const RoleLevel *level = nodes->level;
    double total = 0;
    for (uint32_t role = 0; role < role_level_size(level); role++) {
        uint32_t size = role < level->graph.count ? level->graph.roles[role].size : level->roles.tree.isolated;
        total += nodes->homes[role].radius = GEXF_SPACING * (sqrt(size) + 1);
    }
    double before = 0;
    for (uint32_t role = 0; role < role_level_size(level); role++) {
        double angle = 2 * M_PI * (before + nodes->homes[role].radius / 2) / total;
        nodes->homes[role].x = 0.6 * total * cos(angle);
        nodes->homes[role].y = 0.6 * total * sin(angle);
        before += nodes->homes[role].radius;
    }
}

static bool make_gexf(Subject *subject, const Field *none) {
    (void)none;
    static const GexfColumn COLUMNS[] = {{"role", "integer"}, {"confidence", "float"}};
    const RoleLevel *level = roles_load(subject);
    Nodes *nodes = level ? scratch_zeroed(&subject->table->scratch, 1,
                                          sizeof *nodes + role_level_size(level) * sizeof *nodes->homes)
                         : NULL;
    if (!nodes) {
        return false;
    }
    nodes->level = level;
    place_roles(nodes);
    return figure_make_gexf(subject, (GexfResult){COLUMNS, 1 + level_is_chosen(level), describe_node, nodes});
}

const Result ROLES_GEXF = GEXF_RESULT(make_gexf, COUNT_QUERY);
