// The roles' figure: two panels over a legend.
#include "server/types/roles/plot.h"

#include "core/base/util.h"

enum { HALF = SVG_WIDTH / 2, PANEL_TOP = 44, NOTE_TOP = PANEL_TOP + PANEL_SIDE + 16, LEGEND_TOP = NOTE_TOP + 56 };
enum { ENTRY_HEIGHT = 24, ENTRY_WIDTH = HALF - 2 * SVG_MARGIN, SIZE_END = 100, BAR_WIDTH = 130, BAR_HEIGHT = 12 };
enum { CELL_GAP = 12, SWATCH_COLUMNS = 4, SWATCH_STEP = SVG_WIDTH / SWATCH_COLUMNS, NOTE_HEIGHT = 16 };

static const double THINNEST_SEGMENT = 0.3; // of a bar; its outline would make a thinner one look larger
static const Lettering NOTE = {SVG_SMALL_FONT_SIZE, .color = SVG_MUTED};

static void draw_bar(Buffer *out, const Coloring *coloring, Members members, double x, double y) {
    uint32_t counts[COLORING_MAX_SWATCHES];
    coloring_count(coloring, members, counts);
    for (uint32_t i = 0; i < coloring->count; i++) {
        double width = (double)BAR_WIDTH * counts[i] / members.count;
        if (width >= THINNEST_SEGMENT) {
            buffer_printf(out, "<rect x=\"%.2f\" y=\"%.1f\" width=\"%.2f\" height=\"%d\" stroke-width=\"0.6\"", x,
                          y - BAR_HEIGHT / 2.0, width, BAR_HEIGHT);
            svg_paint(out, coloring->swatches[i].paint);
            buffer_append_text(out, "/>\n");
        }
        x += width;
    }
}

static double members_indent(const Plot *plot) {
    return SIZE_END + CELL_GAP + (plot->coloring ? BAR_WIDTH + CELL_GAP : 0);
}

static void draw_entry(const Plot *plot, const RoleLevel *level, uint32_t role, Members members, double x, double y) {
    svg_badge(plot->out, x + 14, y, role_paint(plot, level, role), role);
    svg_text(plot->out, x + SIZE_END, y, (Lettering){.anchor = ANCHOR_END}, text_of(phrase_number(members.count).text));
    if (plot->coloring) {
        draw_bar(plot->out, plot->coloring, members, x + SIZE_END + CELL_GAP, y);
    }
    Lettering lettering = {SVG_SMALL_FONT_SIZE, .room = ENTRY_WIDTH - members_indent(plot)};
    Buffer line = {.run = plot->out->run};
    if (role < level->graph.count) {
        Members typical = {level->graph.roles[role].typical, 0};
        while (typical.count < ROLE_TYPICAL_MEMBERS && typical.vertices[typical.count] != NO_VERTEX) {
            typical.count++;
        }
        plot_list_names(plot, typical, lettering, &line);
    } else {
        buffer_append_text(&line, "(isolated vertices)");
    }
    svg_text(plot->out, x + members_indent(plot), y, lettering, (Text){line.data, line.size});
    buffer_free(&line);
}

static void draw_headings(const Plot *plot, double x) {
    Lettering heading = {SVG_SMALL_FONT_SIZE, .bold = true};
    svg_text(plot->out, x, LEGEND_TOP, heading, text_of("Role"));
    svg_text(plot->out, x + members_indent(plot), LEGEND_TOP, heading, text_of("Typical members"));
    heading.room = BAR_WIDTH;
    if (plot->coloring) {
        svg_text(plot->out, x + SIZE_END + CELL_GAP, LEGEND_TOP, heading, text_of(plot->coloring->name));
    }
    heading.anchor = ANCHOR_END;
    svg_text(plot->out, x + SIZE_END, LEGEND_TOP, heading, text_of("Vertices"));
    buffer_printf(plot->out, "<path d=\"M%.0f %dh%d\" stroke=\"#%06x\"/>\n", x, LEGEND_TOP + 10, ENTRY_WIDTH, SVG_RULE);
}

