#include "server/data/transfer.h"

#include <math.h>
#include <utf8proc.h>

static const double SQUARED_LENGTH_TOLERANCE = 1e-3;

static bool row_is_sound(const Stored *stored, const void *values, size_t row) {
    const float *floats = values;
    const double *doubles = values;
    size_t width = stored->row_bytes / (stored->holds == HOLDS_DOUBLES ? sizeof *doubles : sizeof *floats);
    if (stored->holds == HOLDS_DIRECTIONS) {
        float squared = 0;
#pragma omp simd reduction(+ : squared)
        for (size_t i = 0; i < width; i++) {
            squared += floats[i] * floats[i];
        }
        return row < stored->zero_rows ? squared == 0 : fabsf(squared - 1) <= SQUARED_LENGTH_TOLERANCE;
    }
    bool ok = true;
    for (size_t i = 0; i < width; i++) {
        double value = stored->holds == HOLDS_DOUBLES ? doubles[i] : floats[i];
        ok &= value >= stored->low && value <= stored->high;
    }
    return ok;
}

// Holds one chunk at a time, so a small daemon can check a large worker's result.
static bool check_array(Transfer *check, const Stored *stored) {
    Bundle *bundle = check->bundle;
    SCOPED(cursor_close) Cursor cursor = {.bundle = bundle, .array = bundle_find(bundle, stored->name)};
    if (!cursor.array || cursor.array->rows != stored->rows || cursor.array->row_bytes != stored->row_bytes) {
        return run_fail(bundle->run, ERROR_MALFORMED, "the result lacks %s as %zu rows of %zu bytes", stored->name,
                        stored->rows, stored->row_bytes);
    }
    check->checked |= 1U << (cursor.array - bundle->directory.arrays);
    bool ok = true;
    for (size_t row = 0; ok && stored->holds != HOLDS_ANYTHING && row < stored->rows; row++) {
        const void *values = cursor_row(&cursor, row);
        ok = values && run_ok(bundle->run) && verify_that(check, row_is_sound(stored, values, row), stored->name);
    }
    return ok;
}

static bool transfer_array(Transfer *transfer, const Stored *stored) {
    void *data = NULL;
    if (transfer->sink) {
        memcpy(&data, stored->pointer, sizeof data);
        RowSource source = stored->source ? *stored->source : (RowSource){.whole = data};
        return sink_stream(transfer->sink, stored->name, source, stored->rows, stored->row_bytes);
    }
    if (transfer->checking) {
        return check_array(transfer, stored);
    }
    if (stored->large || (stored->added && !bundle_find(transfer->bundle, stored->name))) {
        return true;
    }
    data = bundle_load(transfer->bundle, stored->name, NULL);
    memcpy(stored->pointer, &data, sizeof data);
    return data != NULL;
}

bool transfer_arrays(Transfer *transfer, const Stored *arrays) {
    while (arrays->name && (arrays->absent || transfer_array(transfer, arrays))) {
        arrays++;
    }
    return !arrays->name;
}

static bool is_utf8(Text text) {
    utf8proc_ssize_t size = 0;
    for (size_t i = 0; i < text.size && size >= 0; i += (size_t)size) {
        size = utf8proc_iterate((const uint8_t *)text.data + i, (utf8proc_ssize_t)(text.size - i), &(int32_t){0});
    }
    return size >= 0;
}

bool strings_are_sound(const Strings *strings, size_t bytes) {
    bool ok = strings->offsets[0] == 0 && strings->offsets[strings->count] == bytes;
    for (size_t i = 0; ok && i < strings->count; i++) {
        ok = strings->offsets[i] <= strings->offsets[i + 1] && strings->offsets[i + 1] <= bytes &&
             is_utf8(strings_at(strings, i));
    }
    return ok;
}

bool verify_nothing_else(const Transfer *check) {
    return (size_t)__builtin_popcount(check->checked) == check->bundle->directory.count ||
           run_fail(check->bundle->run, ERROR_MALFORMED, "the result has an array that this job does not make");
}
