// A model of one attribute column: each of its terms votes for the mean label of the vertices that have it. Unlike the
// principal components, it hears every rare word and small category.
#pragma once

#include "core/attributes/terms.h"
#include "core/linalg/matrix.h"

typedef struct {
    const Terms *terms;
    MatrixF votes; // of each vertex
    MatrixF sums;  // for each term, of the votes of those counted; and last, of the term's weights
} TermVotes;

// Room for any column that has at most so many terms.
TermVotes term_votes_new(Scratch *scratch, size_t terms, size_t width);

bool term_votes_count(Run *run, TermVotes *model, const Terms *terms, MatrixF votes, const uint32_t *vertices,
                      size_t count);

// A vertex that was `counted` does not hear its own vote. Returns whether it shares a term with any other that was.
bool term_votes_score(const TermVotes *model, uint32_t vertex, bool counted, float *scores);
