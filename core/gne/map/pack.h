// Sibling discs, packed so that none overlap and those with strong ties lie close.
#pragma once

#include "core/base/memory.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    double x, y;
} Point;

static inline Point point_along(Point from, double scale, Point step) {
    return (Point){from.x + scale * step.x, from.y + scale * step.y};
}

static inline Point point_minus(Point a, Point b) {
    return (Point){a.x - b.x, a.y - b.y};
}

static inline double point_dot(Point a, Point b) {
    return a.x * b.x + a.y * b.y;
}

static inline double point_length(Point a) {
    return sqrt(point_dot(a, a));
}

static inline double point_distance(Point a, Point b) {
    return point_length(point_minus(a, b));
}

// Turns `a` by the angle of `turn`, and scales it by that one's length.
static inline Point point_turn(Point a, Point turn) {
    return (Point){a.x * turn.x - a.y * turn.y, a.x * turn.y + a.y * turn.x};
}

enum {
    PACK_TIES = 8,
    PACK_CHAIN_LIMIT = 1024,   // more siblings than this go in rings, which takes linear time
    PACK_RESUME_LIMIT = 16384, // a step of pack_resume takes the power 1.5 of their number
};

#define PACK_FILL 0.97    // of a parent's radius, by its children and their margins
#define PACK_DENSITY 0.76 // the share of a good pack that its discs fill

typedef struct {
    uint32_t other;
    float weight;
} Tie;

// What a disc wants to be near.
typedef struct {
    Tie ties[PACK_TIES]; // its strongest siblings, strongest first; the rest have weight 0
    Point pull;          // the sum of its edges that leave the parent, each a unit vector times its weight
} Attraction;

typedef struct {
    uint32_t count;
    const double *radii;
    const Attraction *attraction;
    Point *centers;
} Pack;

// A sort key that rises with a value that is not negative.
static inline uint32_t sort_key_of(float value) {
    uint32_t key = 0;
    memcpy(&key, &value, sizeof key);
    return key;
}

// Two ways to fill `centers`. The first is front-chain packing (Wang et al., 2006), for up to PACK_CHAIN_LIMIT discs.
bool pack_chain(Run *run, Pack pack);
bool pack_rings(Run *run, Pack pack);

// Moves a circle that holds all the discs, nearly the smallest, to the origin. Returns its radius.
double pack_enclose(Pack pack);

// Turns and mirrors the whole about the origin to follow the pulls.
void pack_orient(Pack pack);

// Shortens the ties of an enclosed pack, if that can be done without costing too much room. Returns its new radius.
double pack_relax(Run *run, Pack pack, double radius);

// Parts discs that overlap and closes wide gaps, moving them little. They lie in about `radius` of the origin; returns
// how far they then reach, or 0 on failure.
double pack_resume(Run *run, Pack pack, double radius);

// The radius of a good pack of these discs.
double pack_tight_radius(Pack pack);

// Members of one ring. Each `item` is an index into the other arrays, held in a double so that it can be sorted.
typedef struct {
    double *items;
    uint32_t *keys; // workspace, one for each item
    uint32_t count;
    double radius;
} Ring;

// Takes the items' `points` as the directions in which they would like to lie, and replaces them by places on the
// ring. Their arcs follow their `radii`, or are equal if that is NULL.
void ring_arrange(Ring ring, const double *radii, Point *points);
