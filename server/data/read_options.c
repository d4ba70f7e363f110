#include "server/data/read_options.h"

// clang-format off
#define TABLE_OPTIONS \
    {"header", FIELD_BOOLEAN, .help = "Whether the first row names the columns."}, \
    {"delimiter", FIELD_TEXT, .help = "The separator of cells."}, \
    {"encoding", FIELD_TEXT, .help = "A name that iconv knows; UTF-8 by default."}, \
    {"member", FIELD_TEXT, .help = "The file to read in an archive, or the sheet in a workbook."}, \
    {"merge_ids", FIELD_BOOLEAN, .help = "Whether ids such as 10.0 and 1e+05 are the whole numbers 10 and 100000."}

#define GRAPH_OPTIONS \
    {"format", FIELD_TEXT, .help = "Overrides the format that the content shows: `edges`, `matrix`, `sif`, " \
                                   "`adjlist`, `mtx`, `npz`, `json`, `graphml`, `gexf`, `gml` or `pajek`."}, \
    {"directed", FIELD_BOOLEAN, .help = "Whether the edges have a direction; overrides what the file says."}, \
    {"source", FIELD_TEXT, .help = "The column of sources, by name or number."}, \
    {"target", FIELD_TEXT, .help = "The column of targets."}, \
    {"weight", FIELD_TEXT, .help = "The column of weights, or `none`."}, \
    {"negative", FIELD_TEXT, "What to do with negative weights.", .choices = CHOICES("drop", "abs")}, \
    {"two_mode", FIELD_BOOLEAN, .help = "Whether sources and targets are two kinds of thing, each with its own ids."}, \
    TABLE_OPTIONS, \
    {"comments", FIELD_BOOLEAN, .help = "Whether a row that begins with # or % is a comment even if it could be an edge."}, \
    {"names_as_ids", FIELD_BOOLEAN, .help = "Whether the vertices' names replace the file's own ids."}

#define DRY_RUN_OPTION \
    {"dry_run", FIELD_BOOLEAN, .help = "Reply as the upload would, with the first edges and rows, and store nothing."}
// clang-format on

const Field ATTRIBUTE_FILE_OPTIONS[] = {
    {"side", FIELD_TEXT, "In a two-mode graph, the side that the rows are on; their ids then need no prefix.",
     .choices = CHOICES("a", "b")},
    TABLE_OPTIONS,
    {0},
};

const Field GRAPH_FILE_OPTIONS[] = {GRAPH_OPTIONS, {0}};

const Field GRAPH_UPLOAD_OPTIONS[] = {
    GRAPH_OPTIONS,
    DRY_RUN_OPTION,
    {"replace", FIELD_BOOLEAN, .help = "If the name has another graph, make this its next version."},
    {0},
};

const Field EDGE_UPLOAD_OPTIONS[] = {
    GRAPH_OPTIONS,
    DRY_RUN_OPTION,
    {"remove", FIELD_BOOLEAN, .help = "Delete the pairs that the file lists, whatever their weight."},
    {0},
};

ReadOptions read_options_of(const json_t *options, uint64_t max_bytes, json_t *question) {
    ReadOptions out = {.max_bytes = max_bytes, .question = question};
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)options, name, value) {
        if (!json_is_null(value)) {
            read_options_set(&out, name,
                             json_is_string(value) ? json_string_value(value)
                             : json_is_true(value) ? "true"
                                                   : "false");
        }
    }
    return out;
}
