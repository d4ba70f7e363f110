// Roles jobs with "align_to", and their `changes`.
#include "core/base/random.h"
#include "tests/support/cluster.h"
#include "tests/support/samples.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GROUPS = 6, VERTICES = 300, MOVER = 4, NONE = -1 };

// Vertex v is in group v % GROUPS. Two such graphs have every edge in common that their groups allow.
typedef struct {
    int joined;      // this group is one with the next
    bool moved;      // MOVER is in the last group
    int first, last; // vertices
    const char *prefix;
} Planted;

static const Planted PLAIN = {NONE, .last = VERTICES - 1, .prefix = ""};

static int group_of(Planted planted, int vertex) {
    int group = planted.moved && vertex == MOVER ? GROUPS - 1 : vertex % GROUPS;
    return planted.joined != NONE && group == planted.joined + 1 ? planted.joined : group;
}

static void plant(Daemon *daemon, const char *name, Planted planted) {
    char *text = NULL, path[64];
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    fputs("source,target\n", file);
    for (int a = planted.first; a <= planted.last; a++) {
        for (int b = planted.first; b <= planted.last; b++) {
            int group = group_of(planted, a);
            double chance = group != group_of(planted, b) ? 0.003 : group == planted.joined ? 0.1 : 0.2;
            Random random = random_stream(a, b);
            if (a != b && random_uniform(&random) < chance) {
                fprintf(file, "%s%d,%s%d\n", planted.prefix, a, planted.prefix, b);
            }
        }
    }
    fclose(file);
    snprintf(path, sizeof path, "%s?directed=true", name);
    upload(daemon, path, text);
    free(text);
}

static long follow(Daemon *daemon, const char *graph, long earlier, const char *more) {
    char params[160];
    snprintf(params, sizeof params, "{\"align_to\": %ld%s}", earlier, more);
    return run_job(daemon, graph, "roles", params);
}

static json_t *summary_of(Daemon *daemon, long job) {
    return json_object_get(get_json(daemon, "/v1/jobs/%ld", job), "summary");
}

static json_t *changes_of(Daemon *daemon, long job) {
    return json_object_get(summary_of(daemon, job), "changes");
}

static json_int_t lineage_at(Daemon *daemon, long job, int vertex) {
    return json_get_integer(get_json(daemon, "/v1/jobs/%ld/vertex?id=%d", job, vertex), "lineage");
}

static size_t listed(const json_t *changes, const char *event) {
    return json_array_size(json_object_get(changes, event));
}

static int setup(void **state) {
    daemon_setup(state);
    plant(*state, "plain", PLAIN);
    return run_job(*state, "plain", "roles", "{}") != 1;
}

static void a_fresh_job_has_lineages_and_no_changes(void **state) {
    Daemon *daemon = *state;
    require(!changes_of(daemon, 1) && json_array_size(get_items(daemon, "/v1/jobs/1/changes")) == 0);
    assert_int_equal(json_get_integer(json_array_get(get_items(daemon, "/v1/jobs/1/roles?role=3"), 0), "lineage"), 3);
    require(!json_has(json_array_get(get_items(daemon, "/v1/jobs/1/roles?count=2"), 0), "lineage"));
}

static void an_unchanged_graph_changes_nothing(void **state) {
    Daemon *daemon = *state;
    long job = follow(daemon, "plain", 1, ", \"seed\": 9");
    assert_int_equal(json_array_size(get_items(daemon, "/v1/jobs/%ld/changes", job)), 0);
    for (const char *const *result =
             LIST("roles", "roles?count=9", "role-graph", "role-counts", "similar?id=7&fields=id");
         *result; result++) {
        require(
            json_equal(get_json(daemon, "/v1/jobs/1/%s", *result), get_json(daemon, "/v1/jobs/%ld/%s", job, *result)));
    }
}

static void one_vertex_moves_alone(void **state) {
    Daemon *daemon = *state;
    plant(daemon, "moved", (Planted){NONE, true, 0, VERTICES - 1, ""});
    long job = follow(daemon, "moved", 1, "");
    json_t *rows = get_items(daemon, "/v1/jobs/%ld/changes", job), *row = json_array_get(rows, 0);
    assert_int_equal(json_array_size(rows), 1);
    assert_string_equal(json_get_string(row, "id"), "4");
    assert_int_equal(json_get_integer(row, "from"), lineage_at(daemon, 1, MOVER));
    assert_int_equal(json_get_integer(row, "to"), lineage_at(daemon, 1, GROUPS - 1));
    require(json_get_number(row, "clarity") > 0.9 && !json_has(row, "event"));
}

