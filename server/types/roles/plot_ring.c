#include "server/types/roles/plot.h"

#include "core/base/util.h"
#include "core/gne/map/pack.h"

#include <stdlib.h>

// In the picture's units.
static const double SMALLEST_NODE = 12, LARGEST_NODE = 52, LOOP_RADIUS = 11, NODE_GAP = 2.5, NUMBER_RADIUS = 9;
static const double THINNEST_LINK = 0.8, THICKEST_LINK = 6, THINNEST_SLICE = 0.3;

static const double BEND = 0.1;       // of a link's length, to keep the two directions apart
static const double INWARD_BOW = 0.3; // of the way to the middle

enum { ROOMY_RING = 8 };

typedef struct {
    uint32_t from, to;
    double density;
} Link;

typedef struct {
    Buffer *out;
    bool directed;
    uint32_t count, link_count;
    Link links[ROLES_SHOWN * ROLES_SHOWN]; // densest first
    uint32_t seat[ROLES_SHOWN];
    double thickest;
    double step; // from one seat to the next
    Point middle;
    Point centers[ROLES_SHOWN];
    double radii[ROLES_SHOWN];
} RoleRing;

static int densest_first(const void *left, const void *right) {
    const Link *a = left;
    const Link *b = right;
    return a->density != b->density ? (a->density < b->density) - (a->density > b->density)
                                    : ((int)a->from - (int)b->from) * ROLES_SHOWN + (int)a->to - (int)b->to;
}

static void collect_links(RoleRing *ring, const RoleGraph *graph) {
    for (uint32_t from = 0; from < ring->count; from++) {
        for (uint32_t to = ring->directed ? 0 : from; to < ring->count; to++) {
            const RoleLink *link = &graph->links[from * graph->count + to];
            if (link->present && link->density > 0) {
                ring->links[ring->link_count++] = (Link){from, to, link->density};
            }
        }
    }
    qsort(ring->links, ring->link_count, sizeof(Link), densest_first);
}

// Short links are best, and of two mirror images the one whose arrows run clockwise.
static double seating_cost(const RoleRing *ring) {
    double cost = 0;
    for (uint32_t i = 0; i < ring->link_count; i++) {
        Link link = ring->links[i];
        uint32_t from = ring->seat[link.from], to = ring->seat[link.to];
        uint32_t ahead = to >= from ? to - from : to + ring->count - from;
        cost += link.density / ring->links[0].density * MIN(ahead, ring->count - ahead + 0.01);
    }
    return cost;
}

static void swap_seats(RoleRing *ring, uint32_t a, uint32_t b) {
    uint32_t seat = ring->seat[a];
    ring->seat[a] = ring->seat[b];
    ring->seat[b] = seat;
}

// Starts from a walk along the densest links, which gets cycles and chains right.
static void choose_seats(RoleRing *ring) {
    bool seated[ROLES_SHOWN] = {0};
    for (uint32_t seat = 0, role = 0; seat < ring->count; seat++) {
        ring->seat[role] = seat;
        seated[role] = true;
        uint32_t last = role;
        for (role = 0; role + 1 < ring->count && seated[role];) {
            role++;
        }
        for (uint32_t i = ring->link_count; i-- > 0;) {
            Link link = ring->links[i];
            uint32_t other = link.from == last ? link.to : link.to == last ? link.from : last;
            role = seated[other] ? role : other;
        }
    }
    for (double best = seating_cost(ring), before = INFINITY; best < before;) {
        before = best;
        for (uint32_t a = 0; a < ring->count; a++) {
            for (uint32_t b = a + 1; b < ring->count; b++) {
                swap_seats(ring, a, b);
                double cost = seating_cost(ring);
                if (cost < best - 1e-9) {
                    best = cost;
                } else {
                    swap_seats(ring, a, b);
                }
            }
        }
    }
}

static Point heading(double angle) {
    return (Point){sin(angle), -cos(angle)}; // clockwise from the top
}

static void place_nodes(RoleRing *ring, const RoleGraph *graph) {
    double reach = PANEL_SIDE / 2.0 - 2 * LOOP_RADIUS;
    double largest = fmin(LARGEST_NODE, fmax(SMALLEST_NODE + 6, 0.7 * M_PI * (reach - 30) / ring->count));
    ring->step = 2 * (reach - largest) * sin(M_PI / ring->count);
    double turn = ring->count == 2 ? -M_PI / 2 : 0;
    for (uint32_t role = 0; role < ring->count; role++) {
        Point outward = heading(turn + 2 * M_PI * ring->seat[role] / ring->count);
        ring->centers[role] = point_along(ring->middle, ring->count > 1 ? reach - largest : 0, outward);
        ring->radii[role] = fmax(SMALLEST_NODE, largest * sqrt((double)graph->roles[role].size / graph->roles[0].size));
    }
}

static Point direction(Point from, Point to) {
    Point away = point_minus(to, from);
    return point_length(away) > 0 ? point_along((Point){0}, 1 / point_length(away), away) : heading(0);
}

static Point left_of(Point forward) {
    return (Point){forward.y, -forward.x};
}

