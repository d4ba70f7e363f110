// What this process may use, within its affinity mask and its control group.
#pragma once

#include <stdint.h>

uint64_t machine_cores(void);
uint64_t machine_memory(void);

// The tightest limits on a process in control groups of either version, or both; infinite where there is none.
// `process` is its folder in /proc.
typedef struct {
    double cores, memory;
} GroupLimits;
GroupLimits machine_group_limits(const char *process);

// Raises the limit on open files as far as it goes.
void machine_allow_most_files(void);

// What it uses now.
uint64_t machine_resident_bytes(void);