// At first the newcomer has one edge each to two groups. Whichever it is put in, it then joins the other.
static void a_vertex_that_was_in_doubt_is_corrected(void **state) {
    Daemon *daemon = *state;
    plant(daemon, "doubt", PLAIN);
    expect(200, http_post(daemon, "source,target\n300,0\n300,1\n", "/v1/graphs/doubt/edges"));
    long earlier = run_job(daemon, "doubt", "roles", "{}");
    int other = lineage_at(daemon, earlier, VERTICES) == lineage_at(daemon, earlier, 0);
    char rows[256] = "source,target\n";
    for (int member = other + GROUPS; member < 9 * GROUPS; member += GROUPS) {
        size_t used = strlen(rows);
        snprintf(rows + used, sizeof rows - used, "%d,%d\n", VERTICES, member);
    }
    expect(200, http_post(daemon, rows, "/v1/graphs/doubt/edges"));
    long job = follow(daemon, "doubt", earlier, "");
    assert_string_equal(expect(200, http_get(daemon, "/v1/jobs/%ld/changes.csv?fields=id,change,event", job))->body,
                        "id,change,event\n300,moved,correction\n");
}

static void finds_a_split_a_merge_and_a_move_at_once(void **state) {
    Daemon *daemon = *state;
    plant(daemon, "before", (Planted){0, false, 0, VERTICES - 1, ""});
    plant(daemon, "after", (Planted){2, true, 0, VERTICES - 1, ""});
    long earlier = run_job(daemon, "before", "roles", "{}"), job = follow(daemon, "after", earlier, "");
    json_t *changes = changes_of(daemon, job);
    require(listed(changes, "split") == 1 && listed(changes, "merged") == 1);
    require(listed(changes, "born") == 0 && listed(changes, "ended") == 0);
    json_t *split = json_array_get(json_object_get(changes, "split"), 0);
    assert_int_equal(json_get_integer(split, "from"), lineage_at(daemon, earlier, 0));
    assert_int_equal(json_integer_value(json_array_get(json_object_get(split, "to"), 1)), GROUPS - 1);
    assert_int_equal(json_get_integer(json_array_get(json_object_get(changes, "merged"), 0), "to"),
                     lineage_at(daemon, job, 3));
    json_t *rows = get_items(daemon, "/v1/jobs/%ld/changes?change=moved", job);
    assert_int_equal(json_array_size(rows), 2 * VERTICES / GROUPS + 1);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        long vertex = strtol(json_get_string(row, "id"), NULL, 10);
        assert_string_equal(json_has(row, "event") ? json_get_string(row, "event") : "", vertex == MOVER ? ""
                                                                                         : vertex % GROUPS < 2
                                                                                             ? "split"
                                                                                             : "merge");
        require(i == 0 || json_get_number(row, "clarity") <= json_get_number(json_array_get(rows, i - 1), "clarity"));
    }
}

static void gone_ids_outlive_the_earlier_graph(void **state) {
    Daemon *daemon = *state;
    plant(daemon, "old", (Planted){NONE, false, 0, VERTICES - 2, ""});
    plant(daemon, "new", (Planted){NONE, false, 1, VERTICES - 1, ""});
    long earlier = run_job(daemon, "old", "roles", "{}"), job = follow(daemon, "new", earlier, "");
    char due[128];
    snprintf(due, sizeof due, "id,change,from,to,clarity,event\n299,new,,%d,,\n0,gone,%d,,,\n",
             (int)lineage_at(daemon, earlier, GROUPS - 1), (int)lineage_at(daemon, earlier, 0));
    expect(204, http_delete(daemon, "/v1/graphs/old?cascade=true"));
    assert_string_equal(expect(200, http_get(daemon, "/v1/jobs/%ld/changes.csv", job))->body, due);
}

