#include "core/gne/embedding/spacing.h"

#include "core/base/random.h"
#include "core/base/simd.h"
#include "core/base/sort.h"
#include "core/base/util.h"
#include "core/linalg/tile.h"

enum {
    EXACT_NEAREST = 1024, // among more siblings, a lower bound stands in for the distance to the nearest
    NUDGES = 4,
    BISECTIONS = 20,
};

static const double TURN = 2 * M_PI;
static const double ORTHOGONAL = 1.41; // a little under the distance between two axes
static const double ROUNDING = 2e-7;   // the most that storing two directions as floats can change their distance
static const double MARGIN = 1 + 2e-4; // covers MAX_ETA, and is less than hierarchy_even_spacing allows for
static const double MAX_ETA = 1.0 / 6 - 2e-6; // leaves the proof's strict inequalities room for rounding

// How far a child must be from its siblings on the unit sphere. `reach` is eta times the parent's radius.
static double wanted_distance(double need, double reach, size_t siblings) {
    return MAX(need / reach, MIN(0.1, 1.0 / (double)siblings)) * MARGIN + 2 * ROUNDING;
}

static double angle_of_chord(double chord) {
    return 2 * asin(MIN(chord / 2, 1));
}

// Whether the children fit on a circle, in order of need, each with the room that it wants on both sides.
static bool circle_fits(const double *needs, size_t count, double reach) {
    double total = 0;
    double least = TURN;
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        double angle = angle_of_chord(wanted_distance(needs[i], reach, count));
        total += angle;
        least = MIN(least, angle);
        most = MAX(most, angle);
    }
    return total + most - least <= TURN;
}

// The least reach at which the children fit: evenly on a circle, on the axes, or if `uneven`, on a circle by need.
static double least_reach(const double *needs, uint32_t count, uint32_t dimensions, bool uneven) {
    double most = 0;
    for (uint32_t i = 0; i < count; i++) {
        most = MAX(most, needs[i]);
    }
    double spacing = MAX(hierarchy_even_spacing(count), count <= 2 * dimensions ? ORTHOGONAL : 0);
    double enough = spacing * count > 1 ? most / spacing : INFINITY;
    double too_little = most / hierarchy_even_spacing(2);
    for (int i = 0; uneven && count > 2 && i < BISECTIONS && isfinite(enough); i++) {
        double reach = sqrt(too_little * enough);
        *(circle_fits(needs, count, reach) ? &enough : &too_little) = reach;
    }
    return enough;
}

bool spacing_find_needs(Run *run, const Hierarchy *tree, const EmbeddingParams *params, double *needs) {
    for (int uneven = 0; uneven <= 1; uneven++) {
        for (uint32_t c = tree->community_count; c-- > 0 && run_ok(run);) {
            const Community *community = &tree->communities[c];
            needs[c] = community->child_count == 0 ? HIERARCHY_MIN_RADIUS
                                                   : least_reach(needs + community->first_child, community->child_count,
                                                                 params->dimensions, uneven) /
                                                         params->eta;
        }
        if (!run_ok(run) || needs[0] <= MARGIN) {
            return run_ok(run);
        }
    }
    return run_fail(
        run, ERROR_INVALID,
        "a hierarchy of %u levels with this many groups does not fit in %u dimensions at an eta of %g: radii "
        "shrink at each level and would fall below %g; use fewer levels, a larger eta or more dimensions, "
        "or leave the embedding out of `outputs`",
        tree->depth, params->dimensions, params->eta, HIERARCHY_MIN_RADIUS);
}

typedef struct {
    MatrixF directions; // a row for each
    double *wanted, *nearest;
    double *ring;     // their numbers, in order around the circle
    uint32_t *angles; // in that order, in 2⁻³² turns
} Siblings;

// Returns whether all are as far apart as they want.
KERNEL static bool measure_nearest(const Siblings *siblings) {
    MatrixF directions = siblings->directions;
    double *nearest = siblings->nearest;
    for (size_t i = 0; i < directions.rows; i++) {
        const float *own = matrixf_row(directions, i);
        double least = 4;
        for (size_t j = 0; j < i; j++) {
            double square = sum_of_pairs(own, matrixf_row(directions, j), directions.columns, true);
            least = MIN(least, square);
            nearest[j] = MIN(nearest[j], square);
        }
        nearest[i] = least;
    }
    bool apart = true;
    for (size_t i = 0; i < directions.rows; i++) {
        nearest[i] = sqrt(nearest[i]);
        apart &= nearest[i] >= siblings->wanted[i];
    }
    return apart;
}

// With dimensions to spare, a random nudge nearly always parts two siblings and disturbs no others.
static bool nudge_apart(const Siblings *siblings, uint64_t seed) {
    MatrixF directions = siblings->directions;
    Random random = {seed};
    for (int round = 0; !measure_nearest(siblings); round++) {
        if (round == NUDGES || directions.columns == 2) {
            return false;
        }
        for (size_t i = 0; i < directions.rows; i++) {
            if (siblings->nearest[i] < siblings->wanted[i]) {
                float *own = matrixf_row(directions, i);
                double scale = siblings->wanted[i] * sqrt(3.0 / (double)directions.columns);
                noise_add(own, directions.columns, (float)scale, random_next(&random));
                unit_vector(own, directions.columns, own);
            }
        }
    }
    return true;
}

// The angle that must lie between places i and i + 1 of a ring of this radius.
static double wanted_gap(const Siblings *siblings, size_t i, double radius) {
    size_t next = (i + 1) % siblings->directions.rows;
    double chord = MAX(siblings->wanted[(size_t)siblings->ring[i]], siblings->wanted[(size_t)siblings->ring[next]]);
    return angle_of_chord(chord / radius);
}

