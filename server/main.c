#include "core/base/util.h"
#include "core/linalg/dense.h"
#include "server/commands/commands.h"
#include "server/commands/run_flags.h"
#include "server/data/read_options.h"

#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

enum { EXIT_FAILED = 1, EXIT_USAGE = 2 };

static const struct {
    const char *name, *operands, *help;
    Command command;
    bool (*run)(Run *run, Config *config);
} COMMANDS[] = {
    {"serve", "", "Serves the HTTP API and the explorer.", COMMAND_SERVE, command_serve},
    {"worker", "--queue URL ", "Runs the jobs of a daemon that has --queue, one at a time.", COMMAND_WORKER,
     command_worker},
    {"run", "FILE --type TYPE --out DIR ", "Runs one job without a server, and writes its tables as CSV.", COMMAND_RUN,
     command_run},
};

static int print_help(FILE *out, unsigned commands, int status) {
    fputs("Orrery finds the communities and the roles in a network.\n", out);
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        if (!(COMMANDS[i].command & commands)) {
            continue;
        }
        fprintf(out, "\norrery %s %s[flags]\n  %s\n", COMMANDS[i].name, COMMANDS[i].operands, COMMANDS[i].help);
        config_print_flags(COMMANDS[i].command, out);
    }
    fputs("\norrery --version\n\nEach flag, but for those that only run has, is also a variable: --threads is "
          "ORRERY_THREADS.\n",
          out);
    return status;
}

static void prepare_process(Command command) {
    // Large blocks go straight back to the system when freed, so the budget is close to what is resident.
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
    mallopt(M_ARENA_MAX, 4);
    // These arrive as errors of the call that caused them.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (command != COMMAND_RUN) {
        umask(umask(0) | S_IRWXO);
    }
}

static int report(const Run *run, int status) {
    if (run->error.line) {
        fprintf(stderr, "orrery: line %llu: %s\n", (unsigned long long)run->error.line, run->error.message);
    } else {
        fprintf(stderr, "orrery: %s\n", run->error.message);
    }
    return status;
}

static int run_command(Run *run, size_t i, Config *config) {
    if (config->help) {
        return print_help(stdout, COMMANDS[i].command, 0);
    }
    prepare_process(COMMANDS[i].command);
    if (!dense_init()) {
        run_record(run, ERROR_IO, 0,
                   "this OpenBLAS is the serial build, which is wrong under threads; install "
                   "libopenblas0-pthread");
    }
    if (run_ok(run) && COMMANDS[i].run(run, config)) {
        return 0;
    }
    report(run, EXIT_FAILED);
    run_flags_print_choices(config->question, GRAPH_FILE_OPTIONS, stderr);
    run_flags_print_choices(config->table_question, ATTRIBUTE_FILE_OPTIONS, stderr);
    return EXIT_FAILED;
}

int main(int count, char **arguments) {
    const char *word = count > 1 ? arguments[1] : "";
    if (strcmp(word, "--version") == 0) {
        puts("orrery " ORRERY_VERSION);
        return 0;
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        return print_help(stdout, UINT_MAX, 0);
    }
    size_t i = 0;
    while (i < COUNT_OF(COMMANDS) && strcmp(COMMANDS[i].name, word) != 0) {
        i++;
    }
    if (i == COUNT_OF(COMMANDS)) {
        return print_help(stderr, UINT_MAX, EXIT_USAGE);
    }
    Run run = {0};
    SCOPED(config_free) Config config = {0};
    int status = config_parse(&run, COMMANDS[i].command, count - 1, arguments + 1, &config)
                     ? run_command(&run, i, &config)
                     : report(&run, EXIT_USAGE);
    return status;
}
