// The data folder is a small tmpfs, in a mount namespace of the test's own.
#include "tests/support/samples.h"

#include <stdlib.h>
#include <sys/mount.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define WIDE "{\"dimensions\": 1024, \"outputs\": [\"embedding\"]}"

static bool can_mount;

static Daemon *start_on_small_disk(void) {
    if (!can_mount) {
        print_message("this system does not allow user namespaces\n");
        skip();
    }
    Daemon *daemon = daemon_new();
    shell(daemon, "mkdir %s", daemon->data);
    require(mount("tmpfs", daemon->data, "tmpfs", 0, "size=40m") == 0);
    daemon_launch(daemon, LIST("--workers", "1"));
    return daemon;
}

static void finish(Daemon *daemon) {
    daemon_stop(daemon);
    require(umount(daemon->data) == 0);
    daemon_free(daemon);
}

static void fill_disk(Daemon *daemon) {
    shell(daemon, "cat /dev/zero >>%s/filler 2>/dev/null", daemon->data);
}

static void await_free_bytes(const Daemon *daemon, double bytes) {
    struct statvfs disk;
    for (int tries = 0; statvfs(daemon->data, &disk) == 0 && (double)disk.f_bavail * disk.f_frsize < bytes; tries++) {
        require(tries < 3000);
        sleep_milliseconds(10);
    }
}

static void jobs_that_fill_the_disk_fail_until_some_are_deleted(void **state) {
    (void)state;
    Daemon *daemon = start_on_small_disk();
    generate(daemon, "g", "{\"model\": \"hierarchical\", \"vertices\": 1200, \"degree\": 4}");
    long last = run_job(daemon, "g", "gne", WIDE);
    const json_t *row = get_items(daemon, "/v1/jobs/1/embedding?offset=1199");
    const json_t *job = NULL;
    do {
        require(last < 10);
        job = await_job(daemon, last = submit(daemon, "g", "gne", WIDE));
    } while (!json_has(job, "error"));
    assert_string_equal(json_get_string(json_object_get(job, "error"), "code"), "disk_full");
    assert_true(json_equal(get_items(daemon, "/v1/jobs/1/embedding?offset=1199"), row));
    for (long id = 1; id <= last; id++) {
        expect(204, http_delete(daemon, "/v1/jobs/%ld", id));
    }
    await_free_bytes(daemon, 30e6);
    run_job(daemon, "g", "gne", WIDE);
    finish(daemon);
}

static void deleting_works_when_another_program_has_filled_the_disk(void **state) {
    (void)state;
    Daemon *daemon = start_on_small_disk();
    generate(daemon, "first", "{\"model\": \"roles\", \"vertices\": 20000, \"degree\": 100}");
    generate(daemon, "second", "{\"model\": \"roles\", \"vertices\": 15000, \"degree\": 100}");
    const json_t *edge = get_items(daemon, "/v1/graphs/second/edges?offset=1000000&limit=1");
    daemon_stop(daemon);
    daemon_launch(daemon, NULL);
    fill_disk(daemon);

    char *path = path_file(100000);
    expect_problem(507, "disk_full", "", http_put(daemon, path, "/v1/graphs/third"));
    expect_problem(507, "disk_full", "disk is full", http_post(daemon, SMALL_HIERARCHY, "/v1/graphs/third/generate"));
    expect(507, http_post(daemon, "{\"graph\": \"first\", \"type\": \"roles\"}", "/v1/jobs"));
    expect(507, http_get(daemon, "/v1/backup"));
    expect(200, http_get(daemon, "/readyz"));
    expect(204, http_delete(daemon, "/v1/graphs/first"));
    await_free_bytes(daemon, 11e6 - (4 << 20)); // the reserve takes its part back first
    upload(daemon, "third", path);
    free(path);
    assert_true(json_equal(get_items(daemon, "/v1/graphs/second/edges?offset=1000000&limit=1"), edge));
    finish(daemon);
}

static void the_daemon_restarts_on_a_full_disk(void **state) {
    (void)state;
    Daemon *daemon = start_on_small_disk();
    upload(daemon, "g", TWO_TRIANGLES);
    daemon_stop(daemon);
    fill_disk(daemon);
    daemon_launch(daemon, NULL);
    expect(200, http_get(daemon, "/v1/graphs/g/edges"));
    expect(204, http_delete(daemon, "/v1/graphs/g"));
    finish(daemon);
}

static void queued_jobs_wait_for_room(void **state) {
    (void)state;
    Daemon *daemon = start_on_small_disk();
    long slow = submit_slow_job(daemon);
    await_running(daemon, slow);
    long next = submit_slow_job(daemon);
    fill_disk(daemon);
    daemon_kill(daemon);
    shell(daemon, "rm -f %s/orrery.reserve %s/orrery.db-shm", daemon->data, daemon->data);
    fill_disk(daemon);
    daemon_launch(daemon, LIST("--workers", "1"));
    expect_waiting(daemon, slow, "disk is full");
    expect_waiting(daemon, next, "disk is full");
    shell(daemon, "rm %s/filler", daemon->data);
    await_running(daemon, slow);
    finish(daemon);
}

