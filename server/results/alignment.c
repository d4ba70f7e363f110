#include "server/results/alignment.h"

#include "core/base/memory.h"
#include "core/base/scope.h"
#include "server/data/graph_bundle.h"
#include "server/results/change_arrays.h"

// A summary is sent with every description of its job. The table has every vertex of the rest.
enum { MOST_GROUPS_LISTED = 1000 };

#define LINEAGES(name, help) \
    { name, FIELD_INTEGER, help, .list_up_to = ANY_LENGTH }

const Field CHANGES_SUMMARY_MEMBERS[] = {
    {"new", FIELD_INTEGER, .help = "Vertices."},
    {"gone", .kind = FIELD_INTEGER},
    {"moved", FIELD_INTEGER, .help = "Those that went along in a split or a merge included."},
    LINEAGES("born", "New groups that did not split from one other."),
    LINEAGES("ended", "Earlier groups that did not merge into one other."),
    {"split", FIELD_OBJECT, .list_up_to = ANY_LENGTH,
     .members = FIELDS({"from", .kind = FIELD_INTEGER}, LINEAGES("to", "The first keeps the lineage."))},
    {"merged", FIELD_OBJECT, .list_up_to = ANY_LENGTH,
     .members = FIELDS({"to", .kind = FIELD_INTEGER}, LINEAGES("from", "The first keeps the lineage."))},
    {0},
};

static Bundle *earlier_graph(JobInputs *inputs) {
    return job_input(inputs, ALIGN_TO ".graph");
}

bool alignment_match(Run *run, JobInputs *inputs, VertexMatch *out) {
    Ids now, before;
    *out = (VertexMatch){0};
    return graph_load_ids(job_input(inputs, "graph"), &now) && graph_load_ids(earlier_graph(inputs), &before) &&
           match_vertices(run, &now, &before, out);
}

const uint32_t *alignment_lineages(Bundle *result) {
    return bundle_find(result, LINEAGE_ARRAY) ? bundle_load(result, LINEAGE_ARRAY, NULL) : NULL;
}

bool alignment_trace(Job *job, const VertexMatch *match, Grouping before, Grouping now, Lineage *out) {
    return lineage_trace(job->run, match, before, alignment_lineages(job_input(job->inputs, ALIGN_TO)), now, out);
}

// The list of the parts that make up the lineage `whole`, which is added to the events if it is not among them.
static json_t *parts_of(json_t *events, uint32_t whole, const char *whole_name, const char *parts_name) {
    for (size_t i = 0; i < json_array_size(events); i++) {
        if (json_get_integer(json_array_get(events, i), whole_name) == whole) {
            return json_object_get(json_array_get(events, i), parts_name);
        }
    }
    json_t *event = json_pack("{sI s[I]}", whole_name, (json_int_t)whole, parts_name, (json_int_t)whole);
    return json_array_append_new(events, event) == 0 ? json_object_get(event, parts_name) : NULL;
}

// Each top group without a counterpart goes into an event with its kin, or else among those that stand `alone`.
static void list_groups(const Generation *generation, json_t *alone, json_t *events, const char *whole_name,
                        const char *parts_name) {
    for (uint32_t i = 0, listed = 0; i < generation->count && listed < MOST_GROUPS_LISTED; i++) {
        const TracedGroup *group = &generation->groups[i];
        if (group->level == 1 && generation->counterpart[i] == UNGROUPED) {
            json_t *list = group->kin == UNGROUPED ? alone : parts_of(events, group->kin, whole_name, parts_name);
            json_array_append_new(list, json_integer(group->lineage));
            listed++;
        }
    }
}

static json_t *summarize(const Lineage *lineage, const Changes *changes) {
    json_t *born = json_array(), *ended = json_array(), *split = json_array(), *merged = json_array();
    list_groups(&lineage->now, born, split, "from", "to");
    list_groups(&lineage->before, ended, merged, "to", "from");
    return json_pack("{sI sI sI so so so so}", "new", (json_int_t)changes->tally[CHANGE_NEW], "gone",
                     (json_int_t)changes->tally[CHANGE_GONE], "moved", (json_int_t)changes->tally[CHANGE_MOVED], "born",
                     born, "ended", ended, "split", split, "merged", merged);
}

typedef struct {
    Ids ids;
    const uint32_t *vertices;
} SomeIds;

static Text id_at(void *context, uint32_t index) {
    const SomeIds *some = context;
    return strings_at(&some->ids.names, some->vertices[index]);
}

bool alignment_store(Job *job, const VertexMatch *match, const Lineage *lineage, Clarity clarity) {
    SCOPED(changes_free) Changes changes = {0};
    if (!changes_find(job->run, match, lineage, clarity, &changes)) {
        return false;
    }
    SomeIds gone = {.vertices = changes.gone};
    StoredChanges stored = {*lineage, changes.rows, changes.count, .gone_bytes = 0};
    if (graph_load_ids(earlier_graph(job->inputs), &gone.ids) &&
        strings_collect(job->run, changes.tally[CHANGE_GONE], id_at, &gone, &stored.gone)) {
        stored.gone_bytes = stored.gone.offsets[stored.gone.count];
        transfer_changes(&(Transfer){.sink = job->sink}, &stored);
        json_object_set_new(job->summary, "changes", summarize(lineage, &changes));
    }
    strings_free(&stored.gone);
    return run_ok(job->run);
}

// With a byte for each vertex's side.
static size_t ids_bytes(const Bundle *graph) {
    return bundle_rows(graph, "ids.offsets") * (sizeof(uint64_t) + 1) + bundle_rows(graph, "ids.bytes");
}

size_t alignment_memory(const Job *job, size_t earlier_groups, size_t groups) {
    const Bundle *earlier = earlier_graph(job->inputs);
    if (!earlier) {
        return 0;
    }
    Run dry = rehearsal_of(job->run);
    Ids now = {.names.count = (uint32_t)job->shape.vertices};
    Ids before = {.names.count = (uint32_t)bundle_rows(earlier, "ids.offsets") - 1};
    memory_alloc(&dry, 1, ids_bytes(job_input(job->inputs, "graph")) + ids_bytes(earlier));
    memory_alloc(&dry, earlier_groups + 1, sizeof(uint32_t)); // the earlier lineages
    VertexMatch match;
    Lineage lineage;
    match_vertices(&dry, &now, &before, &match);
    lineage_trace(&dry, &match, (Grouping){.count = (uint32_t)earlier_groups}, NULL,
                  (Grouping){.count = (uint32_t)groups}, &lineage);
    changes_find(&dry, &match, &lineage, (Clarity){0}, &(Changes){0});
    memory_alloc(&dry, 1, ids_bytes(earlier)); // if all are gone
    return rehearsal_peak(&dry);
}

bool alignment_verify(const Job *job, Transfer *check, uint32_t groups) {
    const json_t *summed = json_object_get(job->summary, "changes");
    if (!earlier_graph(job->inputs)) {
        return verify_that(check, !summed, "summary");
    }
    return changes_verify(check, job->shape.vertices, groups) &&
           verify_that(check,
                       json_is_object(summed) &&
                           json_get_integer(summed, "gone") == changes_measure(check->bundle).gone.count,
                       "summary");
}
