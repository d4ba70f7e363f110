// An attribute column as sparse vectors of about unit length, whatever it holds. Like values share terms:
//
//     text and categories   their words, and a short cell as a whole, weighted by TF-IDF
//     numbers               their rank, a band of ranks, and a whole number itself, since it may be a code
//
// A gap has no terms. Nor has what only one vertex has, so ids and names mostly vanish.
#pragma once

#include "core/base/memory.h"
#include "core/graph/attributes.h"

enum { TERMS_MAX = 1 << 16 }; // to a column; the rarest are left out

typedef struct {
    uint32_t index;
    float weight; // never negative
} Term;

typedef struct {
    const Attribute *column; // row i belongs to its value i
    uint32_t count;          // of distinct terms
    bool ranked;             // a row that has several terms begins with one whose weight rises with its number
    uint64_t *offsets;
    Term *entries;
} Terms;

typedef struct {
    const Term *begin, *end;
} TermRow;

static inline TermRow terms_row(const Terms *terms, uint32_t position) {
    return position == NO_VALUE
               ? (TermRow){0}
               : (TermRow){terms->entries + terms->offsets[position], terms->entries + terms->offsets[position + 1]};
}

static inline TermRow terms_of_vertex(const Terms *terms, uint32_t vertex) {
    return terms_row(terms, terms->column->vertices ? attribute_position(terms->column, vertex) : vertex);
}

// What a rehearsal knows of a column.
typedef struct {
    size_t values, bytes;
} ColumnShape;

// The terms of each column, which last until `holder` is freed. NULL on failure.
Terms *terms_read(Scratch *holder, const Attribute *columns, size_t count, uint32_t vertices);

// Returns an upper bound on the distinct terms of all the columns.
size_t terms_rehearse(Scratch *holder, const ColumnShape *shapes, size_t count);
