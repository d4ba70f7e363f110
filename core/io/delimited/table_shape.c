// Tells an adjacency or two-mode table from an edge list with several numeric columns.
#include "core/base/util.h"
#include "core/io/delimited/table.h"

enum { SURELY_WIDE = 6, PERHAPS_WIDE = 16 };

// pandas heads unnamed columns 0, 1, 2, ...
static bool is_counting_row(const Sample *sample, size_t row) {
    uint64_t first, value;
    bool counting = count_parse(sample_cell(sample, row, 0), &first) && first <= 1 && sample->width > 2;
    for (size_t column = 1; counting && column < sample->width; column++) {
        counting = count_parse(sample_cell(sample, row, column), &value) && value == first + column;
    }
    return counting;
}

static size_t filled_width(const Sample *sample, size_t first) {
    size_t width = 0;
    for (size_t row = first; row < sample->count; row++) {
        width = MAX(width, sample_row(sample, row)->filled);
    }
    return width;
}

static bool holds_text(const Sample *sample, size_t first, size_t column) {
    ColumnFacts facts = column_facts(sample, first, column);
    return 2 * facts.texts > facts.rows && !table_flag(sample_cell(sample, first, column));
}

static void add_body(const Sample *sample, TableShape *shape) {
    for (size_t row = shape->first; row < sample->count; row++) {
        for (size_t column = shape->row_labels; column < sample_row(sample, row)->count; column++) {
            Text cell = sample_cell(sample, row, column);
            column_facts_add(&shape->body, table_flag(cell) ? text_of(word_in(cell, "true") ? "1" : "0") : cell);
        }
    }
}

TableShape table_shape(const Delimited *file) {
    const Sample *sample = &file->sample;
    const Header *header = &file->header;
    TableShape shape = {.labels = header->names, .first = header->first, .data = header->data};
    size_t width = filled_width(sample, header->first), labels = header->count, rows = sample->count - header->first;
    if (!header->names && file->reader->options->header == CHOICE_UNSET && is_counting_row(sample, shape.first) &&
        (sample->whole ? rows == sample->width + 1 : rows <= sample->width)) {
        shape.labels = sample_cells(sample, shape.first);
        shape.data = sample_row(sample, shape.first++)->next;
        labels = sample_row(sample, header->first)->count;
    }
    shape.row_labels = holds_text(sample, shape.first, 0);
    if (!shape.labels) {
        shape.row_labels |=
            sample->whole && rows + 1 == sample->width && rows > 3 && column_facts(sample, shape.first, 0).counting;
        bool square = sample->whole && rows + shape.row_labels == sample->width;
        shape.columns = (square ? sample->width : width) - shape.row_labels;
    } else {
        bool cornerless = labels + 1 == sample->width && width > labels;
        while (labels > 1 && shape.labels[labels - 1].size == 0) {
            labels--;
        }
        shape.row_labels |= cornerless || shape.labels[0].size == 0 ||
                            (header->names && 2 * labels_in_place(sample, shape.first, shape.labels + 1, labels - 1) >
                                                  MIN(labels - 1, rows)) ||
                            (header->names && name_in(shape.labels[0], "id name label node vertex"));
        bool numbered_rows =
            rows > 2 && column_facts(sample, shape.first, 0).rising && !(sample->whole && rows == labels);
        shape.row_labels |=
            header->names && numbered_rows && (labels >= SURELY_WIDE || file->reader->format == FORMAT_MATRIX);
        size_t corner = shape.row_labels && !cornerless;
        shape.labels += corner;
        shape.columns = labels - corner;
    }
    add_body(sample, &shape);
    return shape;
}

static double value_at(const Sample *sample, const TableShape *shape, size_t row, size_t column) {
    double value = 0;
    return number_parse(sample_cell(sample, shape->first + row, shape->row_labels + column), DECIMAL_EITHER, &value)
               ? value
               : 0;
}

// Whether the first two columns of numbers make no sense as ids.
static bool is_sparse_or_binary(const Sample *sample, const TableShape *shape) {
    const ColumnFacts *body = &shape->body;
    size_t rows = sample->count - shape->first, empty = 0;
    for (size_t row = 0; row < rows; row++) {
        empty += value_at(sample, shape, row, 0) == 0 && value_at(sample, shape, row, 1) == 0;
    }
    bool binary = body->zeros + body->ones == body->numbers && body->numbers && body->ones < body->rows;
    bool enough = rows > 2 || (rows == 2 && (shape->labels || shape->columns > 3));
    return (binary && enough) || (empty >= 2 && 5 * empty >= rows);
}

