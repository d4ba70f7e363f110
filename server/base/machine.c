#include "server/base/machine.h"

#include "server/base/files.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CGROUP_ROOT "/sys/fs/cgroup"

enum { LINE_SIZE = 128 };

// A file's first number, divided by its second if it has one. Infinite for no file, "max" or a negative number.
static double read_limit(const char *folder, const char *name) {
    char path[2 * PATH_MAX];
    char line[LINE_SIZE];
    snprintf(path, sizeof path, CGROUP_ROOT "%s/%s", folder, name);
    char *end = line;
    double limit = files_read_line(path, line, sizeof line) ? strtod(line, &end) : 0;
    double period = limit > 0 ? strtod(end, NULL) : 0;
    return limit <= 0 ? INFINITY : period > 0 ? limit / period : limit;
}

// The tightest limit in this process's version 2 control group and those above it.
static double group_limit(const char *name) {
    char line[PATH_MAX];
    bool unified = files_read_line("/proc/self/cgroup", line, sizeof line) && strncmp(line, "0::", 3) == 0;
    double limit = INFINITY;
    for (char *end = unified ? strchr(line, 0) : NULL; end; end = strrchr(line, '/')) {
        *end = 0;
        limit = fmin(limit, read_limit(line + 3, name));
    }
    return limit;
}

uint64_t machine_cores(void) {
    cpu_set_t allowed;
    double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                       : (double)sysconf(_SC_NPROCESSORS_ONLN);
    double old_quota = read_limit("/cpu", "cpu.cfs_quota_us") / read_limit("/cpu", "cpu.cfs_period_us");
    return (uint64_t)fmax(1, ceil(fmin(cores, fmin(group_limit("cpu.max"), old_quota))));
}

uint64_t machine_memory(void) {
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return (uint64_t)fmin(installed, fmin(group_limit("memory.max"), read_limit("/memory", "memory.limit_in_bytes")));
}

uint64_t machine_resident_bytes(void) {
    char line[LINE_SIZE];
    const char *second = files_read_line("/proc/self/statm", line, sizeof line) ? strchr(line, ' ') : NULL;
    return second ? strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}
