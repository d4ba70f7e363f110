#include "server/remote/broker.h"

#include "server/base/clock.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ANSWER_MILLISECONDS = 2000,
    PING_MILLISECONDS = 5000,
    FETCH_MILLISECONDS = 500,
    HANDSHAKE_SECONDS = 3,
    MAX_WORKERS = 1 << 16,
    NO_LIMIT = -1,
    ID_SIZE = 24,
};

// The library's own account says what was wrong with TLS. For other faults it may quote the URL, password and all.
static bool check(Run *run, natsStatus status, const char *action) {
    const char *account = status == NATS_SSL_ERROR ? nats_GetLastError(NULL) : NULL;
    const char *cause = account ? strstr(account, "): ") : NULL; // after its file and line
    return status == NATS_OK ||
           (cause ? run_fail(run, ERROR_IO, "cannot %s: %s; --queue-ca names a private CA", action, cause + 3)
                  : run_fail(run, ERROR_IO, "cannot %s: %s", action, natsStatus_GetText(status)));
}

// Whether a comma is in a user's name or password: an @ follows it before another URL's scheme does.
static bool in_credentials(const char *comma) {
    const char *at = strchr(comma, '@');
    const char *scheme = strstr(comma, "://");
    return at && (!scheme || at < scheme);
}

static natsStatus set_servers(natsOptions *options, const Config *config) {
    char copy[2 * CONFIG_TEXT_SIZE] = {0};
    const char *servers[CONFIG_TEXT_SIZE] = {copy};
    int count = 1;
    char *end = copy;
    for (const char *next = config->queue; *next; next++) {
        if (*next == '"' || *next == '\\') {
            *end++ = '\\'; // libnats puts the password into JSON as it stands
        }
        if (*next == ',' && !in_credentials(next)) {
            servers[count++] = ++end;
        } else {
            *end++ = *next;
        }
    }
    natsStatus status = natsOptions_SetServers(options, servers, count);
    if (status == NATS_OK && (config->queue_ca[0] || strstr(config->queue, "tls://"))) {
        status = natsOptions_SetSecure(options, true);
    }
    return status == NATS_OK && config->queue_ca[0] ? natsOptions_LoadCATrustedCertificates(options, config->queue_ca)
                                                    : status;
}

static void interrupt(int number) {
    (void)number;
}

// libnats has no deadline on its TLS handshake, so a signal breaks into one that hangs.
static natsStatus connect_in_time(Broker *broker, natsOptions *options) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMIN, ._sigev_un._tid = gettid()};
    timer_t timer = NULL;
    sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = interrupt}, NULL);
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) {
        return NATS_SYS_ERROR;
    }
    double deadline = clock_now() + HANDSHAKE_SECONDS;
    timer_settime(timer, 0, &(struct itimerspec){{HANDSHAKE_SECONDS, 0}, {HANDSHAKE_SECONDS, 0}}, NULL);
    natsStatus status = natsConnection_Connect(&broker->connection, options);
    timer_delete(timer);
    return status != NATS_OK && clock_now() >= deadline ? NATS_TIMEOUT : status;
}

bool broker_connect(Broker *broker, Run *run, const Config *config) {
    natsOptions *options = NULL;
    natsStatus status = natsOptions_Create(&options);
    if (status == NATS_OK) {
        natsOptions_SetAllowReconnect(options, false);
        natsOptions_SetSendAsap(options, true);
        natsOptions_SetPingInterval(options, PING_MILLISECONDS);
        natsOptions_SetTimeout(options, ANSWER_MILLISECONDS);
        natsOptions_SetWriteDeadline(options, ANSWER_MILLISECONDS);
        status = set_servers(options, config);
    }
    status = status == NATS_OK ? connect_in_time(broker, options) : status;
    natsOptions_Destroy(options);
    jsOptions stream_options;
    jsOptions_Init(&stream_options);
    stream_options.Wait = ANSWER_MILLISECONDS;
    return check(run, status, "connect to the NATS server") &&
           check(run, natsConnection_JetStream(&broker->context, broker->connection, &stream_options), "use JetStream");
}

void broker_close(Broker *broker) {
    natsSubscription_Destroy(broker->subscription);
    jsCtx_Destroy(broker->context);
    natsConnection_Destroy(broker->connection);
    *broker = (Broker){0};
}

