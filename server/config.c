#include "server/config.h"

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/base/util.h"
#include "server/files.h"
#include "server/machine.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>

typedef enum { FLAG_TEXT, FLAG_KEY, FLAG_KEY_FILE, FLAG_COUNT, FLAG_SIZE, FLAG_SWITCH, FLAG_ORIGIN } FlagKind;

typedef struct {
    const char *name, *value; // `value` is its name in the help
    unsigned commands;
    FlagKind kind;
    size_t offset, size;
    uint64_t most;
    const char *fallback, *help;
} Flag;

#define FIELD(member) offsetof(Config, member), sizeof(((Config *)0)->member)

static const Flag FLAGS[] = {
    {"listen", "HOST:PORT", COMMAND_SERVE, FLAG_TEXT, FIELD(listen), 0, "127.0.0.1:7447",
     "where to listen; port 0 picks a free one"},
    {"data", "DIR", COMMAND_SERVE, FLAG_TEXT, FIELD(data), 0, NULL,
     "where the data is kept (default: $XDG_DATA_HOME/orrery)"},
    {"threads", "N", COMMAND_SERVE, FLAG_COUNT, FIELD(threads), POOL_MAX_THREADS, NULL,
     "compute threads, shared by all work (default: the usable cores)"},
    {"workers", "N", COMMAND_SERVE, FLAG_COUNT, FIELD(workers), 256, "2", "jobs running at once"},
    {"memory", "SIZE", COMMAND_SERVE, FLAG_SIZE, FIELD(memory), 0, NULL,
     "budget for uploads, jobs and caches (default: 75% of the usable memory)"},
    {"max-upload", "SIZE", COMMAND_SERVE, FLAG_SIZE, FIELD(max_upload), 0, "16G", "largest file, once decompressed"},
    {"max-queue", "N", COMMAND_SERVE, FLAG_COUNT, FIELD(max_queue), 1000000, "10000", "jobs waiting at once"},
    {"max-connections", "N", COMMAND_SERVE, FLAG_COUNT, FIELD(max_connections), 100000, "1024",
     "connections open at once"},
    {"idle-timeout", "SECONDS", COMMAND_SERVE, FLAG_COUNT, FIELD(idle_timeout), 86400, "60",
     "how long a client may stay silent"},
    {"api-key", "KEY", COMMAND_SERVE, FLAG_KEY, FIELD(api_key), 0, NULL, "the bearer key for full access"},
    {"api-key-file", "FILE", COMMAND_SERVE, FLAG_KEY_FILE, FIELD(api_key), 0, NULL, "the same, from a file"},
    {"read-key", "KEY", COMMAND_SERVE, FLAG_KEY, FIELD(read_key), 0, NULL, "a bearer key that can change nothing"},
    {"read-key-file", "FILE", COMMAND_SERVE, FLAG_KEY_FILE, FIELD(read_key), 0, NULL, "the same, from a file"},
    {"allow-origin", "URL", COMMAND_SERVE, FLAG_ORIGIN, FIELD(origins), 0, NULL,
     "lets pages from this origin call the API; repeatable"},
    {"demo", NULL, COMMAND_SERVE, FLAG_SWITCH, FIELD(demo), 0, NULL, "adds a sample graph with both results, once"},
    {"help", NULL, UINT_MAX, FLAG_SWITCH, FIELD(help), 0, NULL, "prints this"},
};

static bool set_text(Run *run, const Flag *flag, Text text, char *field, size_t size) {
    if (text.size == 0 || text.size >= size) {
        return run_fail(run, ERROR_INVALID, "--%s needs 1 to %zu characters", flag->name, size - 1);
    }
    *(char *)mempcpy(field, text.data, text.size) = 0;
    return true;
}

