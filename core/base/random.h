// Seeded random numbers (SplitMix64). Parallel code gives each block or item a stream of its own.
#pragma once

#include <math.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_mix(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

// A well-mixed function of both arguments.
static inline uint64_t random_hash(uint64_t seed, uint64_t value) {
    return random_mix(random_mix(seed + 0x9e3779b97f4a7c15U) + value * 0xd1342543de82ef95U);
}

static inline Random random_stream(uint64_t seed, uint64_t stream) {
    return (Random){random_hash(seed, stream)};
}

static inline uint64_t random_next(Random *random) {
    random->state += 0x9e3779b97f4a7c15U;
    return random_mix(random->state);
}

// In [0, bound).
static inline uint32_t random_below(Random *random, uint32_t bound) {
    return (uint32_t)(((unsigned __int128)random_next(random) * bound) >> 64);
}

// In [0, 1).
static inline double random_uniform(Random *random) {
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

static inline double random_normal(Random *random) {
    double radius = sqrt(-2 * log(1 - random_uniform(random)));
    return radius * cos(2 * M_PI * random_uniform(random));
}

static inline void random_shuffle(Random *random, uint32_t *items, uint32_t count) {
    for (uint32_t left = count; left > 1; left--) {
        uint32_t other = random_below(random, left);
        uint32_t item = items[other];
        items[other] = items[left - 1];
        items[left - 1] = item;
    }
}
