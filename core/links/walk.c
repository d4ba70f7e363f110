#include "core/links/walk.h"

#include "core/base/util.h"
#include "core/links/select.h"

enum {
    LISTS_AHEAD = 4,
    TRAITS_AHEAD = 16,
    PLENTY = 4,      // times the candidates
    MASS_ONE_IN = 4, // of the last step's entries, which is enough to choose the candidates by
};

Walk walk_new(Scratch *scratch, const View *view, Effort effort) {
    LinkShape shape = view->graph.shape;
    Walk walk = {.view = view, .steps = MAX_STEPS - shape.two_mode, .count = 1};
    walk.typed = shape.directed || view->whole->shape.weighted;
    walk.hurried = !effort.ample;
    walk.allowed = (uint32_t)(effort.work / walk.steps);
    walk.plenty = shape.two_mode ? UINT32_MAX : (uint32_t)(PLENTY * effort.candidates);
    // A step's last list may double it.
    size_t places = 2 + MIN(shape.vertices, 2 * (effort.work + effort.candidates) + effort.regressed);
    walk.linked = scratch_zeroed(scratch, shape.vertices / 64 + 1, sizeof(uint64_t));
    walk.place_of = scratch_zeroed(scratch, shape.vertices, sizeof(uint32_t));
    walk.row_of = scratch_zeroed(scratch, shape.vertices, sizeof(uint16_t));
    walk.reached = scratch_zeroed(scratch, places, sizeof(uint32_t));
    walk.masses = scratch_zeroed(scratch, places, sizeof(float));
    for (uint32_t step = 0; step < walk.steps; step++) {
        size_t room = step + 1 < walk.steps ? places : 1 + effort.candidates;
        walk.sums[step] = scratch_zeroed(scratch, room, sizeof(Lanes));
        if (walk.typed && step < TYPED_STEPS) {
            walk.typed_sums[step] = scratch_zeroed(scratch, room, sizeof(Lanes));
        }
    }
    walk.beam = scratch_alloc(scratch, places, sizeof(uint32_t));
    walk.keys = scratch_alloc(scratch, places, sizeof(float));
    walk.spare = scratch_alloc(scratch, places, sizeof(uint32_t));
    return walk;
}

// A hub's list can outrun the step, so only its head is read.
typedef struct {
    uint64_t first;
    const uint32_t *others;
    uint32_t length;
} Head;

KERNEL_INLINE Head head_of(const Walk *walk, uint32_t vertex) {
    const Csr *lists = &walk->view->graph.lists;
    return (Head){lists->offsets[vertex], lists->columns + lists->offsets[vertex],
                  MIN(csr_degree(lists, vertex), walk->allowed)};
}

KERNEL_INLINE void prefetch_list(const Walk *walk, uint32_t vertex) {
    const uint32_t *others = head_of(walk, vertex).others;
    __builtin_prefetch(others);
    __builtin_prefetch(others + 16);
    __builtin_prefetch(walk->view->traits + vertex);
}

// Adds `sent` to the step's sums or, in the last step, only its mass to the masses.
KERNEL_INLINE void send(Walk *walk, Head head, const Lanes *sent, Lanes *restrict sums, bool last) {
    uint32_t *place_of = walk->place_of, *reached = walk->reached, count = walk->count;
    float *masses = walk->masses;
    const Lanes added = *sent;
    for (uint32_t i = 0; walk->hurried && i < head.length; i++) { // so large a graph's places are not in the cache
        __builtin_prefetch(place_of + head.others[i], 1);
    }
    for (uint32_t i = 0; i < head.length; i++) {
        uint32_t other = head.others[i], place = place_of[other], fresh = place == 0; // too often wrong as a branch
        place += count & -fresh;
        place_of[other] = place;
        reached[count] = other;
        count += fresh;
        if (!last) {
            lanes_add(&sums[place], &added);
        } else {
            masses[place] += added.at[SUM_MASS];
        }
    }
    walk->count = count;
}

// The first four lanes follow arcs out, in, out and in, and the last out. Two are multiplied by the edge's strength.
KERNEL_INLINE void add_typed(const View *view, uint64_t entry, const Lanes *sent, Lanes *restrict sum) {
    static const Lanes FOLLOWS[] = {[WAY_OUT] = {{1, 0, 1, 0, 0, 0, 1, 1}},
                                    [WAY_IN] = {{0, 1, 0, 1, 0, 0, 1, 0}},
                                    [WAY_BOTH] = {{1, 1, 1, 1, 0, 0, 1, 1}}};
    static const Lanes WEIGHED = {{0, 0, 0, 0, 1, 1, 0, 0}};
    const Lanes *follows = &FOLLOWS[view->graph.ways ? view->graph.ways[entry] : WAY_BOTH];
    float strength = view->strengths ? view->strengths[entry] : 0;
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
        sum->at[lane] += sent->at[lane] * (follows->at[lane] + strength * WEIGHED.at[lane]);
    }
}

