#include "server/data/read_options.h"

#define TEXT_OPTIONS                                                                      \
    {"header", FIELD_BOOLEAN, .help = "Whether the first row names the columns."},        \
        {"delimiter", FIELD_TEXT, .help = "The separator of cells."},                     \
        {"encoding", FIELD_TEXT, .help = "A name that iconv knows; UTF-8 by default."}, { \
        "member", FIELD_TEXT, .help = "The file to read in an archive."                   \
    }

const Field ATTRIBUTE_FILE_OPTIONS[] = {TEXT_OPTIONS, {0}};

const Field GRAPH_FILE_OPTIONS[] = {
    {"format", FIELD_TEXT, .help = "Overrides the format that the content shows; see docs/input.md."},
    {"directed", FIELD_BOOLEAN, .help = "Whether the edges have a direction; overrides what the file says."},
    {"source", FIELD_TEXT, .help = "The column of sources, by name or number."},
    {"target", FIELD_TEXT, .help = "The column of targets."},
    {"weight", FIELD_TEXT, .help = "The column of weights, or `none`."},
    {"negative", FIELD_TEXT, "What to do with negative weights.", .choices = CHOICES("drop", "abs")},
    TEXT_OPTIONS,
    {0},
};

static Choice choice_of(const json_t *options, const char *name) {
    return !json_has(options, name) ? CHOICE_UNSET : json_get_boolean(options, name) ? CHOICE_YES : CHOICE_NO;
}

ReadOptions read_options_of(const json_t *options, uint64_t max_bytes) {
    return (ReadOptions){.format = json_get_string(options, "format"),
                         .delimiter = json_get_string(options, "delimiter"),
                         .source = json_get_string(options, "source"),
                         .target = json_get_string(options, "target"),
                         .weight = json_get_string(options, "weight"),
                         .negative = json_get_string(options, "negative"),
                         .encoding = json_get_string(options, "encoding"),
                         .member = json_get_string(options, "member"),
                         .directed = choice_of(options, "directed"),
                         .header = choice_of(options, "header"),
                         .max_bytes = max_bytes};
}