static void a_result_too_large_for_the_disk_holds_up_only_its_like(void **state) {
    (void)state;
    Daemon *daemon = start_on_small_disk();
    generate(daemon, "g", "{\"model\": \"hierarchical\", \"vertices\": 1500, \"degree\": 4}");
    daemon_stop(daemon);
    edit_database(daemon,
                  "INSERT INTO jobs (graph, type, params) VALUES (1, 'gne', '" WIDE "'), (1, 'gne', '" WIDE "'),"
                  " (1, 'gne', '{\"dimensions\": 8}');"
                  "INSERT INTO job_bundles SELECT j.id, 'graph', bundle FROM jobs j, graphs");
    shell(daemon, "head -c 24M /dev/zero >%s/filler", daemon->data);
    daemon_launch(daemon, LIST("--workers", "1"));
    assert_string_equal(json_get_string(json_object_get(await_job(daemon, 1), "error"), "code"), "disk_full");
    assert_string_equal(json_get_string(await_job(daemon, 3), "status"), "succeeded");
    expect_waiting(daemon, 2, "disk is full");
    shell(daemon, "rm %s/filler", daemon->data);
    assert_string_equal(json_get_string(await_job(daemon, 2), "status"), "succeeded");
    finish(daemon);
}

static void the_daemon_starts_with_neither_reserve_nor_room(void **state) {
    (void)state;
    Daemon *daemon = start_on_small_disk();
    upload(daemon, "g", TWO_TRIANGLES);
    daemon_stop(daemon);
    shell(daemon, "rm %s/orrery.reserve", daemon->data);
    fill_disk(daemon);
    daemon_launch(daemon, NULL);
    expect(200, http_get(daemon, "/v1/graphs/g/edges"));
    expect_problem(507, "disk_full", "by other means", http_delete(daemon, "/v1/graphs/g"));
    shell(daemon, "truncate -s -2M %s/filler", daemon->data);
    expect(204, http_delete(daemon, "/v1/graphs/g"));
    finish(daemon);
}

static void the_room_that_deleting_needs_is_taken_back(void **state) {
    (void)state;
    Daemon *daemon = start_on_small_disk();
    upload(daemon, "first", TWO_TRIANGLES);
    upload(daemon, "second", TWO_TRIANGLES);
    upload(daemon, "third", TWO_TRIANGLES);
    fill_disk(daemon);
    expect(204, http_delete(daemon, "/v1/graphs/first"));
    fill_disk(daemon);
    expect(204, http_delete(daemon, "/v1/graphs/third"));
    daemon_stop(daemon);
    fill_disk(daemon);
    daemon_launch(daemon, NULL);
    expect(204, http_delete(daemon, "/v1/graphs/second"));
    finish(daemon);
}

static void a_change_that_does_not_fit_changes_nothing(void **state) {
    (void)state;
    Daemon *daemon = start_on_small_disk();
    generate(daemon, "g", "{\"model\": \"roles\", \"vertices\": 10000, \"degree\": 100}");
    daemon_stop(daemon);
    daemon_launch(daemon, NULL);
    const char *before = expect(200, http_get(daemon, "/v1/graphs/g"))->body;
    fill_disk(daemon);
    shell(daemon, "truncate -s -3M %s/filler", daemon->data); // enough for a file, and for part of a version
    char *path = path_file(200000);
    Call append = {.method = "POST", .body = "1 new\n", .headers = LIST("Idempotency-Key: once")};
    expect_problem(507, "disk_full", "", http_put(daemon, path, "/v1/graphs/g?replace=true"));
    expect_problem(507, "disk_full", "", http(daemon, append, "/v1/graphs/g/edges"));
    assert_string_equal(http_get(daemon, "/v1/graphs/g")->body, before);
    shell(daemon, "rm %s/filler", daemon->data);
    assert_int_equal(json_get_integer(expect(200, http(daemon, append, "/v1/graphs/g/edges"))->json, "vertices"),
                     10001);
    free(path);
    finish(daemon);
}

static void a_migration_waits_for_room(void **state) {
    (void)state;
    Daemon *daemon = start_on_small_disk();
    daemon_stop(daemon);
    expect(0, shell(daemon, "rm %s/orrery.[dr]*; gzip -dc tests/fixtures/format-1.db.gz >%s/orrery.db", daemon->data,
                    daemon->data));
    edit_database(daemon, "PRAGMA journal_mode = WAL");
    fill_disk(daemon);
    shell(daemon, "truncate -s -300K %s/filler", daemon->data);
    require(!daemon_try_launch(daemon, NULL) && strstr(daemon_log(daemon), "disk is full"));
    shell(daemon, "rm %s/filler %s/log", daemon->data, daemon->folder);
    daemon_launch(daemon, NULL);
    assert_int_equal(json_get_integer(get_json(daemon, "/v1/graphs/named/gne/map"), "total"), 7);
    finish(daemon);
}

// A process with threads cannot enter a user namespace, so the test starts itself again inside one.
int main(int count, char **arguments) {
    can_mount = count > 1;
    if (!can_mount && system("unshare --map-root-user --mount true") == 0) {
        execlp("unshare", "unshare", "--map-root-user", "--mount", arguments[0], "inside", NULL);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jobs_that_fill_the_disk_fail_until_some_are_deleted),
        cmocka_unit_test(deleting_works_when_another_program_has_filled_the_disk),
        cmocka_unit_test(the_daemon_restarts_on_a_full_disk),
        cmocka_unit_test(queued_jobs_wait_for_room),
        cmocka_unit_test(a_result_too_large_for_the_disk_holds_up_only_its_like),
        cmocka_unit_test(the_daemon_starts_with_neither_reserve_nor_room),
        cmocka_unit_test(the_room_that_deleting_needs_is_taken_back),
        cmocka_unit_test(a_change_that_does_not_fit_changes_nothing),
        cmocka_unit_test(a_migration_waits_for_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