static double spare_angle(const Siblings *siblings, double radius) {
    double spare = TURN;
    for (size_t i = 0; i < siblings->directions.rows; i++) {
        spare -= wanted_gap(siblings, i, radius);
    }
    return spare;
}

// By how much the gap after place i is wider than it must be.
static double excess_gap(const Siblings *siblings, size_t i, double gap) {
    uint32_t present = siblings->angles[(i + 1) % siblings->directions.rows] - siblings->angles[i];
    return MAX(present * TURN * 0x1p-32 - gap, ROUNDING);
}

// Turns a direction to `angle` in the first two coordinates, and at least `radius` from the others' axis.
static void set_bearing(float *direction, size_t dimensions, double angle, double radius) {
    double rest = 0;
    for (size_t k = 2; k < dimensions; k++) {
        rest += (double)direction[k] * direction[k];
    }
    double allowed = MIN(rest, 1 - radius * radius);
    double shrink = rest > 0 ? sqrt(allowed / rest) : 0;
    for (size_t k = 2; k < dimensions; k++) {
        direction[k] = (float)(direction[k] * shrink);
    }
    direction[0] = (float)(sqrt(1 - allowed) * cos(angle));
    direction[1] = (float)(sqrt(1 - allowed) * sin(angle));
}

// Widens the gaps that are too narrow at the cost of the others. Their chords bound the distances from below.
static void spread_on_ring(Run *run, const Siblings *siblings, double radius) {
    MatrixF directions = siblings->directions;
    double excess = 0;
    for (size_t i = 0; i < directions.rows; i++) {
        excess += excess_gap(siblings, i, wanted_gap(siblings, i, radius));
        siblings->nearest[i] = 2;
    }
    double keep = spare_angle(siblings, radius) / excess;
    double angle = siblings->angles[0] * TURN * 0x1p-32;
    for (size_t i = 0; i < directions.rows && run_ok(run); i++) {
        size_t own = (size_t)siblings->ring[i];
        size_t next = (size_t)siblings->ring[(i + 1) % directions.rows];
        double gap = wanted_gap(siblings, i, radius);
        gap += keep * excess_gap(siblings, i, gap);
        set_bearing(matrixf_row(directions, own), directions.columns, angle, radius);
        angle += gap;
        double chord = 2 * radius * sin(MIN(gap, M_PI) / 2) - ROUNDING;
        siblings->nearest[own] = MIN(siblings->nearest[own], chord);
        siblings->nearest[next] = MIN(siblings->nearest[next], chord);
    }
}

static void sort_ring(const Siblings *siblings, bool by_need) {
    for (size_t i = 0; i < siblings->directions.rows; i++) {
        const float *own = matrixf_row(siblings->directions, i);
        double turns = by_need ? siblings->wanted[i] / 2 : atan2f(own[1], own[0]) / TURN + 1;
        siblings->angles[i] = (uint32_t)(uint64_t)(turns * 0x1p32);
        siblings->ring[i] = (double)i;
    }
    sort_weighted(siblings->angles, siblings->ring, siblings->directions.rows);
}

// Always succeeds, given the parent's need: the later layouts are those that least_reach counted on.
static void force_apart(Run *run, const Siblings *siblings) {
    MatrixF directions = siblings->directions;
    double total = 0;
    double most = 0;
    for (size_t i = 0; i < directions.rows; i++) {
        total += siblings->wanted[i];
        most = MAX(most, siblings->wanted[i]);
    }
    double radius = directions.columns == 2 ? 1 : MIN(1, MAX(total / M_PI, most));
    sort_ring(siblings, false);
    if (spare_angle(siblings, radius) >= 0) {
        spread_on_ring(run, siblings, radius);
    } else if (directions.rows <= 2 * directions.columns && most <= M_SQRT2) {
        for (size_t i = 0; i < directions.rows; i++) {
            memset(matrixf_row(directions, i), 0, directions.columns * sizeof(float));
            matrixf_row(directions, i)[i / 2] = i % 2 ? -1 : 1;
            siblings->nearest[i] = M_SQRT2;
        }
    } else {
        sort_ring(siblings, true);
        spread_on_ring(run, siblings, 1);
    }
}

bool spacing_settle(Run *run, const Hierarchy *tree, uint32_t parent, const EmbeddingParams *params,
                    const double *needs, Embedding *embedding) {
    size_t first = tree->communities[parent].first_child;
    size_t count = tree->communities[parent].child_count;
    double *block = memory_alloc(run, count, SPACING_CHILD_BYTES);
    if (!block) {
        return false;
    }
    Siblings siblings = {
        .directions =
            matrixf_of(embedding->community_directions + first * params->dimensions, count, params->dimensions),
        .wanted = block,
        .nearest = block + count,
        .ring = block + 2 * count,
        .angles = (uint32_t *)(block + 3 * count),
    };
    for (size_t i = 0; i < count; i++) {
        siblings.wanted[i] = wanted_distance(needs[first + i], params->eta * embedding->radii[parent], count);
    }
    if (count > EXACT_NEAREST) {
        force_apart(run, &siblings);
    } else if (!nudge_apart(&siblings, random_hash(~params->seed, parent))) {
        force_apart(run, &siblings);
        measure_nearest(&siblings);
    }
    for (size_t i = 0; i < count; i++) {
        embedding->radii[first + i] = MIN(params->eta, MAX_ETA) * embedding->radii[parent] * siblings.nearest[i];
    }
    memory_free(block);
    return run_ok(run);
}
