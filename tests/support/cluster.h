// A daemon with --queue, a real nats-server and workers, all on loopback and all children of the test.
#pragma once

#include "tests/support/daemon.h"

#define CLUSTER_KEY "full-key"
#define CLUSTER_READ_KEY "read-key"

enum { CLUSTER_WORKERS = 3 };

typedef struct {
    Daemon *daemon; // its folder also holds broker.log, worker<i>.log and each worker's cache, worker<i>/
    pid_t broker, workers[CLUSTER_WORKERS]; // 0 while not running
    const char *const *broker_flags;        // for its next launch
    int broker_port;
    char queue[64];
} Cluster;

// Starts the broker, and the daemon with more flags if those are not NULL.
Cluster *cluster_start(const char *const *flags);
// Stops whatever runs, and fails the test unless the daemon and the workers exit cleanly.
void cluster_free(Cluster *cluster);

// Each comes back on the port that it had.
void cluster_launch_broker(Cluster *cluster);
void cluster_launch_daemon(Cluster *cluster, const char *const *flags);

void cluster_launch_worker(Cluster *cluster, int worker, const char *const *flags);
// SIGTERM. Also removes its log.
void cluster_stop_worker(Cluster *cluster, int worker);

// SIGKILL, for the broker or a worker.
void cluster_kill(pid_t *process);

// How many lines of a worker's log match a basic regular expression.
long worker_logged(Cluster *cluster, int worker, const char *format, ...) __attribute__((format(printf, 3, 4)));

// Waits until a condition holds, and fails the test after five minutes.
#define await_that(condition)                                 \
    for (int naps = 0; !(condition); sleep_milliseconds(5)) { \
        require(++naps < 60000);                              \
    }
