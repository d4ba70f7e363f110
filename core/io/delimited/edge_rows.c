// Each window is cut at line ends into chunks, which are parsed at once while one task reads ahead. A cut may fall
// inside a quoted cell. The chunk before it then runs on past the cut, which shows when the chunks are taken in
// order, and the misled chunk is parsed again. Errors wait in each chunk's own run, so the file's first one wins.
#include "core/io/delimited/edge_rows.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/io/delimited/number_rows.h"
#include "core/io/delimited/python_dict.h"

enum { MAX_CHUNKS = 40 };

typedef struct {
    Run run;
    Row row;
    EdgeBatch batch;
    const char *begin, *end; // it parses the rows that begin between these
    const char *stop;        // before `end` if the window lacks the end of a row
    uint64_t lines, comments, repeated_headers;
    char apart[128]; // keeps two threads' chunks off one cache line
} Chunk;

typedef struct {
    Reader *reader;
    const EdgeLayout *layout;
    Chunk *chunks;
    size_t count;
    uint64_t comments, repeated_headers;
} EdgeRows;

static inline bool matches(Text text, const ShortText *kept) {
    return kept->size && text_equal(text, (Text){kept->data, kept->size});
}

static bool fail_width(Chunk *chunk, const EdgeLayout *layout) {
    const Row *row = &chunk->row;
    return run_fail_at(&chunk->run, ERROR_MALFORMED, chunk->lines,
                       "the row that begins '%s' has %zu cell%s where %zu are expected; correct it, quote ids that "
                       "hold the separator, or set delimiter= (format=adjlist reads lists of neighbours)",
                       excerpt(row_cell(row, 0)).text, row->count, row->count == 1 ? "" : "s", layout->width);
}

static inline bool width_fits(const Row *row, const EdgeLayout *layout) {
    if (row->count == layout->width) {
        return true;
    }
    if (row->count < 2 || layout->ragged) {
        return row->count >= 2;
    }
    return row->count > layout->width ? row->filled <= layout->used : layout->dialect.delimiter != ' ';
}

static bool dict_weight(Chunk *chunk, const EdgeLayout *layout, double *weight) {
    Text rest = row_cell(&chunk->row, layout->dict), key, value;
    if (!is_python_dict(rest)) {
        return run_fail_at(&chunk->run, ERROR_MALFORMED, chunk->lines,
                           "'%s' is not edge data such as {'weight': 2}, which the other rows have; correct it",
                           excerpt(rest).text);
    }
    while (python_dict_next(&rest, &key, &value)) {
        if (matches(key, &layout->dict_key)) {
            return weight_parse(&chunk->run, value, DECIMAL_POINT, chunk->lines, weight);
        }
    }
    return true;
}

static bool typed_kind(Chunk *chunk, Text type, EdgeKind *kind) {
    type = text_trim(type);
    *kind = words_equal(type, text_of("undirected")) ? EDGE_UNDIRECTED : EDGE_AS_LISTED;
    return *kind == EDGE_UNDIRECTED || type.size == 0 || words_equal(type, text_of("directed")) ||
           run_fail_at(
               &chunk->run, ERROR_MALFORMED, chunk->lines,
               "the type '%s' is neither Directed nor Undirected; correct it, or set directed=", excerpt(type).text);
}

static inline Key index_of(Text cell) {
    Key key = cell.size ? key_of_padded_number(cell) : KEY_TEXT;
    uint64_t padded; // with leading zeros
    return key == KEY_TEXT && count_parse(cell, &padded) ? (Key)MIN(padded, KEY_TEXT) : key;
}

static bool add_entry(Chunk *chunk, const EdgeLayout *layout, Text row, Text column, double weight) {
    Arc ends = {index_of(row), index_of(column)};
    if (outside_matrix(layout, ends)) {
        return run_fail_at(&chunk->run, ERROR_MALFORMED, chunk->lines,
                           "the entry (%s, %s) is outside the %u by %u matrix, whose indices start at 1",
                           excerpt(row).text, excerpt(column).text, layout->rows, layout->columns);
    }
    return batch_add(&chunk->batch, ends, weight, layout->kind, chunk->lines) &&
           (!layout->skew ||
            batch_add(&chunk->batch, (Arc){ends.target, ends.source}, -weight, layout->kind, chunk->lines));
}

static inline bool add_row(Chunk *chunk, const EdgeLayout *layout) {
    const Row *row = &chunk->row;
    if (!width_fits(row, layout)) {
        return fail_width(chunk, layout);
    }
    Text source = row_cell(row, layout->source), target = row_cell(row, layout->target);
    if (matches(source, &layout->source_name) && matches(target, &layout->target_name)) {
        chunk->repeated_headers++;
        return true;
    }
    if (source.size == 0 || target.size == 0) {
        return run_fail_at(
            &chunk->run, ERROR_MALFORMED, chunk->lines, "a row has no %s; fill it in or remove the row%s",
            source.size ? "target" : "source",
            layout->dialect.delimiter == '\t' ? ", or say delimiter=space if tabs only line up the columns" : "");
    }
    double weight = 1;
    EdgeKind kind = layout->kind;
    if ((layout->weight != NO_COLUMN &&
         !weight_parse(&chunk->run, row_cell(row, layout->weight), layout->mark, chunk->lines, &weight)) ||
        (layout->dict != NO_COLUMN && !dict_weight(chunk, layout, &weight)) ||
        (layout->type != NO_COLUMN && !typed_kind(chunk, row_cell(row, layout->type), &kind))) {
        return false;
    }
    return layout->rows ? add_entry(chunk, layout, source, target, weight)
                        : batch_add_ids(&chunk->batch, source, target, weight, kind, chunk->lines);
}

