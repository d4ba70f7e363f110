// What the name of a column says about it. A name that is not known here says nothing, and the contents decide.
#pragma once

#include "core/base/text.h"

typedef enum {
    MEANS_NOTHING,
    MEANS_VERTEX,  // user, gene_id, source
    MEANS_KEY,     // of anything else: trip_id, zip
    MEANS_ROW,     // index
    MEANS_WEIGHT,  // amount, n_calls: more is a stronger tie
    MEANS_MEASURE, // distance, pvalue: a number, of which more may be weaker
    MEANS_TIME,
    MEANS_CATEGORY, // type, predicate, is_directed
    MEANS_PLACE,    // latitude
} Meaning;

Meaning name_meaning(Text name);

// How surely a column or field of just this name is a weight: 1 is surest, and 0 means that it is none.
unsigned weight_rank(Text name);
// Up to this rank, a name is the weight whatever other columns there are.
enum { LAST_USUAL_WEIGHT = 13 };

// Whether two names differ in one word and share what they are about, as home_team and away_team do.
bool names_are_parallel(Text a, Text b);

// What the names of an edge's two ends say about the kinds of thing in them.
typedef enum {
    KINDS_SAME,       // source and target; paper and cited
    KINDS_UNNAMED,    // there are no names
    KINDS_UNKNOWN,    // two different words
    KINDS_LIKELY_TWO, // one is a kind of thing, or each is the id of another word
    KINDS_TWO,        // userId and movieId
} Kinds;

Kinds names_kinds(Text a, Text b);
