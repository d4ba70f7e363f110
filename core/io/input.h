// One pass over a file, and the question that it may end in.
//
// A reader that finds two sensible readings offers each as a choice and fails with ERROR_AMBIGUOUS. It need not know
// whether a choice leads anywhere: input_read tries them.
#pragma once

#include "core/io/read.h"

enum { PREVIEW_ROWS = 8 };

typedef struct {
    Run *run;
    int file;
    const ReadOptions *options;
    json_t *reading;
    json_t *choices, *preview;
    uint64_t bytes; // that all layers have produced
} Input;

// Adds a choice, after the likelier ones. Owns `options`, an object of strings.
void input_offer(Input *input, json_t *options, const char *label, ...) __attribute__((format(printf, 3, 4)));

static inline json_t *one_option(const char *name, const char *value) {
    return json_pack("{ss}", name, value);
}

// Adds a row to the preview, unless that is full.
void input_preview(Input *input, const Text *cells, size_t count);

// Reads the whole input. With `keep`, it leaves its result in the context; without, it only tries.
typedef bool InputPass(Input *input, void *context, bool keep);

// Makes the pass, and fills options->question.
bool input_read(Run *run, int file, const ReadOptions *options, InputPass *pass, void *context);
