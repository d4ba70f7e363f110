#include "core/graph/generate_sampler.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/util.h"

enum { STREAM_SHUFFLE, STREAM_ACTIVITY, STREAM_EDGES };
enum { ARCS_PER_BLOCK = 1 << 16, STEPS_PER_CHECK = 1 << 16, NEWTON_STEPS = 60 };

// Heavy tails follow Pareto's law, from the fewest tickets to a hundred times as many.
enum { FEWEST_TICKETS = 2, MOST_TICKETS = 200 };
static const double PARETO_SHAPE = 1.5;

// The arc, its copy while it is sorted into rows, and its column.
enum { PEAK_BYTES_PER_EDGE = 2 * sizeof(Arc) + sizeof(uint32_t) };

struct SamplerRow {
    const Sampler *sampler;
    Buffer *arcs;
    Random random;
    uint32_t source;
    double tickets;
    double wait; // exponential; what one range leaves of it carries over to the next
    bool undirected;
};

static void place_vertices(Sampler *sampler, bool shuffle) {
    Random random = random_stream(sampler->seed, STREAM_SHUFFLE);
    for (uint32_t i = 0; i < sampler->vertices && (i % STEPS_PER_CHECK || run_ok(sampler->run)); i++) {
        uint32_t other = shuffle ? random_below(&random, i + 1) : i;
        sampler->vertex[i] = other == i ? i : sampler->vertex[other];
        sampler->vertex[other] = i;
    }
}

static void count_tickets(Sampler *sampler, bool heavy_tails) {
    Random random = random_stream(sampler->seed, STREAM_ACTIVITY);
    uint32_t holders[MOST_TICKETS + 1] = {0};
    sampler->first_ticket[0] = 0;
    for (uint32_t i = 0; i < sampler->vertices && (i % STEPS_PER_CHECK || run_ok(sampler->run)); i++) {
        uint32_t tickets = 1;
        if (heavy_tails) {
            double activity = pow(1 - random_uniform(&random), -1 / PARETO_SHAPE);
            tickets = (uint32_t)fmin(FEWEST_TICKETS * activity + 0.5, MOST_TICKETS);
        }
        holders[tickets]++;
        sampler->first_ticket[i + 1] = sampler->first_ticket[i] + tickets;
    }
    for (uint32_t low = 1, high = 2; low <= MOST_TICKETS; low = high, high += (high + 1) / 2) {
        double members = 0, tickets = 0;
        for (uint32_t t = low; t < high && t <= MOST_TICKETS; t++) {
            members += holders[t];
            tickets += (double)holders[t] * t;
        }
        if (members > 0) {
            sampler->class_share[sampler->classes] = members / sampler->vertices;
            sampler->class_tickets[sampler->classes++] = tickets / members;
        }
    }
}

static void deal_tickets(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    Sampler *sampler = context;
    for (size_t i = begin; i < end; i++) {
        for (uint64_t t = sampler->first_ticket[i]; t < sampler->first_ticket[i + 1]; t++) {
            sampler->holder[t] = sampler->vertex[i];
        }
    }
}

bool sampler_init(Scratch *scratch, uint32_t vertices, double expected_edges, bool heavy_tails, bool shuffle,
                  uint64_t seed, Sampler *sampler) {
    Run *run = scratch->run;
    *sampler = (Sampler){.run = run, .vertices = vertices, .seed = seed};
    if (vertices == 0 || vertices > GRAPH_MAX_VERTICES) {
        return run_fail(run, ERROR_INVALID, "vertices must be from 1 to %u", GRAPH_MAX_VERTICES);
    }
    // Never touched, so asking costs nothing.
    memory_free(memory_alloc(run, (size_t)expected_edges, PEAK_BYTES_PER_EDGE));
    sampler->vertex = scratch_alloc(scratch, vertices, sizeof(uint32_t));
    sampler->first_ticket = scratch_alloc(scratch, (size_t)vertices + 1, sizeof(uint64_t));
    if (!run_ok(run)) {
        return false;
    }
    place_vertices(sampler, shuffle);
    count_tickets(sampler, heavy_tails);
    if (!run_ok(run)) {
        return false;
    }
    sampler->holder = scratch_alloc(scratch, sampler->first_ticket[vertices], sizeof(uint32_t));
    return sampler->holder && parallel_for(run, vertices, STEPS_PER_CHECK, deal_tickets, sampler);
}

// Density is concave in the rate, so Newton's method climbs to the answer from 0.
double sampler_rate(const Sampler *sampler, double density) {
    if (density >= 1) {
        return INFINITY;
    }
    double rate = 0;
    for (int step = 0; step < NEWTON_STEPS; step++) {
        double reached = 0, slope = 0;
        for (unsigned a = 0; a < sampler->classes; a++) {
            for (unsigned b = 0; b < sampler->classes; b++) {
                double share = sampler->class_share[a] * sampler->class_share[b];
                double product = sampler->class_tickets[a] * sampler->class_tickets[b];
                double joined = -expm1(-rate * product);
                reached += share * joined;
                slope += share * product * (1 - joined);
            }
        }
        if (density - reached <= 1e-9 * density) {
            break;
        }
        rate += (density - reached) / slope;
    }
    return rate;
}

