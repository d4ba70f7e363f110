// The attribute to fill in, as classes.
#pragma once

#include "core/base/memory.h"
#include "core/graph/attributes.h"

enum { LABELS_MAX_CLASSES = 1000 };
#define NO_CLASS UINT32_MAX

typedef struct {
    const Text *missing; // values that are no class
    size_t missing_count;
    bool codes; // numbers are classes, even if they look like measurements
} TargetParams;

// Classes are numbered from the commonest, and equals by their bytes.
typedef struct {
    uint32_t classes, known;
    uint32_t passed_over; // vertices whose value is among the `missing`
    uint32_t sizes[LABELS_MAX_CLASSES];
    uint32_t examples[LABELS_MAX_CLASSES]; // where the column has each class's name
} Target;

// ERROR_INVALID unless there are from 2 to LABELS_MAX_CLASSES classes, which are not measurements. Fills in
// class_of[vertex] for the known vertices, unless it is NULL. It needs little memory, however long the column is.
bool target_read(Run *run, const Attribute *column, const TargetParams *params, Target *out, uint32_t *class_of);
