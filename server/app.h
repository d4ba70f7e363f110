// The parts of a running daemon, which every request shares.
#pragma once

#include "server/config.h"
#include "server/jobs/queue.h"

typedef struct {
    Config *config;
    Budget budget;
    Pool *pool;
    Cache *cache;
    Store *store;
    Queue *queue;
    Metrics metrics;
} App;

// Opens the data folder and starts the queue. Close the app whether or not this succeeds.
bool app_open(App *app, Run *run, Config *config);
void app_close(App *app);
