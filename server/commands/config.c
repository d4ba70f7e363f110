#include "server/commands/config.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "server/base/files.h"
#include "server/base/keys.h"
#include "server/base/machine.h"
#include "server/commands/run_flags.h"
#include "server/data/read_options.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

typedef enum {
    FLAG_TEXT,
    FLAG_WORD,
    FLAG_KEY,
    FLAG_KEY_FILE,
    FLAG_COUNT,
    FLAG_SIZE,
    FLAG_SWITCH,
    FLAG_ORIGIN
} FlagKind;

typedef struct {
    const char *name, *value; // `value` is its name in the help
    unsigned commands;
    FlagKind kind;
    size_t offset, size;
    uint64_t most;
    const char *fallback, *help;
} Flag;

#define SETTING(member) offsetof(Config, member), sizeof(((Config *)0)->member)
#define RUN_WORD(member) COMMAND_RUN, FLAG_WORD, SETTING(member), 0, NULL

static const Flag FLAGS[] = {
    {"type", "TYPE", RUN_WORD(type), "the type of job; each has its flags below"},
    {"out", "DIR", RUN_WORD(out), "where <table>.csv and summary.json go"},
    {"attributes", "FILE", RUN_WORD(attributes), "a table with a row for each vertex: its id, then any columns"},
    {"show", "NAME,...", RUN_WORD(show), "attributes to add to each table of vertices"},
    {"align-to", "DIR", RUN_WORD(align_to),
     "the --out of a run to follow; " LATEST_JOB " is the last one in --out, if any"},
    {"raw", NULL, COMMAND_RUN, FLAG_SWITCH, SETTING(raw), 0, NULL, "does not guard text against spreadsheets"},
    {"listen", "HOST:PORT", COMMAND_SERVE, FLAG_TEXT, SETTING(listen), 0, "127.0.0.1:7447",
     "where to listen; port 0 picks a free one"},
    {"data", "DIR", COMMAND_SERVE, FLAG_TEXT, SETTING(data), 0, NULL,
     "where the data is kept (default: $XDG_DATA_HOME/orrery)"},
    {"server", "URL", COMMAND_WORKER, FLAG_TEXT, SETTING(server), 0, "http://127.0.0.1:7447", "the daemon's address"},
    {"queue", "URL", COMMAND_WORKER, FLAG_TEXT, SETTING(queue), 0, NULL, "the NATS server that the daemon uses"},
    {"data", "DIR", COMMAND_WORKER, FLAG_TEXT, SETTING(data), 0, NULL,
     "where graphs are cached (default: $XDG_CACHE_HOME/orrery)"},
    {"max-cache", "SIZE", COMMAND_WORKER, FLAG_SIZE, SETTING(max_cache), 0, "16G",
     "how much that folder keeps between jobs"},
    {"threads", "N", UINT_MAX, FLAG_COUNT, SETTING(threads), POOL_MAX_THREADS, NULL,
     "compute threads, shared by all work (default: the usable cores)"},
    {"workers", "N", COMMAND_SERVE, FLAG_COUNT, SETTING(workers), 256, "2", "jobs running at once"},
    {"memory", "SIZE", UINT_MAX, FLAG_SIZE, SETTING(memory), 0, NULL,
     "budget for uploads, jobs and caches (default: 75% of the usable memory)"},
    {"max-upload", "SIZE", COMMAND_SERVE, FLAG_SIZE, SETTING(max_upload), 0, "16G", "largest file, once decompressed"},
    {"max-queue", "N", COMMAND_SERVE, FLAG_COUNT, SETTING(max_queue), 1000000, "10000", "jobs waiting at once"},
    {"max-connections", "N", COMMAND_SERVE, FLAG_COUNT, SETTING(max_connections), 100000, "1024",
     "connections open at once"},
    {"idle-timeout", "SECONDS", COMMAND_SERVE, FLAG_COUNT, SETTING(idle_timeout), 86400, "60",
     "how long a client may stay silent"},
    {"idle-timeout", "SECONDS", COMMAND_WORKER, FLAG_COUNT, SETTING(idle_timeout), 86400, "60",
     "how long a transfer may stall, or keep failing"},
    {"api-key", "KEY", COMMAND_SERVE | COMMAND_WORKER, FLAG_KEY, SETTING(api_key), 0, NULL,
     "the bearer key for full access"},
    {"api-key-file", "FILE", COMMAND_SERVE | COMMAND_WORKER, FLAG_KEY_FILE, SETTING(api_key), 0, NULL,
     "the same, from a file"},
    {"read-key", "KEY", COMMAND_SERVE, FLAG_KEY, SETTING(read_key), 0, NULL, "a bearer key that can change nothing"},
    {"read-key-file", "FILE", COMMAND_SERVE, FLAG_KEY_FILE, SETTING(read_key), 0, NULL, "the same, from a file"},
    {"allow-origin", "URL", COMMAND_SERVE, FLAG_ORIGIN, SETTING(origins), 0, NULL,
     "lets pages from this origin call the API; repeatable"},
    {"demo", NULL, COMMAND_SERVE, FLAG_SWITCH, SETTING(demo), 0, NULL,
     "adds a sample graph with its communities and roles, once"},
    {"queue", "URL", COMMAND_SERVE, FLAG_TEXT, SETTING(queue), 0, NULL,
     "hands jobs to workers through this NATS server, such as nats://host:4222"},
    {"queue-ca", "FILE", COMMAND_SERVE | COMMAND_WORKER, FLAG_TEXT, SETTING(queue_ca), 0, NULL,
     "a private CA that signed the NATS server's certificate, in PEM"},
    {"server-ca", "FILE", COMMAND_WORKER, FLAG_TEXT, SETTING(server_ca), 0, NULL, "the same for an https:// --server"},
    {"worker-timeout", "SECONDS", COMMAND_SERVE, FLAG_COUNT, SETTING(worker_timeout), 86400, "15",
     "how long a worker may stay silent before it loses its job"},
    {"worker-wait", "SECONDS", COMMAND_SERVE, FLAG_COUNT, SETTING(worker_wait), 31536000, "60",
     "how long a job that is too large for every worker waits before it fails"},
    {"help", NULL, UINT_MAX, FLAG_SWITCH, SETTING(help), 0, NULL, "prints this"},
};

