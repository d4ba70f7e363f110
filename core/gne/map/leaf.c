#include "core/gne/map/leaf.h"

#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/base/util.h"
#include "core/gne/map/recall.h"

enum { SMOOTHING_STEPS = 6, LOOK_AHEAD = 24 };

// The random start, against a pull of at most 1. It decides only where nothing else does.
static const double START_SCALE = 0.02;

typedef struct {
    Point pull;                      // the mean of its edges, as unit vectors; those within the leaf count as 0
    double share;                    // 1 over its degree, or negative if it has an earlier place
    uint32_t inside_from, inside_to; // its row's entries within the leaf
} Member;

typedef struct {
    const Csr *ordered;
    Community community;
    Member *members;
    Point *points;
} Leaf;

static Member survey_member(const Leaf *leaf, const uint32_t *leaf_at, const Disc *discs, uint32_t row) {
    const Csr *a = leaf->ordered;
    Disc own = discs[leaf_at[row]];
    Member member = {0};
    double degree = 0;
    for (uint64_t e = a->offsets[row]; e < a->offsets[row + 1]; e++) {
        __builtin_prefetch(leaf_at + csr_column_ahead(a, e, 2 * (uint64_t)LOOK_AHEAD));
        __builtin_prefetch(discs + leaf_at[csr_column_ahead(a, e, LOOK_AHEAD)]);
        const Disc *other = &discs[leaf_at[a->columns[e]]];
        Point away = {other->x - own.x, other->y - own.y};
        member.pull = point_along(member.pull, csr_weight(a, e) / (point_length(away) + own.r), away);
        degree += csr_weight(a, e);
        member.inside_from += a->columns[e] < leaf->community.begin;
        member.inside_to += a->columns[e] < leaf->community.begin + leaf->community.size;
    }
    member.share = degree > 0 ? 1 / degree : 0;
    member.pull = point_along((Point){0}, member.share, member.pull);
    return member;
}

// Draws each point to its neighbours, unless it has an earlier place, then centres them all.
static void smooth(const Run *run, const Leaf *leaf) {
    const Csr *a = leaf->ordered;
    uint32_t first = leaf->community.begin;
    Point total = {0};
    for (uint32_t i = 0; i < leaf->community.size && run_ok(run); i++) {
        const Member *member = &leaf->members[i];
        Point sum = {0};
        for (uint64_t e = a->offsets[first + i] + member->inside_from; e < a->offsets[first + i] + member->inside_to;
             e++) {
            sum = point_along(sum, csr_weight(a, e), leaf->points[a->columns[e] - first]);
        }
        Point wanted = member->share < 0 ? leaf->points[i] : point_along(member->pull, member->share, sum);
        leaf->points[i] = point_along(leaf->points[i], 0.75, point_minus(wanted, leaf->points[i]));
        total = point_along(total, 1, leaf->points[i]);
    }
    for (uint32_t i = 0; i < leaf->community.size; i++) {
        leaf->points[i] = point_along(leaf->points[i], -1.0 / leaf->community.size, total);
    }
}

// Equally wide rings in the unit disc, each with its area's share of the points, the least drawn out in the middle.
static void deal_to_rings(Run *run, const Leaf *leaf, double *items, uint32_t *keys) {
    uint32_t size = leaf->community.size;
    for (uint32_t i = 0; i < size; i++) {
        items[i] = i;
        keys[i] = sort_key_of((float)point_length(leaf->points[i]));
    }
    sort_weighted(keys, items, size);
    double rings = MAX(1, round(sqrt(size / M_PI)));
    for (uint32_t ring = 1, first = 0; first < size && run_ok(run); ring++) {
        uint32_t end = (uint32_t)round(size * (ring / rings) * (ring / rings));
        double radius = end == 1 ? 0 : (ring - 0.45) / rings;
        ring_arrange((Ring){items + first, keys, end - first, radius}, NULL, leaf->points);
        first = end;
    }
}

bool map_leaf(Run *run, const Csr *ordered, const Hierarchy *tree, const uint32_t *leaf_at, uint32_t leaf,
              uint64_t seed, const EarlierMap *earlier, Map *map) {
    Community community = tree->communities[leaf];
    Member *members = memory_alloc(run, community.size, MAP_LEAF_VERTEX_BYTES);
    if (!members) {
        return false;
    }
    Leaf state = {ordered, community, members, (Point *)(members + community.size)};
    double *items = (double *)(state.points + community.size);
    Random random = random_stream(seed, leaf);
    for (uint32_t i = 0; i < community.size && run_ok(run); i++) {
        if (earlier && recall_vertex(earlier, tree, leaf, tree->order[community.begin + i], &state.points[i])) {
            members[i] = (Member){.share = -1};
            continue;
        }
        __builtin_prefetch(map->points + 2 * (size_t)tree->order[community.begin + i], 1);
        members[i] = survey_member(&state, leaf_at, map->discs, community.begin + i);
        Point start = {random_uniform(&random) - 0.5, 0};
        start.y = random_uniform(&random) - 0.5;
        state.points[i] = point_along(members[i].pull, START_SCALE, start);
    }
    for (int step = 0; step < SMOOTHING_STEPS && run_ok(run); step++) {
        smooth(run, &state);
    }
    if (run_ok(run)) {
        deal_to_rings(run, &state, items, (uint32_t *)(items + community.size));
    }
    Disc disc = map->discs[leaf];
    for (uint32_t i = 0; i < community.size && run_ok(run); i++) {
        double *point = map->points + 2 * (size_t)tree->order[community.begin + i];
        point[0] = disc.x + disc.r * state.points[i].x;
        point[1] = disc.y + disc.r * state.points[i].y;
    }
    memory_free(members);
    return run_ok(run);
}
