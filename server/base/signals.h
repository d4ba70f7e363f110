// SIGTERM and SIGINT. OpenBLAS starts threads before main, too early to block signals in them, so a handler writes to
// a pipe instead.
#pragma once

#include "core/base/run.h"

bool signals_catch(Run *run);

// Returns once a signal has come. From then the process has four seconds, and exits by itself after them.
void signals_await(void);
