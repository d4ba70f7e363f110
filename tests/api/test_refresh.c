// A nightly refresh, with the documented script and without a server; and kills in the middle of one.
#include "core/base/random.h"
#include "tests/support/samples.h"

#include <stdlib.h>

#define MODEL "{\"model\": \"hierarchical\", \"vertices\": 200, \"branching\": [4], \"degree\": 8}"

// Leaves the graph "g" as the file all.csv, and two more rows in day-2.csv.
static Daemon *start_with_files(void) {
    Daemon *daemon = daemon_start(NULL);
    generate(daemon, "source", MODEL);
    upload(daemon, "g?directed=false", expect(200, http_get(daemon, "/v1/graphs/source/edges.csv"))->body);
    expect(0, shell(daemon,
                    "cd %s && curl -sf --noproxy '*' -o all.csv %s/v1/graphs/g/edges.csv && : >day-1.csv &&"
                    " printf '1,new,1\\n2,new,1\\n' >day-2.csv",
                    daemon->folder, daemon->url));
    return daemon;
}

static const char *refresh(Daemon *daemon, const char *file) {
    return expect(0, shell(daemon, "no_proxy='*' ORRERY_SERVER=%s docs/examples/refresh.sh g %s/%s 2>/dev/null",
                           daemon->url, daemon->folder, file))
        ->body;
}

static const Reply *run(Daemon *daemon, const char *arguments) {
    return shell(daemon, "cd %s && %s run all.csv --type gne --directed false %s 2>&1", daemon->folder,
                 daemon_program(), arguments);
}

static void the_script_and_the_command_follow_a_graph_alike(void **state) {
    (void)state;
    Daemon *daemon = start_with_files();
    assert_null(strstr(refresh(daemon, "day-1.csv"), "new"));
    const char *changes = refresh(daemon, "day-2.csv");
    assert_non_null(strstr(changes, "\nnew,new,"));
    assert_string_equal(refresh(daemon, "day-2.csv"), changes);
    assert_string_equal(http_get(daemon, "/v1/jobs.csv?fields=id,version")->body, "id,version\n1,1\n2,2\n");

    expect(0, run(daemon, "--out first --align-to latest"));
    expect(0, shell(daemon, "cd %s && cat day-2.csv >>all.csv", daemon->folder));
    expect(0, run(daemon, "--out second --align-to first"));
    expect(0, run(daemon, "--out first --align-to latest"));
    for (const char *const *table = LIST("changes", "features", "map", "communities"); *table; table++) {
        const char *served = expect(200, http_get(daemon, "/v1/jobs/2/%s.csv", *table))->body;
        assert_string_equal(shell(daemon, "cat %s/first/%s.csv", daemon->folder, *table)->body, served);
        assert_string_equal(shell(daemon, "cat %s/second/%s.csv", daemon->folder, *table)->body, served);
    }

    assert_non_null(strstr(expect(1, run(daemon, "--out third --align-to third"))->body, "start the chain"));
    assert_non_null(strstr(expect(1, run(daemon, "--out third --align-to first --dimensions 3"))->body, "dimensions"));
    shell(daemon, "truncate -s -1 %s/first/gne.state", daemon->folder);
    assert_non_null(strstr(expect(1, run(daemon, "--out first --align-to latest"))->body, "damaged"));
    daemon_free(daemon);
}

// Step N gives the graph the vertex "stepN": an odd one by adding a row, an even one by replacing all the rows.
static const char STEPS[] =
    "while cp base.csv next.csv && seq -f 0,step%g,1 $step >>next.csv && if [ $((step % 2)) = 1 ];"
    " then curl -sf --noproxy '*' -H \"Idempotency-Key: $step\" -d 0,step$step,1 $url/edges;"
    " else curl -sf --noproxy '*' -T next.csv \"$url?replace=true&directed=false\"; fi >/dev/null;"
    " do echo $step >acknowledged; [ $step = $last ] && break; step=$((step + 1)); done";

static long acknowledged(Daemon *daemon) {
    return strtol(shell(daemon, "cat %s/acknowledged", daemon->folder)->body, NULL, 10);
}

static void kills_during_changes_lose_nothing(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(NULL);
    generate(daemon, "source", "{\"model\": \"hierarchical\", \"vertices\": 4000, \"degree\": 10}");
    const char *rows = expect(200, http_get(daemon, "/v1/graphs/source/edges.csv"))->body;
    json_int_t edges = json_get_integer(upload(daemon, "g?directed=false", rows), "edges");
    expect(200, http_put(daemon, "id,kind\n999,last\n", "/v1/graphs/g/attributes"));
    shell(daemon, "cd %s && curl -sf --noproxy '*' -o base.csv %s/v1/graphs/g/edges.csv && echo 0 >acknowledged",
          daemon->folder, daemon->url);
    Random random = random_stream(1, 0);
    for (int kill = 0; kill < 5; kill++) {
        shell(daemon, "cd %s; url=%s/v1/graphs/g step=%ld last=0; (%s) & sleep 0.%03u; kill -9 %d; wait",
              daemon->folder, daemon->url, acknowledged(daemon) + 1, STEPS, 20 + random_below(&random, 100),
              daemon->pid);
        daemon_kill(daemon);
        daemon_launch(daemon, NULL);
        long step = acknowledged(daemon) + 1;
        json_int_t version = json_get_integer(get_json(daemon, "/v1/graphs/g"), "version");
        require(version == step || version == step + 1);
        // Whether or not the step that got no answer took effect, it can be repeated.
        shell(daemon, "cd %s; url=%s/v1/graphs/g step=%ld last=%ld; %s", daemon->folder, daemon->url, step, step,
              STEPS);
        const json_t *graph = get_json(daemon, "/v1/graphs/g");
        require(json_get_integer(graph, "version") == step + 1 && json_get_integer(graph, "edges") == edges + step);
        require(!json_get_boolean(graph, "weighted"));
        require(strstr(expect(200, http_get(daemon, "/v1/graphs/g/vertices.csv"))->body, "\n999,last\n"));
    }
    daemon_free(daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_script_and_the_command_follow_a_graph_alike),
        cmocka_unit_test(kills_during_changes_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