static double draw_wait(Random *random) {
    return -log(1 - random_uniform(random));
}

void sampler_link(SamplerRow *row, uint32_t begin, uint32_t end, double rate) {
    if (begin >= end || rate <= 0) {
        return;
    }
    const Sampler *sampler = row->sampler;
    uint64_t ticket = sampler->first_ticket[begin], stop = sampler->first_ticket[end];
    double per_ticket = rate * row->tickets;
    uint32_t previous = NO_VERTEX;
    while (ticket < stop) {
        double gap = row->wait / per_ticket, left = (double)(stop - ticket);
        if (gap >= left) {
            row->wait = (gap - left) * per_ticket;
            return;
        }
        ticket += (uint64_t)gap;
        row->wait = draw_wait(&row->random);
        uint32_t target = sampler->holder[ticket++];
        if (target == previous) {
            continue;
        }
        previous = target;
        Arc *arc = (Arc *)buffer_reserve(row->arcs, sizeof(Arc));
        if (!arc) {
            return;
        }
        uint32_t source = row->source;
        *arc = row->undirected ? (Arc){MIN(source, target), MAX(source, target)} : (Arc){source, target};
        row->arcs->size += sizeof(Arc);
    }
}

typedef struct {
    const Sampler *sampler;
    SamplerRanges *ranges;
    const void *model;
    bool undirected;
    size_t grain;
    Buffer *workspace; // by slot
    ArcList *lists;    // by block
} Draw;

static void draw_block(void *context, size_t begin, size_t end, unsigned slot) {
    const Draw *draw = context;
    const Sampler *sampler = draw->sampler;
    Run *run = sampler->run;
    Buffer arcs = draw->workspace[slot]; // a copy, so that threads do not write to one cache line
    arcs.run = run;
    arcs.size = 0;
    SamplerRow row = {.sampler = sampler, .arcs = &arcs, .undirected = draw->undirected};
    row.random = random_stream(random_hash(sampler->seed, STREAM_EDGES), begin);
    row.wait = draw_wait(&row.random);
    for (size_t position = begin; position < end && run_ok(run); position++) {
        row.source = sampler->vertex[position];
        row.tickets = (double)(sampler->first_ticket[position + 1] - sampler->first_ticket[position]);
        draw->ranges(draw->model, (uint32_t)position, &row);
    }
    draw->workspace[slot] = arcs;
    Arc *kept = memory_alloc(run, arcs.size, 1);
    if (kept && arcs.size) {
        memcpy(kept, arcs.data, arcs.size);
    }
    draw->lists[begin / draw->grain] = (ArcList){.arcs = kept, .count = arcs.size / sizeof(Arc)};
}

bool sampler_draw(const Sampler *sampler, SamplerRanges *ranges, const void *model, double expected_edges,
                  Direction direction, Graph *graph) {
    Run *run = sampler->run;
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    uint32_t vertices = sampler->vertices;
    Draw draw = {.sampler = sampler, .ranges = ranges, .model = model, .undirected = direction == DIRECTION_UNDIRECTED};
    draw.grain = 1 + (size_t)(ARCS_PER_BLOCK / (1 + expected_edges / vertices));
    size_t blocks = parallel_blocks(vertices, draw.grain);
    draw.workspace = scratch_zeroed(&scratch, parallel_slots(run), sizeof(Buffer));
    draw.lists = scratch_zeroed(&scratch, blocks, sizeof(ArcList));
    *graph = (Graph){.ids.numeric = true, .direction = direction};
    bool ok = run_ok(run) && parallel_for(run, vertices, draw.grain, draw_block, &draw) &&
              csr_from_arcs(run, vertices, draw.lists, blocks, REPEATS_ONCE, &graph->edges);
    for (size_t block = 0; draw.lists && block < blocks; block++) {
        memory_free(draw.lists[block].arcs);
    }
    for (unsigned slot = 0; draw.workspace && slot < parallel_slots(run); slot++) {
        buffer_free(&draw.workspace[slot]);
    }
    return ok && strings_from_numbers(run, NULL, vertices, &graph->ids.names);
}

bool sampler_label(const Sampler *sampler, const char *name, const uint32_t *starts, Attributes *truth) {
    Run *run = sampler->run;
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    uint32_t *group = scratch_alloc(&scratch, sampler->vertices, sizeof(uint32_t));
    if (!group) {
        return false;
    }
    for (uint32_t position = 0, current = 0; position < sampler->vertices; position++) {
        current += position == starts[current + 1];
        group[sampler->vertex[position]] = current;
    }
    Strings values = {0};
    return strings_from_numbers(run, group, sampler->vertices, &values) &&
           attributes_add(run, truth, text_of(name), &values);
}
