// The parts of an xlsx workbook that its sheets refer to.
#pragma once

#include "core/io/formats/xml_parser.h"

enum { MAX_SHEETS = 256 };

// A list of texts that grows. Starts with the run in both buffers.
typedef struct {
    Buffer bytes, ends;
} TextList;

static inline size_t list_count(const TextList *list) {
    return list->ends.size / sizeof(size_t);
}

// NUL follows it.
static inline Text list_at(const TextList *list, size_t index) {
    const size_t *ends = (const size_t *)list->ends.data;
    size_t start = index ? ends[index - 1] : 0;
    return (Text){list->bytes.data + start, ends[index] - start - 1};
}

typedef struct {
    Input *input;
    TextList names, paths; // of the sheets; a path is empty if the sheet is a chart
    bool hidden[MAX_SHEETS];
    TextList strings;
    Buffer date_styles; // a bool for each style of cell
    bool from_1904;     // dates count their days from then, not from 1900
} Workbook;

// The caller frees `out` even on failure.
bool workbook_read(Input *input, Workbook *out);
void workbook_free(Workbook *workbook);

// Follows the elements of a string, whose text is in <t> but not in a reading aid's.
typedef struct {
    bool in_text, in_aid;
} RichText;

static inline void rich_text_follow(RichText *state, Text name, bool opens) {
    state->in_aid = text_is(name, "rPh") ? opens : state->in_aid;
    state->in_text = opens && !state->in_aid && text_is(name, "t");
}
