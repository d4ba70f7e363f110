#include "server/commands/outputs.h"

#include "core/base/parallel.h"
#include "server/base/files.h"
#include "server/tables/encode.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 20 };

typedef struct {
    int file;
    char path[PATH_MAX], partial[PATH_MAX];
} Draft;

static bool draft_open(Run *run, const char *folder, const char *name, const char *suffix, Draft *out) {
    char whole[64];
    char partial[sizeof whole + 16];
    snprintf(whole, sizeof whole, "%s%s", name, suffix);
    snprintf(partial, sizeof partial, "%s.partial", whole);
    if (!files_join(run, out->path, folder, whole) || !files_join(run, out->partial, folder, partial)) {
        return false;
    }
    out->file = open(out->partial, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return out->file >= 0 || run_fail(run, ERROR_IO, "cannot write %s: %m", out->partial);
}

static bool draft_close(Run *run, const Draft *draft) {
    if (close(draft->file) != 0 || (run_ok(run) && rename(draft->partial, draft->path) != 0)) {
        run_record(run, ERROR_IO, 0, "cannot write %s: %m", draft->path);
    }
    if (!run_ok(run)) {
        unlink(draft->partial);
    }
    return run_ok(run);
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

static bool is_saved(const Plan *plan, const Result *result) {
    return job_type_offers(plan->type, plan->params, result, REACH_SAVED);
}

static void write_csv(Writing *writing, const Result *result, const Table *table) {
    Run *run = writing->run;
    Draft draft;
    if (!draft_open(run, writing->config->out, result->name, CSV_FORMAT.suffix, &draft)) {
        return;
    }
    Buffer text = {.run = run};
    Encoder encoder = {.format = &CSV_FORMAT, .table = table, .end = table->total, .raw = writing->config->raw};
    for (size_t done = 0; !encoder.finished && encode_some(&encoder, PIECE_BYTES, &text); done = encoder.next) {
        files_write(run, draft.file, text.data, text.size);
        text.size = 0;
        if (result->kind != RESULT_TABLE) {
            size_t before = atomic_fetch_add(&writing->rows_written, encoder.next - done);
            run_progress(run, (double)before / (double)writing->rows);
        }
    }
    buffer_free(&text);
    draft_close(run, &draft);
}

// A bundle serves one thread, so each table has a subject of its own.
static void write_table(void *context, size_t begin, size_t end, unsigned slot) {
    (void)end;
    (void)slot;
    Writing *writing = context;
    const Plan *plan = writing->plan;
    const Result *result = plan->type->results[begin];
    if (!is_saved(plan, result)) {
        return;
    }
    Owner owner = {.run = writing->run};
    Table table = table_new(writing->run);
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
    table_free(&table);
    owner_free(&owner);
}

static bool write_summary(Run *run, const Config *config, const json_t *summary) {
    Draft draft;
    if (!draft_open(run, config->out, "summary", ".json", &draft)) {
        return false;
    }
    char *text = json_dumps(summary, JSON_INDENT(2));
    (void)(text ? files_write(run, draft.file, text, strlen(text)) && files_write(run, draft.file, "\n", 1)
                : run_fail(run, ERROR_MEMORY, "the machine is out of memory"));
    free(text);
    return draft_close(run, &draft);
}

bool outputs_write(Run *run, const Config *config, const Plan *plan, Inputs *inputs, int64_t result,
                   const json_t *summary) {
    Writing writing = {.run = run, .config = config, .plan = plan, .inputs = inputs, .result = result};
    size_t count = 0;
    for (const Result *const *each = plan->type->results; *each; each++, count++) {
        writing.rows += (*each)->kind != RESULT_TABLE && is_saved(plan, *each) ? plan->graph.shape.vertices : 0;
    }
    return parallel_for(run, count, 1, write_table, &writing) && write_summary(run, config, summary);
}
