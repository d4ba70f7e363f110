#include "core/gne/map/pack.h"

#include "core/base/util.h"

#include <string.h>

enum { ENCLOSE_STEPS = 24, ROUNDS = 4, SQUEEZES = 12, RELEASES = 20, TRY_ALL_SWAPS = 32 };
enum { RESUMED_ROUNDS = 16, RESUMED_RELEASES = 100 };

static const double SWAP_RATIO = 2;   // of radii
static const double SQUEEZE = 0.97;   // the wall stands at most this far out, as a share of the pack's radius
static const double OVERSHOOT = 1.3;  // pushing discs further apart than they overlap ends a jam sooner
static const double APART = 1.005;    // overlaps below this are left to the final scaling
static const double RADIUS_POWER = 2; // a pack's cost is its strain times this power of its radius

// A resumed pack is squeezed again only if that takes this share off its radius. Less is not worth the discs' moves.
static const double WORTH_SQUEEZING = 0.01;

static double farthest_edge(Pack pack, Point center, uint32_t *farthest) {
    double most = 0;
    for (uint32_t i = 0; i < pack.count; i++) {
        double edge = point_distance(pack.centers[i], center) + pack.radii[i];
        *farthest = edge > most ? i : *farthest;
        most = MAX(most, edge);
    }
    return most;
}

// Walks towards the farthest disc in ever shorter steps.
double pack_enclose(Pack pack) {
    Point center = {0};
    double area = 0;
    for (uint32_t i = 0; i < pack.count; i++) {
        double own = pack.radii[i] * pack.radii[i];
        area += own;
        center = point_along(center, own / area, point_minus(pack.centers[i], center));
    }
    Point best = center;
    double least = INFINITY;
    double stride = sqrt(area) / 8;
    for (int step = 0; step < ENCLOSE_STEPS; step++) {
        uint32_t farthest = 0;
        double radius = farthest_edge(pack, center, &farthest);
        best = radius < least ? center : best;
        least = MIN(least, radius);
        Point away = point_minus(pack.centers[farthest], center);
        center = point_along(center, stride / MAX(point_length(away), stride), away);
        stride *= 0.8;
    }
    for (uint32_t i = 0; i < pack.count; i++) {
        pack.centers[i] = point_minus(pack.centers[i], best);
    }
    return least;
}

void pack_orient(Pack pack) {
    Point plain = {0};
    Point mirrored = {0};
    for (uint32_t i = 0; i < pack.count; i++) {
        Point center = pack.centers[i];
        plain = point_along(plain, 1, point_turn(pack.attraction[i].pull, (Point){center.x, -center.y}));
        mirrored = point_along(mirrored, 1, point_turn(pack.attraction[i].pull, center));
    }
    bool mirror = point_length(mirrored) > point_length(plain);
    Point turn = mirror ? mirrored : plain;
    double length = point_length(turn);
    for (uint32_t i = 0; length > 0 && i < pack.count; i++) {
        Point center = {pack.centers[i].x, mirror ? -pack.centers[i].y : pack.centers[i].y};
        pack.centers[i] = point_turn(center, (Point){turn.x / length, turn.y / length});
    }
}

// The length of a disc's ties, and of its edges to the outside less a constant. A tie is shared by two discs.
static double strain_of(Pack pack, uint32_t disc, double tie_share) {
    const Attraction *attraction = &pack.attraction[disc];
    double strain = -point_dot(attraction->pull, pack.centers[disc]);
    for (int t = 0; t < PACK_TIES && attraction->ties[t].weight > 0; t++) {
        Tie tie = attraction->ties[t];
        strain += tie_share * tie.weight * point_distance(pack.centers[disc], pack.centers[tie.other]);
    }
    return strain;
}

// The whole strain on the scale of a unit parent, with the constant put back so that it is not negative.
static double total_strain(Pack pack, double radius) {
    double strain = 0;
    for (uint32_t disc = 0; disc < pack.count; disc++) {
        strain += strain_of(pack, disc, 0.5) / radius + point_length(pack.attraction[disc].pull);
    }
    return strain;
}

