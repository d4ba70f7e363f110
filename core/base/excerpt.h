// Users' bytes made fit for a message: short, on one line, and valid UTF-8.
#pragma once

#include "core/base/text.h"

enum { EXCERPT_SIZE = 96 };

typedef struct {
    char text[EXCERPT_SIZE];
} Excerpt;

// Control characters and invalid bytes become '?'; what does not fit becomes "...".
Excerpt excerpt(Text text);
