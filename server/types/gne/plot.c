// The nested discs' labels and legend.
#include "server/types/gne/plot.h"

#include "core/base/util.h"

#include <ctype.h>

enum { LEGEND_X = GALAXY_SIDE + SVG_MARGIN, LEGEND_WIDTH = SVG_WIDTH - LEGEND_X - SVG_MARGIN };
enum { MAP_MARGIN = 30, LEGEND_FIXED_LINES = 9, ENTRY_HEIGHT = 40, NOTE_HEIGHT = 17, SECTION_GAP = 12 };
enum { LONGEST_REPEATED_NAME = 12 }; // of an attribute, before a value that is only a number
enum { LEADER = 5 };                 // the line from a dot to its name
enum { MOST_BADGES = 40, SMALLEST_BADGED_DISC = 14, MOST_NAMES = 150, NAMES_IN_A_CROWD = 24, NAME_ROOM = 150 };

static const double DOMINANT_SHARE = 0.85;      // of its parent; such a child's own children get the colours
static const double MOST_SIDE_PER_VERTEX = 120; // so that a tiny graph is not blown up
static const double NOTABLE_SHARE = 0.005;      // of the largest sibling
static const double MINOR_SHARE = 0.1;          // of a community; a second value with less is not named

typedef struct {
    double x, y, width, height; // from the middle
} Box;

typedef struct {
    Box boxes[MOST_BADGES + 2 * MOST_NAMES];
    size_t count;
} Taken;

static bool take(Taken *taken, Box box) {
    bool free = box.x >= box.width / 2 && box.x + box.width / 2 <= LEGEND_X - 2;
    for (size_t i = 0; free && i < taken->count; i++) {
        Box other = taken->boxes[i];
        free = 2 * fabs(box.x - other.x) >= box.width + other.width ||
               2 * fabs(box.y - other.y) >= box.height + other.height;
    }
    taken->boxes[taken->count] = box;
    taken->count += free;
    return free;
}

static Paint badge_paint(const GalaxyPlot *galaxy, uint32_t rank) {
    return galaxy->plot->coloring ? (Paint){SVG_MUTED, true} : (Paint){palette_color(rank), false};
}

static void draw_badges(const GalaxyPlot *galaxy, uint32_t listed, Taken *taken) {
    const Community *focus = &galaxy->tree->communities[galaxy->focus];
    for (uint32_t rank = 0; rank < MIN(galaxy->notable, MOST_BADGES); rank++) {
        uint32_t id = focus->first_child + rank;
        Disc disc = galaxy_place(galaxy, galaxy->map->discs[id]);
        Box box = {disc.x, disc.y - disc.r - (disc.r < SMALLEST_BADGED_DISC ? SVG_BADGE_HEIGHT / 2.0 : 4),
                   svg_badge_width(id), SVG_BADGE_HEIGHT};
        if ((rank < listed || disc.r >= SMALLEST_BADGED_DISC) && take(taken, box)) {
            svg_badge(galaxy->plot->out, box.x, box.y, badge_paint(galaxy, rank), id);
        }
    }
}

static void draw_name(const GalaxyPlot *galaxy, uint32_t vertex, Taken *taken) {
    const Plot *plot = galaxy->plot;
    Lettering lettering = {SVG_SMALL_FONT_SIZE, NAME_ROOM, .anchor = ANCHOR_MIDDLE, .halo = true};
    Text name = vertex_name(&plot->graph.ids, plot->names, vertex);
    Disc dot = galaxy_dot(galaxy, vertex);
    double width = svg_text_width(name, lettering) + 4;
    double height = SVG_SMALL_FONT_SIZE + 1;
    double rise = dot.r + LEADER + height / 2 - 1;
    double reach = dot.r + LEADER + width / 2;
    const int places[][2] = {{0, 1}, {0, -1}, {1, 0}, {-1, 0}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        Box box = {dot.x + reach * places[i][0], dot.y + rise * places[i][1], width, height};
        if (take(taken, box)) {
            svg_text(plot->out, box.x, box.y, lettering, name);
            buffer_printf(plot->out, "<path d=\"M%.1f %.1fl%d %d\" stroke=\"#%06x\" stroke-width=\"1.2\"/>\n",
                          dot.x + dot.r * places[i][0], dot.y + dot.r * places[i][1], LEADER * places[i][0],
                          LEADER * places[i][1], SVG_INK);
            return;
        }
    }
}

