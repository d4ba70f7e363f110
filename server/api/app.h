// The parts of a running daemon, which every request shares.
#pragma once

#include "server/commands/config.h"
#include "server/remote/publisher.h"

typedef struct App {
    Config *config;
    Budget budget;
    Pool *pool;
    Cache *cache;
    Store *store;
    Queue *queue;
    Publisher *publisher; // NULL without --queue
    Metrics metrics;
} App;

// Opens the data folder and starts the queue. Close the app whether or not this succeeds.
bool app_open(App *app, Run *run, Config *config);
void app_close(App *app);
