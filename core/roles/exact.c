#include "core/roles/exact.h"

#include "core/base/random.h"
#include "core/graph/id_table.h"

#include <string.h>

static Text bytes_of(const uint64_t *hash) {
    return (Text){(const char *)hash, sizeof *hash};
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
    IdTable apart = {.run = run}, linked = {.run = run}; // a class has the same number in both
    for (uint32_t row = 0; row < out->rows && apart.count <= limit && run_ok(run); row++) {
        uint64_t open = links_hash(model, row, NULL), closed = open + loop_hash(model, row);
        uint32_t *label = &out->label[row];
        *label = id_table_find(&apart, bytes_of(&open));
        *label = *label == ID_ABSENT ? id_table_find(&linked, bytes_of(&closed)) : *label;
        if (*label == ID_ABSENT && id_table_add(&apart, bytes_of(&open), label)) {
            id_table_add(&linked, bytes_of(&closed), label);
        }
    }
    out->count = apart.count <= limit ? apart.count : 0;
    id_table_free(&apart);
    id_table_free(&linked);
    return run_ok(run);
}

// Colour refinement: each round splits the classes by their members' links to the classes of the round before.
bool exact_equitable(Run *run, const Model *model, uint32_t limit, Partition *out) {
    Scratch scratch = {.run = run};
    uint32_t *before = scratch_zeroed(&scratch, out->rows, sizeof *before);
    out->count = 0;
    for (bool splitting = true; splitting && run_ok(run);) {
        IdTable classes = {.run = run};
        for (uint32_t row = 0; row < out->rows && classes.count <= limit && run_ok(run); row++) {
            uint64_t hash = random_hash(before[row], links_hash(model, row, before));
            id_table_add(&classes, bytes_of(&hash), &out->label[row]);
        }
        splitting = classes.count <= limit && classes.count != out->count && classes.count > 1;
        out->count = classes.count <= limit ? classes.count : 0;
        id_table_free(&classes);
        if (splitting) {
            memcpy(before, out->label, out->rows * sizeof *before);
        }
    }
    scratch_free(&scratch);
    return run_ok(run);
}
