#include "core/gne/map/pack.h"

#include "core/base/sort.h"
#include "core/base/util.h"

static double arc_of(Ring ring, const double *radii, size_t item) {
    return radii ? 2 * asin(MIN(radii[item] / ring.radius, 1)) : 1;
}

// Rises with the angle from 0 to 2³², at less cost than the angle itself.
static uint32_t bearing_key(Point point) {
    double sum = fabs(point.x) + fabs(point.y);
    double across = sum > 0 ? point.x / sum : 1;
    return (uint32_t)((point.y < 0 ? 3 + across : 1 - across) * (0x1p30 - 1));
}

void ring_arrange(Ring ring, const double *radii, Point *points) {
    double total = 0;
    for (uint32_t i = 0; i < ring.count; i++) {
        ring.keys[i] = bearing_key(points[(size_t)ring.items[i]]);
        total += arc_of(ring, radii, (size_t)ring.items[i]);
    }
    sort_weighted(ring.keys, ring.items, ring.count);
    Point turn = {0};
    double start = 0;
    for (uint32_t i = 0; i < ring.count; i++) {
        size_t item = (size_t)ring.items[i];
        double arc = arc_of(ring, radii, item) * (2 * M_PI / total);
        Point place = {cos(start + arc / 2), sin(start + arc / 2)};
        turn = point_along(turn, 1, point_turn(points[item], (Point){place.x, -place.y}));
        points[item] = place;
        start += arc;
    }
    double length = point_length(turn);
    turn = length > 0 ? point_along((Point){0}, ring.radius / length, turn) : (Point){ring.radius, 0};
    for (uint32_t i = 0; i < ring.count; i++) {
        points[(size_t)ring.items[i]] = point_turn(points[(size_t)ring.items[i]], turn);
    }
}

// Discs that have no place yet are still at the origin, so they count for nothing.
static Point toward_ties(Pack pack, size_t disc) {
    Point toward = {0};
    for (int t = 0; t < PACK_TIES; t++) {
        Tie tie = pack.attraction[disc].ties[t];
        toward = point_along(toward, tie.weight, pack.centers[tie.other]);
    }
    double length = point_length(toward);
    return length > 0 ? point_along((Point){0}, 1 / length, toward) : toward;
}

bool pack_rings(Run *run, Pack pack) {
    double *items = memory_alloc(run, pack.count, sizeof(double) + sizeof(uint32_t));
    if (!items) {
        return false;
    }
    uint32_t *keys = (uint32_t *)(items + pack.count);
    for (uint32_t disc = 0; disc < pack.count; disc++) {
        items[disc] = disc;
        keys[disc] = sort_key_of(1 / (float)pack.radii[disc]);
        pack.centers[disc] = (Point){0};
    }
    sort_weighted(keys, items, pack.count);
    double filled = pack.radii[(size_t)items[0]];
    for (uint32_t first = 1; first < pack.count && run_ok(run);) {
        double half_width = pack.radii[(size_t)items[first]];
        Ring ring = {items + first, keys, 0, filled + half_width};
        for (double left = 2 * M_PI; first < pack.count; first++, ring.count++) {
            size_t disc = (size_t)items[first];
            left -= arc_of(ring, pack.radii, disc);
            if (left < 0) {
                break;
            }
            pack.centers[disc] = toward_ties(pack, disc);
        }
        ring_arrange(ring, pack.radii, pack.centers);
        filled += 2 * half_width;
    }
    memory_free(items);
    return run_ok(run);
}
