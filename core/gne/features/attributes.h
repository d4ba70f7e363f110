// Features that have attributes too. The first columns are the features of the edges, and the last describe the
// attributes of a vertex and of its neighbours. The two parts stay apart, so that a later job can follow each. One set
// of principal components for both scored no better.
#pragma once

#include "core/attributes/terms.h"
#include "core/graph/csr.h"
#include "core/linalg/matrix.h"

// How many of the dimensions the attributes get.
static inline size_t features_attribute_columns(size_t dimensions) {
    return dimensions / 2;
}

// The attributes' part, in id order, with rows whose length is about 1 where there are values. It has no columns if the
// attributes tell no vertices apart, and lasts until `holder` is freed. `ordered` is in the tree's `order`.
MatrixF features_of_attributes(Scratch *holder, const Csr *ordered, const uint32_t *order, const Attribute *columns,
                               size_t count, size_t dimensions, uint64_t seed);
void features_rehearse_attributes(Scratch *holder, size_t vertices, const ColumnShape *shapes, size_t count,
                                  size_t dimensions);

// A hash of the columns' names and each vertex's values, by which a later job tells whose have been edited.
bool features_hash_attributes(Run *run, const Attribute *columns, size_t count, size_t vertices, uint32_t *hashes);

// Writes the two parts side by side, at length 1. They may be those columns of `out`.
bool features_join(Run *run, MatrixF edges, MatrixF attributes, MatrixF out);
