// Flags, which are also ORRERY_<FLAG> in the environment unless only `orrery run` has them. One table gives parsing,
// defaults and --help for every command; the job types add their parameters.
#pragma once

#include "core/base/text.h"
#include "server/base/json.h"

#include <limits.h>
#include <stdio.h>

typedef enum { COMMAND_SERVE = 1, COMMAND_RUN = 2, COMMAND_WORKER = 4 } Command;

enum { CONFIG_MAX_ORIGINS = 32, CONFIG_TEXT_SIZE = 512 };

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
    const char *file, *type, *out, *attributes, *show, *align_to;
    bool raw;
    json_t *reading;                   // the GRAPH_FILE_OPTIONS, resolved
    json_t *table_reading;             // the ATTRIBUTE_FILE_OPTIONS
    json_t *question, *table_question; // that either file raises, as in ReadOptions
    json_t *params;                    // of the job, as text
} Config;

// `arguments` starts with the command's name. Free `out` whether or not this succeeds.
bool config_parse(Run *run, Command command, int count, char **arguments, Config *out);
void config_free(Config *config);

void config_print_flags(Command command, FILE *out);