KERNEL_INLINE void send_typed(Walk *walk, Head head, const Lanes *sent, Lanes *sums) {
    for (uint32_t i = 0; i < head.length; i++) {
        add_typed(walk->view, head.first + i, sent, &sums[walk->place_of[head.others[i]]]);
    }
}

KERNEL_INLINE float over_strength(const View *view, uint32_t vertex) {
    return view->strengths ? 1 / view->traits[vertex].at[TRAIT_STRENGTH] : 0;
}

// Beside the four that every step has, the sums weigh a common neighbour by its traits. The least popular neighbours go
// first: they say most, and cost least.
KERNEL static void first_step(Walk *walk) {
    const View *view = walk->view;
    const Csr *lists = &view->graph.lists;
    uint64_t first = lists->offsets[walk->start], entry = lists->offsets[walk->start + 1];
    for (uint32_t read = 0; entry-- > first && read < walk->allowed;) {
        uint32_t from = lists->columns[entry];
        prefetch_list(walk, lists->columns[entry - MIN(entry - first, LISTS_AHEAD)]);
        Head head = head_of(walk, from);
        const float *traits = view->traits[from].at;
        float share = 1 / traits[TRAIT_DEGREE], soft = sqrtf(share), clustering = traits[TRAIT_CLUSTERING];
        Lanes sent = {{share, soft, share * share, 1, traits[TRAIT_RARITY] * share, clustering * share, clustering,
                       traits[TRAIT_LOOSENESS] * share}};
        send(walk, head, &sent, walk->sums[0], false);
        if (walk->typed) {
            unsigned ways = view->graph.ways ? view->graph.ways[entry] : 0;
            float out = (ways & WAY_OUT) != 0, in = (ways & WAY_IN) != 0;
            float strength = view->strengths ? view->strengths[entry] : 0;
            sent = (Lanes){{out * soft, out * soft, in * soft, in * soft, strength * over_strength(view, from),
                            strength * soft, strength * strength * soft, out * share}};
            send_typed(walk, head, &sent, walk->typed_sums[0]);
        }
        read += head.length;
    }
}

// What a place sends in a later step. The last four sums trust the vertices that are most like the start, by two
// cosines and their powers, or follow the paths that come back through its neighbours.
KERNEL_INLINE Lanes sent_from(const Walk *walk, uint32_t step, uint32_t place) {
    uint32_t from = walk->reached[place];
    const float *so_far = walk->sums[step - 1][place].at;
    const float *traits = walk->view->traits[from].at, *own = walk->view->traits[walk->start].at;
    float share = 1 / traits[TRAIT_DEGREE], mass = so_far[SUM_MASS] * share, soft = so_far[SUM_SOFT] * sqrtf(share);
    float count = so_far[SUM_COUNT] * so_far[SUM_COUNT] * share, linked = walk_linked(walk, from);
    if (step > 1) {
        return (Lanes){{mass, soft, mass * mass, count, so_far[4] * share, linked * mass, so_far[6] * share,
                        so_far[4] * so_far[4] * share}};
    }
    float alike = so_far[SUM_MASS] * so_far[SUM_MASS] / (own[TRAIT_RARITY] * traits[TRAIT_RARITY]);
    float overlap = count / own[TRAIT_DEGREE];
    bool two_mode = walk->view->graph.shape.two_mode;
    return (Lanes){{mass, soft, mass * mass, count, alike, overlap * overlap, two_mode ? alike * alike : linked * mass,
                    two_mode ? overlap * overlap * overlap * overlap : linked * overlap}};
}

// The second step's. The first lane makes u → x ← w → v: where others point, who point where the start does.
KERNEL_INLINE Lanes typed_from(const Walk *walk, uint32_t place) {
    uint32_t from = walk->reached[place];
    const float *so_far = walk->typed_sums[0][place].at;
    float share = 1 / walk->view->traits[from].at[TRAIT_DEGREE], soft = sqrtf(share);
    return (Lanes){{so_far[1] * soft, so_far[2] * soft, so_far[0] * soft, so_far[3] * soft,
                    so_far[4] * over_strength(walk->view, from), so_far[5] * soft, so_far[6] * soft,
                    so_far[1] * so_far[1] * share}};
}

// Leaves each place's key and cost for choose_beam. After one step, the key is the cosine with the start over the root
// of the degree, which adds 0.1 to Gowalla's recall over mass for each edge.
KERNEL static void weigh_places(Walk *walk, const Lanes *sums) {
    uint32_t *costs = walk->spare;
    const Lanes *traits = walk->view->traits;
    for (uint32_t place = 1; place < walk->count; place++) {
        __builtin_prefetch(traits + walk->reached[MIN(place + TRAITS_AHEAD, walk->count - 1)]);
        const float *own = traits[walk->reached[place]].at;
        walk->keys[place] = sums[place].at[SUM_MASS] / sqrtf(own[TRAIT_DEGREE] * own[TRAIT_RARITY]);
        costs[place] = MIN((uint32_t)own[TRAIT_DEGREE], walk->allowed);
    }
    walk->keys[walk->place_of[walk->start]] = walk->keys[0] = 0;
    costs[0] = 0;
}