// The direction in which each disc's strain falls.
static Point force_on(Pack pack, uint32_t disc) {
    const Attraction *attraction = &pack.attraction[disc];
    Point force = attraction->pull;
    for (int t = 0; t < PACK_TIES && attraction->ties[t].weight > 0; t++) {
        Point away = point_minus(pack.centers[attraction->ties[t].other], pack.centers[disc]);
        force = point_along(force, attraction->ties[t].weight / MAX(point_length(away), pack.radii[disc]), away);
    }
    return force;
}

static void exchange(Pack pack, uint32_t a, uint32_t b) {
    Point held = pack.centers[a];
    pack.centers[a] = pack.centers[b];
    pack.centers[b] = held;
}

static double swap_gain(Pack pack, uint32_t a, uint32_t b) {
    double gain = strain_of(pack, a, 1) + strain_of(pack, b, 1);
    exchange(pack, a, b);
    gain -= strain_of(pack, a, 1) + strain_of(pack, b, 1);
    exchange(pack, a, b);
    return gain;
}

// Among many discs, only those that touch `near` or almost do are tried.
static uint32_t best_partner(Pack pack, const Point *forces, uint32_t a, uint32_t near) {
    uint32_t partner = a;
    double most = 0;
    double reach = pack.count <= TRY_ALL_SWAPS ? INFINITY : pack.radii[near] + SWAP_RATIO * pack.radii[a];
    for (uint32_t b = 0; b < pack.count; b++) {
        Point apart = point_minus(pack.centers[b], pack.centers[near]);
        if (point_dot(apart, apart) < reach * reach && pack.radii[a] < SWAP_RATIO * pack.radii[b] &&
            pack.radii[b] < SWAP_RATIO * pack.radii[a] &&
            point_dot(point_minus(forces[a], forces[b]), point_minus(pack.centers[b], pack.centers[a])) > 0) {
            double gain = swap_gain(pack, a, b);
            partner = gain > most ? b : partner;
            most = MAX(most, gain);
        }
    }
    return partner;
}

// A jammed pack cannot flow, so discs of like size trade places instead.
static void swap_discs(Pack pack, int round, Point *forces) {
    for (uint32_t disc = 0; disc < pack.count; disc++) {
        forces[disc] = force_on(pack, disc);
    }
    for (uint32_t a = 0; a < pack.count; a++) {
        const Tie *ties = pack.attraction[a].ties;
        uint32_t partner = best_partner(pack, forces, a, ties[ties[round % 2].weight > 0 ? round % 2 : 0].other);
        if (partner != a) {
            exchange(pack, a, partner);
            forces[a] = force_on(pack, a);
            forces[partner] = force_on(pack, partner);
        }
    }
}

static double left_edge(Pack pack, uint32_t disc) {
    return pack.centers[disc].x - pack.radii[disc];
}

// Sweeps from left to right, pushing overlapping discs apart by `push` times their overlap, the smaller one more.
// Returns the factor by which the pack would have to grow to end the worst overlap that it met.
static double collide(Pack pack, uint32_t *order, double push) {
    for (uint32_t i = 1; i < pack.count; i++) {
        uint32_t disc = order[i];
        uint32_t at = i;
        for (; at > 0 && left_edge(pack, order[at - 1]) > left_edge(pack, disc); at--) {
            order[at] = order[at - 1];
        }
        order[at] = disc;
    }
    double worst = 1;
    for (uint32_t i = 0; i < pack.count; i++) {
        uint32_t a = order[i];
        double right = pack.centers[a].x + pack.radii[a];
        for (uint32_t j = i + 1; j < pack.count && left_edge(pack, order[j]) < right; j++) {
            uint32_t b = order[j];
            Point apart = point_minus(pack.centers[b], pack.centers[a]);
            double reach = pack.radii[a] + pack.radii[b];
            if (point_dot(apart, apart) < reach * reach) {
                double ratio = reach / MAX(point_length(apart), reach * 1e-9);
                double shift = push * (ratio - 1) / reach;
                pack.centers[a] = point_along(pack.centers[a], -shift * pack.radii[b], apart);
                pack.centers[b] = point_along(pack.centers[b], shift * pack.radii[a], apart);
                worst = MAX(worst, ratio);
            }
        }
    }
    return worst;
}

