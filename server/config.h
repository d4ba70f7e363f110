// Flags, each also ORRERY_<FLAG> in the environment. One table gives parsing, defaults and --help for every command.
#pragma once

#include "core/base/run.h"

#include <limits.h>
#include <stdio.h>

typedef enum { COMMAND_SERVE = 1 } Command;

enum { CONFIG_MAX_ORIGINS = 32, CONFIG_TEXT_SIZE = 512 };

typedef struct {
    char listen[CONFIG_TEXT_SIZE];
    char data[PATH_MAX];
    uint64_t threads, workers, memory, max_upload, max_connections, max_queue, idle_timeout;
    char api_key[CONFIG_TEXT_SIZE], read_key[CONFIG_TEXT_SIZE]; // empty if there is none
    char origins[CONFIG_MAX_ORIGINS][CONFIG_TEXT_SIZE];
    size_t origin_count;
    bool demo, help;
} Config;

// `arguments` starts with the command's name.
bool config_parse(Run *run, Command command, int count, char **arguments, Config *out);

void config_print_flags(Command command, FILE *out);
