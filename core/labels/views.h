// A view is a matrix that describes the vertices in one way, without their labels: the inputs of a regression. Each has
// a row for each vertex, and may have no columns.
#pragma once

#include "core/labels/screening.h"

enum { LEADING_COLUMNS = 4 };

// The strongest columns, which have models and measures of their own.
typedef struct {
    size_t count;
    size_t index[LEADING_COLUMNS];
} Leaders;

typedef struct {
    MatrixF own;             // the attributes' principal components, at length 1
    MatrixF near[MOST_WAYS]; // the neighbours' mean of the first of those
    MatrixF spread;          // their mean over short walks, at length 1
    MatrixF position;        // about the leading eigenvectors of the graph, at length 1
    MatrixF profile;         // degrees, and the leading columns' ranks or lengths, each at variance 1
} Views;

// Each of these makes views that last until `holder` is freed, and can be rehearsed.
bool views_of_position(Scratch *holder, const Walks *walks, size_t vertices, uint64_t seed, Views *views);

typedef struct {
    const Terms *terms;
    const ColumnReport *reports;
    size_t count, all_terms;
    Leaders leaders;
} Columns;

Leaders leaders_choose(const ColumnReport *reports, size_t count);

// `sides` may be NULL.
bool views_of_attributes(Scratch *holder, const Walks *walks, const Columns *columns, const uint8_t *sides,
                         uint64_t seed, Views *views);