// A cubic curve, whose end is the tip of its arrow.
static void draw_curve(const RoleRing *ring, Point start, Point first, Point second, Point end, double strength) {
    double width = THINNEST_LINK + (ring->thickest - THINNEST_LINK) * strength;
    double head = ring->directed ? 6 + 1.5 * width : 0;
    uint32_t color = color_mix(0xC4C4C4, 0x404040, strength);
    Point forward = direction(second, end);
    Point neck = point_along(end, -0.9 * head, forward);
    buffer_printf(ring->out,
                  "<path d=\"M%.1f %.1fC%.1f %.1f %.1f %.1f %.1f %.1f\" fill=\"none\" stroke=\"#%06x\" "
                  "stroke-width=\"%.1f\"/>\n",
                  start.x, start.y, first.x, first.y, second.x, second.y, neck.x, neck.y, color, width);
    if (ring->directed) {
        Point base = point_along(end, -head, forward);
        Point left = point_along(base, 0.42 * head, left_of(forward));
        Point right = point_along(base, -0.42 * head, left_of(forward));
        buffer_printf(ring->out, "<polygon points=\"%.1f,%.1f %.1f,%.1f %.1f,%.1f\" fill=\"#%06x\"/>\n", end.x, end.y,
                      left.x, left.y, right.x, right.y, color);
    }
}

static Point rim_toward(const RoleRing *ring, uint32_t role, Point target, double gap) {
    return point_along(ring->centers[role], ring->radii[role] + gap, direction(ring->centers[role], target));
}

static void draw_link(const RoleRing *ring, Link link) {
    double strength = link.density / ring->links[0].density;
    double gap = ring->directed ? NODE_GAP : 0;
    Point from = ring->centers[link.from];
    Point to = ring->centers[link.to];
    if (link.from == link.to) {
        Point outward = direction(ring->middle, from);
        Point far = point_along(from, ring->radii[link.from] + 2.7 * LOOP_RADIUS, outward);
        Point first = point_along(far, 2.2 * LOOP_RADIUS, left_of(outward));
        Point second = point_along(far, -2.2 * LOOP_RADIUS, left_of(outward));
        draw_curve(ring, rim_toward(ring, link.from, first, 0), first, second, rim_toward(ring, link.to, second, 0),
                   strength);
        return;
    }
    // On a full circle, links bow inwards to clear the nodes between their ends.
    Point between = point_along(from, 0.5, point_minus(to, from));
    bool neighbors = point_distance(from, to) < 1.1 * ring->step;
    Point bow = point_along(between, ring->count > ROOMY_RING && !neighbors ? INWARD_BOW : 0,
                            point_minus(ring->middle, between));
    bow = point_along(bow, ring->directed ? BEND * (1 + neighbors) : 0, left_of(point_minus(to, from)));
    Point start = rim_toward(ring, link.from, bow, 0);
    Point end = rim_toward(ring, link.to, bow, gap);
    draw_curve(ring, start, point_along(start, 2.0 / 3, point_minus(bow, start)),
               point_along(end, 2.0 / 3, point_minus(bow, end)), end, strength);
}

static void draw_disc(Buffer *out, Point center, double radius, Paint paint) {
    buffer_printf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\"", center.x, center.y, radius);
    svg_paint(out, paint);
    buffer_append_text(out, "/>\n");
}

static void draw_pie(Buffer *out, Point center, double radius, const Coloring *coloring, Members members) {
    uint32_t counts[COLORING_MAX_SWATCHES];
    coloring_count(coloring, members, counts);
    double angle = 0;
    for (uint32_t i = 0; i < coloring->count; i++) {
        double sweep = 2 * M_PI * counts[i] / members.count;
        Point start = point_along(center, radius, heading(angle));
        Point half = point_along(center, radius, heading(angle + sweep / 2));
        Point end = point_along(center, radius, heading(angle += sweep));
        if (counts[i] == members.count) {
            draw_disc(out, center, radius, coloring->swatches[i].paint);
        } else if (sweep * radius >= THINNEST_SLICE) {
            // Two arcs, since one whose ends round to the same point is not drawn.
            buffer_printf(out, "<path d=\"M%.1f %.1fL%.1f %.1fA%.1f %.1f 0 0 1 %.1f %.1fA%.1f %.1f 0 0 1 %.1f %.1fZ\"",
                          center.x, center.y, start.x, start.y, radius, radius, half.x, half.y, radius, radius, end.x,
                          end.y);
            svg_paint(out, coloring->swatches[i].paint);
            buffer_append_text(out, " stroke-width=\"0.6\" stroke-linejoin=\"round\"/>\n");
        }
    }
}

uint32_t role_ring_draw(const Plot *plot, const RoleLevel *level, const Members *roles, double x, double y) {
    RoleRing ring = {plot->out, !level->roles.tree.symmetric, MIN(level->graph.count, ROLES_SHOWN),
                     .middle = {x + PANEL_SIDE / 2.0, y + PANEL_SIDE / 2.0}};
    collect_links(&ring, &level->graph);
    uint32_t present = ring.link_count;
    ring.link_count = MIN(present, ROLE_LINKS_SHOWN);
    ring.thickest = THICKEST_LINK / (1 + (double)ring.link_count / ROLE_LINKS_SHOWN);
    choose_seats(&ring);
    place_nodes(&ring, &level->graph);
    for (uint32_t i = ring.link_count; i-- > 0;) {
        draw_link(&ring, ring.links[i]);
    }
    for (uint32_t role = 0; role < ring.count; role++) {
        Point center = ring.centers[role];
        if (plot->coloring) {
            draw_pie(plot->out, center, ring.radii[role], plot->coloring, roles[role]);
        } else {
            draw_disc(plot->out, center, ring.radii[role], role_paint(plot, level, role));
        }
        draw_disc(plot->out, center, NUMBER_RADIUS, (Paint){SVG_WHITE, false});
        svg_printf(plot->out, center.x, center.y,
                   (Lettering){SVG_SMALL_FONT_SIZE, .anchor = ANCHOR_MIDDLE, .bold = true}, "%u", role);
    }
    return present - ring.link_count;
}
