#include "tests/support/daemon.h"

#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 32 };

void sleep_milliseconds(long milliseconds) {
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}

const char *daemon_program(void) {
    static char program[PATH_MAX + 32];
    char self[PATH_MAX] = {0};
    require(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
    snprintf(program, sizeof program, "%s/../../orrery", dirname(self));
    return program;
}

Daemon *daemon_new(void) {
    Daemon *daemon = calloc(1, sizeof *daemon);
    require(daemon);
    snprintf(daemon->folder, sizeof daemon->folder, "/tmp/orrery-test-XXXXXX");
    require(mkdtemp(daemon->folder));
    snprintf(daemon->data, sizeof daemon->data, "%s/data", daemon->folder);

    return daemon;
}

static pid_t spawn(const Daemon *daemon, const char *const *flags, int output) {
    const char *arguments[MAX_ARGUMENTS] = {daemon->program ? daemon->program : daemon_program(),
                                            "serve",
                                            "--listen",
                                            "127.0.0.1:0",
                                            "--data",
                                            daemon->data};
    for (size_t i = 0, first = 6; flags && flags[i]; i++) {
        arguments[first + i] = flags[i];
    }
    char log[PATH_MAX];
    snprintf(log, sizeof log, "%s/log", daemon->folder);
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); // a test that fails leaves nothing running
        dup2(output, STDOUT_FILENO);
        dup2(open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), STDERR_FILENO);
        execv(arguments[0], (char *const *)arguments);
        _exit(127);
    }
    return pid;
}

static int reap(Daemon *daemon) {
    int status = -1;
    waitpid(daemon->pid, &status, 0);
    daemon->pid = 0;
    return status;
}

bool daemon_try_launch(Daemon *daemon, const char *const *flags) {
    int output[2];
    require(!daemon->pid && pipe2(output, O_CLOEXEC) == 0);
    daemon->pid = spawn(daemon, flags, output[1]);
    close(output[1]);
    char line[128] = {0};
    bool spoke = read(output[0], line, sizeof line - 1) > 0;
    close(output[0]);
    if (!spoke) {
        int status = reap(daemon);
        require(WIFEXITED(status) && WEXITSTATUS(status) != 0);
        return false;
    }
    const char *port = strrchr(line, ':');
    require(port && strncmp(line, "listening on http://", strlen("listening on http://")) == 0);
    daemon->port = (int)strtol(port + 1, NULL, 10);
    snprintf(daemon->url, sizeof daemon->url, "http://127.0.0.1:%d", daemon->port);
    return true;
}

void daemon_launch(Daemon *daemon, const char *const *flags) {
    if (!daemon_try_launch(daemon, flags)) {
        test_fail(__FILE__, __LINE__, "the daemon did not start: %s", daemon_log(daemon));
    }
}

Daemon *daemon_start(const char *const *flags) {
    Daemon *daemon = daemon_new();
    daemon_launch(daemon, flags);
    return daemon;
}

void daemon_stop(Daemon *daemon) {
    require(daemon->pid > 0);
    kill(daemon->pid, SIGTERM);
    int status = reap(daemon);
    // Anything in the log that is not one of its lines came from a sanitizer.
    const Reply *stray = shell(daemon, "grep -v -e '^{' -e '^orrery: ' %s/log | head -n 100", daemon->folder);
    if (status != 0 || stray->size) {
        fputs(stray->body, stderr);
        test_fail(__FILE__, __LINE__, "the daemon ended with the status %#x", status);
    }
}

void daemon_kill(Daemon *daemon) {
    require(daemon->pid > 0);
    kill(daemon->pid, SIGKILL);
    reap(daemon);
}

void daemon_free(Daemon *daemon) {
    if (daemon->pid) {
        daemon_stop(daemon);
    }
    shell(daemon, "rm -r %s", daemon->folder);
    while (daemon->replies) {
        Reply *reply = daemon->replies;
        daemon->replies = reply->older;
        json_decref(reply->json);
        free(reply->body);
        free(reply->headers);
        free(reply);
    }
    free(daemon);
}

int daemon_setup(void **state) {
    *state = daemon_start(NULL);
    return 0;
}

int daemon_teardown(void **state) {
    daemon_free(*state);
    return 0;
}

const char *daemon_log(Daemon *daemon) {
    return shell(daemon, "cat %s/log", daemon->folder)->body;
}
