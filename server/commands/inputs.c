#include "server/commands/inputs.h"

#include "server/base/files.h"
#include "server/base/machine.h"
#include "server/data/graph_bundle.h"
#include "server/data/read_options.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

int64_t inputs_add(Inputs *inputs, const char *folder, FileSink *out) {
    Run *run = inputs->files.run;
    int file = buffer_reserve(&inputs->files, sizeof file) ? files_nameless(run, folder) : -1;
    *out = file_sink(run, file);
    return file >= 0 && buffer_append(&inputs->files, &file, sizeof file) ? (int64_t)(inputs->files.size / sizeof file)
                                                                          : 0;
}

int inputs_file(const Inputs *inputs, int64_t id) {
    return ((const int *)inputs->files.data)[id - 1];
}

bool inputs_open(void *source, Run *run, int64_t id, Bundle *out) {
    return file_bundle_open(run, inputs_file(source, id), out);
}

void inputs_free(Inputs *inputs) {
    for (size_t i = 0; i < inputs->files.size / sizeof(int); i++) {
        close(((const int *)inputs->files.data)[i]);
    }
    buffer_free(&inputs->files);
    json_decref(inputs->attributes);
    json_decref(inputs->graph);
}

// The readers take a second look, which a pipe does not allow. Closes `pipe`.
static int spool(Run *run, int pipe, const char *folder) {
    char piece[1 << 16];
    int file = files_nameless(run, folder);
    for (ssize_t size = 0; run_ok(run) && (size = read(pipe, piece, sizeof piece)) != 0;) {
        (void)(size < 0 ? run_fail_errno(run, "read it") : files_write(run, file, piece, (size_t)size));
    }
    close(pipe);
    lseek(file, 0, SEEK_SET);
    return file;
}

// Check the run, and close what this returns either way.
static int open_file(Run *run, const char *path, const char *folder) {
    struct stat status;
    int file = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || fstat(file, &status) != 0) {
        run_fail_errno(run, "open it");
        return file;
    }
    return S_ISREG(status.st_mode) ? file : spool(run, file, folder);
}

// There are two files, so a fault in one says which.
static bool close_file(Run *run, int file, const char *path) {
    if (file >= 0) {
        close(file);
    }
    if (!run_ok(run)) {
        Error error = run->error;
        char line[32] = "";
        if (error.line) {
            snprintf(line, sizeof line, ", line %llu", (unsigned long long)error.line);
        }
        run->error.line = 0;
        snprintf(run->error.message, sizeof error.message, "%.200s%s: %.780s", path, line, error.message);
    }
    return run_ok(run);
}

// Only the columns that the job or the tables name take a file; each needs a descriptor, and there may be thousands.
// Without `wanted`, all do.
static bool keep_attributes(Inputs *inputs, const char *folder, const Attributes *attributes, const json_t *wanted) {
    for (size_t i = 0; i < attributes->count; i++) {
        const Attribute *column = &attributes->columns[i];
        FileSink sink;
        int64_t id = !wanted || json_object_get(wanted, column->name) ? inputs_add(inputs, folder, &sink) : 0;
        if (id && attribute_write(&sink.sink, column)) {
            file_sink_finish(&sink);
        }
        json_object_set_new(inputs->attributes, column->name, json_integer(id));
    }
    return run_ok(inputs->files.run);
}

static bool read_table(Run *run, const Config *config, const Ids *ids, const json_t *wanted, Inputs *inputs) {
    ReadAttributes read = {0};
    int file = open_file(run, config->attributes, config->out);
    if (run_ok(run)) {
        ReadOptions options = read_options_of(config->table_reading, 0, config->table_question);
        read_attributes(run, file, &options, ids, &read);
    }
    bool ok =
        close_file(run, file, config->attributes) && keep_attributes(inputs, config->out, &read.attributes, wanted);
    json_object_set_new(inputs->graph, "attribute_table",
                        json_pack("{sI sI sO*}", "matched", (json_int_t)read.matched, "unknown_ids",
                                  (json_int_t)read.unknown, "reading", read.reading));
    read_attributes_free(&read);
    return ok;
}

// A set of names, as an object.
static json_t *wanted_attributes(const Config *config, const Plan *plan) {
    json_t *wanted = json_object();
    const char *rest = config->show;
    for (Text name; text_next_field(&rest, ',', &name);) {
        json_object_setn_new_nocheck(wanted, name.data, name.size, json_true());
    }
    for (const Field *param = plan->type->params; param->name; param++) {
        const json_t *names = param->kind == FIELD_ATTRIBUTE ? json_object_get(plan->params, param->name) : NULL;
        for (size_t i = 0; i < json_array_size(names) + json_is_string(names); i++) {
            json_object_set_new(wanted, json_string_value(param->list_up_to ? json_array_get(names, i) : names),
                                json_true());
        }
    }
    return wanted;
}

static bool check_attributes(Run *run, const Inputs *inputs, json_t *wanted) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(wanted, name, value) {
        if (!json_object_get(inputs->attributes, name)) {
            return run_fail(run, ERROR_INVALID, "the graph has no attribute \"%.200s\"; --attributes FILE adds some",
                            name);
        }
    }
    return true;
}

static bool keep_graph(Run *run, const Config *config, const ReadGraph *read, Plan *plan, Inputs *inputs) {
    FileSink sink;
    GraphShape *shape = &plan->graph.shape;
    plan->graph.bundle = inputs_add(inputs, config->out, &sink);
    if (!plan->graph.bundle || !graph_measure(run, &read->graph, shape)) {
        return false;
    }
    inputs->graph = shape_json(shape);
    json_object_set(inputs->graph, "reading", read->reading);
    return graph_write(&sink.sink, &read->graph) && file_sink_finish(&sink);
}

bool inputs_read(Run *run, const Config *config, Plan *plan, Inputs *out) {
    *out = (Inputs){.files = {.run = run}, .attributes = json_object()};
    machine_allow_most_files();
    ReadGraph read = {0};
    json_t *wanted = wanted_attributes(config, plan);
    const char *others = plan->type->other_attributes;
    const json_t *kept = others && !json_has(plan->params, others) ? NULL : wanted;
    int file = open_file(run, config->file, config->out);
    if (run_ok(run)) {
        ReadOptions options = read_options_of(config->reading, 0, config->question);
        read_graph(run, file, &options, &read);
    }
    bool ok = close_file(run, file, config->file) && keep_graph(run, config, &read, plan, out) &&
              keep_attributes(out, config->out, &read.attributes, kept) &&
              (!config->attributes || read_table(run, config, &read.graph.ids, kept, out)) &&
              check_attributes(run, out, wanted);
    read_graph_free(&read);
    json_decref(wanted);
    return ok;
}
