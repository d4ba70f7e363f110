// Flags, which are also ORRERY_<FLAG> in the environment unless only `orrery run` has them. One table gives parsing,
// defaults and --help for every command; the job types add their parameters.
#pragma once

#include "core/io/read.h"

#include <limits.h>
#include <stdio.h>

typedef enum { COMMAND_SERVE = 1, COMMAND_RUN = 2, COMMAND_WORKER = 4 } Command;

enum { CONFIG_MAX_ORIGINS = 32, CONFIG_TEXT_SIZE = 512, CONFIG_MAX_PARAMS = 64 };

typedef struct {
    char listen[CONFIG_TEXT_SIZE];
    char data[PATH_MAX];
    uint64_t threads, workers, memory, max_upload, max_connections, max_queue, idle_timeout;
    char api_key[CONFIG_TEXT_SIZE], read_key[CONFIG_TEXT_SIZE]; // empty if there is none
    char queue[CONFIG_TEXT_SIZE], server[CONFIG_TEXT_SIZE];     // the same
    char queue_ca[PATH_MAX], server_ca[PATH_MAX];               // the same
    uint64_t worker_timeout, worker_wait, max_cache;
    char origins[CONFIG_MAX_ORIGINS][CONFIG_TEXT_SIZE];
    size_t origin_count;
    bool demo, help;

    // For `orrery run`. These point into the arguments, and are NULL if not given.
    const char *file, *type, *out, *attributes, *show;
    ReadOptions reading;
    bool raw;
    struct {
        const char *name, *value;
    } params[CONFIG_MAX_PARAMS];
    size_t param_count;
} Config;

// `arguments` starts with the command's name.
bool config_parse(Run *run, Command command, int count, char **arguments, Config *out);

void config_print_flags(Command command, FILE *out);