static void choose_beam(Walk *walk, uint32_t places, uint32_t allowed) {
    walk->beam_count = select_largest(walk->keys, walk->spare, places, allowed, walk->beam);
}

KERNEL_INLINE Head beam_head(const Walk *walk, uint32_t i) {
    prefetch_list(walk, walk->reached[walk->beam[MIN(i + LISTS_AHEAD, walk->beam_count - 1)]]);
    return head_of(walk, walk->reached[walk->beam[i]]);
}

KERNEL static void middle_step(Walk *walk) {
    for (uint32_t i = 0; i < walk->beam_count; i++) {
        Head head = beam_head(walk, i);
        Lanes sent = sent_from(walk, 1, walk->beam[i]);
        send(walk, head, &sent, walk->sums[1], false);
        if (walk->typed) {
            sent = typed_from(walk, walk->beam[i]);
            send_typed(walk, head, &sent, walk->typed_sums[1]);
        }
    }
    for (uint32_t place = 1; place < walk->count; place++) {
        walk->masses[place] = walk->sums[0][place].at[SUM_MASS] + walk->sums[1][place].at[SUM_MASS];
    }
}

KERNEL static void spread_mass(Walk *walk) {
    for (uint32_t i = 0; i < walk->beam_count; i++) {
        Lanes sent = sent_from(walk, walk->steps - 1, walk->beam[i]);
        send(walk, beam_head(walk, i), &sent, NULL, true);
    }
}

void walk_from(Walk *walk, uint32_t start) {
    const LinkGraph *graph = &walk->view->graph;
    walk->start = start;
    walk->linked[start / 64] |= UINT64_C(1) << start % 64;
    for (uint64_t entry = graph->lists.offsets[start]; entry < graph->lists.offsets[start + 1]; entry++) {
        uint32_t other = graph->lists.columns[entry];
        walk->linked[other / 64] |= (uint64_t)link_points(graph, entry, WAY_OUT) << other % 64;
    }
    first_step(walk);
    walk->reached_by[0] = walk->count;
    if (walk->steps == MAX_STEPS) {
        weigh_places(walk, walk->sums[0]);
        choose_beam(walk, walk->count, walk->allowed);
        middle_step(walk);
        walk->reached_by[1] = walk->count;
    }
    uint32_t weighed = walk->count;
    walk->beam_count = 0;
    if (weighed >= walk->plenty && walk->hurried) {
        return;
    }
    weigh_places(walk, walk->sums[walk->steps - 2]);
    if (weighed < walk->plenty) {
        choose_beam(walk, weighed, walk->allowed / MASS_ONE_IN);
        spread_mass(walk);
    }
    choose_beam(walk, weighed, walk->allowed);
}

KERNEL void walk_to(Walk *walk, const uint32_t *candidates, uint32_t count) {
    uint32_t step = walk->steps - 1, *hits = walk->spare;
    uint16_t *row_of = walk->row_of;
    for (uint32_t i = 0; i < count; i++) {
        row_of[candidates[i]] = (uint16_t)(i + 1);
    }
    walk->reached_by[step] = count + 1;
    for (uint32_t i = 0; i < walk->beam_count; i++) {
        Head head = beam_head(walk, i);
        uint32_t found = 0;
        for (uint32_t j = 0; j < head.length; j++) {
            hits[found] = j;
            found += row_of[head.others[j]] != 0;
        }
        Lanes sent = sent_from(walk, step, walk->beam[i]);
        for (uint32_t j = 0; j < found; j++) {
            lanes_add(&walk->sums[step][row_of[head.others[hits[j]]]], &sent);
        }
        if (walk->typed && step < TYPED_STEPS) {
            sent = typed_from(walk, walk->beam[i]);
            for (uint32_t j = 0; j < found; j++) {
                add_typed(walk->view, head.first + hits[j], &sent,
                          &walk->typed_sums[step][row_of[head.others[hits[j]]]]);
            }
        }
    }
}

void walk_clear(Walk *walk, const uint32_t *candidates, uint32_t count) {
    const Csr *lists = &walk->view->graph.lists;
    walk->linked[walk->start / 64] = 0;
    for (uint64_t entry = lists->offsets[walk->start]; entry < lists->offsets[walk->start + 1]; entry++) {
        walk->linked[lists->columns[entry] / 64] = 0;
    }
    for (uint32_t place = 1; place < walk->count; place++) {
        walk->place_of[walk->reached[place]] = 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        walk->row_of[candidates[i]] = 0;
    }
    memset(walk->masses, 0, walk->count * sizeof *walk->masses);
    for (uint32_t step = 0; step < walk->steps; step++) {
        memset(walk->sums[step], 0, walk->reached_by[step] * sizeof(Lanes));
        if (walk->typed && step < TYPED_STEPS) {
            memset(walk->typed_sums[step], 0, walk->reached_by[step] * sizeof(Lanes));
        }
    }
    walk->count = 1;
}
