#include "tests/support/cluster.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 32, WORD_SIZE = 256 };

static const char *const *joined(const char *out[MAX_ARGUMENTS], const char *const *first, const char *const *more) {
    size_t count = 0;
    for (; *first; first++) {
        out[count++] = *first;
    }
    for (; more && *more; more++) {
        out[count++] = *more;
    }
    out[count] = NULL;
    return out;
}

static pid_t spawn(const Cluster *cluster, const char *name, const char *const *arguments) {
    char path[WORD_SIZE];
    snprintf(path, sizeof path, "%s/%s.log", cluster->daemon->folder, name);
    int log = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    require(arguments[0]);
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(log, STDERR_FILENO);
        execvp(arguments[0], (char *const *)arguments);
        _exit(127);
    }
    close(log);
    require(pid > 0);
    return pid;
}

void cluster_launch_broker(Cluster *cluster) {
    static const char DEBIANS[] = "/usr/sbin/nats-server"; // which only root has on its path
    Daemon *daemon = cluster->daemon;
    char port[WORD_SIZE];
    const char *all[MAX_ARGUMENTS];
    snprintf(port, sizeof port, "%d", cluster->broker_port ? cluster->broker_port : -1);
    shell(daemon, "rm -f %s/broker.log", daemon->folder);
    cluster->broker = spawn(cluster, "broker",
                            joined(all,
                                   LIST(access(DEBIANS, X_OK) == 0 ? DEBIANS : "nats-server", "-js", "-a", "127.0.0.1",
                                        "-p", port, "-sd", daemon->folder),
                                   cluster->broker_flags));
    while (shell(daemon, "grep -q 'Server is ready' %s/broker.log", daemon->folder)->status != 0) {
        if (waitpid(cluster->broker, NULL, WNOHANG) != 0) {
            test_fail(__FILE__, __LINE__, "nats-server did not start: %s",
                      shell(daemon, "cat %s/broker.log", daemon->folder)->body);
        }
        sleep_milliseconds(5);
    }
    const Reply *found = shell(daemon, "sed -n 's/.*client connections on .*://p' %s/broker.log", daemon->folder);
    cluster->broker_port = (int)strtol(found->body, NULL, 10);
    require(cluster->broker_port > 0);
    snprintf(cluster->queue, sizeof cluster->queue, "nats://127.0.0.1:%d", cluster->broker_port);
}

void cluster_launch_daemon(Cluster *cluster, const char *const *flags) {
    char listen[WORD_SIZE];
    const char *all[MAX_ARGUMENTS];
    snprintf(listen, sizeof listen, "127.0.0.1:%d", cluster->daemon->port);
    daemon_launch(cluster->daemon, joined(all,
                                          LIST("--listen", listen, "--queue", cluster->queue, "--api-key", CLUSTER_KEY,
                                               "--read-key", CLUSTER_READ_KEY),
                                          flags));
}

Cluster *cluster_start(const char *const *flags) {
    Cluster *cluster = calloc(1, sizeof *cluster);
    require(cluster);
    cluster->daemon = daemon_new();
    cluster->daemon->key = CLUSTER_KEY;
    cluster_launch_broker(cluster);
    cluster_launch_daemon(cluster, flags);
    return cluster;
}

void cluster_launch_worker(Cluster *cluster, int worker, const char *const *flags) {
    char name[32];
    char data[WORD_SIZE];
    const char *all[MAX_ARGUMENTS];
    snprintf(name, sizeof name, "worker%d", worker);
    snprintf(data, sizeof data, "%s/%s", cluster->daemon->folder, name);
    require(!cluster->workers[worker]);
    cluster->workers[worker] = spawn(cluster, name,
                                     joined(all,
                                            LIST(daemon_program(), "worker", "--queue", cluster->queue, "--server",
                                                 cluster->daemon->url, "--api-key", CLUSTER_KEY, "--data", data),
                                            flags));
}

void cluster_stop_worker(Cluster *cluster, int worker) {
    Daemon *daemon = cluster->daemon;
    int status = -1;
    require(cluster->workers[worker] > 0);
    await_that(worker_logged(cluster, worker, "\"started\"") > 0); // only then does it catch the signal
    kill(cluster->workers[worker], SIGTERM);
    waitpid(cluster->workers[worker], &status, 0);
    cluster->workers[worker] = 0;
    const Reply *stray = shell(daemon, "grep -v '^{' %s/worker%d.log | head -n 100", daemon->folder, worker);
    if (status != 0 || stray->size) {
        fputs(stray->body, stderr);
        test_fail(__FILE__, __LINE__, "worker %d ended with the status %#x", worker, status);
    }
    shell(daemon, "rm %s/worker%d.log", daemon->folder, worker);
}

void cluster_kill(pid_t *process) {
    require(*process > 0);
    kill(*process, SIGKILL);
    waitpid(*process, NULL, 0);
    *process = 0;
}

long worker_logged(Cluster *cluster, int worker, const char *format, ...) {
    char pattern[WORD_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(pattern, sizeof pattern, format, arguments);
    va_end(arguments);
    Daemon *daemon = cluster->daemon;
    return strtol(shell(daemon, "grep -sc '%s' %s/worker%d.log", pattern, daemon->folder, worker)->body, NULL, 10);
}

void cluster_free(Cluster *cluster) {
    for (int worker = 0; worker < CLUSTER_WORKERS; worker++) {
        if (cluster->workers[worker]) {
            cluster_stop_worker(cluster, worker);
        }
    }
    if (cluster->daemon->pid) {
        daemon_stop(cluster->daemon);
    }
    if (cluster->broker) {
        cluster_kill(&cluster->broker);
    }
    daemon_free(cluster->daemon);
    free(cluster);
}