void broker_leave_thread(void) {
    nats_ReleaseThreadMemory();
}

bool broker_make_channel(Broker *broker, Run *run, const Channel *channel, double hold_seconds) {
    jsStreamConfig stream;
    jsStreamConfig_Init(&stream);
    stream.Name = channel->stream; // which is also its one subject
    stream.Retention = js_WorkQueuePolicy;
    stream.Storage = js_MemoryStorage;

    // The store counts attempts. JetStream's own count includes each time that a small worker leaves a job.
    jsConsumerConfig consumer;
    jsConsumerConfig_Init(&consumer);
    consumer.Durable = channel->consumer;
    consumer.DeliverPolicy = js_DeliverAll;
    consumer.AckPolicy = js_AckExplicit;
    consumer.AckWait = (int64_t)(hold_seconds * 1e9);
    consumer.MaxDeliver = NO_LIMIT;
    consumer.MaxAckPending = INT32_MAX; // libnats leaves out -1, and the default is 1000
    consumer.MaxWaiting = MAX_WORKERS;

    natsStatus deleted = js_DeleteStream(broker->context, channel->stream, NULL, NULL);
    return check(run, deleted == NATS_NOT_FOUND ? NATS_OK : deleted, "use JetStream (nats-server needs -js)") &&
           check(run, js_AddStream(NULL, broker->context, &stream, NULL, NULL), "make a JetStream stream") &&
           check(run, js_AddConsumer(NULL, broker->context, channel->stream, &consumer, NULL, NULL),
                 "make a JetStream consumer");
}

bool broker_publish(Broker *broker, Run *run, const Channel *channel, int64_t job) {
    char id[ID_SIZE];
    int size = snprintf(id, sizeof id, "%lld", (long long)job);
    return check(run, js_Publish(NULL, broker->context, channel->stream, id, size, NULL, NULL), "publish a job");
}

bool broker_count(Broker *broker, Run *run, const Channel *channel, size_t *out) {
    jsStreamInfo *info = NULL;
    natsStatus status = js_GetStreamInfo(&info, broker->context, channel->stream, NULL, NULL);
    if (status == NATS_OK) {
        *out = info->State.Msgs;
        status = info->State.Consumers ? NATS_OK : NATS_NOT_FOUND;
        jsStreamInfo_Destroy(info);
    }
    return check(run, status, "find the stream of jobs");
}

bool broker_subscribe(Broker *broker, Run *run, const Channel *channel) {
    jsSubOptions options;
    jsSubOptions_Init(&options);
    options.Stream = channel->stream;
    options.Consumer = channel->consumer;
    return check(run,
                 js_PullSubscribe(&broker->subscription, broker->context, channel->stream, channel->consumer, NULL,
                                  &options, NULL),
                 "find the daemon's stream of jobs on this NATS server");
}

bool broker_fetch(Broker *broker, Run *run, Offer *out) {
    natsMsgList list = {0};
    natsStatus status = natsSubscription_Fetch(&list, broker->subscription, 1, FETCH_MILLISECONDS, NULL);
    if (status == NATS_TIMEOUT || !check(run, status, "ask for a job") || list.Count == 0) {
        return false;
    }
    *out = (Offer){.message = list.Msgs[0]};
    list.Msgs[0] = NULL;
    natsMsgList_Destroy(&list);

    char id[ID_SIZE];
    snprintf(id, sizeof id, "%.*s", natsMsg_GetDataLength(out->message), natsMsg_GetData(out->message));
    out->job = strtoll(id, NULL, 10);
    jsMsgMetaData *facts = NULL;
    if (natsMsg_GetMetaData(&facts, out->message) == NATS_OK) {
        out->deliveries = facts->NumDelivered;
        jsMsgMetaData_Destroy(facts);
    }
    return true;
}

// None of these needs to arrive: an offer that comes again is settled by the claim.

void offer_hold(const Offer *offer) {
    natsMsg_InProgress(offer->message, NULL);
}

void offer_finish(Offer *offer) {
    natsMsg_Ack(offer->message, NULL);
    natsMsg_Destroy(offer->message);
}

void offer_return(Offer *offer, double seconds) {
    natsMsg_NakWithDelay(offer->message, (int64_t)(seconds * 1000), NULL);
    natsMsg_Destroy(offer->message);
}
