#include "core/links/walk.h"

#include "core/base/util.h"
#include "core/links/select.h"

enum { LISTS_AHEAD = 4 };

Walk walk_new(Scratch *scratch, const View *view, size_t work, size_t spare) {
    LinkShape shape = view->whole->shape;
    Walk walk = {view, .steps = shape.two_mode ? 2 : 3, .typed = shape.directed || shape.weighted, .count = 1};
    walk.allowed = (uint32_t)(work / walk.steps);
    size_t places = walk.places = 2 + MIN(shape.vertices, 2 * work + spare); // a step's last list may double it
    walk.place_of = scratch_zeroed(scratch, shape.vertices, sizeof(uint32_t));
    walk.linked = scratch_zeroed(scratch, shape.vertices / 64 + 1, sizeof(uint64_t));
    walk.reached = scratch_zeroed(scratch, places, sizeof(uint32_t));
    for (uint32_t step = 0; step < walk.steps; step++) {
        walk.sums[step] = scratch_zeroed(scratch, places, sizeof(Lanes));
    }
    for (uint32_t step = 0; walk.typed && step < TYPED_STEPS; step++) {
        walk.typed_sums[step] = scratch_zeroed(scratch, places, sizeof(Lanes));
    }
    walk.keys = scratch_alloc(scratch, places, sizeof(float));
    walk.costs = scratch_alloc(scratch, places, sizeof(uint32_t));
    walk.chosen = scratch_alloc(scratch, places, sizeof(uint32_t));
    return walk;
}

// A hub's list can outrun the step, so only its head is read.
KERNEL_INLINE uint32_t readable(const Walk *walk, uint32_t vertex) {
    return MIN(csr_degree(&walk->view->graph.lists, vertex), walk->allowed);
}

KERNEL_INLINE void send(Walk *walk, uint32_t from, const Lanes *sent, Lanes *restrict sums) {
    const uint32_t *others = walk->view->graph.lists.columns + walk->view->graph.lists.offsets[from];
    uint32_t *place_of = walk->place_of, *reached = walk->reached, count = walk->count;
    const Lanes added = *sent;
    for (uint32_t i = 0, length = readable(walk, from); i < length; i++) {
        uint32_t other = others[i], place = place_of[other], fresh = place == 0; // a branch would often be mispredicted
        place += count & -fresh;
        place_of[other] = place;
        reached[count] = other;
        count += fresh;
        lanes_add(&sums[place], &added);
    }
    walk->count = count;
}

// The first four lanes follow arcs out, in, out and in; the next two are multiplied by the edge's strength.
KERNEL_INLINE void send_typed(Walk *walk, uint32_t from, const Lanes *sent, Lanes *restrict sums) {
    static const Lanes FOLLOWS[] = {[WAY_OUT] = {{1, 0, 1, 0, 0, 0, 1, 1}},
                                    [WAY_IN] = {{0, 1, 0, 1, 0, 0, 1, 0}},
                                    [WAY_BOTH] = {{1, 1, 1, 1, 0, 0, 1, 1}}};
    static const Lanes WEIGHED = {{0, 0, 0, 0, 1, 1, 0, 0}};
    const View *view = walk->view;
    for (uint64_t entry = view->graph.lists.offsets[from], end = entry + readable(walk, from); entry < end; entry++) {
        const Lanes *follows = &FOLLOWS[view->graph.ways ? view->graph.ways[entry] : WAY_BOTH];
        float strength = view->strengths ? view->strengths[entry] : 0;
        Lanes *sum = &sums[walk->place_of[view->graph.lists.columns[entry]]];
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) {
            sum->at[lane] += sent->at[lane] * (follows->at[lane] + strength * WEIGHED.at[lane]);
        }
    }
}

KERNEL_INLINE void prefetch_list(const View *view, uint32_t vertex) {
    const uint32_t *list = view->graph.lists.columns + view->graph.lists.offsets[vertex];
    __builtin_prefetch(list);
    __builtin_prefetch(list + 16);
    __builtin_prefetch(view->traits + vertex);
}

KERNEL_INLINE float over_strength(const View *view, uint32_t vertex) {
    return view->strengths ? 1 / view->traits[vertex].at[TRAIT_STRENGTH] : 0;
}

// The least popular neighbours say most, and cost least.
KERNEL static void first_step(Walk *walk) {
    const View *view = walk->view;
    uint64_t first = view->graph.lists.offsets[walk->start], entry = view->graph.lists.offsets[walk->start + 1];
    for (uint32_t read = 0; entry-- > first && read < walk->allowed;) {
        uint32_t from = view->graph.lists.columns[entry];
        prefetch_list(view, view->graph.lists.columns[entry - MIN(entry - first, LISTS_AHEAD)]);
        const float *traits = view->traits[from].at;
        float share = 1 / traits[TRAIT_DEGREE], soft = sqrtf(share);
        send(walk, from,
             &(Lanes){{share, soft, share * share, 1, traits[TRAIT_RARITY] * share, traits[TRAIT_CLUSTERING] * share,
                       traits[TRAIT_CLUSTERING], traits[TRAIT_LOOSENESS] * share}},
             walk->sums[0]);
        if (walk->typed) {
            float out = view->graph.ways && view->graph.ways[entry] & WAY_OUT,
                  in = view->graph.ways && view->graph.ways[entry] & WAY_IN;
            float strength = view->strengths ? view->strengths[entry] : 0;
            Lanes sent = {{out * soft, out * soft, in * soft, in * soft, strength * over_strength(view, from),
                           strength * soft, strength * strength * soft, out * share}};
            send_typed(walk, from, &sent, walk->typed_sums[0]);
        }
        read += readable(walk, from);
    }
}

