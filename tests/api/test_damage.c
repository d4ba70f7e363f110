// What is damaged, restored or from another release never passes for something else.
#include "tests/support/samples.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { PAGE_BYTES = 65536 };

// The database is checked at the start, so this damages it under a daemon that runs. The page is one of a chain that
// holds a chunk: its first four bytes are the number of the next.
static void overwrite_chained_page(Daemon *daemon, off_t at, const char bytes[4]) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/orrery.db", daemon->data);
    int file = open(path, O_RDWR | O_CLOEXEC);
    uint32_t page = 2;
    for (uint32_t next = 0;
         pread(file, &next, 4, (off_t)(page - 1) * PAGE_BYTES) == 4 && __builtin_bswap32(next) != page + 1;) {
        page++;
    }
    require(lseek(file, 0, SEEK_END) > (off_t)page * PAGE_BYTES &&
            pwrite(file, bytes, 4, (off_t)(page - 1) * PAGE_BYTES + at) == 4);
    close(file);
}

static void damage_fails_a_backup_and_is_called_damage(void **state) {
    (void)state;
    const off_t places[] = {1000, 0}; // in the data, and in the chain
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        Daemon *daemon = daemon_start(NULL);
        generate(daemon, "g", "{\"model\": \"hierarchical\", \"vertices\": 5000, \"degree\": 30}");
        daemon_stop(daemon);
        daemon_launch(daemon, NULL);
        expect(200, http_get(daemon, "/v1/backup"));
        overwrite_chained_page(daemon, places[i], "\x7f\xff\xff\xf0");
        expect_problem(500, "storage_failure", "damaged", http_get(daemon, "/v1/backup"));
        expect_problem(500, "storage_failure", "damaged", http_get(daemon, "/v1/graphs/g/edges"));
        daemon_free(daemon);
    }
}

static void an_etag_from_before_a_restore_does_not_match(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(NULL);
    upload(daemon, "g", TWO_TRIANGLES);
    run_job(daemon, "g", "gne", "{}");
    expect(0, shell(daemon, "curl -sf --noproxy '*' -o %s/backup.db %s/v1/backup", daemon->folder, daemon->url));
    expect(200, http_put(daemon, "id,side\na,lost\n", "/v1/graphs/g/attributes"));
    const char *const paths[] = {"/v1/graphs/g/vertices", "/v1/jobs/1/vertex?id=a"};
    char held[2][128];
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        snprintf(held[i], sizeof held[i], "If-None-Match: %s", reply_header(http_get(daemon, "%s", paths[i]), "ETag"));
        expect(304, http(daemon, (Call){"GET", .headers = LIST(held[i])}, "%s", paths[i]));
    }
    daemon_stop(daemon);
    expect(0, shell(daemon, "mv %s/backup.db %s/orrery.db", daemon->folder, daemon->data));
    daemon_launch(daemon, NULL);
    expect(200, http_put(daemon, "id,side\na,new\n", "/v1/graphs/g/attributes"));
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        expect(200, http(daemon, (Call){"GET", .headers = LIST(held[i])}, "%s", paths[i]));
    }
    daemon_free(daemon);
}

// The description knows only this release's types, so these replies are not checked against it.
static const Reply *get_unchecked(Daemon *daemon, const char *path) {
    return raw_receive(daemon, request_in_background(daemon, path));
}

static void jobs_of_a_newer_release_are_kept_for_it(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(NULL);
    upload(daemon, "g", TWO_TRIANGLES);
    run_job(daemon, "g", "gne", "{}");
    daemon_stop(daemon);
    edit_database(daemon, "UPDATE jobs SET type = 'a_type_from_the_future';"
                          "INSERT INTO jobs (graph, type, status, params) VALUES (1, 'later', 'running', '{}'),"
                          " (1, 'gne', 'queued', '{\"later\": 1}')");
    daemon_launch(daemon, NULL);
    const char *const described[] = {"/v1/jobs", "/v1/jobs.csv", "/v1/jobs/1", "/v1/jobs/1/events"};
    for (size_t i = 0; i < COUNT_OF(described); i++) {
        assert_non_null(strstr(expect(200, get_unchecked(daemon, described[i]))->body, "a_type_from_the_future"));
    }
    assert_non_null(strstr(get_unchecked(daemon, "/v1/jobs/2")->body, "\"waiting\":\"the job is from another release"));
    assert_non_null(strstr(get_unchecked(daemon, "/v1/jobs/3")->body, "\"waiting\":\"the job is from another release"));
    const char *const results[] = {"vertex?id=a", "similar?id=a", "plot.svg", "graph.gexf", "embedding", "roles"};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        expect_problem(409, "job_has_no_result", "does not know", http_get(daemon, "/v1/jobs/1/%s", results[i]));
    }
    expect(422, http_get(daemon, "/v1/jobs/%ld/map?by=1", run_job(daemon, "g", "gne", "{}")));
    expect(422, http_post(daemon, "{\"graph\": \"g\", \"type\": \"gne\", \"params\": {\"align_to\": 1}}", "/v1/jobs"));
    assert_true(metric(daemon, "orrery_jobs_queued") == 2);
    expect(204, http_delete(daemon, "/v1/graphs/g?cascade=true"));
    assert_true(metric(daemon, "orrery_jobs_queued") == 0);
    daemon_free(daemon);
}

static void a_bundle_is_never_read_in_part(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(NULL);
    upload(daemon, "g", TWO_TRIANGLES);
    daemon_stop(daemon);
    edit_database(daemon, "WITH RECURSIVE n(i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < 200)"
                          " INSERT INTO arrays SELECT bundle, i, 'extra' || i, 0, 1 FROM n, graphs");
    daemon_launch(daemon, NULL);
    expect_problem(500, "storage_failure", "more arrays", http_get(daemon, "/v1/graphs/g/edges"));
    daemon_free(daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damage_fails_a_backup_and_is_called_damage),
        cmocka_unit_test(an_etag_from_before_a_restore_does_not_match),
        cmocka_unit_test(jobs_of_a_newer_release_are_kept_for_it),
        cmocka_unit_test(a_bundle_is_never_read_in_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
