#include "core/community/split_parts.h"

#include "core/base/util.h"

#include <math.h>

// What bundling may cost the first level in modularity, if there is room for enough bundles.
static const double BUNDLING_LOSS = 5e-4;

enum { MIN_BUNDLE_ROOM = 16 };

// The parts that are to be bundled. Their `child` is NO_COMMUNITY.
typedef struct {
    uint32_t count;
    double share;
    uint32_t holders[SPLIT_MAX_CHILDREN], holder_count; // the earlier children that held any
} Loose;

// Once made, bundles last until the parts are half as many, or a graph at the limit would flip from day to day.
static bool is_crowded(const Split *split) {
    bool bundled = false;
    for (const Part *part = split->parts; part < split->parts + split->part_count; part++) {
        bundled |= part->held_by && earlier_is(split->splitter->params->earlier, part->held_by, COMMUNITY_BUNDLE);
    }
    return split->part_count > (bundled ? SPLIT_MAX_CHILDREN / 2 : SPLIT_MAX_CHILDREN);
}

// Its number among the holders, to which it is added if there is room.
static uint32_t number_holder(Loose *loose, uint32_t holder) {
    uint32_t at = 0;
    while (at < loose->holder_count && loose->holders[at] != holder) {
        at++;
    }
    if (at == loose->holder_count && at < SPLIT_MAX_CHILDREN) {
        loose->holders[loose->holder_count++] = holder;
    }
    return at;
}

// Parts that were together stay so. Each other goes to the next of the emptiest bundles.
static void deal(Split *split, const double *ranked, Loose *loose, uint32_t first, uint32_t bundles) {
    uint32_t loads[SPLIT_MAX_CHILDREN] = {0};
    for (Part *part = split->parts; part < split->parts + split->part_count; part++) {
        if (part->child == NO_COMMUNITY && part->held_by) {
            part->child = first + number_holder(loose, part->held_by) % bundles;
            loads[part->child - first]++;
        }
    }
    uint64_t turn = 0;
    for (uint32_t i = 0; i < split->part_count; i++) {
        Part *part = &split->parts[(uint32_t)ranked[i]];
        for (; part->child == NO_COMMUNITY; turn++) {
            if (loads[turn % bundles] <= turn / bundles) {
                part->child = first + turn % bundles;
                loads[turn % bundles]++;
            }
        }
    }
}

uint32_t bundling_assign(Split *split, const double *ranked, bool may_bundle) {
    uint32_t children = 0, unheld = 0;
    Loose loose = {0};
    bool crowded = may_bundle && is_crowded(split);
    for (uint32_t i = 0; i < split->part_count; i++) {
        Part *part = &split->parts[(uint32_t)ranked[i]];
        bool large = part->size > split->community->size / SPLIT_MAX_CHILDREN || part->share > 1.0 / MIN_BUNDLE_ROOM;
        if (!crowded || part->tied || (large && children < SPLIT_MAX_CHILDREN - MIN_BUNDLE_ROOM)) {
            part->child = children++;
            continue;
        }
        part->child = NO_COMMUNITY;
        loose.share += part->share;
        loose.count++;
        unheld += !part->held_by;
        if (part->held_by) {
            number_holder(&loose, part->held_by);
        }
    }
    uint32_t room = children < SPLIT_MAX_CHILDREN ? SPLIT_MAX_CHILDREN - children : MIN_BUNDLE_ROOM;
    uint32_t bundles = MAX(loose.holder_count, (loose.count + SPLIT_MAX_CHILDREN - 1) / SPLIT_MAX_CHILDREN);
    if (split->community->level == 0) {
        bundles = MAX(bundles, (uint32_t)ceil(loose.share * loose.share / BUNDLING_LOSS));
    }
    bundles = MIN(bundles, MIN(room, loose.holder_count + unheld)); // so that none is empty
    if (bundles > 0) {
        deal(split, ranked, &loose, children, bundles);
    }
    return children + bundles;
}
