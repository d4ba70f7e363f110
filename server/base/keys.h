#pragma once

#include "server/commands/config.h"

// The key in a flag's value, or on the first line of a file that is not blank. What an editor may leave around it is no
// part of it. `origin` names the flag or the file in messages.
bool keys_parse(Run *run, const char *origin, const char *text, char key[CONFIG_TEXT_SIZE]);
bool keys_read(Run *run, const char *path, char key[CONFIG_TEXT_SIZE]);

// Gives the configuration a full key if it has none: the one kept in the data folder, made if need be.
bool keys_ensure(Run *run, Config *config);
