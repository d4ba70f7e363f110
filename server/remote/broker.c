#include "server/remote/broker.h"

#include "server/commands/config.h"

#include <stdlib.h>
#include <string.h>

enum {
    ANSWER_MILLISECONDS = 2000,
    PING_MILLISECONDS = 5000,
    FETCH_MILLISECONDS = 500,
    MAX_SERVERS = 16,
    MAX_WORKERS = 1 << 16,
    NO_LIMIT = -1,
    ID_SIZE = 24,
};

static bool check(Run *run, natsStatus status, const char *action) {
    return status == NATS_OK || run_fail(run, ERROR_IO, "cannot %s: %s", action, natsStatus_GetText(status));
}

static natsStatus set_servers(natsOptions *options, const char *urls) {
    char copy[CONFIG_TEXT_SIZE];
    const char *servers[MAX_SERVERS];
    int count = 0;
    snprintf(copy, sizeof copy, "%s", urls);
    for (char *rest = copy; rest && count < MAX_SERVERS;) {
        servers[count++] = strsep(&rest, ",");
    }
    natsStatus status = natsOptions_SetServers(options, servers, count);
    return status == NATS_OK && strncmp(urls, "tls://", strlen("tls://")) == 0 ? natsOptions_SetSecure(options, true)
                                                                               : status;
}

bool broker_connect(Broker *broker, Run *run, const char *urls) {
    natsOptions *options = NULL;
    natsStatus status = natsOptions_Create(&options);
    if (status == NATS_OK) {
        natsOptions_SetAllowReconnect(options, false);
        natsOptions_SetSendAsap(options, true);
        natsOptions_SetPingInterval(options, PING_MILLISECONDS);
        natsOptions_SetTimeout(options, ANSWER_MILLISECONDS);
        natsOptions_SetWriteDeadline(options, ANSWER_MILLISECONDS);
        status = set_servers(options, urls);
    }
    status = status == NATS_OK ? natsConnection_Connect(&broker->connection, options) : status;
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
