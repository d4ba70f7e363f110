#include "server/tables/search.h"

#include "core/base/parallel.h"
#include "core/base/util.h"

#include <utf8proc.h>

// Folding turns a character into at most four, and at most triples its bytes.
enum { FOLDED_CHARACTERS = 4, FOLDED_GROWTH = 3, VERTICES_PER_BLOCK = 4096, VERTICES_PER_GLANCE = 64 };

typedef enum { MATCH_NONE, MATCH_INSIDE, MATCH_BEGINNING, MATCH_WHOLE } Match;

typedef struct {
    const Attribute *fields; // the ids first, with no name
    size_t field_count;
    Text query;       // folded
    uint8_t *matches; // by vertex
    Buffer folded;    // the calling thread's
    Buffer folded_query;
} Search;

// Accents are dropped. The marks of other scripts, such as Devanagari's vowels, tell words apart and stay.
static bool is_accent(utf8proc_int32_t character) {
    return character >= 0x300 && character <= 0x36F;
}

// Unicode does not take these letters apart.
static utf8proc_int32_t without_stroke(utf8proc_int32_t character) {
    static const utf8proc_int32_t PLAIN[][2] = {{U'ø', 'o'}, {U'ł', 'l'}, {U'đ', 'd'}, {U'ħ', 'h'}, {U'ı', 'i'}};
    for (size_t i = 0; i < COUNT_OF(PLAIN); i++) {
        if (PLAIN[i][0] == character) {
            return PLAIN[i][1];
        }
    }
    return character;
}

static char *fold_character(char *end, utf8proc_int32_t character) {
    utf8proc_int32_t folded[FOLDED_CHARACTERS];
    utf8proc_ssize_t count =
        utf8proc_decompose_char(character, folded, FOLDED_CHARACTERS, UTF8PROC_CASEFOLD | UTF8PROC_DECOMPOSE, NULL);
    for (utf8proc_ssize_t i = 0; i < MIN(count, FOLDED_CHARACTERS); i++) {
        end += is_accent(folded[i]) ? 0 : utf8proc_encode_char(without_stroke(folded[i]), (utf8proc_uint8_t *)end);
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

Text search_fold(Text text, Buffer *buffer) {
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
    Text value = search_fold(text, buffer);
    const char *found = memmem(value.data, value.size, search->query.data, search->query.size);
    if (found == value.data) {
        return value.size == search->query.size ? MATCH_WHOLE : MATCH_BEGINNING;
    }
    return found ? MATCH_INSIDE : MATCH_NONE;
}

static bool occurs_in(const Search *search, const Strings *values, size_t begin, size_t end, Buffer *buffer) {
    Text all = search_fold(
        (Text){values->bytes + values->offsets[begin], values->offsets[end] - values->offsets[begin]}, buffer);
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

static void search_free(Search *search) {
    memory_free(search->matches);
    buffer_free(&search->folded);
    buffer_free(&search->folded_query);
}

// Finds how well each vertex matches. The fields last as long as the scratch.
static bool search_run(Scratch *scratch, const Ids *ids, const Attributes *attributes, Text query, Search *search) {
    Run *run = scratch->run;
    size_t field_count = attributes->count + 1, vertices = ids->names.count;
    Attribute *fields = scratch_alloc(scratch, field_count, sizeof *fields);
    for (size_t i = 0; fields && i < field_count; i++) {
        fields[i] = i ? attributes->columns[i - 1] : (Attribute){.values = ids->names};
    }
    *search = (Search){fields, field_count, .matches = memory_zeroed(run, vertices, 1), {.run = run}, {.run = run}};
    search->query = search_fold(query, &search->folded_query);
    return fields && search->matches && parallel_for(run, vertices, VERTICES_PER_BLOCK, match_block, search);
}

bool table_keep_matches(Table *table, const Ids *ids, const Attributes *attributes, Text query) {
    SCOPED(search_free) Search search = {0};
    Found *found = scratch_alloc(&table->scratch, 1, sizeof *found);
    if (!found || !search_run(&table->scratch, ids, attributes, query, &search)) {
        return false;
    }
    size_t count = 0;
    for (Match match = MATCH_WHOLE; match > MATCH_NONE; match--) {
        for (size_t vertex = 0; vertex < table->total && count < SEARCH_MAX_MATCHES; vertex++) {
            if (search.matches[vertex] == match) {
                found->vertices[count] = (uint32_t)vertex;
                found->fields[count++] = best_field(&search, vertex);
            }
        }
    }
    table->selection = found->vertices;
    table->total = count;
    return table_add(table, (Column){MATCH_COLUMNS[0].name, attribute_cell, .context = found}) &&
           table_add(table, (Column){MATCH_COLUMNS[1].name, value_cell, .context = found});
}

bool table_keep_containing(Table *table, const Ids *ids, const Attributes *attributes, Text query) {
    SCOPED(search_free) Search search = {0};
    uint32_t *kept = scratch_alloc(&table->scratch, table->total, sizeof *kept);
    if (!kept || !search_run(&table->scratch, ids, attributes, query, &search)) {
        return false;
    }
    size_t count = 0;
    for (size_t position = 0; position < table->total; position++) {
        kept[count] = table->selection ? table->selection[position] : (uint32_t)position;
        count += search.matches[kept[count]] != MATCH_NONE;
    }
    table->selection = kept;
    table->total = count;
    return true;
}
