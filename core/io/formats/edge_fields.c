#include "core/io/formats/edge_fields.h"

enum { NAMES_KEPT = 1024 };

void edge_fields_free(EdgeFields *fields) {
    id_table_free(&fields->names);
    buffer_free(&fields->ranks);
}

static uint8_t rank_of(EdgeFields *fields, Text name) {
    const Reader *reader = fields->reader;
    uint32_t number = id_table_find(&fields->names, name);
    if (number != ID_ABSENT) {
        return fields->ranks.data[number];
    }
    uint8_t rank = reader->unweighted ? 0
                   : reader->weight   ? words_equal(name, text_of(reader->weight))
                                      : weight_rank(name);
    rank = rank <= reader->worst_weight ? rank : 0;
    if (fields->names.count < NAMES_KEPT && buffer_append(&fields->ranks, &rank, sizeof rank)) {
        id_table_add(&fields->names, name, &number);
    }
    return rank;
}

bool edge_fields_offer(EdgeFields *fields, Text name, Text value, uint64_t line) {
    Reader *reader = fields->reader;
    unsigned rank = rank_of(fields, name);
    if (rank == 0 || (fields->rank && rank > fields->rank)) {
        return run_ok(reader->run);
    }
    if (rank != fields->rank) {
        double number;
        if (rank > 1 && !number_parse(text_trim(value), DECIMAL_POINT, &number)) {
            return true;
        }
        if (fields->rank) {
            reader->worst_weight = rank;
            return false;
        }
        fields->rank = rank;
        reading_text(reader->run, reader->reading, "weight", name);
    }
    fields->weighed = true;
    return weight_parse(reader->run, value, DECIMAL_POINT, line, &fields->weight);
}

bool edge_fields_add(EdgeFields *fields, Text source, Text target, EdgeKind kind, uint64_t line) {
    double weight = fields->weighed ? fields->weight : 1;
    fields->unweighed += !fields->weighed;
    fields->weighed = false;
    return builder_edge_ids(&fields->reader->builder, source, target, weight, kind, line);
}

bool edge_fields_finish(EdgeFields *fields) {
    Reader *reader = fields->reader;
    if (reader->weight && !fields->rank) {
        return run_fail(reader->run, ERROR_INVALID, "weight=%s names no field of the edges",
                        excerpt(text_of(reader->weight)).text);
    }
    for (uint32_t i = 0; i < fields->names.count; i++) {
        if (!fields->rank || (uint8_t)fields->ranks.data[i] != fields->rank) {
            reading_ignore(reader->run, reader->reading, id_table_text(&fields->names, i));
        }
    }
    return reading_count(reader->run, reader->reading, "rows_without_weight", fields->rank ? fields->unweighed : 0) &&
           run_ok(reader->run);
}
