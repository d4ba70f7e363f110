// What this process may use, within its affinity mask and its control group.
#pragma once

#include <stdint.h>

uint64_t machine_cores(void);
uint64_t machine_memory(void);

// What it uses now.
uint64_t machine_resident_bytes(void);
