#include "server/pictures/coloring.h"

#include "core/base/util.h"

#include <math.h>
#include <stdio.h>

enum { RANGE_SAMPLE = 4096, SWATCH_RADIUS = 6, SWATCH_INDENT = 20, COUNT_GAP = 8 };

_Static_assert((int)PALETTE_PAINTS <= (int)CENSUS_MAX_TOP, "a census must find a value for each paint");

static const uint32_t PALETTE[PALETTE_COLORS] = {0x332288, 0xCC6677, 0x44AA99, 0xDDCC77, 0x88CCEE,
                                                 0xAA4499, 0x117733, 0x999933, 0x882255};
static const uint32_t VIRIDIS[] = {0x440154, 0x414487, 0x2A788E, 0x22A884, 0x7AD151, 0xE8D21D};

enum { MOST_RANGES = COUNT_OF(VIRIDIS) };

uint32_t palette_color(uint32_t rank) {
    return PALETTE[rank % PALETTE_COLORS];
}

static void paint_values(const Categories *attribute, Members members, const Census *census, Coloring *out) {
    for (; out->count < census->length; out->count++) {
        out->swatches[out->count] = (Swatch){{palette_color(out->count), out->count >= PALETTE_COLORS},
                                             .value = strings_at(&attribute->values, census->top[out->count].key)};
    }
    out->named = out->count;
    if (census->distinct > census->length) {
        out->swatches[out->count++] = (Swatch){
            {COLOR_OTHER, false},
            .phrase = phrase_count(census->distinct - census->length, "other value", "other values"),
        };
    }
    for (uint32_t i = 0; i < members.count; i++) {
        uint32_t code = categories_code(attribute, members.vertices[i]);
        uint8_t swatch = 0;
        while (swatch < census->length && census->top[swatch].key != code) {
            swatch++;
        }
        out->swatch_of[members.vertices[i]] = code == NO_VERTEX ? out->count : swatch;
    }
}

// Where each range but the first starts; returns the number of ranges.
static uint32_t find_cuts(const Categories *attribute, Members members, uint32_t numbers, double *cuts) {
    double sample[RANGE_SAMPLE];
    size_t size = categories_sample(attribute, members, numbers, sample, RANGE_SAMPLE);
    uint32_t count = 0;
    for (size_t range = 1; size > 0 && range < MOST_RANGES; range++) {
        double cut = sample[range * size / MOST_RANGES];
        if (cut > (count ? cuts[count - 1] : sample[0])) {
            cuts[count++] = cut;
        }
    }
    return count + 1;
}

static void paint_ranges(const Categories *attribute, Members members, const Census *census, Coloring *out) {
    double cuts[MOST_RANGES];
    Range ranges[MOST_RANGES];
    out->count = out->named = find_cuts(attribute, members, census->range.count, cuts);
    for (uint32_t i = 0; i < MOST_RANGES; i++) {
        ranges[i] = (Range){.min = INFINITY, .max = -INFINITY};
    }
    for (uint32_t i = 0; i < members.count; i++) {
        double value = 0;
        uint8_t swatch = out->count;
        if (categories_number(attribute, members.vertices[i], &value)) {
            for (swatch = 0; swatch + 1U < out->count && value >= cuts[swatch];) {
                swatch++;
            }
            ranges[swatch] = (Range){.min = MIN(ranges[swatch].min, value), .max = MAX(ranges[swatch].max, value)};
        }
        out->swatch_of[members.vertices[i]] = swatch;
    }
    for (uint32_t i = 0; i < out->count; i++) {
        Swatch *swatch = &out->swatches[i];
        swatch->paint.color = VIRIDIS[i * (MOST_RANGES - 1) / MAX(out->count - 1, 1)];
        snprintf(swatch->phrase.text, sizeof swatch->phrase.text, ranges[i].min < ranges[i].max ? "%g to %g" : "%g",
                 ranges[i].min, ranges[i].max);
    }
}

// Whole numbers that count up from 0 or 1 without gaps are codes of categories.
static bool holds_measurements(const Categories *attribute, const Census *census) {
    Range range = census->range;
    return census->distinct > PALETTE_COLORS && census->numeric &&
           (!range.whole || (census->distinct > PALETTE_PAINTS && (range.min < 0 || range.max > attribute->distinct)));
}

bool coloring_choose(Scratch *scratch, const Categories *attribute, Members members, const Coloring **out) {
    uint32_t *tally = scratch_zeroed(scratch, attribute->values.count, sizeof *tally);
    uint8_t *swatch_of = scratch_alloc(scratch, attribute->vertex_count, 1);
    Coloring *coloring = scratch_zeroed(scratch, 1, sizeof *coloring);
    if (!tally || !swatch_of || !coloring) {
        return false;
    }
    Census census = census_of_values(members, attribute, PALETTE_PAINTS, tally);
    bool measurements = holds_measurements(attribute, &census);
    if (!measurements && categories_are_names(attribute)) {
        return true;
    }
    coloring->name = attribute->name;
    coloring->swatch_of = swatch_of;
    (measurements ? paint_ranges : paint_values)(attribute, members, &census, coloring);
    if (measurements ? census.range.count < members.count : census.missing > 0) {
        coloring->swatches[coloring->count++] = (Swatch){{COLOR_MISSING, false}, .phrase = {"no value"}};
    }
    uint32_t counts[COLORING_MAX_SWATCHES];
    coloring_count(coloring, members, counts);
    for (uint32_t i = 0; i < coloring->count; i++) {
        coloring->swatches[i].count = counts[i];
    }
    *out = coloring;
    return true;
}

void coloring_count(const Coloring *coloring, Members members, uint32_t counts[COLORING_MAX_SWATCHES]) {
    memset(counts, 0, COLORING_MAX_SWATCHES * sizeof *counts);
    for (uint32_t i = 0; i < members.count; i++) {
        counts[coloring->swatch_of[members.vertices[i]]]++;
    }
}

void coloring_draw_swatch(Buffer *out, const Swatch *swatch, double x, double y, double width) {
    buffer_printf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%d\" stroke-width=\"1.5\"", x + SWATCH_RADIUS + 1, y,
                  SWATCH_RADIUS);
    svg_paint(out, swatch->paint);
    buffer_append_text(out, "/>\n");
    Phrase count = phrase_number(swatch->count);
    Lettering figure = {SVG_SMALL_FONT_SIZE, .color = SVG_MUTED, .anchor = ANCHOR_END};
    double room = width - SWATCH_INDENT - COUNT_GAP - svg_text_width(text_of(count.text), figure);
    svg_text(out, x + SWATCH_INDENT, y, (Lettering){.room = room}, swatch_name(swatch));
    svg_text(out, x + width, y, figure, text_of(count.text));
}
