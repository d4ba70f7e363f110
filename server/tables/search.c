#include "server/tables/search.h"

#include "core/base/parallel.h"
#include "core/base/util.h"

#include <utf8proc.h>

// Folding turns a character into at most three, and at most triples its bytes.
enum { FOLDED_CHARACTERS = 3, FOLDED_GROWTH = 3, VERTICES_PER_BLOCK = 4096, VERTICES_PER_GLANCE = 64 };

typedef enum { MATCH_NONE, MATCH_INSIDE, MATCH_BEGINNING, MATCH_WHOLE } Match;

typedef struct {
    const Attribute *fields; // the ids first, with no name
    size_t field_count;
    Text query;       // folded
    uint8_t *matches; // by vertex
    Buffer folded;    // the calling thread's
} Search;

static char *fold_character(char *end, utf8proc_int32_t character) {
    utf8proc_int32_t folded[FOLDED_CHARACTERS];
    utf8proc_ssize_t count = utf8proc_decompose_char(character, folded, FOLDED_CHARACTERS, UTF8PROC_CASEFOLD, NULL);
    for (utf8proc_ssize_t i = 0; i < count; i++) {
        end += utf8proc_encode_char(folded[i], (utf8proc_uint8_t *)end);
    }
    return end;
}

static char fold_byte(unsigned char byte) {
    return (char)(byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte);
}

// Returns whether it was all ASCII.
static bool fold_ascii(Text text, char *restrict out) {
    unsigned char bits = 0;
    for (size_t i = 0; i < text.size; i++) {
        bits |= (unsigned char)text.data[i];
        out[i] = fold_byte(text.data[i]);
    }
    return bits < 0x80;
}

// Replaces what the buffer held. Bytes that are not UTF-8 stay as they are.
static Text fold(Text text, Buffer *buffer) {
    char *end = buffer_reserve(buffer, FOLDED_GROWTH * text.size + 1);
    if (end && fold_ascii(text, end)) {
        return (Text){end, text.size};
    }
    for (size_t i = 0; end && i < text.size;) {
        unsigned char byte = text.data[i];
        utf8proc_int32_t character = 0;
        utf8proc_ssize_t size =
            byte < 0x80 ? 0 : utf8proc_iterate((const utf8proc_uint8_t *)text.data + i, text.size - i, &character);
        if (size > 0) {
            end = fold_character(end, character);
            i += size;
        } else {
            *end++ = fold_byte(byte);
            i++;
        }
    }
    return end ? (Text){buffer->data, (size_t)(end - buffer->data)} : text_of("");
}

static Match match_value(const Search *search, Text text, Buffer *buffer) {
    Text value = fold(text, buffer);
    const char *found = memmem(value.data, value.size, search->query.data, search->query.size);
    if (found == value.data) {
        return value.size == search->query.size ? MATCH_WHOLE : MATCH_BEGINNING;
    }
    return found ? MATCH_INSIDE : MATCH_NONE;
}

static bool occurs_in(const Search *search, const Strings *values, size_t begin, size_t end, Buffer *buffer) {
    Text all =
        fold((Text){values->bytes + values->offsets[begin], values->offsets[end] - values->offsets[begin]}, buffer);
    return memmem(all.data, all.size, search->query.data, search->query.size) != NULL;
}

static void match_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Search *search = context;
    Buffer buffer = {.run = search->folded.run};
    for (size_t field = 0; field < search->field_count; field++) {
        const Attribute *column = &search->fields[field];
        size_t first = attribute_lower_bound(column, begin), last = attribute_lower_bound(column, end);
        for (size_t at = first; at < last; at++) {
            // Most stretches of values hold no match even when they are read as one text.
            if ((at - first) % VERTICES_PER_GLANCE == 0 &&
                !occurs_in(search, &column->values, at, MIN(at + VERTICES_PER_GLANCE, last), &buffer)) {
                at += VERTICES_PER_GLANCE - 1;
                continue;
            }
            Match match = match_value(search, strings_at(&column->values, at), &buffer);
            uint8_t *best = &search->matches[attribute_vertex(column, at)];
            *best = MAX(*best, match);
        }
    }
    buffer_free(&buffer);
}

static const Attribute *best_field(Search *search, size_t vertex) {
    size_t field = 0;
    while (field + 1 < search->field_count && match_value(search, attribute_at(&search->fields[field], vertex),
                                                          &search->folded) != search->matches[vertex]) {
        field++;
    }
    return &search->fields[field];
}

typedef struct {
    uint32_t vertices[SEARCH_MAX_MATCHES];
    const Attribute *fields[SEARCH_MAX_MATCHES];
} Found;

const Field MATCH_COLUMNS[] = {
    {"attribute", FIELD_TEXT, "`null` if the id matched.", .nullable = true}, {"value", .kind = FIELD_TEXT}, {0}};

static Cell attribute_cell(const Column *column, Row row) {
    const char *name = ((const Found *)column->context)->fields[row.position]->name;
    return name ? TEXT_CELL(text_of(name)) : NULL_CELL;
}

static Cell value_cell(const Column *column, Row row) {
    return TEXT_CELL(attribute_at(((const Found *)column->context)->fields[row.position], row.index));
}

bool table_keep_matches(Table *table, const Ids *ids, const Attributes *attributes, Text query) {
    size_t field_count = attributes->count + 1;
    Attribute *fields = scratch_alloc(&table->scratch, field_count, sizeof *fields);
    if (!fields) {
        return false;
    }
    for (size_t i = 0; i < field_count; i++) {
        fields[i] = i ? attributes->columns[i - 1] : (Attribute){.values = ids->names};
    }
    Run *run = table->scratch.run;
    size_t vertices = table->total;
    Buffer folded_query = {.run = run};
    Search search = {fields, field_count, fold(query, &folded_query), memory_zeroed(run, vertices, 1), {.run = run}};
    Found *found = scratch_alloc(&table->scratch, 1, sizeof *found);
    bool ok = found && search.matches && parallel_for(run, vertices, VERTICES_PER_BLOCK, match_block, &search);
    size_t count = 0;
    for (Match match = MATCH_WHOLE; ok && match > MATCH_NONE; match--) {
        for (size_t vertex = 0; vertex < vertices && count < SEARCH_MAX_MATCHES; vertex++) {
            if (search.matches[vertex] == match) {
                found->vertices[count] = (uint32_t)vertex;
                found->fields[count++] = best_field(&search, vertex);
            }
        }
    }
    table->selection = ok ? found->vertices : NULL;
    table->total = count;
    memory_free(search.matches);
    buffer_free(&search.folded);
    buffer_free(&folded_query);
    return ok && table_add(table, (Column){MATCH_COLUMNS[0].name, attribute_cell, .context = found}) &&
           table_add(table, (Column){MATCH_COLUMNS[1].name, value_cell, .context = found});
}