static bool set_text(Run *run, const Flag *flag, Text text, char *field, size_t size) {
    if (text.size == 0 || text.size >= size) {
        return run_fail(run, ERROR_INVALID, "--%s needs 1 to %zu characters", flag->name, size - 1);
    }
    *(char *)mempcpy(field, text.data, text.size) = 0;
    return true;
}

static bool set_count(Run *run, const Flag *flag, const char *text, uint64_t *field) {
    char *end = NULL;
    *field = strtoull(text, &end, 10);
    return (!*end && *field >= 1 && *field <= flag->most) ||
           run_fail(run, ERROR_INVALID, "--%s must be a whole number from 1 to %llu, not \"%s\"", flag->name,
                    (unsigned long long)flag->most, text);
}

static bool set_size(Run *run, const Flag *flag, const char *text, uint64_t *field) {
    static const char UNITS[] = "KMGT";
    char *end = NULL;
    double bytes = strtod(text, &end);
    const char *unit = *end ? strchr(UNITS, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        bytes *= (double)(1ULL << (10 * (unit - UNITS + 1)));
        end += 1 + (end[1] == 'i');
    }
    end += toupper((unsigned char)*end) == 'B';
    if (*end || !(bytes >= 1 && bytes < 0x1p60)) {
        return run_fail(run, ERROR_INVALID, "--%s must be a size such as 512M or 16G, not \"%s\"", flag->name, text);
    }
    *field = (uint64_t)bytes;
    return true;
}

// The environment has room for only one value, so a comma-separated list works too.
static bool add_origins(Run *run, const Flag *flag, const char *list, Config *config) {
    for (Text origin; text_next_field(&list, ',', &origin);) {
        origin.size -= origin.size && origin.data[origin.size - 1] == '/';
        const char *host = memmem(origin.data, origin.size, "://", 3);
        size_t rest = host ? origin.size - (size_t)(host + 3 - origin.data) : 0;
        if (!rest || memchr(host + 3, '/', rest) || memchr(host + 3, '*', rest)) {
            return run_fail(run, ERROR_INVALID, "--allow-origin must be one exact origin, such as https://example.org");
        }
        if (config->origin_count == CONFIG_MAX_ORIGINS) {
            return run_fail(run, ERROR_INVALID, "--allow-origin takes up to %d origins", CONFIG_MAX_ORIGINS);
        }
        if (!set_text(run, flag, origin, config->origins[config->origin_count++], CONFIG_TEXT_SIZE)) {
            return false;
        }
    }
    return true;
}

