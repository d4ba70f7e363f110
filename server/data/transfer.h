// A result's arrays are declared once, as a list of Stored. That list writes them, loads them, and checks those that a
// worker made. A result that passes its checks can be read by every route without a bad index, and has no number that
// its job could not have given. A fault is ERROR_MALFORMED.
#pragma once

#include "server/data/bundle.h"

typedef enum {
    HOLDS_ANYTHING,
    HOLDS_FLOATS, // both from `low` to `high`
    HOLDS_DOUBLES,
    HOLDS_DIRECTIONS, // rows of floats that have length 1, after `zero_rows` that have length 0
} Holds;

typedef struct {
    const char *name;
    void *pointer; // the address of the pointer to its data
    size_t rows, row_bytes;
    Holds holds;
    double low, high;
    size_t zero_rows;
    const RowSource *source; // if not NULL, writing takes the rows from this
    bool absent;             // this result does not have it
    bool large;              // loading leaves it to cursors
    bool added;              // the results of earlier releases lack it, and loading those leaves the pointer alone
} Stored;

// The array of `rows` rows of `width` items at the pointer `data`.
#define ROWS(data, count, width) .pointer = &(data), .rows = (count), .row_bytes = (width) * sizeof *(data)
#define STORED(...) ((const Stored[]){__VA_ARGS__, {0}})

// With a sink, it writes. With a bundle, it loads what then belongs to the bundle, or only checks.
typedef struct {
    Sink *sink;
    Bundle *bundle;
    bool checking;
    uint32_t checked; // a bit for each array that some check has named
} Transfer;

_Static_assert(BUNDLE_MAX_ARRAYS <= 32, "each array has a bit");

bool transfer_arrays(Transfer *transfer, const Stored *arrays);

#define verify_that(check, condition, what) \
    ((condition) || run_fail((check)->bundle->run, ERROR_MALFORMED, "the result has a fault in %s", what))

// Whether they are UTF-8, and fill so many bytes in order.
bool strings_are_sound(const Strings *strings, size_t bytes);

// That the bundle has no array beyond those named so far.
bool verify_nothing_else(const Transfer *check);
