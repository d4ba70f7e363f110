// In a large graph, discs open only while their contents can be told apart, and dots are thinned to one in each cell of
// a grid. The picture's area then bounds the number of shapes.
#include "server/types/gne/plot.h"

#include "core/base/random.h"
#include "core/base/util.h"
#include "core/community/ties.h"

enum { GRID_STEP = 3, GRID_SIDE = GALAXY_SIDE / GRID_STEP + 1 };
enum { MOST_UNTHINNED_VERTICES = 20000 };
enum { MOST_OUTLINES = 8000, MOST_DRAWN_EDGES = 2500, MOST_LINKED_VERTICES = 1500 };

// In the picture's units.
static const double SMALLEST_DOT = 0.7, SMALLEST_THINNED_DOT = 1.1, LARGEST_DOT = 13, SMALLEST_OUTLINE = 4,
                    LARGEST_CLOSED = 5, DOT_STROKE = 1;

typedef struct {
    GalaxyPlot *galaxy;
    size_t outline_count;
    Buffer dots[COLORING_MAX_SWATCHES];
    bool thinning;
    bool *taken; // by cell
} Drawing;

Disc galaxy_dot(const GalaxyPlot *galaxy, uint32_t vertex) {
    const double *point = galaxy->map->points + 2 * (size_t)vertex;
    double radius = galaxy_dot_radius(galaxy->tree, galaxy->map->discs, galaxy->tree->leaf[vertex]);
    Disc dot = galaxy_place(galaxy, (Disc){point[0], point[1], radius});
    dot.r = MIN(dot.r, LARGEST_DOT);
    return dot;
}

static size_t grid_line(double coordinate) {
    return (size_t)fmin(fmax(coordinate / GRID_STEP, 0), GRID_SIDE - 1);
}

// `hue` is a colour of the palette, or PALETTE_COLORS for none.
static void add_dot(Drawing *drawing, Disc dot, uint32_t vertex, uint32_t hue) {
    bool *taken = &drawing->taken[grid_line(dot.y) * GRID_SIDE + grid_line(dot.x)];
    if (drawing->thinning && *taken) {
        drawing->galaxy->merged = true;
        return;
    }
    *taken = true;
    const Coloring *coloring = drawing->galaxy->plot->coloring;
    buffer_printf(&drawing->dots[coloring ? coloring->swatch_of[vertex] : hue],
                  "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\"/>\n", dot.x, dot.y,
                  MAX(dot.r, drawing->thinning ? SMALLEST_THINNED_DOT : SMALLEST_DOT) - DOT_STROKE / 2);
}

static void add_outline(Drawing *drawing, Disc disc, uint32_t depth, uint32_t hue) {
    bool tinted = hue < PALETTE_COLORS && !drawing->galaxy->plot->coloring;
    uint32_t color = tinted ? palette_color(hue) : SVG_MUTED;
    double tint = depth == 0 ? 0 : (tinted ? 0.07 : 0.035) * MIN(depth, 3);
    buffer_printf(drawing->galaxy->plot->out,
                  "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\" fill=\"#%06x\" stroke=\"#%06x\" stroke-width=\"%g\"/>\n",
                  disc.x, disc.y, disc.r, color_mix(SVG_WHITE, color, tint),
                  color_mix(SVG_WHITE, color, depth == 1 ? 0.9 : 0.45), depth == 1 ? 1.2 : 0.6);
    drawing->outline_count++;
}

