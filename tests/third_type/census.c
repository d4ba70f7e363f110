// The smallest type of job that uses every kind of input. It counts each vertex's edges out.
#include "server/types/type.h"

#include "server/data/graph_bundle.h"

#include <math.h>

static const Field PARAMS[] = {
    {"scale", FIELD_NUMBER, "Multiplies each count.", "1.0", .above_low = true, .high = 100},
    {"only_with", FIELD_ATTRIBUTE, .help = "Vertices without a value count 0."},
    {"jobs", FIELD_JOB, "Their results are measured.", .choices = CHOICES("gne", "roles"), .list_up_to = ANY_LENGTH},
    {"beside", FIELD_GRAPH, .help = "Its vertices are counted."},
    {0},
};

static const Field SUMMARY[] = {{"job_bytes", .kind = FIELD_INTEGER}, {"vertices_beside", .kind = FIELD_INTEGER}, {0}};

static bool transfer_counts(Transfer *transfer, double **counts, size_t vertices) {
    return transfer_arrays(transfer, STORED({"counts", ROWS(*counts, vertices, 1), HOLDS_DOUBLES, 0, INFINITY}));
}

static size_t memory(const Job *job) {
    size_t bytes = job->shape.vertices * sizeof(double);
    for (size_t i = 0; i < json_object_size(job->inputs->ids); i++) {
        bytes += bundle_bytes(&job->inputs->bundles[i]);
    }
    return bytes;
}

static bool execute(Job *job) {
    Bundle *attribute = job_input(job->inputs, "only_with");
    Bundle *beside = job_input(job->inputs, "beside");
    Graph graph;
    Attribute values;
    Ids others = {0};
    if (!graph_load(job_input(job->inputs, "graph"), &graph) || (attribute && !attribute_load(attribute, &values)) ||
        (beside && !graph_load_ids(beside, &others))) {
        return false;
    }
    job_phase(job, "counting", 1);
    size_t job_bytes = 0;
    for (size_t i = 0; job_input(job->inputs, "jobs.%zu", i); i++) {
        job_bytes += bundle_bytes(job_input(job->inputs, "jobs.%zu", i));
    }
    double *counts = memory_zeroed(job->run, graph.edges.rows, sizeof *counts);
    for (uint32_t vertex = 0; counts && vertex < graph.edges.rows; vertex++) {
        if (!attribute || attribute_at(&values, vertex).size) {
            counts[vertex] = json_get_number(job->params, "scale") * (double)csr_degree(&graph.edges, vertex);
        }
    }
    job->summary =
        json_pack("{sI sI}", "job_bytes", (json_int_t)job_bytes, "vertices_beside", (json_int_t)others.names.count);
    bool ok = transfer_counts(&(Transfer){.sink = job->sink}, &counts, graph.edges.rows);
    memory_free(counts);
    return ok;
}

static bool verify(const Job *job, Transfer *check) {
    return transfer_counts(check, &(double *){NULL}, job->shape.vertices);
}

static Cell count_cell(const Column *column, Row row) {
    return DOUBLE_CELL(((const double *)column->context)[row.index]);
}

static bool add_counts(Subject *subject, const Field *columns) {
    double *counts = NULL;
    return transfer_counts(&(Transfer){.bundle = subject->result}, &counts, 0) &&
           table_add_fields(subject->table, columns, count_cell, counts);
}

static const Field COLUMNS[] = {{"edges_out", FIELD_NUMBER, .help = "Times `scale`."}, {0}};

static const Result COUNTS = {"counts",   RESULT_VERTICES, "Each vertex's edges out",
                              add_counts, COLUMNS,         .reach = REACH_SAVED};

static const Result VERTEX = {"vertex", RESULT_VERTEX, VERTEX_HELP, add_counts, COLUMNS, .title = "Vertex"};

const JobType CENSUS_JOB = {
    .name = "census",
    .params = PARAMS,
    .summary = SUMMARY,
    .costliest = "jobs",
    .phases = PHASES("counting"),
    .memory = memory,
    .execute = execute,
    .verify = verify,
    .results = RESULTS(&COUNTS, &VERTEX),
};
