#include "server/pictures/svg.h"

#include "core/base/decimal.h"
#include "core/base/util.h"
#include "server/pictures/xml_text.h"

#include <math.h>
#include <stdio.h>
#include <utf8proc.h>

enum { LONGEST_TEXT_BYTES = 400, CHANNEL_BITS = 8, CHANNEL_MAX = 255 };

static const double PALE_TINT = 0.85;
static const double BASELINE_DROP = 0.35; // from the middle of a line, in ems

static double channel(uint32_t color, int index) {
    return color >> (CHANNEL_BITS * index) & CHANNEL_MAX;
}

uint32_t color_mix(uint32_t from, uint32_t to, double share) {
    uint32_t mixed = 0;
    for (int i = 0; i < 3; i++) {
        mixed |= (uint32_t)lround(channel(from, i) + share * (channel(to, i) - channel(from, i))) << (CHANNEL_BITS * i);
    }
    return mixed;
}

static bool is_dark(uint32_t color) {
    return 0.299 * channel(color, 2) + 0.587 * channel(color, 1) + 0.114 * channel(color, 0) < 0.5 * CHANNEL_MAX;
}

void svg_open(Buffer *out, double height, const char *title) {
    buffer_printf(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" viewBox=\"0 0 %d %.0f\" "
                  "font-family=\"Helvetica, Arial, sans-serif\" role=\"img\">\n<title>%s</title>\n"
                  "<rect width=\"%d\" height=\"%.0f\" fill=\"#fff\"/>\n",
                  SVG_WIDTH, height, SVG_WIDTH, height, title, SVG_WIDTH, height);
}

void svg_close(Buffer *out) {
    buffer_append_text(out, "</svg>\n");
}

void svg_paint(Buffer *out, Paint paint) {
    buffer_printf(out, " fill=\"#%06x\" stroke=\"#%06x\"",
                  paint.pale ? color_mix(paint.color, SVG_WHITE, PALE_TINT) : paint.color, paint.color);
}

// In ems, near Helvetica's.
static double character_width(utf8proc_int32_t character) {
    if (character >= 0x80) {
        return (const double[]){0, 0.66, 1}[MIN(utf8proc_charwidth(character), 2)];
    }
    if (character < ' ' || strchr("mwMW@%", character)) {
        return 0.9;
    }
    return strchr(" fijlrtI.,:;!'()-/", character) ? 0.29 : character >= 'A' && character <= 'Z' ? 0.7 : 0.555;
}

static double size_of(Lettering lettering) {
    return lettering.size > 0 ? lettering.size : SVG_FONT_SIZE;
}

static double room_of(Lettering lettering) {
    return lettering.room > 0 ? lettering.room : INFINITY;
}

// The bytes of the longest beginning that fits the room, and its width.
static size_t fit(Text text, Lettering lettering, double room, double *width) {
    double em = size_of(lettering) * (lettering.bold ? 1.08 : 1);
    size_t at = 0;
    for (*width = 0; at < MIN(text.size, LONGEST_TEXT_BYTES);) {
        utf8proc_int32_t character = 0;
        utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text.data + at, text.size - at, &character);
        if (size <= 0 || *width + em * character_width(character) > room) {
            break;
        }
        *width += em * character_width(character);
        at += size;
    }
    return at;
}

double svg_text_width(Text text, Lettering lettering) {
    double width = 0;
    size_t fitting = fit(text, lettering, room_of(lettering), &width);
    return fitting < text.size ? MAX(width, lettering.room) : width;
}

bool svg_overflows(Text text, Lettering lettering) {
    double width = 0;
    return fit(text, lettering, room_of(lettering), &width) < text.size;
}

void svg_text(Buffer *out, double x, double y, Lettering lettering, Text text) {
    static const char *const ANCHORS[] = {"", " text-anchor=\"middle\"", " text-anchor=\"end\""};
    double size = size_of(lettering);
    double width = 0;
    bool cut = svg_overflows(text, lettering);
    text.size = cut ? fit(text, lettering, room_of(lettering) - size, &width) : text.size;
    // The halo is a copy, since converters ignore paint-order.
    for (int copies = lettering.halo ? 2 : 1; copies > 0; copies--) {
        buffer_printf(out, "<text x=\"%.1f\" y=\"%.1f\" font-size=\"%g\" fill=\"#%06x\"%s%s%s>", x,
                      y + BASELINE_DROP * size, size, lettering.color ? lettering.color : SVG_INK,
                      ANCHORS[lettering.anchor], lettering.bold ? " font-weight=\"bold\"" : "",
                      copies == 2 ? " stroke=\"#fff\" stroke-width=\"3.5\" stroke-linejoin=\"round\"" : "");
        xml_write_text(out, text);
        buffer_append_text(out, cut ? "…</text>\n" : "</text>\n");
    }
}

void svg_printf(Buffer *out, double x, double y, Lettering lettering, const char *format, ...) {
    char text[2 * LONGEST_TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    svg_text(out, x, y, lettering, text_of(text));
}

double svg_badge_width(uint32_t number) {
    char digits[DECIMAL_SIZE];
    return MAX(SVG_BADGE_HEIGHT, 8 + 7.3 * (double)(decimal_unsigned(digits, number) - digits));
}

void svg_badge(Buffer *out, double x, double y, Paint paint, uint32_t number) {
    double width = svg_badge_width(number);
    buffer_printf(out, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%d\" rx=\"4\"", x - width / 2,
                  y - SVG_BADGE_HEIGHT / 2.0, width, SVG_BADGE_HEIGHT);
    svg_paint(out, paint);
    buffer_append_text(out, "/>\n");
    uint32_t color = !paint.pale && is_dark(paint.color) ? SVG_WHITE : SVG_INK;
    svg_printf(out, x, y, (Lettering){SVG_SMALL_FONT_SIZE, .color = color, .anchor = ANCHOR_MIDDLE, .bold = true}, "%u",
               number);
}

Phrase phrase_number(uint64_t number) {
    char digits[DECIMAL_SIZE];
    size_t count = (size_t)(decimal_unsigned(digits, number) - digits);
    Phrase phrase = {0};
    for (size_t i = 0, at = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0) {
            phrase.text[at++] = ',';
        }
        phrase.text[at++] = digits[i];
    }
    return phrase;
}

Phrase phrase_count(uint64_t count, const char *one, const char *many) {
    Phrase phrase = phrase_number(count);
    size_t length = strlen(phrase.text);
    snprintf(phrase.text + length, sizeof phrase.text - length, " %s", count == 1 ? one : many);
    return phrase;
}
