#include "core/gne/map/recall.h"

#include "core/base/util.h"
#include "core/community/earlier.h"

static const double GOLDEN_ANGLE = 2.399963229728653;

// Parts discs that would start at one point, as a share of their radius.
static const double NUDGE = 0.01;

static Point in_frame(Disc frame, double x, double y) {
    Point point = {(x - frame.x) / frame.r, (y - frame.y) / frame.r};
    return point_along((Point){0}, 1 / MAX(point_length(point), 1), point);
}

bool recall_vertex(const EarlierMap *earlier, const Hierarchy *tree, uint32_t community, uint32_t vertex, Point *out) {
    size_t row = earlier->tree->row[vertex];
    if (row != NO_VERTEX) {
        const double *point = earlier->map.points + 2 * row;
        *out = in_frame(earlier->map.discs[tree->precedents[community]], point[0], point[1]);
    }
    return row != NO_VERTEX;
}

// The middle of its members, or false if all are new.
static bool recall_members(const EarlierMap *earlier, const Hierarchy *tree, uint32_t child, Point *out) {
    Members members = community_members(tree, child);
    uint32_t known = 0;
    *out = (Point){0};
    for (uint32_t i = 0; i < members.count; i++) {
        Point point;
        if (recall_vertex(earlier, tree, tree->communities[child].parent, members.vertices[i], &point)) {
            *out = point_along(*out, 1.0 / ++known, point_minus(point, *out));
        }
    }
    return known > 0;
}

double recall_children(const EarlierMap *earlier, const Hierarchy *tree, uint32_t parent, Pack pack) {
    const Community *own = &tree->communities[parent];
    const Community *before = &earlier->tree->tree->communities[tree->precedents[parent]];
    Disc frame = earlier->map.discs[tree->precedents[parent]];
    double scale = sqrt(own->size / PACK_DENSITY);
    if (before->child_count > 0) { // every child's radius was in the same proportion to the root of its size
        double share = earlier->tree->tree->communities[before->first_child].size / (double)before->size;
        scale = sqrt(own->size * share) * frame.r / earlier->map.discs[before->first_child].r;
    }
    for (uint32_t i = 0; i < pack.count; i++) {
        uint32_t child = own->first_child + i, place = earlier_place(earlier->tree, tree, child);
        Point *center = &pack.centers[i], aside = {cos(child * GOLDEN_ANGLE), sin(child * GOLDEN_ANGLE)};
        if (place != NO_COMMUNITY) {
            *center = in_frame(frame, earlier->map.discs[place].x, earlier->map.discs[place].y);
        } else {
            *center = recall_members(earlier, tree, child, center) ? *center : aside;
            *center = point_along(*center, NUDGE * pack.radii[i] / scale, aside);
        }
        *center = point_along((Point){0}, scale, *center);
    }
    return scale * PACK_FILL;
}

// To the bit, if the two discs are one.
static Disc carry(Disc from, Disc to, Disc disc) {
    double growth = to.r / from.r;
    return (Disc){disc.x + (to.x - from.x) + (disc.x - from.x) * (growth - 1),
                  disc.y + (to.y - from.y) + (disc.y - from.y) * (growth - 1), disc.r * growth};
}

static bool has_same_children(const EarlierTree *earlier, const Hierarchy *tree, uint32_t community) {
    const Community *own = &tree->communities[community];
    const Community *before = &earlier->tree->communities[tree->precedents[community]];
    bool same = own->size == before->size && own->child_count == before->child_count;
    for (uint32_t c = own->first_child; same && c < own->first_child + own->child_count; c++) {
        uint32_t place = earlier_place(earlier, tree, c);
        same = place != NO_COMMUNITY && earlier->tree->communities[place].size == tree->communities[c].size;
    }
    for (uint32_t i = 0; same && own->child_count == 0 && i < own->size; i++) {
        same = earlier_holds(earlier, tree->precedents[community], tree->order[own->begin + i]);
    }
    return same;
}

bool recall_unchanged(const EarlierMap *earlier, const Hierarchy *tree, uint32_t community, Map *map) {
    if (!has_same_children(earlier->tree, tree, community)) {
        return false;
    }
    const Community *own = &tree->communities[community];
    Disc from = earlier->map.discs[tree->precedents[community]], to = map->discs[community];
    for (uint32_t c = own->first_child; c < own->first_child + own->child_count; c++) {
        map->discs[c] = carry(from, to, earlier->map.discs[tree->precedents[c]]);
    }
    for (uint32_t i = 0; own->child_count == 0 && i < own->size; i++) {
        size_t vertex = tree->order[own->begin + i];
        const double *point = earlier->map.points + 2 * (size_t)earlier->tree->row[vertex];
        Disc moved = carry(from, to, (Disc){point[0], point[1], 0});
        map->points[2 * vertex] = moved.x;
        map->points[2 * vertex + 1] = moved.y;
    }
    return true;
}