// `depth` counts from the focus.
static void draw_community(Drawing *drawing, uint32_t id, uint32_t depth, uint32_t hue) {
    GalaxyPlot *galaxy = drawing->galaxy;
    const Community *community = &galaxy->tree->communities[id];
    Members members = community_members(galaxy->tree, id);
    Disc disc = galaxy_place(galaxy, galaxy->map->discs[id]);
    double inner = community->child_count ? galaxy_place(galaxy, galaxy->map->discs[community->first_child]).r
                                          : galaxy_dot(galaxy, members.vertices[0]).r;
    if (drawing->thinning && disc.r < LARGEST_CLOSED && inner < GRID_STEP / 2.0) {
        // A member at random, since the commonest value would hide every minority.
        galaxy->merged |= members.count > 1;
        add_dot(drawing, disc, members.vertices[random_mix(id) % members.count], hue);
        return;
    }
    bool whole = id == galaxy->root;
    if ((whole ? !community->child_count : community->child_count != 1 || depth == 1) && disc.r >= SMALLEST_OUTLINE &&
        (members.count > 1 || depth == 1) && (depth <= 1 || drawing->outline_count < MOST_OUTLINES)) {
        add_outline(drawing, disc, depth, hue);
    }
    for (uint32_t i = 0; i < community->child_count; i++) {
        bool colored = id == galaxy->focus;
        draw_community(drawing, community->first_child + i, colored ? 1 : depth + (depth > 0),
                       colored && i < galaxy->notable ? i % PALETTE_COLORS : hue);
    }
    for (uint32_t i = 0; !community->child_count && i < members.count; i++) {
        add_dot(drawing, galaxy_dot(galaxy, members.vertices[i]), members.vertices[i], hue);
    }
}

static void draw_edges(GalaxyPlot *galaxy) {
    const Plot *plot = galaxy->plot;
    const Csr *edges = &plot->graph.edges;
    if (galaxy->tree->communities[galaxy->root].size > MOST_LINKED_VERTICES) {
        return;
    }
    size_t count = 0;
    const uint32_t *entries = inner_edges_find(plot->scratch, edges, galaxy->tree, galaxy->root, &count);
    galaxy->linked = entries && count > 0 && count <= MOST_DRAWN_EDGES;
    if (!galaxy->linked) {
        return;
    }
    buffer_printf(plot->out, "<g stroke=\"#%06x\" stroke-width=\"%.1f\" stroke-opacity=\"%.2f\">\n", SVG_MUTED,
                  fmax(0.6, 2 - 0.25 * log((double)count)), fmin(0.7, 5 / sqrt((double)count)));
    for (size_t i = 0; i < count; i++) {
        Disc from = galaxy_dot(galaxy, csr_row_of(edges, entries[i]));
        Disc to = galaxy_dot(galaxy, edges->columns[entries[i]]);
        buffer_printf(plot->out, "<path d=\"M%.1f %.1fL%.1f %.1f\"/>\n", from.x, from.y, to.x, to.y);
    }
    buffer_append_text(plot->out, "</g>\n");
}

static void write_dots(const Plot *plot, const Buffer *dots, uint32_t index) {
    buffer_append_text(plot->out, "<g");
    svg_paint(plot->out, plot->coloring ? plot->coloring->swatches[index].paint
                                        : (Paint){index < PALETTE_COLORS ? palette_color(index) : COLOR_OTHER, false});
    buffer_append_text(plot->out, ">\n");
    buffer_append(plot->out, dots->data, dots->size);
    buffer_append_text(plot->out, "</g>\n");
}

bool galaxy_draw_map(GalaxyPlot *galaxy) {
    const Plot *plot = galaxy->plot;
    Run *run = plot->out->run;
    Drawing drawing = {galaxy, .thinning = galaxy->tree->communities[galaxy->root].size > MOST_UNTHINNED_VERTICES,
                       .taken = scratch_zeroed(plot->scratch, (size_t)GRID_SIDE * GRID_SIDE, sizeof(bool))};
    for (size_t i = 0; i < COLORING_MAX_SWATCHES; i++) {
        drawing.dots[i].run = run;
    }
    if (drawing.taken) {
        draw_community(&drawing, galaxy->root, 0,
                       galaxy->tree->communities[galaxy->root].child_count ? PALETTE_COLORS : 0);
    }
    draw_edges(galaxy);
    for (uint32_t i = COLORING_MAX_SWATCHES; i-- > 0;) {
        if (drawing.dots[i].size) {
            write_dots(plot, &drawing.dots[i], i);
        }
        buffer_free(&drawing.dots[i]);
    }
    return run_ok(run);
}
