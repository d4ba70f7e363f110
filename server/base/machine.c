#include "server/base/machine.h"

#include "server/base/files.h"

#include <math.h>
#include <mntent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LINE_SIZE = 128, GROUP_PATH_SIZE = 2 * PATH_MAX };

static FILE *open_in(const char *folder, const char *name) {
    char path[GROUP_PATH_SIZE + NAME_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "re");
}

// The number after `key` at the start of a line, divided by the next if there is one. Infinite for no such file or
// line, for "max" and for a negative number.
static double read_limit(const char *folder, const char *name, const char *key) {
    SCOPED(files_close_stream) FILE *file = open_in(folder, name);
    double limit = 0;
    double period = 0;
    for (char line[LINE_SIZE]; file && limit == 0 && fgets(line, sizeof line, file);) {
        if (strncmp(line, key, strlen(key)) == 0) {
            char *end = NULL;
            limit = strtod(line + strlen(key), &end);
            period = strtod(end, NULL);
        }
    }
    return limit <= 0 ? INFINITY : period > 0 ? limit / period : limit;
}

// Takes in the limits of a group and of those above it. A container's mount starts part of the way down the hierarchy,
// so the group's folder is the longest tail of its path that exists there.
static void tighten(GroupLimits *limits, const char *mount, const char *group) {
    // Past memory.high the kernel slows a process to a crawl. memory.stat also knows of groups above the mount.
    static const char *const MEMORY[][2] = {{"memory.max", ""},
                                            {"memory.high", ""},
                                            {"memory.limit_in_bytes", ""},
                                            {"memory.stat", "hierarchical_memory_limit "}};
    char folder[GROUP_PATH_SIZE];
    while (snprintf(folder, sizeof folder, "%s%s", mount, group) > 0 && *group && access(folder, F_OK) != 0) {
        group = strchrnul(group + 1, '/');
    }
    for (char *end = strchr(folder, 0); end; end = strrchr(folder + strlen(mount), '/')) {
        *end = 0;
        for (size_t i = 0; i < sizeof MEMORY / sizeof *MEMORY; i++) {
            limits->memory = fmin(limits->memory, read_limit(folder, MEMORY[i][0], MEMORY[i][1]));
        }
        // With neither file this is NaN, which fmin passes over.
        double quota = read_limit(folder, "cpu.cfs_quota_us", "") / read_limit(folder, "cpu.cfs_period_us", "");
        limits->cores = fmin(limits->cores, fmin(quota, read_limit(folder, "cpu.max", "")));
    }
}

GroupLimits machine_group_limits(const char *process) {
    GroupLimits limits = {INFINITY, INFINITY};
    SCOPED(files_close_stream) FILE *groups = open_in(process, "cgroup");
    // Each line is number:controllers:path, with no controllers in version 2.
    for (char line[PATH_MAX]; groups && fgets(line, sizeof line, groups);) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        SCOPED(files_close_stream) FILE *mounts = group ? open_in(process, "mounts") : NULL;
        struct mntent mount;
        for (char text[PATH_MAX]; mounts && getmntent_r(mounts, &mount, text, sizeof text);) {
            if (strcmp(mount.mnt_type, *controllers ? "cgroup" : "cgroup2") == 0 &&
                (!*controllers || hasmntopt(&mount, controllers))) {
                tighten(&limits, mount.mnt_dir, group);
            }
        }
    }
    return limits;
}

uint64_t machine_cores(void) {
    cpu_set_t allowed;
    double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                       : (double)sysconf(_SC_NPROCESSORS_ONLN);
    return (uint64_t)fmax(1, ceil(fmin(cores, machine_group_limits("/proc/self").cores)));
}

uint64_t machine_memory(void) {
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return (uint64_t)fmin(installed, machine_group_limits("/proc/self").memory);
}

void machine_allow_most_files(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

uint64_t machine_resident_bytes(void) {
    char line[LINE_SIZE];
    const char *second = files_read_line("/proc/self/statm", line, sizeof line) ? strchr(line, ' ') : NULL;
    return second ? strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}
