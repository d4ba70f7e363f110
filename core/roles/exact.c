#include "core/roles/exact.h"

#include "core/base/random.h"

#include <string.h>

// Numbers distinct keys in the order in which they come. Keys are hashes already.
typedef struct {
    size_t slots;
    uint64_t *keys;
    uint32_t *numbers; // from 1; 0 marks a free slot
    uint32_t count;
} Numbering;

static size_t slots_for(uint32_t limit) {
    return 4 * ((size_t)limit + 1);
}

static Numbering numbering_new(Scratch *scratch, uint32_t limit) {
    return (Numbering){.slots = slots_for(limit),
                       .keys = scratch_alloc(scratch, slots_for(limit), sizeof(uint64_t)),
                       .numbers = scratch_zeroed(scratch, slots_for(limit), sizeof(uint32_t))};
}

// The key's number; a free slot if the key is new.
static uint32_t *numbering_slot(Numbering *numbering, uint64_t key) {
    size_t slot = key % numbering->slots;
    while (numbering->numbers[slot] && numbering->keys[slot] != key) {
        slot = (slot + 1) % numbering->slots;
    }
    numbering->keys[slot] = key;
    return &numbering->numbers[slot];
}

static uint64_t link_hash(uint32_t end, double weight, bool inward) {
    uint64_t bits;
    memcpy(&bits, &weight, sizeof bits);
    return random_mix(random_mix(2 * (uint64_t)end + inward + 1) + bits);
}

// A hash of the vertex's links, whose other ends are named by `label`, or by themselves if that is NULL.
static uint64_t links_hash(const Model *model, uint32_t row, const uint32_t *label) {
    uint64_t sum = 0;
    for (int inward = 0; inward <= !model->symmetric; inward++) {
        const Csr *a = inward ? &model->in : &model->out;
        for (uint64_t e = a->offsets[row]; e < a->offsets[row + 1]; e++) {
            sum += link_hash(label ? label[a->columns[e]] : a->columns[e], csr_weight(a, e), inward);
        }
    }
    return sum;
}

// Twins that link to each other have equal hashes once each gets a loop, of the weight that joins them. That is taken
// to be the vertex's heaviest edge.
static uint64_t loop_hash(const Model *model, uint32_t row) {
    double heaviest = 0;
    for (uint64_t e = model->out.offsets[row]; e < model->out.offsets[row + 1]; e++) {
        heaviest = fmax(heaviest, csr_weight(&model->out, e));
    }
    return link_hash(row, heaviest, false) + (model->symmetric ? 0 : link_hash(row, heaviest, true));
}

bool exact_twins(Run *run, const Model *model, uint32_t limit, Partition *out) {
    Scratch scratch = {.run = run};
    Numbering apart = numbering_new(&scratch, limit), linked = numbering_new(&scratch, limit);
    uint32_t count = 0;
    for (uint32_t row = 0; row < out->rows && count <= limit && run_ok(run); row++) {
        uint64_t hash = links_hash(model, row, NULL);
        uint32_t *open = numbering_slot(&apart, hash), *closed = numbering_slot(&linked, hash + loop_hash(model, row));
        if (!*open && !*closed) {
            *open = *closed = ++count;
        }
        out->label[row] = (*open ? *open : *closed) - 1;
    }
    out->count = count <= limit ? count : 0;
    scratch_free(&scratch);
    return run_ok(run);
}

bool exact_equitable(Run *run, const Model *model, uint32_t limit, Partition *out) {
    Scratch scratch = {.run = run};
    Numbering numbering = numbering_new(&scratch, limit);
    uint32_t *before = scratch_zeroed(&scratch, out->rows, sizeof *before);
    out->count = 0;
    while (run_ok(run)) {
        for (uint32_t row = 0; row < out->rows && numbering.count <= limit && run_ok(run); row++) {
            uint32_t *number = numbering_slot(&numbering, random_hash(before[row], links_hash(model, row, before)));
            if (!*number) {
                *number = ++numbering.count;
            }
            out->label[row] = *number - 1;
        }
        if (numbering.count > limit || numbering.count == out->count || numbering.count == 1) {
            break;
        }
        out->count = numbering.count;
        numbering.count = 0;
        memset(numbering.numbers, 0, numbering.slots * sizeof(uint32_t));
        memcpy(before, out->label, out->rows * sizeof *before);
    }
    out->count = numbering.count <= limit ? numbering.count : 0;
    scratch_free(&scratch);
    return run_ok(run);
}

size_t exact_memory(size_t rows, uint32_t limit) {
    return rows * sizeof(uint32_t) + 2 * slots_for(limit) * (sizeof(uint64_t) + sizeof(uint32_t));
}
