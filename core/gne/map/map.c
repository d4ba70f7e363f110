#include "core/gne/map/map.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/community/tally.h"
#include "core/gne/map/leaf.h"
#include "core/gne/map/recall.h"

enum { CHILD_BYTES = sizeof(Attraction) + 2 * sizeof(Point) + sizeof(double), LOOK_AHEAD = 32 };

enum { UNTIED_CHAIN_LIMIT = 100 }; // without ties to follow, rings do as well from here on

static const double MARGIN = 0.035; // around each child, as a share of the siblings' mean radius

// A pack that keeps its discs' places is given up for a new one if its radius is this many times as large.
static const double TOO_LOOSE = 1.2;

typedef struct {
    Run *run;
    const Csr *ordered;
    const Hierarchy *tree;
    uint64_t seed;
    const EarlierMap *earlier;
    Map *map;
    uint32_t *holder; // by position: its community on the level being placed, or its leaf if that is higher
    Tally *tallies;   // by slot, of communities
    uint32_t first;   // of the parents' level
} Drawing;

static void remember_tie(Attraction *attraction, Tie tie) {
    int at = PACK_TIES;
    for (; at > 0 && attraction->ties[at - 1].weight < tie.weight; at--) {
        if (at < PACK_TIES) {
            attraction->ties[at] = attraction->ties[at - 1];
        }
    }
    if (at < PACK_TIES) {
        attraction->ties[at] = tie;
    }
}

static Attraction gather_attraction(const Drawing *drawing, uint32_t child, Tally tally) {
    const Csr *a = drawing->ordered;
    const Community *communities = drawing->tree->communities;
    Community own = communities[child];
    uint32_t used = 0;
    for (uint64_t e = a->offsets[own.begin], end = a->offsets[own.begin + own.size]; e < end; e++) {
        __builtin_prefetch(drawing->holder + csr_column_ahead(a, e, LOOK_AHEAD));
        used = tally_add(tally, used, drawing->holder[a->columns[e]], (float)(csr_weight(a, e) * TALLY_SCALE));
    }
    Disc home = drawing->map->discs[own.parent];
    Attraction attraction = {0};
    for (uint32_t i = 0; i < used; i++) {
        __builtin_prefetch(communities + tally.keys[MIN(i + LOOK_AHEAD, used - 1)]);
        uint32_t other = tally.keys[i];
        float weight = tally_take(tally, other);
        if (communities[other].parent != own.parent) {
            // The other's own place is being chosen at this very time, unless it is on a higher level.
            Disc there = drawing->map->discs[communities[other].level < own.level ? other : communities[other].parent];
            Point away = {there.x - home.x, there.y - home.y};
            attraction.pull = point_along(attraction.pull, weight / MAX(point_length(away), home.r), away);
        } else if (other != child) {
            remember_tie(&attraction, (Tie){other - communities[own.parent].first_child, weight});
        }
    }
    return attraction;
}

// Returns the radius of the pack, which is centred on the origin.
static double arrange(Run *run, Pack pack) {
    bool tied = false;
    for (uint32_t i = 0; i < pack.count; i++) {
        tied |= pack.attraction[i].ties[0].weight > 0;
    }
    bool few = pack.count <= (tied ? PACK_CHAIN_LIMIT : UNTIED_CHAIN_LIMIT);
    if (!(few ? pack_chain(run, pack) : pack_rings(run, pack))) {
        return 0;
    }
    double radius = pack_enclose(pack);
    pack_orient(pack);
    return few && pack.count > 2 ? pack_relax(run, pack, radius) : radius;
}

// NULL unless the community was on an earlier map.
static const EarlierMap *earlier_for(const Drawing *drawing, uint32_t community) {
    return drawing->earlier && drawing->tree->precedents[community] != NO_COMMUNITY ? drawing->earlier : NULL;
}

// A parent's children, with room to pack them twice.
typedef struct {
    uint32_t parent;
    Attraction *attraction;
    Pack pack;
    Point *spare;
} Family;

