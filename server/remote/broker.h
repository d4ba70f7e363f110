// The only caller of libnats. A daemon has one JetStream work queue, whose messages are job ids, and one pull consumer
// that all its workers share. The stream is kept in the broker's memory: the database can always fill it again.
#pragma once

#include "server/commands/config.h"

#include <nats/nats.h>

enum { CHANNEL_NAME_SIZE = 32 };

// The consumer has a new name each time that the stream is made, so that a late acknowledgement from an earlier stream
// cannot remove the message that now has its number.
typedef struct {
    char stream[CHANNEL_NAME_SIZE], consumer[CHANNEL_NAME_SIZE];
} Channel;

// All zero while it is not connected. It never reconnects by itself: after any failure, close it and connect again.
typedef struct {
    natsConnection *connection;
    jsCtx *context;
    natsSubscription *subscription;
} Broker;

// --queue is a comma-separated list. No message shows it, since it may hold a password.
bool broker_connect(Broker *broker, Run *run, const Config *config);
void broker_close(Broker *broker);
// Each thread that has used a broker calls this last.
void broker_leave_thread(void);

// Replaces the stream with an empty one. A message goes to another worker after `hold_seconds` without word.
bool broker_make_channel(Broker *broker, Run *run, const Channel *channel, double hold_seconds);
bool broker_publish(Broker *broker, Run *run, const Channel *channel, int64_t job);
// The messages not yet acknowledged. Fails if the stream or its consumer has gone.
bool broker_count(Broker *broker, Run *run, const Channel *channel, size_t *out);

typedef struct {
    natsMsg *message;
    int64_t job;
    uint64_t deliveries;
} Offer;

bool broker_subscribe(Broker *broker, Run *run, const Channel *channel);
// False, with no error, if nothing comes within half a second.
bool broker_fetch(Broker *broker, Run *run, Offer *out);

// Keeps an offer from other workers for longer. Safe from another thread.
void offer_hold(const Offer *offer);
// Each frees the offer: it is done with, or it goes back for any worker after a delay.
void offer_finish(Offer *offer);
void offer_return(Offer *offer, double seconds);
