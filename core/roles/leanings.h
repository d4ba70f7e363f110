// What each row is inclined to before its own evidence counts: a log-prior over the labels, shared by rows of a kind.
#pragma once

#include "core/linalg/matrix.h"

#include <stdint.h>

enum { LEANING_FIXED = UINT16_MAX }; // the row keeps its label

typedef struct {
    const uint16_t *kind; // by row
    Matrix nats;          // kinds × labels
} Leanings;