typedef struct {
    const Drawing *drawing;
    const Family *family;
    const Tally *tallies;
} Gathering;

static void gather_block(void *context, size_t begin, size_t end, unsigned slot) {
    const Gathering *job = context;
    Community parent = job->drawing->tree->communities[job->family->parent];
    for (uint32_t i = begin; i < end && run_ok(job->drawing->run); i++) {
        job->family->attraction[i] = parent.child_count > 1
                                         ? gather_attraction(job->drawing, parent.first_child + i, job->tallies[slot])
                                         : (Attraction){0};
    }
}

// The root is alone on its level, and so may use every thread's tally.
static double arrange_afresh(const Drawing *drawing, const Family *family, Tally tally) {
    size_t count = family->pack.count;
    bool root = family->parent == 0;
    return parallel_for(drawing->run, count, root ? hierarchy_grain(drawing->tree, count) : count, gather_block,
                        &(Gathering){drawing, family, root ? drawing->tallies : &tally})
               ? arrange(drawing->run, family->pack)
               : 0;
}

static double arrange_as_before(const Drawing *drawing, const Family *family, Tally tally) {
    Pack pack = family->pack, kept = pack;
    kept.centers = family->spare;
    double radius = recall_children(drawing->earlier, drawing->tree, family->parent, kept);
    radius = pack.count <= PACK_RESUME_LIMIT ? pack_resume(drawing->run, kept, radius) : INFINITY;
    double fresh = radius > TOO_LOOSE * pack_tight_radius(pack) ? arrange_afresh(drawing, family, tally) : INFINITY;
    if (radius <= TOO_LOOSE * fresh || !run_ok(drawing->run)) {
        memcpy(pack.centers, kept.centers, pack.count * sizeof(Point));
        return run_ok(drawing->run) ? radius : 0;
    }
    for (uint32_t i = 0; i < pack.count; i++) {
        family->attraction[i].pull = point_along((Point){0}, pack.radii[i] * pack.radii[i], kept.centers[i]);
    }
    pack_orient(pack);
    return fresh;
}

static void place_children(const Drawing *drawing, uint32_t parent, Tally tally) {
    Community community = drawing->tree->communities[parent];
    const Community *children = drawing->tree->communities + community.first_child;
    uint32_t count = community.child_count;
    Attraction *attraction = memory_alloc(drawing->run, count, CHILD_BYTES);
    if (!attraction) {
        return;
    }
    Point *centers = (Point *)(attraction + count);
    double *radii = (double *)(centers + 2 * (size_t)count);
    double margin = 0;
    for (uint32_t i = 0; i < count; i++) {
        margin += sqrt(children[i].size) * MARGIN / count;
    }
    for (uint32_t i = 0; i < count; i++) {
        radii[i] = sqrt(children[i].size) + margin;
    }
    Family family = {parent, attraction, {count, radii, attraction, centers}, centers + count};
    double radius = (earlier_for(drawing, parent) ? arrange_as_before : arrange_afresh)(drawing, &family, tally);
    Disc home = drawing->map->discs[parent];
    for (uint32_t i = 0; radius > 0 && i < count; i++) {
        double scale = PACK_FILL * home.r / radius;
        drawing->map->discs[community.first_child + i] =
            (Disc){home.x + scale * centers[i].x, home.y + scale * centers[i].y, scale * sqrt(children[i].size)};
    }
    memory_free(attraction);
}

static void descend_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Drawing *drawing = context;
    for (size_t c = drawing->first + begin; c < drawing->first + end; c++) {
        const Community *parent = &drawing->tree->communities[c];
        for (uint32_t child = parent->first_child; child < parent->first_child + parent->child_count; child++) {
            Community community = drawing->tree->communities[child];
            for (uint32_t i = 0; i < community.size; i++) {
                drawing->holder[community.begin + i] = child;
            }
        }
    }
}

