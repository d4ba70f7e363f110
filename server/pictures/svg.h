// The little of SVG that the plots need. No styles, fonts or images are referred to, so editors and PDF converters
// show what a browser shows.
#pragma once

#include "core/base/text.h"

// Colours are 0xRRGGBB.
enum { SVG_WHITE = 0xFFFFFF, SVG_INK = 0x1A1A1A, SVG_MUTED = 0x5C5C5C, SVG_RULE = 0xA0A0A0 };

enum { SVG_WIDTH = 1100, SVG_MARGIN = 16, SVG_FONT_SIZE = 15, SVG_SMALL_FONT_SIZE = 13, SVG_LINE_HEIGHT = 21 };
enum { SVG_BADGE_HEIGHT = 18 };

// The way from `from` to `to`, for a share between 0 and 1.
uint32_t color_mix(uint32_t from, uint32_t to, double share);

typedef struct {
    uint32_t color;
    bool pale; // a tint with the colour as its outline, which doubles the palette
} Paint;

// `title` is our own text.
void svg_open(Buffer *out, double height, const char *title);
void svg_close(Buffer *out);

// The fill and stroke attributes, after a space.
void svg_paint(Buffer *out, Paint paint);

typedef enum { ANCHOR_START, ANCHOR_MIDDLE, ANCHOR_END } Anchor;

// Zero is the default of each.
typedef struct {
    double size;
    double room; // longer text is cut, with an ellipsis
    uint32_t color;
    Anchor anchor;
    bool bold;
    bool halo; // to stand out from what is beneath
} Lettering;

// An estimate, since the reader's font is not known.
double svg_text_width(Text text, Lettering lettering);

// Whether it would be cut.
bool svg_overflows(Text text, Lettering lettering);

// `y` is the middle of the line.
void svg_text(Buffer *out, double x, double y, Lettering lettering, Text text);
void svg_printf(Buffer *out, double x, double y, Lettering lettering, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

// A number on a rounded patch, centred on the point.
double svg_badge_width(uint32_t number);
void svg_badge(Buffer *out, double x, double y, Paint paint, uint32_t number);

typedef struct {
    char text[96];
} Phrase;

// Such as "2,314".
Phrase phrase_number(uint64_t number);
// Such as "1 vertex" or "2,314 vertices".
Phrase phrase_count(uint64_t count, const char *one, const char *many);
