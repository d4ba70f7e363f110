// Delimited files whose rows may declare a vertex as well as edges: SIF, networkx's adjlist, and Neo4j's APOC export.
#include "core/base/util.h"
#include "core/io/delimited/delimited.h"

enum { RELATION = 1, FIRST_TARGET = 2, FEW_RELATIONS = 32, VERY_FEW_RELATIONS = 4 };

typedef struct {
    IdTable relations, sources, targets;
    size_t rows, lettered; // rows with edges, and those whose first target has a letter
    size_t scored;         // of the latter, those that end in a number
    size_t least_filled, most_filled;
} SifFacts;

static bool may_be_relation(Text cell) {
    return has_letter(cell) || word_in(cell, "-> --> => -- - <->");
}

static bool gather_sif_facts(const Sample *sample, SifFacts *facts) {
    uint32_t number;
    for (size_t row = 0; row < sample->count && run_ok(sample->run); row++) {
        size_t filled = sample_row(sample, row)->filled;
        if (filled == FIRST_TARGET || (filled > FIRST_TARGET && !may_be_relation(sample_cell(sample, row, RELATION)))) {
            return false;
        }
        facts->least_filled = row ? MIN(facts->least_filled, filled) : filled;
        facts->most_filled = MAX(facts->most_filled, filled);
        id_table_add(&facts->sources, sample_cell(sample, row, 0), &number);
        if (filled > FIRST_TARGET) {
            facts->rows++;
            Text target = sample_cell(sample, row, FIRST_TARGET);
            bool lettered = has_letter(target) && !is_number(target);
            facts->lettered += lettered;
            facts->scored += lettered && is_number(sample_cell(sample, row, filled - 1));
            id_table_add(&facts->relations, sample_cell(sample, row, RELATION), &number);
        }
        for (size_t column = FIRST_TARGET; column < filled; column++) {
            id_table_add(&facts->targets, sample_cell(sample, row, column), &number);
        }
    }
    return facts->rows && run_ok(sample->run);
}

static size_t count_shared(const IdTable *a, const IdTable *b) {
    size_t shared = 0;
    for (uint32_t i = 0; i < a->count; i++) {
        shared += id_table_find(b, id_table_text(a, i)) != ID_ABSENT;
    }
    return shared;
}

static bool facts_show_sif(const SifFacts *facts) {
    size_t relations = facts->relations.count, standard = 0;
    if (relations > FEW_RELATIONS || count_shared(&facts->relations, &facts->sources) ||
        count_shared(&facts->relations, &facts->targets)) {
        return false;
    }
    for (uint32_t i = 0; i < relations; i++) {
        standard += word_in(id_table_text(&facts->relations, i),
                            "pp pd pr rc cr gl pm mp interacts activates "
                            "inhibits binds interacts-with interacts_with -> --> => -- - <->") != 0;
    }
    bool few = 2 * relations <= facts->rows && facts->targets.count > relations;
    bool linked = count_shared(&facts->targets, &facts->sources) > 0;
    // Rows of one length, past a single target, are an edge list with more columns.
    if (facts->least_filled > FIRST_TARGET + 1 && facts->least_filled == facts->most_filled &&
        (standard < relations || facts->scored)) {
        return false;
    }
    if (2 * facts->lettered > facts->rows) {
        return (standard == relations || linked || (few && relations <= VERY_FEW_RELATIONS)) &&
               2 * facts->scored <= facts->rows;
    }
    return standard == relations || (few && 2 * count_shared(&facts->targets, &facts->sources) >=
                                                MIN(facts->targets.count, facts->sources.count));
}

bool looks_like_sif(const Delimited *file) {
    Run *run = file->sample.run;
    SifFacts facts = {.relations.run = run, .sources.run = run, .targets.run = run};
    ColumnFacts first = column_facts(&file->sample, 0, 0);
    bool numbered = first.counting && first.rows > 2 && column_facts(&file->sample, 0, FIRST_TARGET).texts;
    bool sif = !numbered && gather_sif_facts(&file->sample, &facts) && facts_show_sif(&facts);
    id_table_free(&facts.relations);
    id_table_free(&facts.sources);
    id_table_free(&facts.targets);
    return sif;
}

bool check_not_lists(Delimited *file) {
    enum { FEWEST_ODD_ROWS = 2, ROWS_TO_AN_ODD_ONE = 5 };
    const Sample *sample = &file->sample;
    size_t first = file->header.first, rows = sample->count - first, odd = 0, widest = 0;
    for (size_t row = first; row < sample->count; row++) {
        odd += sample_row(sample, row)->count != sample->width;
        widest = MAX(widest, sample_row(sample, row)->filled);
    }
    if (odd < FEWEST_ODD_ROWS || ROWS_TO_AN_ODD_ONE * odd < rows || widest <= FIRST_TARGET ||
        column_overlap(sample, first, 0, 0).left < rows) {
        return run_ok(sample->run);
    }
    Input *input = file->reader->input;
    input_offer(input, one_option("format", "adjlist"), "Each row is a vertex and its neighbours");
    if (column_facts(sample, first, RELATION).numbers == 0) {
        input_offer(input, one_option("format", "sif"), "Each row is a source, a relation and its targets");
    }
    input_offer(input, json_pack("{ss ss}", "source", "1", "target", "2"),
                "Each row is one edge, between its first two cells");
    return run_fail_at(sample->run, ERROR_AMBIGUOUS, file->header.data.line,
                       "the rows have different numbers of cells; say format=adjlist if each lists a vertex and its "
                       "neighbours, or quote ids that hold the separator");
}