static bool set_switch(Run *run, const Flag *flag, const char *text, bool *field) {
    *field = !text || strcmp(text, "1") == 0 || strcasecmp(text, "true") == 0;
    return *field || strcmp(text, "0") == 0 || strcasecmp(text, "false") == 0 ||
           run_fail(run, ERROR_INVALID, "--%s must be true or false, not \"%s\"", flag->name, text);
}

static bool set_flag(Run *run, const Flag *flag, const char *text, Config *config) {
    void *field = (char *)config + flag->offset;
    switch (flag->kind) {
    case FLAG_WORD:
        *(const char **)field = text;
        return text[0] || run_fail(run, ERROR_INVALID, "--%s needs a value", flag->name);
    case FLAG_TEXT:
        return set_text(run, flag, text_of(text), field, flag->size);
    case FLAG_COUNT:
        return set_count(run, flag, text, field);
    case FLAG_SIZE:
        return set_size(run, flag, text, field);
    case FLAG_SWITCH:
        return set_switch(run, flag, text, field);
    case FLAG_ORIGIN:
        return add_origins(run, flag, text, config);
    case FLAG_KEY_FILE:
        return keys_read(run, text, field);
    default:
        return keys_parse(run, field == config->api_key ? "--api-key" : "--read-key", text, field);
    }
}

// The flag's variable if it is set and not empty, else its default. A file of variables may have CRLF or trailing
// blanks. Those stay in --data, since a folder may already have been made with them.
static const char *standing_value(const Flag *flag, char trimmed[PATH_MAX + 1]) {
    char name[64] = "ORRERY_";
    for (size_t i = 0, start = strlen(name); flag->name[i]; i++) {
        name[start + i] = (char)(flag->name[i] == '-' ? '_' : toupper((unsigned char)flag->name[i]));
    }
    const char *value = flag->commands == COMMAND_RUN ? NULL : getenv(name);
    size_t size = value ? strnlen(value, PATH_MAX) : 0;
    while (size && isspace((unsigned char)value[size - 1]) && flag->offset != offsetof(Config, data)) {
        size--;
    }
    trimmed[size] = 0;
    return size ? memcpy(trimmed, value, size) : flag->fallback;
}

static bool fill_from_machine(Run *run, Command command, Config *config) {
    config->threads = config->threads ? config->threads : MIN(machine_cores(), POOL_MAX_THREADS);
    config->memory = config->memory ? config->memory : machine_memory() / 4 * 3;
    if (config->data[0] || config->help || command == COMMAND_RUN) {
        return true;
    }
    bool cache = command == COMMAND_WORKER;
    const char *variable = cache ? "XDG_CACHE_HOME" : "XDG_DATA_HOME";
    const char *shared = getenv(variable);
    const char *home = getenv("HOME");
    if (shared && *shared) {
        return files_join(run, config->data, shared, "orrery");
    }
    return home ? files_join(run, config->data, home, cache ? ".cache/orrery" : ".local/share/orrery")
                : run_fail(run, ERROR_INVALID, "neither %s nor HOME is set; give --data", variable);
}

enum { FIRST_FLAG = 256, FIRST_DECLARED = FIRST_FLAG + COUNT_OF(FLAGS) };

// The command's own flags, then those in `declared`.
static struct option *list_options(Command command, json_t *declared) {
    struct option *options = calloc(COUNT_OF(FLAGS) + json_object_size(declared) + 1, sizeof *options);
    int count = 0;
    for (size_t i = 0; options && i < COUNT_OF(FLAGS); i++) {
        if (FLAGS[i].commands & command) {
            options[count++] = (struct option){FLAGS[i].name, FLAGS[i].value != NULL, NULL, FIRST_FLAG + (int)i};
        }
    }
    for (JsonMember flag = {0}; options && json_next_member(declared, &flag); count++) {
        options[count] = (struct option){flag.name, true, NULL, FIRST_DECLARED + count};
    }
    return options;
}

