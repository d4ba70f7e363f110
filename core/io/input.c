// Every choice is tried before it is shown, and so are the choices of the question that it leads to. Those that end
// in a refusal are left out, and a chain of too many questions is shortened by asking two at once.
#include "core/io/input.h"

#include "core/base/excerpt.h"
#include "core/base/util.h"

enum { PREVIEW_CELLS = 64, MAX_QUESTIONS = 3, MAX_TRIALS = 400, TRIAL_BYTES = 64 << 20, ALL_TRIAL_BYTES = 512 << 20 };

void input_offer(Input *input, json_t *options, const char *label, ...) {
    va_list arguments;
    va_start(arguments, label);
    json_array_append_new(input->choices,
                          json_pack("{so so}", "label", json_vsprintf(label, arguments), "options", options));
    va_end(arguments);
}

void input_preview(Input *input, const Text *cells, size_t count) {
    if (json_array_size(input->preview) < PREVIEW_ROWS) {
        json_t *row = json_array();
        for (size_t i = 0; i < MIN(count, PREVIEW_CELLS); i++) {
            json_array_append_new(row, json_string(excerpt(cells[i]).text));
        }
        json_array_append_new(input->preview, row);
    }
}

static Input input_new(Run *run, int file, const ReadOptions *options) {
    return (Input){run, file, options, json_object(), json_array(), json_array(), 0};
}

static void input_free(Input *input) {
    json_decref(input->reading);
    json_decref(input->choices);
    json_decref(input->preview);
}

typedef struct {
    InputPass *pass;
    void *context;
    unsigned count;
    uint64_t bytes;
    Error first_refusal;
} Trials;

static unsigned keep_live_choices(Trials *trials, Input *asked);

static void append_combined(json_t *live, const json_t *choice, const json_t *further) {
    for (size_t i = 0; i < json_array_size(further); i++) {
        json_t *next = json_array_get(further, i);
        json_object_set_new(next, "label",
                            json_sprintf("%s. %s", json_string_value(json_object_get(choice, "label")),
                                         json_string_value(json_object_get(next, "label"))));
        json_array_append(live, next);
    }
}

// Adds the choice to `live` if it leads to a graph, or past what may be tried. Gives the questions that may follow.
static unsigned try_choice(Trials *trials, const Input *asked, json_t *choice, json_t *live) {
    if (trials->count++ >= MAX_TRIALS || trials->bytes >= ALL_TRIAL_BYTES) {
        json_array_append(live, choice);
        return 0;
    }
    ReadOptions options = *asked->options;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(choice, "options"), name, value) {
        read_options_set(&options, name, json_string_value(value));
    }
    options.max_bytes = options.max_bytes ? MIN(options.max_bytes, TRIAL_BYTES) : TRIAL_BYTES;
    Run run;
    run_init(&run, asked->run->pool, asked->run->budget);
    Input input = input_new(&run, asked->file, &options);
    ErrorKind end = trials->pass(&input, trials->context, false) ? ERROR_NONE : run.error.kind;
    trials->bytes += input.bytes;
    bool alive =
        end == ERROR_NONE || end == ERROR_MEMORY || (end == ERROR_TOO_LARGE && options.max_bytes == TRIAL_BYTES);
    unsigned further = 0;
    if (end == ERROR_AMBIGUOUS && strcmp(run.error.message, asked->run->error.message) != 0) {
        further = keep_live_choices(trials, &input);
    } else if (!alive && end != ERROR_AMBIGUOUS && trials->first_refusal.kind == ERROR_NONE) {
        trials->first_refusal = run.error;
    }
    if (further == MAX_QUESTIONS) {
        append_combined(live, choice, input.choices);
        further--;
    } else if (alive || further) {
        json_array_append(live, choice);
    }
    input_free(&input);
    return further;
}

// Gives the most questions that a user may meet, this one among them; 0 if no choice is left.
static unsigned keep_live_choices(Trials *trials, Input *asked) {
    json_t *live = json_array(), *given = read_options_json(asked->options);
    unsigned further = 0;
    for (size_t i = 0; i < json_array_size(asked->choices); i++) {
        json_t *choice = json_array_get(asked->choices, i), *options = json_object_get(choice, "options");
        json_object_update_missing(options, given);
        if (!json_equal(options, given)) {
            unsigned after = try_choice(trials, asked, choice, live);
            further = MAX(further, after);
        }
    }
    json_decref(given);
    json_decref(asked->choices);
    asked->choices = live;
    return json_array_size(live) ? further + 1 : 0;
}

bool input_read(Run *run, int file, const ReadOptions *options, InputPass *pass, void *context) {
    Input input = input_new(run, file, options);
    bool ok = pass(&input, context, true);
    if (!ok && run->error.kind == ERROR_AMBIGUOUS) {
        Trials trials = {.pass = pass, .context = context};
        if (keep_live_choices(&trials, &input) == 0) { // the file is at fault however it is read
            run->error.kind = ERROR_MALFORMED;
            run->error = trials.first_refusal.kind ? trials.first_refusal : run->error;
        } else if (options->question) {
            json_object_set(options->question, "choices", input.choices);
        }
    }
    if (options->question) {
        json_object_set(options->question, "preview", input.preview);
    }
    input_free(&input);
    return ok;
}
