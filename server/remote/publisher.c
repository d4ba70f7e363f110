#include "server/remote/publisher.h"

#include "server/base/clock.h"
#include "server/base/files.h"
#include "server/base/log.h"
#include "server/queue/lease.h"
#include "server/remote/broker.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>

static const double REVIEW_SECONDS = 0.25;

struct Publisher {
    const Config *config;
    Queue *queue;
    pthread_t thread;
    Budget budget; // its own, so that jobs are published while reads hold all of --memory
    Broker broker;
    LogState health;

    pthread_mutex_t lock; // guards the rest against readers; only the thread writes
    Channel channel;
    bool ready;
};

static void make_name(char name[CHANNEL_NAME_SIZE]) {
    uint64_t random = 0;
    (void)!getrandom(&random, sizeof random, 0);
    snprintf(name, CHANNEL_NAME_SIZE, "orrery-%016" PRIx64, random);
}

// Each data folder has its own stream, so daemons can share a broker. The name is no part of a backup for that reason.
static bool name_stream(Run *run, const char *folder, char name[CHANNEL_NAME_SIZE]) {
    char path[PATH_MAX];
    if (!files_join(run, path, folder, "orrery.stream")) {
        return false;
    }
    if (files_read_line(path, name, CHANNEL_NAME_SIZE) && name[0]) {
        return true;
    }
    make_name(name);
    FILE *file = fopen(path, "we");
    bool written = file && fprintf(file, "%s\n", name) > 0;
    return (file && fclose(file) == 0 && written) || run_fail_errno(run, "keep the name of the stream");
}

static void announce(Publisher *publisher, const Channel *channel) {
    LOCKED(&publisher->lock);
    publisher->ready = channel != NULL;
    publisher->channel = channel ? *channel : publisher->channel;
}

// False once the queue is stopping.
static bool publish(Publisher *publisher, Run *run, bool all, double deadline) {
    SCOPED(buffer_free) Buffer ids = {.run = run};
    bool going = lease_take_offers(publisher->queue, all, deadline, &ids);
    for (size_t i = 0; going && run_ok(run) && i < ids.size / sizeof(int64_t); i++) {
        broker_publish(&publisher->broker, run, &publisher->channel, ((const int64_t *)ids.data)[i]);
    }
    return going;
}

static void rebuild(Publisher *publisher, Run *run) {
    Channel channel = publisher->channel;
    make_name(channel.consumer);
    if (broker_connect(&publisher->broker, run, publisher->config) &&
        broker_make_channel(&publisher->broker, run, &channel, (double)publisher->config->worker_timeout)) {
        announce(publisher, &channel);
        publish(publisher, run, true, 0);
    }
}

// A worker acknowledges a job only after the queue has let go of it, so the count is taken first.
static void audit(Publisher *publisher, Run *run) {
    size_t messages = 0;
    if (broker_count(&publisher->broker, run, &publisher->channel, &messages) &&
        messages < lease_offered(publisher->queue)) {
        run_record(run, ERROR_IO, 0, "the stream has lost jobs");
    }
}

static void *keep_published(void *argument) {
    Publisher *publisher = argument;
    for (bool going = true; going;) {
        Run run = {.budget = &publisher->budget};
        (publisher->ready ? audit : rebuild)(publisher, &run);
        lease_review(publisher->queue, run_ok(&run));
        double next = clock_now() + REVIEW_SECONDS;
        while (going && run_ok(&run) && clock_now() < next) {
            going = publish(publisher, &run, false, next);
        }
        log_state(&publisher->health, "queue", &run);
        if (!run_ok(&run)) {
            announce(publisher, NULL);
            broker_close(&publisher->broker);
            going = lease_take_offers(publisher->queue, false, next, NULL);
        }
    }
    broker_close(&publisher->broker);
    broker_leave_thread();
    return NULL;
}

Publisher *publisher_start(Run *run, const Config *config, Queue *queue) {
    Publisher *publisher = malloc(sizeof *publisher);
    if (!publisher) {
        run_fail_errno(run, "start the queue");
        return NULL;
    }
    *publisher = (Publisher){.config = config, .queue = queue, .lock = PTHREAD_MUTEX_INITIALIZER};
    budget_init(&publisher->budget, SIZE_MAX);
    if (!name_stream(run, config->data, publisher->channel.stream) ||
        pthread_create(&publisher->thread, NULL, keep_published, publisher) != 0) {
        run_record(run, ERROR_IO, 0, "cannot start a thread");
        free(publisher);
        return NULL;
    }
    return publisher;
}

void publisher_free(Publisher *publisher) {
    if (publisher) {
        pthread_join(publisher->thread, NULL);
        free(publisher);
    }
}

json_t *publisher_channel(Publisher *publisher) {
    LOCKED(&publisher->lock);
    const Channel *channel = &publisher->channel;
    return publisher->ready ? json_pack("{ss ss}", "stream", channel->stream, "consumer", channel->consumer)
                            : json_null();
}