static bool stays(const Drawing *drawing, uint32_t community) {
    return earlier_for(drawing, community) &&
           recall_unchanged(drawing->earlier, drawing->tree, community, drawing->map);
}

static void place_block(void *context, size_t begin, size_t end, unsigned slot) {
    const Drawing *drawing = context;
    for (uint32_t c = drawing->first + begin; c < drawing->first + end && run_ok(drawing->run); c++) {
        if (drawing->tree->communities[c].child_count > 0 && !stays(drawing, c)) {
            place_children(drawing, c, drawing->tallies[slot]);
        }
    }
}

static void leaf_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Drawing *drawing = context;
    for (uint32_t c = begin; c < end && run_ok(drawing->run); c++) {
        if (drawing->tree->communities[c].child_count == 0 && !stays(drawing, c)) {
            map_leaf(drawing->run, drawing->ordered, drawing->tree, drawing->holder, c, drawing->seed,
                     earlier_for(drawing, c), drawing->map);
        }
    }
}

static bool draw(Drawing *drawing) {
    Run *run = drawing->run;
    const Hierarchy *tree = drawing->tree;
    drawing->map->discs[0] = (Disc){0, 0, 1};
    for (uint32_t level = 0; level < tree->depth; level++) {
        size_t count = hierarchy_level_size(tree, level);
        size_t grain = hierarchy_grain(tree, count);
        if (!parallel_for(run, count, grain, descend_block, drawing) ||
            !parallel_for(run, count, grain, place_block, drawing)) {
            return false;
        }
        drawing->first += count;
        run_progress(run, (level + 1.0) / (tree->depth + 1));
    }
    return parallel_for(run, tree->community_count, hierarchy_grain(tree, tree->community_count), leaf_block, drawing);
}

static Drawing drawing_new(Scratch *scratch, const Csr *ordered, const Hierarchy *tree, uint64_t seed, Map *out) {
    Run *run = scratch->run;
    out->discs = memory_alloc(run, tree->community_count, sizeof(Disc));
    out->points = memory_alloc(run, tree->vertex_count, 2 * sizeof(double));
    return (Drawing){run,
                     ordered,
                     tree,
                     seed,
                     .map = out,
                     .holder = scratch_alloc(scratch, tree->vertex_count, sizeof(uint32_t)),
                     .tallies = tallies_new(scratch, parallel_slots(run), tree->community_count)};
}

bool map_compute(Run *run, const Csr *ordered, const Hierarchy *tree, uint64_t seed, const EarlierMap *earlier,
                 Map *out) {
    Scratch scratch = {.run = run};
    Drawing drawing = drawing_new(&scratch, ordered, tree, seed, out);
    drawing.earlier = earlier;
    bool ok = run_ok(run) && draw(&drawing);
    scratch_free(&scratch);
    if (!ok) {
        map_free(out);
    }
    return ok;
}

void map_free(Map *map) {
    memory_free(map->discs);
    memory_free(map->points);
    *map = (Map){0};
}

void map_rehearse(Run *run, size_t vertices, size_t communities) {
    Scratch scratch = {.run = run}, leaves = {.run = run};
    drawing_new(&scratch, NULL, &(Hierarchy){.vertex_count = vertices, .community_count = communities}, 0, &(Map){0});
    scratch_alloc(&leaves, vertices, MAP_LEAF_VERTEX_BYTES);
    scratch_free(&leaves);
    size_t children = MIN(communities, vertices); // of all the families of a level at once
    scratch_alloc(&scratch, children, CHILD_BYTES);
    pack_rings(run, (Pack){.count = children});
    pack_resume(run, (Pack){.count = MIN(children, (size_t)parallel_slots(run) * PACK_RESUME_LIMIT)}, 0);
    pack_chain(run, (Pack){.count = MIN(children, (size_t)parallel_slots(run) * PACK_CHAIN_LIMIT)});
    scratch_free(&scratch);
}
