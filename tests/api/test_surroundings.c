// What the program takes from around it: control groups, key files and variables.
#include "server/base/machine.h"
#include "tests/support/daemon.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define V1_MOUNTS "cgroup @/m cgroup rw,memory 0 0\ncgroup @/c cgroup rw,cpu,cpuacct 0 0\n"
#define V2_MOUNT "cgroup2 @/u\\\\040v cgroup2 rw,nsdelegate 0 0\n"
#define UNLIMITED "9223372036854771712"

static void every_layout_of_control_groups_gives_its_limits(void **state) {
    (void)state;
    static const struct {
        const char *mounts, *groups, *files; // `put PATH TEXT` writes a file
        GroupLimits expected;
    } CASES[] = {
        {"", "", "", {INFINITY, INFINITY}},
        {V2_MOUNT, "0::/\n", "put 'u v/memory.max' max; put 'u v/cpu.max' 'max 100000'", {INFINITY, INFINITY}},
        {V2_MOUNT,
         "0::/a/b\n",
         "put 'u v/a/memory.max' 500; put 'u v/a/b/memory.max' 700; put 'u v/a/b/cpu.max' '150000 100000'",
         {1.5, 500}},
        {V2_MOUNT, "0::/a:b\n", "put 'u v/a:b/memory.max' 500; put 'u v/a:b/memory.high' 300", {INFINITY, 300}},
        // Version 1 on a host, where another controller's path names a group that is not ours.
        {V1_MOUNTS,
         "5:memory:/a/b\n3:cpu,cpuacct:/x/y\n1:name=systemd:/x\n",
         "put m/memory.limit_in_bytes " UNLIMITED "; put m/a/memory.limit_in_bytes 400; "
         "put m/a/b/memory.limit_in_bytes " UNLIMITED "; put m/x/y/memory.limit_in_bytes 1; "
         "put c/x/cpu.cfs_quota_us 100000; put c/x/cpu.cfs_period_us 50000; "
         "put c/x/y/cpu.cfs_quota_us -1; put c/x/y/cpu.cfs_period_us 100000",
         {2, 400}},
        // In a container, whose mounts start at its own group; a group inside it, and one above it.
        {V1_MOUNTS,
         "5:memory:/docker/id/inner\n3:cpu,cpuacct:/docker/id\n",
         "put m/memory.limit_in_bytes 900; put m/inner/memory.limit_in_bytes 600; "
         "put c/cpu.cfs_quota_us 50000; put c/cpu.cfs_period_us 100000",
         {0.5, 600}},
        {V1_MOUNTS,
         "5:memory:/pod/id\n",
         "put m/memory.limit_in_bytes " UNLIMITED "; put m/memory.stat 'cache 5\nhierarchical_memory_limit 800'",
         {INFINITY, 800}},
        // Hybrid: memory in version 2, and the processor in version 1.
        {V1_MOUNTS V2_MOUNT,
         "3:cpu,cpuacct:/a\n0::/b\n",
         "put 'u v/b/memory.max' 200; put c/a/cpu.cfs_quota_us 300000; put c/a/cpu.cfs_period_us 100000",
         {3, 200}},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Daemon *place = daemon_new();
        require(shell(place,
                      "set -e; cd %s; put() { mkdir -p \"$(dirname \"$1\")\"; echo \"$2\" >\"$1\"; }; "
                      "printf '%s' | sed \"s|@|$PWD|\" >mounts; printf '%s' >cgroup; %s",
                      place->folder, CASES[i].mounts, CASES[i].groups, CASES[i].files)
                    ->status == 0);
        GroupLimits found = machine_group_limits(place->folder);
        if (found.cores != CASES[i].expected.cores || found.memory != CASES[i].expected.memory) {
            test_fail(__FILE__, __LINE__, "case %zu gives %g cores and %g bytes", i, found.cores, found.memory);
        }
        daemon_free(place);
    }
}

static void expect_keys(Daemon *daemon, const char *const *flags) {
    daemon_launch(daemon, flags);
    daemon->key = "full";
    expect(404, http_delete(daemon, "/v1/graphs/g"));
    daemon->key = "read";
    expect(403, http_delete(daemon, "/v1/graphs/g"));
    daemon_stop(daemon);
}

static void keys_are_read_as_editors_save_them(void **state) {
    (void)state;
    static const char *const FORMS[] = {"%s\r\n", "%s \t\n", "\xEF\xBB\xBF%s \r\n", "\r\n %s\n\n"};
    Daemon *daemon = daemon_new();
    char file[PATH_MAX];
    snprintf(file, sizeof file, "%s/read-key", daemon->folder);
    shell(daemon, "mkdir %s", daemon->data);
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        shell(daemon, "printf '%s' full >%s/api-key; printf '%s' read >%s", FORMS[i], daemon->data, FORMS[i], file);
        expect_keys(daemon, LIST("--read-key-file", file));
    }

    // UTF-16 must not pass for a key of one letter, and the file is not ours to replace.
    shell(daemon, "printf '\\377\\376f\\0u\\0l\\0l\\0' >%s/api-key", daemon->data);
    require(!daemon_try_launch(daemon, LIST("--read-key-file", file)));
    require(strstr(daemon_log(daemon), "api-key must be 1 to 511 ASCII characters"));
    assert_int_equal(shell(daemon, "cat %s/api-key", daemon->data)->size, 10);

    snprintf(file, sizeof file, "%s/read-key\r", daemon->folder);
    setenv("ORRERY_API_KEY", "full \r", true);
    setenv("ORRERY_READ_KEY_FILE", file, true);
    setenv("ORRERY_THREADS", "1\r", true);
    expect_keys(daemon, NULL);
    daemon_free(daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_of_control_groups_gives_its_limits),
        cmocka_unit_test(keys_are_read_as_editors_save_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