// Marks each setting in `given`, by its offset, since two flags may set one.
static bool read_flags(Run *run, Command command, int count, char **arguments, bool *given, Config *out) {
    json_auto_t *declared = command == COMMAND_RUN ? run_flags_list() : NULL;
    struct option *options = list_options(command, declared);
    if (!options) {
        run_fail_errno(run, "read the flags");
    }
    opterr = 0;
    for (int found = 0, index = 0;
         options && run_ok(run) && (found = getopt_long(count, arguments, ":", options, &index)) != -1;) {
        if (found < FIRST_FLAG) {
            const char *flag = arguments[optind - 1];
            run_record(run, ERROR_INVALID, 0, "%.*s %s; see orrery --help", (int)strcspn(flag, "="), flag,
                       found == ':' ? "needs a value" : "is not a flag of this command");
        } else if (found >= FIRST_DECLARED) {
            const char *name = json_get_string(declared, options[index].name);
            bool of_table = strncmp(options[index].name, TABLE_FLAG_PREFIX, strlen(TABLE_FLAG_PREFIX)) == 0;
            bool of_graph = field_find(GRAPH_FILE_OPTIONS, name) && strcmp(options[index].name, TARGET_FLAG) != 0;
            json_t *values = of_table ? out->table_reading : of_graph ? out->reading : out->params;
            json_object_set_new(values, name, json_string_nocheck(optarg));
        } else {
            given[FLAGS[found - FIRST_FLAG].offset] = set_flag(run, &FLAGS[found - FIRST_FLAG], optarg, out);
        }
    }
    free(options);
    json_object_update_new(out->reading, fields_from_text(run, GRAPH_FILE_OPTIONS, out->reading));
    json_object_update_new(out->table_reading, fields_from_text(run, ATTRIBUTE_FILE_OPTIONS, out->table_reading));
    return run_ok(run);
}

static bool has_scheme(const char *url, const char *plain, const char *secure) {
    return strncmp(url, plain, strlen(plain)) == 0 || strncmp(url, secure, strlen(secure)) == 0;
}

static bool check_needs(Run *run, Command command, const Config *config) {
    if (config->help) {
        return true;
    }
    if ((config->queue[0] || command == COMMAND_WORKER) && !has_scheme(config->queue, "nats://", "tls://")) {
        return run_fail(run, ERROR_INVALID, "--queue must name a NATS server, as nats://host:4222 or tls://host:4222");
    }
    if (command == COMMAND_WORKER && !has_scheme(config->server, "http://", "https://")) {
        return run_fail(run, ERROR_INVALID, "--server must be the daemon's address, such as http://host:7447");
    }
    const char *authorities[] = {config->queue_ca, config->server_ca};
    for (size_t i = 0; i < COUNT_OF(authorities); i++) {
        if (authorities[i][0] && access(authorities[i], R_OK) != 0) {
            return run_fail(run, ERROR_INVALID, "cannot read the CA in %s: %m", authorities[i]);
        }
    }
    return command != COMMAND_RUN || (config->file && config->type && config->out) ||
           run_fail(run, ERROR_INVALID, "usage: orrery run FILE --type TYPE --out DIR; see orrery run --help");
}

bool config_parse(Run *run, Command command, int count, char **arguments, Config *out) {
    bool given[sizeof(Config)] = {0};
    *out = (Config){.reading = json_object(),
                    .table_reading = json_object(),
                    .question = json_object(),
                    .table_question = json_object(),
                    .params = json_object()};
    if (!read_flags(run, command, count, arguments, given, out)) {
        return false;
    }
    if (command == COMMAND_RUN && optind < count) {
        out->file = arguments[optind++];
    }
    if (optind < count) {
        return run_fail(run, ERROR_INVALID, "\"%s\" is not a flag; see orrery --help", arguments[optind]);
    }
    for (size_t i = 0; i < COUNT_OF(FLAGS) && run_ok(run); i++) {
        char text[PATH_MAX + 1];
        bool stands = FLAGS[i].commands & command && !given[FLAGS[i].offset];
        const char *value = stands ? standing_value(&FLAGS[i], text) : NULL;
        if (value) {
            set_flag(run, &FLAGS[i], value, out);
        }
    }
    return run_ok(run) && check_needs(run, command, out) && fill_from_machine(run, command, out);
}

void config_free(Config *config) {
    json_decref(config->reading);
    json_decref(config->table_reading);
    json_decref(config->question);
    json_decref(config->table_question);
    json_decref(config->params);
}

void config_print_flags(Command command, FILE *out) {
    for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++) {
        if (flag->commands & command) {
            flag_print(flag->name, flag->value, flag->help, flag->fallback, out);
        }
    }
    if (command == COMMAND_RUN) {
        run_flags_print(out);
    }
}
