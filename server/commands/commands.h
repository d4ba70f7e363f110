// The program's commands. Each reports a failure through the run.
#pragma once

#include "server/commands/config.h"

bool command_serve(Run *run, Config *config);
bool command_worker(Run *run, Config *config);
bool command_run(Run *run, Config *config);