static void draw_captions(const Plot *plot, const RoleLevel *level, uint32_t links_left_out) {
    Buffer *out = plot->out;
    uint32_t count = level->graph.count;
    bool directed = !level->roles.tree.symmetric;
    Phrase roles = phrase_count(count, "role", "roles");
    double y = SVG_MARGIN + SVG_LINE_HEIGHT / 2.0;
    if (count > ROLES_SHOWN) {
        svg_printf(out, SVG_MARGIN, y, (Lettering){.bold = true}, "(a) The %d largest of %s", ROLES_SHOWN, roles.text);
    } else {
        svg_printf(out, SVG_MARGIN, y, (Lettering){.bold = true}, "(a) %s", roles.text);
    }
    svg_printf(out, HALF + SVG_MARGIN, y, (Lettering){.bold = true}, "(b) %s by role and degree, with %s",
               phrase_count(plot->graph.edges.rows, "vertex", "vertices").text,
               phrase_count(csr_entries(&plot->graph.edges), "edge", "edges").text);
    svg_printf(out, SVG_MARGIN, NOTE_TOP, NOTE, "Larger discs have more vertices, and wider %s are denser links.",
               directed ? "arrows" : "lines");
    if (links_left_out) {
        svg_printf(out, SVG_MARGIN, NOTE_TOP + NOTE_HEIGHT, NOTE,
                   "Shown: the densest %d of the %u links that are at least as dense as the whole graph.",
                   ROLE_LINKS_SHOWN, ROLE_LINKS_SHOWN + links_left_out);
    } else {
        svg_text(out, SVG_MARGIN, NOTE_TOP + NOTE_HEIGHT, NOTE,
                 text_of("Shown: the links that are at least as dense as the whole graph."));
    }
}

bool plot_roles(const Plot *plot, const RoleLevel *level, const Members *roles) {
    const Coloring *coloring = plot->coloring;
    uint32_t shown = MIN(level->graph.count, ROLES_SHOWN);
    uint32_t entries = shown + (level->roles.tree.isolated > 0);
    uint32_t rows = (entries + 1) / 2;
    uint32_t swatch_rows = coloring ? (coloring->count + SWATCH_COLUMNS - 1) / SWATCH_COLUMNS : 0;
    double swatch_top = LEGEND_TOP + ENTRY_HEIGHT * (rows + 1.5);
    svg_open(plot->out, swatch_top + SVG_LINE_HEIGHT * swatch_rows, "A graph's roles and the links between them");
    draw_captions(plot, level, role_ring_draw(plot, level, roles, (HALF - PANEL_SIDE) / 2.0, PANEL_TOP));
    if (!role_matrix_draw(plot, level, roles, HALF + SVG_MARGIN, PANEL_TOP)) {
        return false;
    }
    for (uint32_t i = 0; i < entries; i++) {
        uint32_t role = i < shown ? i : level->graph.count;
        double x = SVG_MARGIN + (i < rows ? 0 : HALF);
        uint32_t row = i < rows ? i : i - rows;
        if (row == 0) {
            draw_headings(plot, x);
        }
        draw_entry(plot, level, role, roles[role], x, LEGEND_TOP + 2 + ENTRY_HEIGHT * (row + 1));
    }
    for (uint32_t i = 0; swatch_rows && i < coloring->count; i++) {
        uint32_t column = i / swatch_rows;
        coloring_draw_swatch(plot->out, &coloring->swatches[i], SVG_MARGIN + SWATCH_STEP * column,
                             swatch_top + SVG_LINE_HEIGHT * (i % swatch_rows), SWATCH_STEP - 2 * SVG_MARGIN);
    }
    svg_close(plot->out);
    return run_ok(plot->out->run);
}