// The best connected go first, and a name that would cover another, or a named dot, is left out.
static void draw_names(const GalaxyPlot *galaxy, Taken *taken) {
    const Plot *plot = galaxy->plot;
    Members members = community_members(galaxy->tree, galaxy->root);
    bool crowd = members.count > MOST_NAMES;
    if (galaxy->merged || (!plot->names && plot->graph.ids.numeric && members.count > NAMES_IN_A_CROWD)) {
        return;
    }
    Ranked best[MOST_NAMES];
    uint32_t count = census_of_hubs(members, plot->degrees, crowd ? NAMES_IN_A_CROWD : MOST_NAMES, best);
    for (uint32_t i = 0; i < count; i++) {
        Disc dot = galaxy_dot(galaxy, best[i].key);
        taken->boxes[taken->count++] = (Box){dot.x, dot.y, 1.4 * dot.r, 1.4 * dot.r};
    }
    for (uint32_t i = 0; i < count; i++) {
        draw_name(galaxy, best[i].key, taken);
    }
}

static void describe_values(const Coloring *coloring, Members members, Lettering lettering, Buffer *line) {
    uint32_t counts[COLORING_MAX_SWATCHES];
    coloring_count(coloring, members, counts);
    Ranked top[2];
    uint32_t length = 0;
    for (uint32_t i = 0; i < coloring->named; i++) {
        ranking_offer(top, &length, COUNT_OF(top), (Ranked){i, counts[i]});
    }
    for (uint32_t i = 0; i < length && top[i].count >= MINOR_SHARE * members.count; i++) {
        Text name = swatch_name(&coloring->swatches[top[i].key]);
        size_t before = line->size;
        bool code = (isdigit((unsigned char)name.data[0]) || name.data[0] == '-') &&
                    strlen(coloring->name) <= LONGEST_REPEATED_NAME;
        buffer_printf(line, "%s%s", i == 0 && code ? coloring->name : "", i ? ", " : code ? " " : "");
        buffer_append(line, name.data, name.size);
        buffer_printf(line, " (%.0f%%)", 100.0 * top[i].count / members.count);
        line->size = i > 0 && svg_overflows((Text){line->data, line->size}, lettering) ? before : line->size;
    }
}

static void describe_hubs(const Plot *plot, Members members, Lettering lettering, Buffer *line) {
    Ranked hubs[CENSUS_HUBS];
    uint32_t vertices[CENSUS_HUBS];
    uint32_t count = census_of_hubs(members, plot->degrees, CENSUS_HUBS, hubs);
    for (uint32_t i = 0; i < count; i++) {
        vertices[i] = hubs[i].key;
    }
    buffer_append_text(line, plot->names || !plot->graph.ids.numeric ? "" : count > 1 ? "hubs " : "vertex ");
    plot_list_names(plot, (Members){vertices, count}, lettering, line);
}

static void draw_entry(const GalaxyPlot *galaxy, uint32_t rank, double indent, double y) {
    const Plot *plot = galaxy->plot;
    uint32_t id = galaxy->tree->communities[galaxy->focus].first_child + rank;
    Members members = community_members(galaxy->tree, id);
    svg_badge(plot->out, LEGEND_X + indent / 2 - 4, y, badge_paint(galaxy, rank), id);
    Text label = galaxy->tree->labels.count ? strings_at(&galaxy->tree->labels, id) : (Text){0};
    Phrase size = phrase_count(members.count, "vertex", "vertices");
    Lettering lettering = {SVG_SMALL_FONT_SIZE, LEGEND_WIDTH - indent, .color = SVG_MUTED};
    svg_text(plot->out, LEGEND_X + indent, y, (Lettering){.room = lettering.room},
             label.size ? label : text_of(size.text));
    Buffer line = {.run = plot->out->run};
    if (label.size) {
        buffer_append_text(&line, size.text);
    } else if (plot->coloring) {
        describe_values(plot->coloring, members, lettering, &line);
    } else {
        describe_hubs(plot, members, lettering, &line);
    }
    if (line.size) {
        svg_text(plot->out, LEGEND_X + indent, y + NOTE_HEIGHT, lettering, (Text){line.data, line.size});
    }
    buffer_free(&line);
}

