#include "server/types/roles/plot.h"

#include "core/base/util.h"
#include "core/roles/density.h"

#include <math.h>

// Up to EXACT_VERTICES, each entry has a cell of its own.
enum { EXACT_VERTICES = 240, CELLS = 110, SHADES = 24, DARKEST = 0x0B1F4B };
enum { FINEST_GRID = 2000, DARKEST_CELLS = 60 };
enum { STRIP_WIDTH = 7, STRIP_GAP = 3, BORDER = 30, SIDE = PANEL_SIDE - BORDER, THINNEST_RULED_BAND = 3 };
enum { SCALE_STEP = 12, SCALE_HEIGHT = 10, SCALE_DROP = 16, SCALE_INDENT = 150 };

static uint32_t shade_color(int shade) {
    return color_mix(SVG_WHITE, DARKEST, (double)shade / SHADES);
}

// By the square root, since hubs make a few cells far denser than the rest.
static int shade_of(double density, double darkest) {
    return density > 0 ? (int)ceil(SHADES * sqrt(fmin(density / darkest, 1))) : 0;
}

// In the units of draw_cells: entries of a small matrix, or else fractions of the picture's unit.
static uint64_t grid_side(const Density *density) {
    return MIN(density->starts[density->size], FINEST_GRID);
}

static unsigned grid_line(const Density *density, size_t band) {
    return density->starts[band] * grid_side(density) / density->starts[density->size];
}

// A path for each shade, with a rectangle for each run of it in a row.
static void draw_cells(Buffer *out, const Density *density, double darkest, double x, double y) {
    size_t size = density->size;
    buffer_printf(out, "<g transform=\"translate(%.1f %.1f) scale(%.5f)\" shape-rendering=\"crispEdges\">\n", x, y,
                  SIDE / (double)grid_side(density));
    for (int shade = 1; shade <= SHADES; shade++) {
        size_t runs = 0;
        for (size_t row = 0; row < size; row++) {
            unsigned top = grid_line(density, row);
            for (size_t first = 0, end = 0; first < size; first = ++end) {
                while (end < size && shade_of(density->cells[row * size + end], darkest) == shade) {
                    end++;
                }
                if (end > first) {
                    unsigned left = grid_line(density, first);
                    buffer_printf(out, "%sM%u %uH%uv%uH%uz", runs++ ? "" : "<path d=\"", left, top,
                                  grid_line(density, end), grid_line(density, row + 1) - top, left);
                }
            }
        }
        if (runs) {
            buffer_printf(out, "\" fill=\"#%06x\"/>\n", shade_color(shade));
        }
    }
    buffer_append_text(out, "</g>\n");
}

static void draw_rectangle(Buffer *out, double x, double y, double width, double height, uint32_t color) {
    buffer_printf(out, "<rect x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\" fill=\"#%06x\"/>\n", x, y, width,
                  height, color);
}

static void draw_bands(const Plot *plot, const RoleLevel *level, const Members *roles, double x, double y) {
    Buffer *out = plot->out;
    Lettering lettering = {SVG_SMALL_FONT_SIZE, .anchor = ANCHOR_MIDDLE};
    double strip = STRIP_GAP + STRIP_WIDTH;
    double at = 0;
    double numbered = -INFINITY; // where the last number ends
    for (uint32_t role = 0; role <= level->graph.count && roles[role].count; role++) {
        double width = (double)SIDE * roles[role].count / plot->graph.edges.rows;
        uint32_t color = !plot->coloring ? role_paint(plot, level, role).color : role % 2 ? COLOR_MISSING : SVG_MUTED;
        draw_rectangle(out, x + at, y - strip, width, STRIP_WIDTH, color);
        draw_rectangle(out, x - strip, y + at, STRIP_WIDTH, width, color);
        if (role > 0 && width >= THINNEST_RULED_BAND) {
            buffer_printf(out, "<path d=\"M%.1f %.1fv%dM%.1f %.1fh%d\" stroke=\"#%06x\" stroke-width=\"0.6\"/>\n",
                          x + at, y, SIDE, x, y + at, SIDE, SVG_RULE);
        }
        double middle = at + width / 2;
        double half = svg_badge_width(role) / 2 - 2;
        if (middle - half >= numbered) {
            svg_printf(out, x + middle, y - strip - 9, lettering, "%u", role);
            svg_printf(out, x - strip - 3, y + middle, (Lettering){SVG_SMALL_FONT_SIZE, .anchor = ANCHOR_END}, "%u",
                       role);
            numbered = middle + half;
        }
        at += width;
    }
    buffer_printf(out, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%d\" height=\"%d\" fill=\"none\" stroke=\"#%06x\"/>\n", x,
                  y, SIDE, SIDE, SVG_RULE);
}

static void draw_scale(Buffer *out, double darkest, bool exceeded, double x, double y) {
    Lettering lettering = {SVG_SMALL_FONT_SIZE, .color = SVG_MUTED};
    svg_text(out, x, y, lettering, text_of("Share of pairs linked"));
    x += SCALE_INDENT;
    for (int shade = 0; shade <= SHADES; shade++) {
        draw_rectangle(out, x + shade * SCALE_STEP, y - SCALE_HEIGHT / 2.0, SCALE_STEP + 0.5, SCALE_HEIGHT,
                       shade_color(shade));
    }
    double width = (SHADES + 1) * SCALE_STEP;
    for (int tick = 0; tick <= 2; tick++) {
        lettering.anchor = (Anchor)tick;
        svg_printf(out, x + width * tick / 2, y + SCALE_DROP, lettering, "%s%.2g", tick == 2 && exceeded ? "≥ " : "",
                   darkest * tick * tick / 4);
    }
}

// The density that gets the darkest shade. A few cells may be denser, or hubs would leave all the others pale.
static double find_darkest(const Density *density, bool *exceeded) {
    double top[DARKEST_CELLS + 1] = {0}; // falling
    for (size_t cell = 0; cell < (size_t)density->size * density->size; cell++) {
        size_t at = DARKEST_CELLS;
        for (; at > 0 && top[at - 1] < density->cells[cell]; at--) {
            top[at] = top[at - 1];
        }
        top[at] = density->cells[cell];
    }
    *exceeded = top[DARKEST_CELLS - 1] > 0 && top[0] > top[DARKEST_CELLS - 1];
    return *exceeded ? top[DARKEST_CELLS - 1] : top[0];
}

bool role_matrix_draw(const Plot *plot, const RoleLevel *level, const Members *roles, double x, double y) {
    bool exact = plot->graph.edges.rows <= EXACT_VERTICES;
    Density density = density_new(plot->graph.edges.rows, exact ? EXACT_VERTICES : CELLS);
    density_follow_roles(&density, &level->graph);
    if (!density_fill(plot->scratch, &plot->graph, level, roles, &density)) {
        return false;
    }
    bool exceeded = false;
    double darkest = find_darkest(&density, &exceeded);
    draw_cells(plot->out, &density, darkest, x + BORDER, y + BORDER);
    draw_bands(plot, level, roles, x + BORDER, y + BORDER);
    if (exact) {
        svg_text(plot->out, x + BORDER, y + PANEL_SIDE + SCALE_DROP,
                 (Lettering){SVG_SMALL_FONT_SIZE, .color = SVG_MUTED},
                 text_of(level->roles.tree.symmetric ? "A dark cell is an edge."
                                                     : "A dark cell is an edge from its row to its column."));
    } else {
        draw_scale(plot->out, darkest, exceeded, x + BORDER, y + PANEL_SIDE + SCALE_DROP);
    }
    return true;
}
