// An entry's `index` is first the hash of its word, then that word's slot in the vocabulary, and last its term.
#include "core/attributes/readers.h"

#include "core/attributes/words.h"
#include "core/base/parallel.h"
#include "core/base/scope.h"
#include "core/base/util.h"
#include "core/io/gap.h"

#include <math.h>
#include <xxhash.h>

enum {
    CELL_GRAIN = 2048,
    CATEGORY_WORDS = 3,   // a cell of no more is also a term as it stands, which tells "A+" from "A-"
    MOST_SLOTS = 1 << 22, // once half are taken, new words are passed over: a common word has come up by then
};
#define NO_TERM UINT32_MAX

typedef struct {
    uint32_t hash;
    uint32_t cells; // that have the word; 0 in an empty slot
    union {
        uint32_t last_cell;
        uint32_t term;
    };
    float weight;
} Word;

typedef struct {
    Word *slots;
    size_t size, used;
} Vocabulary;

static Vocabulary vocabulary_new(Scratch *scratch, size_t entries) {
    size_t size = MIN(2 * entries + 2, MOST_SLOTS);
    return (Vocabulary){scratch_zeroed(scratch, size, sizeof(Word)), size, 0};
}

// The word's slot, or the empty one where it belongs.
static Word *vocabulary_find(const Vocabulary *vocabulary, uint32_t hash) {
    Word *word = vocabulary->slots + ((uint64_t)hash * vocabulary->size >> 32);
    while (word->cells && word->hash != hash) {
        word = word + 1 < vocabulary->slots + vocabulary->size ? word + 1 : vocabulary->slots;
    }
    return word;
}

static size_t hash_cell(Text cell, Term *out) {
    if (cell_is_gap(cell)) {
        return 0;
    }
    size_t words = words_hash(cell, out);
    if (words <= CATEGORY_WORDS && out) {
        out[words].index = (uint32_t)XXH3_64bits(cell.data, cell.size);
    }
    return words + (words <= CATEGORY_WORDS);
}

// Counts them until there are entries to fill.
static void hash_cells(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Terms *terms = context;
    for (size_t i = begin; i < end; i++) {
        Text cell = strings_at(&terms->column->values, i);
        if (terms->entries) {
            hash_cell(cell, terms->entries + terms->offsets[i]);
        } else {
            terms->offsets[i + 1] = hash_cell(cell, NULL);
        }
    }
}

// Leaves each word once in a cell.
static void count_words(Run *run, Terms *terms, Vocabulary *vocabulary) {
    uint64_t entry = 0, kept = 0;
    for (uint32_t cell = 0; cell < terms->column->values.count && run_ok(run); cell++) {
        for (; entry < terms->offsets[cell + 1]; entry++) {
            uint32_t hash = terms->entries[entry].index;
            Word *word = vocabulary_find(vocabulary, hash);
            if (word->cells ? word->last_cell != cell : vocabulary->used < vocabulary->size / 2) {
                vocabulary->used += word->cells == 0;
                *word = (Word){hash, word->cells + 1, .last_cell = cell};
                terms->entries[kept++].index = (uint32_t)(word - vocabulary->slots);
            }
        }
        terms->offsets[cell + 1] = kept;
    }
}

static size_t words_in_at_least(const Vocabulary *vocabulary, uint32_t cells) {
    size_t count = 0;
    for (size_t i = 0; i < vocabulary->size; i++) {
        count += vocabulary->slots[i].cells >= cells;
    }
    return count;
}

// Returns how many words have become terms.
static uint32_t choose_terms(Vocabulary *vocabulary, uint32_t vertices) {
    uint32_t least = 2, count = 0;
    while (words_in_at_least(vocabulary, least) > TERMS_MAX) {
        least += least / 2;
    }
    for (Word *word = vocabulary->slots; word < vocabulary->slots + vocabulary->size; word++) {
        word->term = word->cells >= least ? count++ : NO_TERM;
        word->weight = word->cells ? (float)log((1.0 + vertices) / word->cells) : 0;
    }
    return count;
}

// The words that are left out still count in a cell's length, so that what remains of "user 1234" stays faint.
static void weigh_words(Run *run, Terms *terms, const Vocabulary *vocabulary) {
    uint64_t entry = 0, kept = 0;
    for (uint32_t cell = 0; cell < terms->column->values.count && run_ok(run); cell++) {
        float squares = 0;
        for (; entry < terms->offsets[cell + 1]; entry++) {
            const Word *word = &vocabulary->slots[terms->entries[entry].index];
            squares += word->weight * word->weight;
            terms->entries[kept] = (Term){word->term, word->weight};
            kept += word->term != NO_TERM;
        }
        for (uint64_t i = terms->offsets[cell]; i < kept; i++) {
            terms->entries[i].weight /= sqrtf(squares);
        }
        terms->offsets[cell + 1] = kept;
    }
}

bool terms_read_text(Scratch *holder, uint32_t vertices, Terms *terms) {
    Run *run = holder->run;
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    uint32_t cells = terms->column->values.count;
    if (!parallel_for(run, cells, CELL_GRAIN, hash_cells, terms)) {
        return false;
    }
    for (uint32_t cell = 0; cell < cells; cell++) {
        terms->offsets[cell + 1] += terms->offsets[cell];
    }
    terms->entries = scratch_alloc(holder, terms->offsets[cells], sizeof(Term));
    Vocabulary vocabulary = vocabulary_new(&scratch, terms->offsets[cells]);
    if (!run_ok(run) || !parallel_for(run, cells, CELL_GRAIN, hash_cells, terms)) {
        return false;
    }
    count_words(run, terms, &vocabulary);
    terms->count = choose_terms(&vocabulary, vertices);
    weigh_words(run, terms, &vocabulary);
    return run_ok(run);
}

size_t terms_rehearse_text(Run *dry, ColumnShape shape) {
    SCOPED(scratch_free) Scratch scratch = {.run = dry};
    size_t entries = words_at_most(shape) + shape.values;
    vocabulary_new(&scratch, entries);
    return entries;
}
