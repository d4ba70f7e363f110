// What a set of vertices is made of: its commonest values and its best-connected members.
#pragma once

#include "core/base/memory.h"
#include "core/graph/graph.h"
#include "core/graph/members.h"
#include "server/data/bundle.h"

enum { CENSUS_MAX_TOP = 18, CENSUS_HUBS = 3 };

// The edges that end at each vertex, whichever way they run. A loop counts twice. Holds one chunk at a time.
bool degrees_count(Bundle *graph, uint32_t *degrees);

// An attribute with a code for each value: its first position in `values`. A missing value's code is NO_VERTEX.
typedef struct {
    const char *name;
    Strings values;
    const uint32_t *codes;      // by position
    uint32_t distinct, missing; // the second counts the graph's vertices without a value
    uint32_t *vertices;         // as in Attribute
    uint32_t vertex_count;
} Categories;

static inline uint32_t categories_code(const Categories *categories, uint32_t vertex) {
    uint32_t position = categories->vertices
                            ? attribute_position(&(Attribute){NULL, categories->values, categories->vertices}, vertex)
                            : vertex;
    return position == NO_VALUE ? NO_VERTEX : categories->codes[position];
}

// Fills `codes`, and counts the values.
bool categories_encode(Run *run, const Strings *values, uint32_t *codes, uint32_t *distinct, uint32_t *missing);

// Whether its values tell vertices apart, as names do, and so say nothing about groups.
bool categories_are_names(const Categories *categories);

// False if the vertex's value is missing, or is not a finite number.
bool categories_number(const Categories *categories, uint32_t vertex, double *out);
bool categories_code_number(const Categories *categories, uint32_t code, double *out);

// Up to `room` of the members' `count` numbers, taken at even steps and then sorted; returns how many.
size_t categories_sample(const Categories *categories, Members members, uint32_t count, double *sample, size_t room);

// A vertex's value of `names`; its id if that is missing or `names` is NULL.
Text vertex_name(const Ids *ids, const Categories *names, uint32_t vertex);

typedef struct {
    uint32_t key, count;
} Ranked;

// Puts `entry` in a list of at most `room`, highest count first and then lowest key, if it belongs there.
void ranking_offer(Ranked *list, uint32_t *length, uint32_t room, Ranked entry);

typedef struct {
    double min, max, mean;
    bool whole; // none has a fraction
    uint32_t count;
} Range;

typedef struct {
    uint32_t distinct, missing, length;
    Ranked top[CENSUS_MAX_TOP]; // the keys are codes
    bool numeric;               // some values are numbers, and the rest are marks such as NA
    Range range;                // of the numbers
} Census;

// Finds the `room` commonest. `counts` has a zero for each vertex of the graph, and is left so.
Census census_of_values(Members members, const Categories *attribute, uint32_t room, uint32_t *counts);

// Vertices and their degrees; returns how many.
uint32_t census_of_hubs(Members members, const uint32_t *degrees, uint32_t room, Ranked *hubs);