static bool has_square_pattern(const Sample *sample, const TableShape *shape) {
    size_t rows = sample->count - shape->first;
    bool zero_diagonal = true, symmetric = true;
    for (size_t row = 0; row < rows; row++) {
        zero_diagonal &= value_at(sample, shape, row, row) == 0;
        for (size_t column = 0; column < row && symmetric; column++) {
            symmetric = value_at(sample, shape, row, column) == value_at(sample, shape, column, row);
        }
    }
    return zero_diagonal || (symmetric && shape->columns > 3);
}

// A last column far larger than the first holds times.
static bool ends_in_times(const Sample *sample, const TableShape *shape) {
    enum { FAR_LARGER = 1000 };
    bool times = true;
    for (size_t row = 0; shape->first + row < sample->count; row++) {
        times &=
            value_at(sample, shape, row, shape->columns - 1) >= FAR_LARGER * MAX(1, value_at(sample, shape, row, 0));
    }
    return times;
}

static bool ask(const Delimited *file) {
    input_offer(file->reader->input, one_option("format", "matrix"),
                "Each cell is the weight from its row to its column");
    input_offer(file->reader->input, one_option("format", "edges"), "Each row is one edge");
    return run_fail_at(file->sample.run, ERROR_AMBIGUOUS, sample_row(&file->sample, file->header.titles)->start.line,
                       "the file could be an adjacency table or an edge list with several columns of numbers; say "
                       "format=matrix or format=edges");
}

static bool names_edge_data(const Header *header) {
    for (size_t column = 0; column < header->count && header->count < PERHAPS_WIDE; column++) {
        if (weight_rank(header->names[column]) || name_in(header->names[column], "time timestamp date") ||
            (column > 1 && header->count <= SURELY_WIDE && name_meaning(header->names[column]) == MEANS_WEIGHT)) {
            return true;
        }
    }
    return false;
}

static bool is_labelled_table(const Delimited *file, const TableShape *shape, bool square) {
    const Sample *sample = &file->sample;
    size_t rows = sample->count - shape->first;
    bool numbered = column_facts(sample, shape->first, 0).counting; // or else a row of totals may follow
    if (shape->labels && rows <= shape->columns + !numbered &&
        2 * labels_in_place(sample, shape->first, shape->labels, shape->columns) > MIN(rows, shape->columns)) {
        return true;
    }
    if (column_overlap(sample, shape->first, 0, 0).left < rows || names_edge_data(&file->header)) {
        return false;
    }
    if (is_sparse_or_binary(sample, shape) && (shape->labels || shape->columns > 2)) {
        return true;
    }
    bool cornered = shape->labels && (shape->labels == file->header.names || file->header.names[0].size == 0);
    if (cornered && column_facts(sample, shape->first, 0).texts) {
        return true;
    }
    if (square && shape->columns > 2 && has_square_pattern(sample, shape)) {
        return true;
    }
    // Row numbers before an edge list, or text ids before numeric ones, are the other readings.
    return (cornered || !shape->labels ? shape->columns > 3 : rows > 1) && ask(file);
}

bool looks_like_table(Delimited *file) {
    const Sample *sample = &file->sample;
    if (sample->width < 3 || file->header.first == sample->count) {
        return false;
    }
    TableShape shape = table_shape(file);
    size_t rows = sample->count - shape.first;
    bool square = sample->whole ? rows == shape.columns : rows < shape.columns;
    if (shape.columns < 2 || shape.body.texts > rows / 2 + (square ? rows : 0) ||
        holds_text(sample, shape.first, shape.row_labels) || holds_text(sample, shape.first, shape.row_labels + 1)) {
        return false;
    }
    if (shape.row_labels) {
        return is_labelled_table(file, &shape, square);
    }
    if (shape.columns < 3 || names_edge_data(&file->header) || ends_in_times(sample, &shape)) {
        return false;
    }
    if (is_sparse_or_binary(sample, &shape)) {
        return true;
    }
    bool fractions = column_facts(sample, shape.first, 0).fractions && column_facts(sample, shape.first, 1).fractions;
    if (square && (fractions || shape.columns >= SURELY_WIDE || has_square_pattern(sample, &shape))) {
        return true;
    }
    return (shape.columns >= PERHAPS_WIDE || (shape.columns > 3 && (square || fractions))) && ask(file);
}
