// The front chain is the cycle of discs on the outside of the pack. Each new disc goes into the notch between two of
// its neighbours, and covers those that it shuts in.
#include "core/gne/map/pack.h"

#include "core/base/util.h"

// How much nearness to its ties counts for a new disc, against nearness to the middle.
static const double TIE_WEIGHT = 0.6;
static const double TOUCHING = 1 - 1e-9;

typedef struct {
    uint32_t next, previous;
    double priority; // negative once it is placed
    double attached; // the weight of its ties to placed discs
    Point toward;    // their places times their weights
} Link;

typedef struct {
    Pack pack;
    Link *links;
    uint32_t *placed;
    uint32_t placed_count, length, head;
    Point moment;
    double area;
} Chain;

// Where a disc touches both a and b, on the outside of the chain. If it cannot reach both, it touches a.
static Point notch(const Pack *pack, uint32_t a, uint32_t b, double radius) {
    Point across = point_minus(pack->centers[b], pack->centers[a]);
    double inverse = 1 / point_dot(across, across);
    double to_a = pack->radii[a] + radius;
    double to_b = pack->radii[b] + radius;
    double along = (1 + (to_a * to_a - to_b * to_b) * inverse) / 2;
    double out = sqrt(MAX(to_a * to_a * inverse - along * along, 0));
    return point_along(pack->centers[a], 1, point_turn(across, (Point){along, -out}));
}

static bool overlaps(const Pack *pack, uint32_t other, Point center, double radius) {
    Point apart = point_minus(center, pack->centers[other]);
    double reach = (radius + pack->radii[other]) * TOUCHING;
    return point_dot(apart, apart) < reach * reach;
}

static double tie_total(const Attraction *attraction) {
    double total = 0;
    for (int t = 0; t < PACK_TIES; t++) {
        total += attraction->ties[t].weight;
    }
    return total;
}

// Large discs go first, which packs best; ties to the placed ones can bring a disc forward.
static void record(Chain *chain, uint32_t disc, Point center) {
    const Pack *pack = &chain->pack;
    double area = pack->radii[disc] * pack->radii[disc];
    pack->centers[disc] = center;
    chain->links[disc].priority = -1;
    chain->placed[chain->placed_count++] = disc;
    chain->moment = point_along(chain->moment, area, center);
    chain->area += area;
    for (int t = 0; t < PACK_TIES && pack->attraction[disc].ties[t].weight > 0; t++) {
        Tie tie = pack->attraction[disc].ties[t];
        Link *link = &chain->links[tie.other];
        if (link->priority >= 0) {
            link->attached += tie.weight;
            link->toward = point_along(link->toward, tie.weight, center);
            double share = link->attached / MAX(link->attached, tie_total(&pack->attraction[tie.other]));
            link->priority = pack->radii[tie.other] * (1 + share);
        }
    }
}

static uint32_t next_disc(const Chain *chain) {
    uint32_t best = 0;
    for (uint32_t disc = 1; disc < chain->pack.count; disc++) {
        best = chain->links[disc].priority > chain->links[best].priority ? disc : best;
    }
    return best;
}

// The first disc of the best notch.
static uint32_t choose_notch(const Chain *chain, uint32_t disc) {
    const Pack *pack = &chain->pack;
    Link link = chain->links[disc];
    for (int t = 0; t < PACK_TIES; t++) {
        Tie tie = pack->attraction[disc].ties[t];
        if (tie.weight > 0 && chain->links[tie.other].priority < 0) {
            link.attached += tie.weight;
            link.toward = point_along(link.toward, tie.weight, pack->centers[tie.other]);
        }
    }
    Point middle = point_along((Point){0}, 1 / chain->area, chain->moment);
    Point wanted = link.attached > 0 ? point_along((Point){0}, 1 / link.attached, link.toward) : middle;
    uint32_t best = chain->head;
    double least = INFINITY;
    for (uint32_t i = 0, a = chain->head; i < chain->length; i++, a = chain->links[a].next) {
        Point center = notch(pack, a, chain->links[a].next, pack->radii[disc]);
        double cost = point_distance(center, middle) + TIE_WEIGHT * point_distance(center, wanted);
        if (cost < least) {
            least = cost;
            best = a;
        }
    }
    return best;
}

// Widens the notch from *a to *b to the nearest disc along the chain that is in the way. Returns how many discs that
// shuts in, or 0 if none is in the way.
static uint32_t widen(const Chain *chain, uint32_t others, double radius, uint32_t *a, uint32_t *b) {
    const Pack *pack = &chain->pack;
    Point center = notch(pack, *a, *b, radius);
    uint32_t ends[2] = {*a, *b};
    uint32_t steps[2] = {0};
    double walked[2] = {0};
    for (uint32_t i = 0; i < others; i++) {
        int side = walked[1] + pack->radii[ends[1]] <= walked[0] + pack->radii[ends[0]];
        walked[side] += pack->radii[ends[side]];
        ends[side] = side ? chain->links[ends[1]].next : chain->links[ends[0]].previous;
        steps[side]++;
        if (overlaps(pack, ends[side], center, radius)) {
            *(side ? b : a) = ends[side];
            return steps[side];
        }
    }
    return 0;
}

static bool is_free(const Chain *chain, Point center, double radius) {
    bool blocked = false;
    for (uint32_t i = 0; i < chain->placed_count; i++) {
        blocked |= overlaps(&chain->pack, chain->placed[i], center, radius);
    }
    return !blocked;
}

// Slides outwards from `center` until the disc is free. Rarely needed: a large disc can reach past the chain.
static Point slide_out(const Chain *chain, Point center, double radius) {
    Point outward = point_along(center, -1 / chain->area, chain->moment);
    double length = point_length(outward);
    outward = length > 0 ? point_along((Point){0}, 1 / length, outward) : (Point){1, 0};
    for (int step = 0; !is_free(chain, center, radius); step++) {
        center = point_along(center, ldexp(radius, step / 4 - 4), outward);
    }
    return center;
}

static void insert(Chain *chain, uint32_t disc) {
    double radius = chain->pack.radii[disc];
    uint32_t a = choose_notch(chain, disc);
    uint32_t b = chain->links[a].next;
    for (uint32_t shut = 1; shut > 0; chain->length -= shut) {
        shut = widen(chain, chain->length - 2, radius, &a, &b);
    }
    record(chain, disc, slide_out(chain, notch(&chain->pack, a, b, radius), radius));
    chain->links[a].next = chain->links[b].previous = chain->head = disc;
    chain->links[disc].previous = a;
    chain->links[disc].next = b;
    chain->length++;
}

bool pack_chain(Run *run, Pack pack) {
    Link *links = memory_zeroed(run, pack.count, sizeof(Link) + sizeof(uint32_t));
    if (!links) {
        return false;
    }
    Chain chain = {pack, links, .placed = (uint32_t *)(links + pack.count), .length = 2};
    for (uint32_t disc = 0; disc < pack.count; disc++) {
        links[disc].priority = pack.radii[disc];
    }
    uint32_t first = next_disc(&chain);
    record(&chain, first, (Point){0});
    if (pack.count > 1) {
        uint32_t second = next_disc(&chain);
        record(&chain, second, (Point){pack.radii[first] + pack.radii[second], 0});
        links[first].next = links[first].previous = second;
        links[second].next = links[second].previous = chain.head = first;
    }
    while (chain.placed_count < pack.count) {
        insert(&chain, next_disc(&chain));
    }
    memory_free(links);
    return true;
}