// Returns how many there was room for.
static uint32_t list_communities(const GalaxyPlot *galaxy, double y, double bottom) {
    const Community *focus = &galaxy->tree->communities[galaxy->focus];
    Buffer *out = galaxy->plot->out;
    if (!focus->child_count) {
        return 0;
    }
    svg_printf(out, LEGEND_X, y, (Lettering){.bold = true}, "%s on level %u",
               phrase_count(focus->child_count, "community", "communities").text, focus->level + 1);
    y += SVG_LINE_HEIGHT + 4;
    uint32_t listed = MIN(galaxy->notable, (uint32_t)fmax(0, (bottom - y - NOTE_HEIGHT) / ENTRY_HEIGHT));
    uint32_t rest = focus->size;
    for (uint32_t rank = 0; rank < listed; rank++, y += ENTRY_HEIGHT) {
        draw_entry(galaxy, rank, svg_badge_width(focus->first_child + listed - 1) + 8, y);
        rest -= galaxy->tree->communities[focus->first_child + rank].size;
    }
    if (listed && rest) {
        svg_printf(out, LEGEND_X, y, (Lettering){SVG_SMALL_FONT_SIZE, .color = SVG_MUTED}, "and %s more, with %s",
                   phrase_number(focus->child_count - listed).text, phrase_count(rest, "vertex", "vertices").text);
    }
    return listed;
}

// From the bottom up; returns their top.
static double draw_notes(const GalaxyPlot *galaxy) {
    const char *notes[4];
    size_t count = 0;
    notes[count++] = galaxy->merged   ? "Discs are communities; a dot may stand for"
                     : galaxy->linked ? "Discs are communities, dots vertices, lines edges."
                                      : "Discs are communities, and dots are vertices.";
    if (galaxy->merged) {
        notes[count++] = galaxy->plot->coloring ? "several vertices, and has the colour of one." : "several vertices.";
    }
    if (galaxy->gathered) {
        notes[count++] = "Some grey discs only gather unlinked parts.";
    }
    if (galaxy->focus != galaxy->root && !galaxy->plot->coloring) {
        notes[count++] = "Grey dots lie outside the main community.";
    }
    double top = galaxy->height - SVG_MARGIN - NOTE_HEIGHT * (double)count;
    for (size_t i = 0; i < count; i++) {
        svg_text(galaxy->plot->out, LEGEND_X, top + NOTE_HEIGHT * ((double)i + 0.5),
                 (Lettering){SVG_SMALL_FONT_SIZE, .color = SVG_MUTED}, text_of(notes[i]));
    }
    return top;
}

static uint32_t draw_legend(const GalaxyPlot *galaxy) {
    const Plot *plot = galaxy->plot;
    const Coloring *coloring = plot->coloring;
    Phrase size = phrase_count(galaxy->tree->communities[galaxy->root].size, "vertex", "vertices");
    double y = SVG_MARGIN + SVG_LINE_HEIGHT / 2.0;
    if (galaxy->root) {
        svg_printf(plot->out, LEGEND_X, y, (Lettering){0}, "Community %u: %s", galaxy->root, size.text);
    } else {
        svg_printf(plot->out, LEGEND_X, y, (Lettering){0}, "%s, %s", size.text,
                   phrase_count(csr_entries(&plot->graph.edges), "edge", "edges").text);
    }
    y += SVG_LINE_HEIGHT + SECTION_GAP;
    if (coloring) {
        svg_text(plot->out, LEGEND_X, y, (Lettering){.room = LEGEND_WIDTH, .bold = true}, text_of(coloring->name));
        for (uint32_t i = 0; i < coloring->count; i++) {
            coloring_draw_swatch(plot->out, &coloring->swatches[i], LEGEND_X, y += SVG_LINE_HEIGHT, LEGEND_WIDTH);
        }
        y += SVG_LINE_HEIGHT + SECTION_GAP;
    }
    return list_communities(galaxy, y, draw_notes(galaxy));
}

