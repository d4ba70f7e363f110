// The daemon's thread that keeps a message in the broker for each open job.
//
// It publishes new jobs at once, and counts the stream's messages a few times a second. After any failure, or if
// messages are missing, it makes the stream anew from the queue. The daemon starts and serves without the broker.
#pragma once

#include "server/commands/config.h"
#include "server/queue/queue.h"

typedef struct Publisher Publisher;

Publisher *publisher_start(Run *run, const Config *config, Queue *queue);

// Call after queue_stop. Accepts NULL.
void publisher_free(Publisher *publisher);

// {"stream", "consumer"}, or null while the broker cannot be used.
json_t *publisher_channel(Publisher *publisher);