static void confine(Pack pack, double wall) {
    for (uint32_t disc = 0; disc < pack.count; disc++) {
        double room = MAX(wall - pack.radii[disc], 0);
        double length = point_length(pack.centers[disc]);
        if (length > room) {
            pack.centers[disc] = point_along((Point){0}, room / length, pack.centers[disc]);
        }
    }
}

double pack_tight_radius(Pack pack) {
    double area = 0;
    for (uint32_t disc = 0; disc < pack.count; disc++) {
        area += pack.radii[disc] * pack.radii[disc];
    }
    return sqrt(area / PACK_DENSITY);
}

static void squeeze(Pack pack, uint32_t *order, double wall) {
    for (int step = 0; step < SQUEEZES; step++) {
        confine(pack, wall);
        collide(pack, order, 1);
    }
}

// Ends every overlap: by up to `steps` pushes, and then by scaling. Returns that factor.
static double release(const Run *run, Pack pack, uint32_t *order, int steps) {
    for (int step = 0; step < steps && run_ok(run) && collide(pack, order, OVERSHOOT) > APART; step++) {
    }
    double growth = collide(pack, order, 0);
    for (uint32_t disc = 0; disc < pack.count; disc++) {
        pack.centers[disc] = point_along((Point){0}, growth, pack.centers[disc]);
    }
    return growth;
}

double pack_relax(Run *run, Pack pack, double radius) {
    double strain = total_strain(pack, radius);
    Point *saved = strain > 0 ? memory_alloc(run, pack.count, 2 * sizeof(Point) + sizeof(uint32_t)) : NULL;
    if (!saved) {
        return radius;
    }
    Point *forces = saved + pack.count;
    uint32_t *order = (uint32_t *)(forces + pack.count);
    memcpy(saved, pack.centers, pack.count * sizeof(Point));
    fill_identity(order, pack.count);
    double wall = MIN(radius * SQUEEZE, pack_tight_radius(pack));
    for (int round = 0; round < ROUNDS && run_ok(run); round++) {
        swap_discs(pack, round, forces);
        squeeze(pack, order, wall);
    }
    double growth = release(run, pack, order, RELEASES);
    double relaxed = pack_enclose(pack);
    pack_orient(pack);
    if (growth > SWAP_RATIO || total_strain(pack, relaxed) * pow(relaxed / radius, RADIUS_POWER) > strain) {
        memcpy(pack.centers, saved, pack.count * sizeof(Point));
        relaxed = radius;
    }
    memory_free(saved);
    return relaxed;
}

double pack_resume(Run *run, Pack pack, double radius) {
    Point *saved = memory_alloc(run, pack.count, sizeof(Point) + sizeof(uint32_t));
    if (!saved) {
        return 0;
    }
    uint32_t *order = (uint32_t *)(saved + pack.count);
    fill_identity(order, pack.count);
    double best = INFINITY, tight = pack_tight_radius(pack);
    for (int round = 0; round < RESUMED_ROUNDS && run_ok(run) && best > tight; round++) {
        squeeze(pack, order, round == 0 ? radius : best * SQUEEZE);
        release(run, pack, order, RESUMED_RELEASES);
        double reach = farthest_edge(pack, (Point){0}, &(uint32_t){0});
        if (reach > best * (1 - WORTH_SQUEEZING)) {
            memcpy(pack.centers, saved, pack.count * sizeof(Point));
            break;
        }
        best = reach;
        memcpy(saved, pack.centers, pack.count * sizeof(Point));
    }
    memory_free(saved);
    return run_ok(run) ? best : 0;
}
