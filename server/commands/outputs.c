#include "server/commands/outputs.h"

#include "core/base/parallel.h"
#include "server/base/files.h"
#include "server/commands/run_state.h"
#include "server/results/changes.h"
#include "server/tables/encode.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 20 };

#define SUMMARY "summary.json"
#define DRAFT ".partial"

static bool path_of(Run *run, const char *folder, const char *name, const char *suffix, char out[PATH_MAX]) {
    return snprintf(out, PATH_MAX, "%s/%s%s", folder, name, suffix) < PATH_MAX ||
           run_fail(run, ERROR_INVALID, "the path %.200s is too long", folder);
}

static int draft_open(Run *run, const char *folder, const char *name, const char *suffix) {
    char path[PATH_MAX];
    int file =
        path_of(run, folder, name, suffix, path) ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : -1;
    if (file < 0) {
        run_record(run, ERROR_IO, 0, "cannot write %s: %m", path);
    }
    return file;
}

static void draft_close(Run *run, int file) {
    if (file >= 0 && close(file) != 0) {
        run_fail_errno(run, "write to the disk");
    }
}

typedef struct {
    Run *run;
    const Config *config;
    const Plan *plan;
    Inputs *inputs;
    int64_t result;
    atomic_size_t rows_written;
    size_t rows; // in the tables of vertices
} Writing;

static bool is_saved(const Config *config, const Plan *plan, const Result *result) {
    return job_type_offers(plan->type, plan->params, result, REACH_SAVED) ||
           (config->align_to && strcmp(result->name, CHANGES.name) == 0);
}

static void write_csv(Writing *writing, const Result *result, const Table *table) {
    Run *run = writing->run;
    int file = draft_open(run, writing->config->out, result->name, ".csv" DRAFT);
    SCOPED(buffer_free) Buffer text = {.run = run};
    Encoder encoder = {.format = &CSV_FORMAT, .table = table, .end = table->total, .raw = writing->config->raw};
    for (size_t done = 0; !encoder.finished && encode_some(&encoder, PIECE_BYTES, &text); done = encoder.next) {
        files_write(run, file, text.data, text.size);
        text.size = 0;
        if (result->kind != RESULT_TABLE) {
            size_t before = atomic_fetch_add(&writing->rows_written, encoder.next - done);
            run_progress(run, (double)before / (double)writing->rows);
        }
    }
    draft_close(run, file);
}

// A bundle serves one thread, so each table has a subject of its own.
static void write_table(void *context, size_t begin, size_t end, unsigned slot) {
    (void)end;
    (void)slot;
    Writing *writing = context;
    const Plan *plan = writing->plan;
    const Result *result = plan->type->results[begin];
    if (!is_saved(writing->config, plan, result)) {
        return;
    }
    SCOPED(owner_free) Owner owner = {.run = writing->run};
    SCOPED(table_free) Table table = table_new(writing->run);
    Subject subject = {writing->run,
                       &owner,
                       .open = inputs_open,
                       .source = writing->inputs,
                       .attributes = writing->inputs->attributes,
                       .type = plan->type,
                       .table = &table};
    subject.result = subject_bundle(&subject, writing->result);
    json_t *query = owner_keep(&owner, json_pack("{ss*}", ATTRIBUTES_GROUP, writing->config->show));
    if (subject.result && subject_open_graph(&subject, plan->graph.bundle) &&
        result_read(result, &subject, query, NULL) && result_make(result, &subject)) {
        write_csv(writing, result, &table);
    }
}

static bool write_summary(Run *run, const Config *config, const json_t *summary) {
    int file = draft_open(run, config->out, SUMMARY, DRAFT);
    char *text = json_dumps(summary, JSON_INDENT(2));
    (void)(text ? files_write(run, file, text, strlen(text)) && files_write(run, file, "\n", 1) : run_fail_memory(run));
    free(text);
    draft_close(run, file);
    return run_ok(run);
}

static bool write_state(const Writing *writing) {
    Run *run = writing->run;
    if (writing->config->align_to) {
        int file = draft_open(run, writing->config->out, writing->plan->type->name, RUN_STATE_SUFFIX DRAFT);
        (void)(run_ok(run) && run_state_write(run, file, writing->plan, writing->inputs, writing->result));
        draft_close(run, file);
    }
    return run_ok(run);
}

typedef enum { REMOVE_EARLIER, PUBLISH_DRAFT, REMOVE_DRAFT } Step;

static void settle(Run *run, const char *folder, const char *name, const char *suffix, Step step) {
    char path[PATH_MAX];
    char draft[PATH_MAX + sizeof DRAFT];
    if (!path_of(run, folder, name, suffix, path)) {
        return;
    }
    snprintf(draft, sizeof draft, "%s" DRAFT, path);
    if (step == REMOVE_DRAFT) {
        unlink(draft);
    } else if (run_ok(run) &&
               (step == PUBLISH_DRAFT ? rename(draft, path) != 0 : unlink(path) != 0 && errno != ENOENT)) {
        run_record(run, ERROR_IO, 0, "cannot replace %s: %m", path);
    }
}

// The summary goes first and comes last, so wherever there is one, the tables beside it are of its run. The earlier
// state stays until then, so that a run that is killed can be repeated.
static void settle_all(Run *run, const Config *config, const Plan *plan, Step step) {
    if (step != PUBLISH_DRAFT) {
        settle(run, config->out, SUMMARY, "", step);
    }
    for (const Result *const *result = plan->type->results; *result; result++) {
        if (is_saved(config, plan, *result)) {
            settle(run, config->out, (*result)->name, ".csv", step);
        }
    }
    if (step == PUBLISH_DRAFT) {
        settle(run, config->out, SUMMARY, "", step);
    }
    if (config->align_to && step != REMOVE_EARLIER) {
        settle(run, config->out, plan->type->name, RUN_STATE_SUFFIX, step);
    }
}

bool outputs_write(Run *run, const Config *config, const Plan *plan, Inputs *inputs, int64_t result,
                   const json_t *summary) {
    Writing writing = {.run = run, .config = config, .plan = plan, .inputs = inputs, .result = result};
    size_t count = 0;
    for (const Result *const *each = plan->type->results; *each; each++, count++) {
        writing.rows += (*each)->kind != RESULT_TABLE && is_saved(config, plan, *each) ? plan->graph.shape.vertices : 0;
    }
    if (parallel_for(run, count, 1, write_table, &writing) && write_summary(run, config, summary) &&
        write_state(&writing)) {
        settle_all(run, config, plan, REMOVE_EARLIER);
        settle_all(run, config, plan, PUBLISH_DRAFT);
    }
    if (!run_ok(run)) {
        settle_all(run, config, plan, REMOVE_DRAFT);
    }
    return run_ok(run);
}