KERNEL_INLINE uint32_t choose_beam(Walk *walk, const Lanes *sums) {
    for (uint32_t place = 1; place < walk->count; place++) {
        walk->costs[place] = csr_degree(&walk->view->graph.lists, walk->reached[place]);
    }
    for (uint32_t place = 1; place < walk->count; place++) {
        walk->keys[place] = sums[place].at[SUM_MASS] / (float)walk->costs[place];
        walk->costs[place] = MIN(walk->costs[place], walk->allowed);
    }
    walk->keys[walk->place_of[walk->start]] = walk->keys[0] = 0;
    walk->costs[0] = 0;
    return select_largest(walk->keys, walk->costs, walk->count, walk->allowed, walk->chosen);
}

KERNEL static void later_step(Walk *walk, uint32_t step) {
    const View *view = walk->view;
    const float *own = view->traits[walk->start].at;
    uint32_t beam = choose_beam(walk, walk->sums[step - 1]);
    for (uint32_t i = 0; i < beam; i++) {
        prefetch_list(view, walk->reached[walk->chosen[MIN(i + LISTS_AHEAD, beam - 1)]]);
        uint32_t place = walk->chosen[i], from = walk->reached[place];
        const float *so_far = walk->sums[step - 1][place].at, *traits = view->traits[from].at;
        float share = 1 / traits[TRAIT_DEGREE], soft = sqrtf(share), mass = so_far[SUM_MASS] * share;
        float count = so_far[SUM_COUNT], linked = walk_linked(walk, from);
        Lanes sent = {{mass, so_far[SUM_SOFT] * soft, mass * mass, count * count * share}};
        if (step == 1) {
            float alike = so_far[SUM_MASS] * so_far[SUM_MASS] / (own[TRAIT_RARITY] * traits[TRAIT_RARITY]);
            float overlap = count * count * share / own[TRAIT_DEGREE];
            sent.at[4] = alike;
            sent.at[5] = overlap * overlap;
            sent.at[6] = view->graph.shape.two_mode ? alike * alike : linked * mass;
            sent.at[7] = view->graph.shape.two_mode ? 1 : linked * overlap;
        } else {
            sent.at[4] = so_far[4] * share;
            sent.at[5] = linked * mass;
            sent.at[6] = so_far[6] * share;
            sent.at[7] = so_far[4] * so_far[4] * share;
        }
        send(walk, from, &sent, walk->sums[step]);
        if (walk->typed && step < TYPED_STEPS) {
            const float *typed = walk->typed_sums[0][place].at;
            sent = (Lanes){{typed[1] * soft, typed[2] * soft, typed[0] * soft, typed[3] * soft,
                            typed[4] * over_strength(view, from), typed[5] * soft, typed[6] * soft,
                            typed[1] * typed[1] * share}};
            send_typed(walk, from, &sent, walk->typed_sums[step]);
        }
    }
}

void walk_from(Walk *walk, uint32_t start) {
    const View *view = walk->view;
    walk->start = start;
    walk->linked[start / 64] |= UINT64_C(1) << start % 64;
    for (uint64_t entry = view->graph.lists.offsets[start]; entry < view->graph.lists.offsets[start + 1]; entry++) {
        uint32_t other = view->graph.lists.columns[entry];
        walk->linked[other / 64] |= (uint64_t)link_points(&view->graph, entry, WAY_OUT) << other % 64;
    }
    for (uint32_t step = 0; step < walk->steps; step++) {
        if (step == 0) {
            first_step(walk);
        } else {
            later_step(walk, step);
        }
        walk->reached_by[step] = walk->count;
    }
}

void walk_clear(Walk *walk) {
    const Csr *lists = &walk->view->graph.lists;
    walk->linked[walk->start / 64] = 0;
    for (uint64_t entry = lists->offsets[walk->start]; entry < lists->offsets[walk->start + 1]; entry++) {
        walk->linked[lists->columns[entry] / 64] = 0;
    }
    for (uint32_t place = 1; place < walk->count; place++) {
        walk->place_of[walk->reached[place]] = 0;
    }
    for (uint32_t step = 0; step < walk->steps; step++) {
        memset(walk->sums[step], 0, walk->reached_by[step] * sizeof(Lanes));
        if (walk->typed && step < TYPED_STEPS) {
            memset(walk->typed_sums[step], 0, walk->reached_by[step] * sizeof(Lanes));
        }
    }
    walk->count = 1;
}