// Its edges are under 5% of the graph's, and touch no earlier role.
static void a_small_ring_of_newcomers_is_born(void **state) {
    Daemon *daemon = *state;
    enum { RING = 12 };
    plant(daemon, "ringed", PLAIN);
    char rows[RING * RING * 10] = "source,target\n";
    for (int pair = 0; pair < RING * RING; pair++) {
        size_t used = strlen(rows);
        snprintf(rows + used, sizeof rows - used, "%d,%d\n", VERTICES + pair / RING, VERTICES + pair % RING);
    }
    expect(200, http_post(daemon, rows, "/v1/graphs/ringed/edges"));
    long job = follow(daemon, "ringed", 1, "");
    require(listed(changes_of(daemon, job), "born") == 1 && json_get_integer(changes_of(daemon, job), "moved") == 0);
    assert_int_equal(lineage_at(daemon, job, VERTICES), GROUPS);
}

static void other_parameters_are_obeyed(void **state) {
    Daemon *daemon = *state;
    long fewer = follow(daemon, "plain", 1, ", \"roles\": 3, \"rank\": 4, \"directed\": false");
    assert_int_equal(json_get_integer(summary_of(daemon, fewer), "roles"), 3);
    assert_int_equal(json_get_integer(summary_of(daemon, fewer), "rank"), 4);
    json_t *again = summary_of(daemon, follow(daemon, "plain", fewer, ""));
    assert_int_equal(json_get_integer(again, "roles"), GROUPS);
    assert_int_equal(json_get_integer(again, "rank"), GROUPS);
}

static void a_chain_may_start_from_nothing_and_lose_every_id(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "bare?directed=true", "{\"nodes\": [{\"id\": 0}, {\"id\": 1}], \"links\": []}");
    plant(daemon, "tiny", (Planted){NONE, false, 0, 30, ""});
    plant(daemon, "renamed", (Planted){NONE, false, 0, VERTICES - 1, "v"});
    long job = follow(daemon, "plain", follow(daemon, "tiny", run_job(daemon, "bare", "roles", "{}"), ""), "");
    assert_int_equal(json_get_integer(summary_of(daemon, job), "roles"), GROUPS);
    job = follow(daemon, "renamed", job, "");
    json_t *changes = changes_of(daemon, job);
    require(json_get_integer(changes, "new") == VERTICES && json_get_integer(changes, "gone") == VERTICES);
    require(listed(changes, "born") == GROUPS && listed(changes, "ended") == GROUPS);
    assert_int_equal(listed(changes_of(daemon, follow(daemon, "bare", job, "")), "ended"), GROUPS);
}

static void a_job_of_format_1_can_be_followed(void **state) {
    (void)state;
    Daemon *daemon = start_on_format_1();
    long job = follow(daemon, "named", 2, ", \"roles\": 2");
    require(json_equal(get_json(daemon, "/v1/jobs/2/roles?fields=id,lineage"),
                       get_json(daemon, "/v1/jobs/%ld/roles?fields=id,lineage", job)));
    require(json_has(json_array_get(get_items(daemon, "/v1/jobs/%ld/role-counts", job), 1), "stability"));
    daemon_free(daemon);
}

static void a_worker_follows_too(void **state) {
    (void)state;
    Cluster *cluster = cluster_start(NULL);
    cluster_launch_worker(cluster, 0, NULL);
    upload(cluster->daemon, "old?directed=true", "a,b\na,c\nd,b\nd,c\n");
    upload(cluster->daemon, "new?directed=true", "a,b\na,c\ne,b\ne,c\n");
    long job = follow(cluster->daemon, "new", run_job(cluster->daemon, "old", "roles", "{}"), "");
    assert_string_equal(expect(200, http_get(cluster->daemon, "/v1/jobs/%ld/changes.csv?fields=id,change", job))->body,
                        "id,change\ne,new\nd,gone\n");
    cluster_free(cluster);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fresh_job_has_lineages_and_no_changes),
        cmocka_unit_test(an_unchanged_graph_changes_nothing),
        cmocka_unit_test(one_vertex_moves_alone),
        cmocka_unit_test(a_vertex_that_was_in_doubt_is_corrected),
        cmocka_unit_test(finds_a_split_a_merge_and_a_move_at_once),
        cmocka_unit_test(gone_ids_outlive_the_earlier_graph),
        cmocka_unit_test(a_small_ring_of_newcomers_is_born),
        cmocka_unit_test(other_parameters_are_obeyed),
        cmocka_unit_test(a_chain_may_start_from_nothing_and_lose_every_id),
        cmocka_unit_test(a_job_of_format_1_can_be_followed),
        cmocka_unit_test(a_worker_follows_too),
    };
    return cmocka_run_group_tests(tests, setup, daemon_teardown);
}