uint32_t galaxy_focus(const Hierarchy *tree, uint32_t root) {
    for (uint32_t focus = root;;) {
        const Community *largest = &tree->communities[tree->communities[focus].first_child];
        if (!tree->communities[focus].child_count || !largest->child_count ||
            largest->size < DOMINANT_SHARE * tree->communities[root].size) {
            return focus;
        }
        focus = tree->communities[focus].first_child;
    }
}

// Whether no edge joins two of its children: the tree gathers small components so, to keep the root's children few.
static bool is_gathering(const Csr *edges, const Hierarchy *tree, uint32_t id) {
    const Community *community = &tree->communities[id];
    if (community->child_count < 2 || tree->labels.count) {
        return false;
    }
    for (uint32_t i = 0; i < community->child_count; i++) {
        const Community *child = &tree->communities[community->first_child + i];
        for (const uint32_t *vertex = tree->order + child->begin; vertex < tree->order + child->begin + child->size;
             vertex++) {
            for (uint64_t entry = edges->offsets[*vertex]; entry < edges->offsets[*vertex + 1]; entry++) {
                if (tree->communities[tree->leaf[edges->columns[entry]]].begin - child->begin >= child->size) {
                    return false;
                }
            }
        }
    }
    return true;
}

static void count_notable(GalaxyPlot *galaxy) {
    const Community *focus = &galaxy->tree->communities[galaxy->focus];
    const Community *children = galaxy->tree->communities + focus->first_child;
    for (; galaxy->notable < focus->child_count; galaxy->notable++) {
        galaxy->gathered = is_gathering(&galaxy->plot->graph.edges, galaxy->tree, focus->first_child + galaxy->notable);
        if (galaxy->gathered || children[galaxy->notable].size < NOTABLE_SHARE * children[0].size) {
            return;
        }
    }
}

// Children seldom fill their parent's disc, so the picture is fitted to them, and is no taller than it must be.
static void frame(GalaxyPlot *galaxy) {
    const Community *communities = galaxy->tree->communities;
    uint32_t shown = galaxy->root;
    while (communities[shown].child_count == 1) {
        shown = communities[shown].first_child;
    }
    uint32_t count = communities[shown].child_count;
    const Disc *discs = galaxy->map->discs + (count ? communities[shown].first_child : shown);
    double left = INFINITY, right = -INFINITY, top = INFINITY, bottom = -INFINITY;
    for (uint32_t i = 0; i < MAX(count, 1); i++) {
        left = fmin(left, discs[i].x - discs[i].r);
        right = fmax(right, discs[i].x + discs[i].r);
        top = fmin(top, discs[i].y - discs[i].r);
        bottom = fmax(bottom, discs[i].y + discs[i].r);
    }
    double side = fmin(GALAXY_SIDE - 2 * MAP_MARGIN, MOST_SIDE_PER_VERTEX * sqrt(communities[shown].size));
    galaxy->scale = side / fmax(right - left, bottom - top);
    const Coloring *coloring = galaxy->plot->coloring;
    double legend = SVG_LINE_HEIGHT * (LEGEND_FIXED_LINES + (coloring ? coloring->count + 2.0 : 0)) +
                    ENTRY_HEIGHT * (double)galaxy->notable;
    galaxy->height = ceil(fmin(GALAXY_SIDE, fmax(galaxy->scale * (bottom - top) + 2 * MAP_MARGIN, legend)));
    galaxy->x = (GALAXY_SIDE - galaxy->scale * (left + right)) / 2;
    galaxy->y = (galaxy->height - galaxy->scale * (top + bottom)) / 2;
}

bool plot_galaxy(const Plot *plot, const Hierarchy *tree, const Map *map, uint32_t community) {
    GalaxyPlot galaxy = {plot, tree, map, community, .focus = galaxy_focus(tree, community)};
    count_notable(&galaxy);
    frame(&galaxy);
    svg_open(plot->out, galaxy.height, "A graph's communities as nested discs");
    if (!galaxy_draw_map(&galaxy)) {
        return false;
    }
    Taken taken = {0};
    draw_badges(&galaxy, draw_legend(&galaxy), &taken);
    draw_names(&galaxy, &taken);
    svg_close(plot->out);
    return run_ok(plot->out->run);
}