static bool set_key(Run *run, const Flag *flag, const char *text, char *field) {
    char line[CONFIG_TEXT_SIZE + 1];
    if (flag->kind == FLAG_KEY_FILE && !files_read_line(text, line, sizeof line)) {
        return run_fail(run, ERROR_INVALID, "cannot read --%s %s: %m", flag->name, text);
    }
    Text key = text_of(flag->kind == FLAG_KEY_FILE ? line : text);
    for (size_t i = 0; i < key.size; i++) {
        if (!isgraph((unsigned char)key.data[i])) {
            return run_fail(run, ERROR_INVALID, "the key of --%s must be ASCII, with no spaces", flag->name);
        }
    }
    return set_text(run, flag, key, field, flag->size);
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
           run_fail(run, ERROR_INVALID, "the variable for --%s must be true or false, not \"%s\"", flag->name, text);
}

static bool set_flag(Run *run, const Flag *flag, const char *text, Config *config) {
    void *field = (char *)config + flag->offset;
    switch (flag->kind) {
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
    default:
        return set_key(run, flag, text, field);
    }
}

// The flag's variable if it is set and not empty, else its default.
static const char *standing_value(const Flag *flag) {
    char name[64] = "ORRERY_";
    for (size_t i = 0, start = strlen(name); flag->name[i]; i++) {
        name[start + i] = (char)(flag->name[i] == '-' ? '_' : toupper((unsigned char)flag->name[i]));
    }
    const char *value = getenv(name);
    return value && *value ? value : flag->fallback;
}

static bool fill_from_machine(Run *run, Config *config) {
    config->threads = config->threads ? config->threads : MIN(machine_cores(), POOL_MAX_THREADS);
    config->memory = config->memory ? config->memory : machine_memory() / 4 * 3;
    if (config->data[0] || config->help) {
        return true;
    }
    const char *shared = getenv("XDG_DATA_HOME");
    const char *home = getenv("HOME");
    if (shared && *shared) {
        return files_join(run, config->data, shared, "orrery");
    }
    return home ? files_join(run, config->data, home, ".local/share/orrery")
                : run_fail(run, ERROR_INVALID, "neither XDG_DATA_HOME nor HOME is set; give --data");
}

bool config_parse(Run *run, Command command, int count, char **arguments, Config *out) {
    enum { FIRST_FLAG = 256 };
    struct option options[COUNT_OF(FLAGS) + 1] = {0};
    bool given[sizeof(Config)] = {0}; // by offset, since two flags may set one field
    size_t option_count = 0;
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++) {
        if (FLAGS[i].commands & command) {
            options[option_count++] = (struct option){FLAGS[i].name, FLAGS[i].value != NULL, NULL, FIRST_FLAG + (int)i};
        }
    }
    memset(out, 0, sizeof *out);
    opterr = 0;
    for (int found = 0; run_ok(run) && (found = getopt_long(count, arguments, ":", options, NULL)) != -1;) {
        if (found < FIRST_FLAG) {
            const char *flag = arguments[optind - 1];
            return run_fail(run, ERROR_INVALID, "%.*s %s; see orrery --help", (int)strcspn(flag, "="), flag,
                            found == ':' ? "needs a value" : "is not a flag of this command");
        }
        given[FLAGS[found - FIRST_FLAG].offset] = set_flag(run, &FLAGS[found - FIRST_FLAG], optarg, out);
    }
    if (optind < count) {
        return run_fail(run, ERROR_INVALID, "\"%s\" is not a flag; see orrery --help", arguments[optind]);
    }
    for (size_t i = 0; i < COUNT_OF(FLAGS) && run_ok(run); i++) {
        const char *value = FLAGS[i].commands & command && !given[FLAGS[i].offset] ? standing_value(&FLAGS[i]) : NULL;
        if (value) {
            set_flag(run, &FLAGS[i], value, out);
        }
    }
    return run_ok(run) && fill_from_machine(run, out);
}

void config_print_flags(Command command, FILE *out) {
    for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++) {
        if (flag->commands & command) {
            int width = fprintf(out, "  --%s %s", flag->name, flag->value ? flag->value : "");
            fprintf(out, "%*s%s", MAX(1, 27 - width), "", flag->help);
            fprintf(out, flag->fallback ? " (default: %s)\n" : "\n", flag->fallback);
        }
    }
}