static void parse_chunk(const EdgeRows *rows, Chunk *chunk) {
    const EdgeLayout *layout = rows->layout;
    const char *at = chunk->begin, *limit = rows->reader->window.end;
    Row *row = &chunk->row;
    run_init(&chunk->run, NULL, rows->reader->run->budget);
    scratch_free(&row->copies);
    batch_clear(&chunk->batch);
    chunk->lines = chunk->comments = chunk->repeated_headers = 0;
    bool numbers = number_rows_apply(layout);
    for (;;) {
        if (numbers && is_digit(*at)) {
            at = number_rows_take(layout, at, chunk->end, &chunk->batch, &chunk->lines);
        }
        if (at >= chunk->end || !run_ok(&chunk->run) || !row_split(row, at, limit)) {
            break;
        }
        if (row_is_comment(row, layout->marks_are_data ? layout->width : 0)) {
            Text rest = {at, limit - at};
            text_take_line(&rest);
            at = rest.data;
            chunk->lines++;
            chunk->comments++;
        } else if (row->filled == 0 || add_row(chunk, layout)) {
            at = row->next;
            chunk->lines += row->lines;
        } else {
            return;
        }
    }
    chunk->stop = at;
    batch_look_up(&chunk->batch);
}

static void run_task(void *context, size_t task, size_t end, unsigned slot) {
    (void)end, (void)slot;
    EdgeRows *rows = context;
    if (task == 0) {
        window_read_ahead(&rows->reader->window);
    } else {
        parse_chunk(rows, &rows->chunks[task - 1]);
    }
}

static void cut_chunks(EdgeRows *rows) {
    Text rest = window_text(&rows->reader->window);
    size_t size = MAX(TEXT_UNIT, rest.size / MAX_CHUNKS + 1);
    for (rows->count = 0; rest.size; rows->count++) {
        Chunk *chunk = &rows->chunks[rows->count];
        chunk->begin = rest.data;
        rest = text_from(rest, MIN(size, rest.size));
        text_take_line(&rest);
        chunk->end = rest.data;
    }
}

static bool take_chunks(EdgeRows *rows) {
    Reader *reader = rows->reader;
    Window *window = &reader->window;
    for (Chunk *chunk = rows->chunks; chunk < rows->chunks + rows->count; chunk++) {
        if (chunk->begin != window->at) {
            chunk->begin = window->at;
            parse_chunk(rows, chunk);
        }
        if (!run_ok(&chunk->run)) {
            const Error *error = &chunk->run.error;
            return run_fail_at(reader->run, error->kind, error->kind == ERROR_MEMORY ? 0 : window->line + error->line,
                               "%s", error->message);
        }
        if (!builder_take(&reader->builder, &chunk->batch)) {
            return false;
        }
        window->at = chunk->stop;
        window->line += chunk->lines;
        rows->comments += chunk->comments;
        rows->repeated_headers += chunk->repeated_headers;
        if (chunk->stop < chunk->end) {
            break;
        }
    }
    return true;
}

bool read_edge_rows(Reader *reader, const EdgeLayout *layout) {
    Run *run = reader->run;
    Window *window = &reader->window;
    EdgeRows rows = {.reader = reader, .layout = layout, .chunks = memory_zeroed(run, MAX_CHUNKS, sizeof(Chunk))};
    if (!rows.chunks) {
        return false;
    }
    for (Chunk *chunk = rows.chunks; chunk < rows.chunks + MAX_CHUNKS; chunk++) {
        chunk->row = row_new(&chunk->run, layout->dialect);
        batch_init(&chunk->batch, &chunk->run, reader->builder.batch.negative, &reader->builder.texts);
    }
    do {
        cut_chunks(&rows);
    } while (parallel_for(run, rows.count + 1, 1, run_task, &rows) && take_chunks(&rows) && !window->ended &&
             window_extend(window));
    if (run_ok(run) && window->at != window->end) {
        fail_open_quote(run, window->line);
    }
    for (Chunk *chunk = rows.chunks; chunk < rows.chunks + MAX_CHUNKS; chunk++) {
        row_free(&chunk->row);
        batch_free(&chunk->batch);
    }
    memory_free(rows.chunks);
    return run_ok(run) && reading_count(run, reader->reading, "comments_among_rows", rows.comments) &&
           reading_count(run, reader->reading, "repeated_headers", rows.repeated_headers);
}
