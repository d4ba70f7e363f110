// Colours that stay apart for colour-blind readers, and how an attribute's values share them.
#pragma once

#include "server/pictures/svg.h"
#include "server/tables/census.h"

enum { PALETTE_COLORS = 9, PALETTE_PAINTS = 2 * PALETTE_COLORS, COLORING_MAX_SWATCHES = PALETTE_PAINTS + 2 };
enum { COLOR_OTHER = 0x9A9A9A, COLOR_MISSING = 0xD6D6D6 };

// Paul Tol's "muted" scheme, over and over.
uint32_t palette_color(uint32_t rank);

typedef struct {
    Paint paint;
    Text value;    // empty if the swatch stands for several values, or none
    Phrase phrase; // what it stands for then
    uint32_t count;
} Swatch;

static inline Text swatch_name(const Swatch *swatch) {
    return swatch->value.size ? swatch->value : text_of(swatch->phrase.text);
}

typedef struct {
    const char *name;
    uint8_t *swatch_of; // by vertex, for the members only
    Swatch swatches[COLORING_MAX_SWATCHES];
    uint32_t count;
    uint32_t named; // the swatches after these are for other values and missing ones
} Coloring;

// Measurements get a ramp of ranges with about equal counts; otherwise each of the commonest values gets a paint.
// Leaves *out alone if the values are names. Lasts as long as the Scratch.
bool coloring_choose(Scratch *scratch, const Categories *attribute, Members members, const Coloring **out);

void coloring_count(const Coloring *coloring, Members members, uint32_t counts[COLORING_MAX_SWATCHES]);

// One line of a legend: a dot, the name, and the count at the far end.
void coloring_draw_swatch(Buffer *out, const Swatch *swatch, double x, double y, double width);
