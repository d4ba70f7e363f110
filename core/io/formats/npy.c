// An .npy file is a magic string, a version, the length of a Python dict that describes the array, and the items.
#include "core/io/formats/npy.h"

#include "core/base/util.h"
#include "core/io/delimited/python_dict.h"

#include <endian.h>
#include <stdio.h>

static bool fail(const Npy *array, const char *fault) {
    return run_fail(array->stream->run, ERROR_MALFORMED,
                    "the array '%s' %s; save the matrix again with scipy.sparse.save_npz", array->name, fault);
}

static bool take_bytes(Npy *array, size_t size) {
    array->at = 0;
    return stream_read(array->stream, array->block, size, &array->size) &&
           (array->size == size || fail(array, "is cut short"));
}

static bool parse_type(Npy *array, Text type) {
    uint64_t size = 0;
    if (type.size < strlen("<i4") || !count_parse(text_from(type, 2), &size) || size == 0 || size > EXCERPT_SIZE) {
        return false;
    }
    array->swapped = type.data[0] == '>';
    array->kind = type.data[1];
    array->item_bytes = array->kind == 'U' ? size * sizeof(uint32_t) : size;
    bool whole = word_in(text_from(type, 1), "b1 i1 i2 i4 i8 u1 u2 u4 u8") && lower_case(array->kind) == array->kind;
    return whole || text_is(text_from(type, 1), "f4") || text_is(text_from(type, 1), "f8") || array->kind == 'S' ||
           array->kind == 'U';
}

// "()" is one item, and "(7,)" seven.
static bool parse_shape(Npy *array, Text shape) {
    array->count = 1;
    return text_is(shape, "()") || (shape.size > strlen("(,)") &&
                                    count_parse((Text){shape.data + 1, shape.size - strlen("(,)")}, &array->count));
}

static bool read_header(Npy *array) {
    static const char magic[] = "\x93NUMPY";
    if (!take_bytes(array, strlen(magic) + 2) || memcmp(array->block, magic, strlen(magic)) != 0) {
        return fail(array, "is not in NumPy's format");
    }
    uint32_t length = 0;
    if (!take_bytes(array, array->block[strlen(magic)] == 1 ? sizeof(uint16_t) : sizeof length)) {
        return false;
    }
    length = le32toh(*(uint32_t *)memcpy(&length, array->block, array->size));
    if (length > NPY_BLOCK) {
        return run_fail(array->stream->run, ERROR_LIMIT,
                        "the header of the array '%s' is longer than the limit of %d bytes", array->name, NPY_BLOCK);
    }
    bool typed = false, shaped = false;
    Text key, value;
    for (Text rest = take_bytes(array, length) ? text_trim((Text){array->block, length}) : text_of("");
         python_dict_next(&rest, &key, &value);) {
        typed |= text_is(key, "descr") && parse_type(array, value);
        shaped |= text_is(key, "shape") && parse_shape(array, value);
    }
    array->size = 0;
    array->unread = array->count;
    return (typed && shaped) ||
           fail(array, typed ? "has more than one dimension" : "holds neither real numbers nor text");
}

bool npy_open(Input *input, const char *name, Npy *out) {
    char path[EXCERPT_SIZE];
    snprintf(path, sizeof path, "%s.npy", name);
    out->name = name;
    out->stream = stream_open_part(input, path);
    return out->stream ? read_header(out)
                       : run_fail(input->run, ERROR_MALFORMED,
                                  "the archive lacks %s; save the matrix with scipy.sparse.save_npz", path);
}

static const char *take_item(Npy *array) {
    if (array->at == array->size) {
        size_t items = MIN(array->unread, NPY_BLOCK / array->item_bytes);
        if (items ? !take_bytes(array, items * array->item_bytes) : !fail(array, "has too few items")) {
            return NULL;
        }
        array->unread -= items;
    }
    array->at += array->item_bytes;
    return array->block + array->at - array->item_bytes;
}

bool npy_next(Npy *array, double *value) {
    const char *item = array->kind == 'S' || array->kind == 'U' ? NULL : take_item(array);
    if (!item) {
        return fail(array, "holds no numbers");
    }
    size_t size = array->item_bytes;
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++) {
        bits = bits << 8 | (uint8_t)item[array->swapped ? i : size - 1 - i];
    }
    if (array->kind == 'f' && size == sizeof(float)) {
        float single;
        memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
        *value = single;
    } else if (array->kind == 'f') {
        memcpy(value, &bits, sizeof *value);
    } else {
        bool negative = array->kind == 'i' && item[array->swapped ? 0 : size - 1] & 0x80;
        *value = negative ? -(double)(~bits & (UINT64_MAX >> (64 - 8 * MAX(size, 1)))) - 1 : (double)bits;
    }
    return true;
}

bool npy_text(Npy *array, Excerpt *out) {
    const char *item = take_item(array);
    size_t size = 0;
    for (size_t i = 0; item && i < array->item_bytes && size + 1 < sizeof out->text; i++) {
        out->text[size] = item[i];
        size += is_letter(item[i]);
    }
    out->text[size] = '\0';
    return item != NULL;
}

bool npy_finish(Npy *array) {
    if (array->unread || array->at < array->size) {
        return fail(array, "has too many items");
    }
    size_t size = 0;
    return stream_read(array->stream, array->block, 1, &size) && (size == 0 || fail(array, "is longer than it says"));
}
