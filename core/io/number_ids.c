#include "core/io/number_ids.h"

#include "core/base/memory.h"

static Text take_digits(Text *text) {
    Text digits = {text->data, 0};
    while (digits.size < text->size && is_digit(digits.data[digits.size])) {
        digits.size++;
    }
    *text = text_from(*text, digits.size);
    return digits;
}

static bool take_mark(Text *text, const char *mark) {
    bool found = text_starts_with(*text, mark);
    *text = text_from(*text, found ? strlen(mark) : 0);
    return found;
}

Text plain_integer(Text id, char space[PLAIN_INTEGER_SIZE]) {
    Text rest = id;
    size_t sign = take_mark(&rest, "-");
    Text whole = {id.data, sign + take_digits(&rest).size};
    Text fraction = take_mark(&rest, ".") ? take_digits(&rest) : text_of("");
    uint64_t exponent = 0;
    bool scaled = (take_mark(&rest, "e+") || take_mark(&rest, "E+")) && count_parse(take_digits(&rest), &exponent);
    if (rest.size || !(scaled || fraction.size) || !is_digit(id.data[id.size - 1]) ||
        whole.size + exponent > PLAIN_INTEGER_SIZE) {
        return id;
    }
    memcpy(space, whole.data, whole.size);
    memset(space + whole.size, '0', exponent);
    for (size_t i = 0; i < fraction.size; i++) {
        if (i < exponent) {
            space[whole.size + i] = fraction.data[i];
        } else if (fraction.data[i] != '0') {
            return id;
        }
    }
    Text plain = {space, whole.size + exponent};
    return id_is_integer(plain) ? plain : id;
}

bool merge_number_ids(Builder *builder) {
    KeySpan *spans = builder_spans(builder);
    IdTable old = builder->texts;
    builder->texts = (IdTable){.run = builder->run};
    Key *keys = memory_alloc(builder->run, old.count, sizeof *keys);
    for (uint32_t i = 0; i < old.count && run_ok(builder->run); i++) {
        char space[PLAIN_INTEGER_SIZE];
        builder_key(builder, plain_integer(id_table_text(&old, i), space), 0, &keys[i]);
    }
    for (size_t s = 0; spans && keys && s <= builder_block_count(builder) && run_ok(builder->run); s++) {
        for (size_t i = 0; i < spans[s].count; i++) {
            Key key = spans[s].keys[i];
            spans[s].keys[i] = key & KEY_TEXT ? keys[key & ~KEY_TEXT] : key;
        }
    }
    id_table_free(&old);
    memory_free(keys);
    memory_free(spans);
    return run_ok(builder->run);
}

bool check_number_ids(Reader *reader, const Ids *ids) {
    size_t prefix = reader->builder.report.prefixed ? SIDE_PREFIX_BYTES : 0;
    uint32_t odd = NO_VERTEX, twin = NO_VERTEX;
    for (uint32_t vertex = ids->numeric ? 0 : ids->names.count; vertex-- > 0;) {
        char space[SIDE_PREFIX_BYTES + PLAIN_INTEGER_SIZE];
        Text id = strings_at(&ids->names, vertex), plain = plain_integer(text_from(id, prefix), space + prefix);
        if (!id_is_integer(plain)) {
            return true;
        }
        if (twin == NO_VERTEX && plain.data == space + prefix) {
            odd = vertex;
            twin = ids_find(ids, (Text){memcpy(space, id.data, prefix), prefix + plain.size});
        }
    }
    if (twin == NO_VERTEX) {
        return true;
    }
    Excerpt first = excerpt(strings_at(&ids->names, twin)), second = excerpt(strings_at(&ids->names, odd));
    input_offer(reader->input, one_option("merge_ids", "true"), "%s and %s are one vertex", first.text, second.text);
    input_offer(reader->input, one_option("merge_ids", "false"), "%s and %s are two vertices", first.text, second.text);
    return run_fail(reader->run, ERROR_AMBIGUOUS,
                    "the ids '%s' and '%s' are one number in two spellings, as pandas and R may write it; join such "
                    "ids with merge_ids=true, or keep them apart with merge_ids=false",
                    first.text, second.text);
}
