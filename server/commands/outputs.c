#include "server/commands/outputs.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "server/base/files.h"
#include "server/tables/encode.h"
#include "server/tables/gne_tables.h"
#include "server/tables/graph_tables.h"
#include "server/tables/roles_tables.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 20 };

static bool add_communities(Table *table, const char *name, Bundle *result) {
    (void)name;
    return table_of_communities(table, result);
}

static bool add_roles(Table *table, const char *name, Bundle *result) {
    (void)name;
    const RoleLevel *level = table_role_level(table, result, 0);
    return level && table_add_roles(table, level);
}

static bool add_role_links(Table *table, const char *name, Bundle *result) {
    (void)name;
    const RoleLevel *level = table_role_level(table, result, 0);
    return level && table_of_role_links(table, level);
}

typedef struct {
    const JobType *type;
    const char *name;
    bool of_vertices;
    bool (*add)(Table *table, const char *column, Bundle *result);
    const char *column;
} Output;

static const Output OUTPUTS[] = {
    {&GNE_JOB, "embedding", true, table_add_embedding, "vector"},
    {&GNE_JOB, "features", true, table_add_features, "vector"},
    {&GNE_JOB, "map", true, table_add_map, "vector"},
    {&GNE_JOB, "membership", true, table_add_path, "path"},
    {&GNE_JOB, "communities", false, add_communities, NULL},
    {&ROLES_JOB, "factors", true, table_add_factors, "vector"},
    {&ROLES_JOB, "roles", true, add_roles, NULL},
    {&ROLES_JOB, "role-links", false, add_role_links, NULL},
};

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

static void write_csv(Writing *writing, const Output *output, const Table *table) {
    Run *run = writing->run;
    Draft draft;
    if (!draft_open(run, writing->config->out, output->name, CSV_FORMAT.suffix, &draft)) {
        return;
    }
    Buffer text = {.run = run};
    Encoder encoder = {.format = &CSV_FORMAT, .table = table, .end = table->total, .raw = writing->config->raw};
    for (size_t done = 0; !encoder.finished && encode_some(&encoder, PIECE_BYTES, &text); done = encoder.next) {
        files_write(run, draft.file, text.data, text.size);
        text.size = 0;
        if (output->of_vertices) {
            size_t before = atomic_fetch_add(&writing->rows_written, encoder.next - done);
            run_progress(run, (double)before / (double)writing->rows);
        }
    }
    buffer_free(&text);
    draft_close(run, &draft);
}

// Opens a bundle that closes with the others in `open`, and lasts as long as the table.
static Bundle *open_bundle(Writing *writing, Table *table, Buffer *open, int64_t id) {
    Bundle *bundle = scratch_zeroed(&table->scratch, 1, sizeof *bundle);
    return bundle && buffer_append(open, &bundle, sizeof(Bundle *)) &&
                   inputs_open(writing->inputs, writing->run, id, bundle)
               ? bundle
               : NULL;
}

static bool add_attributes(Writing *writing, Table *table, Buffer *open) {
    const char *rest = writing->config->show;
    for (Text name; run_ok(writing->run) && text_next_field(&rest, ',', &name);) {
        char *copy = scratch_zeroed(&table->scratch, name.size + 1, 1);
        int64_t id = json_integer_value(json_object_getn(writing->inputs->attributes, name.data, name.size));
        Bundle *values = copy ? open_bundle(writing, table, open, id) : NULL;
        if (values) {
            table_add_attribute(table, memcpy(copy, name.data, name.size), values);
        }
    }
    return run_ok(writing->run);
}

static bool is_wanted(const Plan *plan, const Output *output) {
    return output->type == plan->type &&
           (!plan->type->has_result || plan->type->has_result(plan->params, output->name));
}

// A bundle serves one thread, so each table opens its own.
static void write_table(void *context, size_t begin, size_t end, unsigned slot) {
    (void)end;
    (void)slot;
    Writing *writing = context;
    const Output *output = &OUTPUTS[begin];
    if (!is_wanted(writing->plan, output)) {
        return;
    }
    Table table = table_new(writing->run);
    Buffer open = {.run = writing->run};
    Bundle *graph = open_bundle(writing, &table, &open, writing->plan->graph.bundle);
    Bundle *result = open_bundle(writing, &table, &open, writing->result);
    if (graph && result && (!output->of_vertices || table_of_vertices(&table, graph)) &&
        output->add(&table, output->column, result) &&
        (!output->of_vertices || add_attributes(writing, &table, &open))) {
        write_csv(writing, output, &table);
    }
    for (size_t i = 0; i < open.size / sizeof(Bundle *); i++) {
        bundle_close(((Bundle **)open.data)[i]);
    }
    buffer_free(&open);
    table_free(&table);
}

bool outputs_write_tables(Run *run, const Config *config, const Plan *plan, Inputs *inputs, int64_t result) {
    Writing writing = {.run = run, .config = config, .plan = plan, .inputs = inputs, .result = result};
    for (const Output *output = OUTPUTS; output < OUTPUTS + COUNT_OF(OUTPUTS); output++) {
        writing.rows += output->of_vertices && is_wanted(plan, output) ? plan->graph.shape.vertices : 0;
    }
    return parallel_for(run, COUNT_OF(OUTPUTS), 1, write_table, &writing);
}

bool outputs_write_summary(Run *run, const Config *config, const json_t *summary) {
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
