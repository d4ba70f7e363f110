#pragma once

#include "server/commands/config.h"

// Gives the configuration a full key if it has none: the one kept in the data folder, made if need be.
bool keys_ensure(Run *run, Config *config);