// A vertex without neighbours is a source, which matters if the graph is two-mode, so it needs some target beside it.
static bool mention_lone_sources(Builder *builder, const Buffer *lone) {
    const Key *keys = (const Key *)lone->data;
    bool ok = builder_take(builder, &builder->batch), linked = builder_block_count(builder) > 0;
    for (size_t i = 0; ok && i < lone->size / sizeof *keys; i++) {
        ok = builder_mention(builder, (Arc){keys[i], linked ? builder_block(builder, 0)->arcs->target : keys[i]});
    }
    return ok;
}

static bool add_neighbors(Builder *builder, const Row *row, size_t skipped, uint64_t line, Buffer *lone) {
    Key key;
    if (row->filled == 1) {
        return builder_key(builder, row->cells[0], line, &key) && buffer_append(lone, &key, sizeof key);
    }
    if (row->filled <= 1 + skipped) {
        return run_fail_at(
            builder->run, ERROR_MALFORMED, line,
            "a SIF row needs a source, a relation and a target; if this is an edge list, say format=edges");
    }
    for (size_t column = 1 + skipped; column < row->filled; column++) {
        if (row->cells[column].size &&
            !builder_edge_ids(builder, row->cells[0], row->cells[column], 1, EDGE_AS_LISTED, line)) {
            return false;
        }
    }
    return true;
}

bool read_neighbor_lists(Delimited *file, size_t skipped) {
    Reader *reader = file->reader;
    Row row = row_new(reader->run, file->sample.splitter.dialect);
    uint64_t line;
    Buffer lone = {.run = reader->run};
    if (skipped) {
        reading_ignore(reader->run, reader->reading, text_of("relation"));
    }
    if (skipped && file->header.unlike_the_rest) {
        keep_possible_header(file, 0, FIRST_TARGET);
    }
    reader->kinds = skipped ? KINDS_SAME : KINDS_UNNAMED;
    while (row_take(&row, &reader->window, &line)) {
        if (!row_is_comment(&row, file->hashtags ? row.count : 0)) {
            add_neighbors(&reader->builder, &row, skipped, line, &lone);
        }
    }
    mention_lone_sources(&reader->builder, &lone);
    buffer_free(&lone);
    row_free(&row);
    return run_ok(reader->run);
}

// Its columns are _id, _labels, the vertices' properties, _start, _end, _type and the edges' properties.
static size_t neo4j_start(const Header *header) {
    for (size_t column = 1; column + 1 < header->count && text_is(header->names[0], "_id"); column++) {
        if (text_is(header->names[column], "_start") && text_is(header->names[column + 1], "_end")) {
            return column;
        }
    }
    return NO_COLUMN;
}

bool looks_like_neo4j(const Delimited *file) {
    const ReadOptions *options = file->reader->options;
    return neo4j_start(&file->header) != NO_COLUMN && !options->source && !options->target;
}

static bool add_neo4j_row(Builder *builder, const Row *row, const uint32_t *columns, size_t start, size_t weight,
                          uint64_t line) {
    if (row_cell(row, start).size) {
        double value = 1;
        return (row_cell(row, weight).size == 0 ||
                weight_parse(builder->run, row_cell(row, weight), DECIMAL_POINT, line, &value)) &&
               builder_edge_ids(builder, row_cell(row, start), row_cell(row, start + 1), value, EDGE_AS_LISTED, line);
    }
    uint32_t position = builder_vertex_count(builder);
    Key key;
    bool ok = builder_key(builder, row_cell(row, 0), line, &key) && builder_vertex(builder, key);
    for (size_t column = 1; ok && column < start; column++) {
        ok = row_cell(row, column).size == 0 ||
             attribute_store_set(&builder->attributes, columns[column], position, row_cell(row, column));
    }
    return ok;
}

bool read_neo4j(Delimited *file) {
    Reader *reader = file->reader;
    const Header *header = &file->header;
    size_t start = neo4j_start(header), weight = NO_COLUMN;
    if (reader->weight && !find_column(file, "weight", reader->weight, &weight)) {
        return false;
    }
    for (size_t column = start + 2; column < header->count && run_ok(reader->run); column++) {
        if (weight == NO_COLUMN && !reader->unweighted && weight_rank(header->names[column])) {
            weight = column;
        }
        if (column == weight) {
            reading_text(reader->run, reader->reading, "weight", header->names[column]);
        } else {
            reading_ignore(reader->run, reader->reading, header->names[column]);
        }
    }
    uint32_t *columns = memory_alloc(reader->run, start, sizeof *columns);
    for (size_t column = 1; columns && column < start && run_ok(reader->run); column++) {
        attribute_store_column(&reader->builder.attributes, text_of(header_title(header, column).text), 1,
                               &columns[column]);
    }
    Row row = row_new(reader->run, file->sample.splitter.dialect);
    uint64_t line;
    while (columns && row_take(&row, &reader->window, &line)) {
        add_neo4j_row(&reader->builder, &row, columns, start, weight, line);
    }
    row_free(&row);
    memory_free(columns);
    return run_ok(reader->run);
}
