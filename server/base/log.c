// One thread does the writing, so that a reader who stalls holds up nobody else.
#include "server/base/log.h"

#include "server/base/clock.h"
#include "server/base/files.h"
#include "server/base/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <time.h>
#include <unistd.h>

enum { BACKLOG_BYTES = 1 << 20 };
static const double FLUSH_SECONDS = 0.5;

typedef struct Line {
    STAILQ_ENTRY(Line) link;
    size_t size;
    char text[];
} Line;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t added, emptied;
    STAILQ_HEAD(, Line) lines;
    size_t bytes; // of those, and of the one being written
    _Atomic uint64_t dropped;
} backlog = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER,
             .lines = STAILQ_HEAD_INITIALIZER(backlog.lines)};

static void *keep_writing(void *unused) {
    for (uint64_t reported = 0;;) {
        pthread_mutex_lock(&backlog.lock);
        while (STAILQ_EMPTY(&backlog.lines)) {
            pthread_cond_wait(&backlog.added, &backlog.lock);
        }
        Line *line = STAILQ_FIRST(&backlog.lines);
        STAILQ_REMOVE_HEAD(&backlog.lines, link);
        bool last = STAILQ_EMPTY(&backlog.lines);
        pthread_mutex_unlock(&backlog.lock);

        uint64_t dropped = backlog.dropped;
        if (!files_write(&(Run){0}, STDERR_FILENO, line->text, line->size)) {
            backlog.dropped++;
        } else if (last && dropped > reported) {
            log_event("warning", "log_dropped", json_pack("{sI}", "lines", (json_int_t)(dropped - reported)));
            reported = dropped;
        }

        pthread_mutex_lock(&backlog.lock);
        backlog.bytes -= line->size;
        free(line);
        pthread_cond_broadcast(&backlog.emptied);
        pthread_mutex_unlock(&backlog.lock);
    }
    return unused;
}

void log_flush(void) {
    double deadline = clock_now() + FLUSH_SECONDS;
    LOCKED(&backlog.lock);
    while (backlog.bytes && clock_wait(&backlog.emptied, &backlog.lock, deadline)) {
    }
}

static void start_writing(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, keep_writing, NULL) == 0) {
        pthread_detach(thread);
        atexit(log_flush);
    }
}

static void add_line(const char *text) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_writing);
    pthread_mutex_lock(&backlog.lock);
    Line *line = text && backlog.bytes < BACKLOG_BYTES ? malloc(sizeof *line + strlen(text) + 2) : NULL;
    if (line) {
        backlog.bytes += line->size = (size_t)sprintf(line->text, "%s\n", text);
        STAILQ_INSERT_TAIL(&backlog.lines, line, link);
    } else {
        backlog.dropped++;
    }
    pthread_mutex_unlock(&backlog.lock);
    pthread_cond_signal(&backlog.added);
}

uint64_t log_dropped(void) {
    return backlog.dropped;
}

void log_event(const char *level, const char *event, json_t *fields) {
    struct timespec now;
    struct tm parts;
    char stamp[48];
    clock_gettime(CLOCK_REALTIME, &now);
    size_t length = strftime(stamp, sizeof stamp, "%FT%T", gmtime_r(&now.tv_sec, &parts));
    snprintf(stamp + length, sizeof stamp - length, ".%03ldZ", now.tv_nsec / 1000000);

    json_auto_t *line = json_pack("{ss ss ss}", "time", stamp, "level", level, "event", event);
    json_object_update_new(line, fields);
    char *text = json_dumps(line, JSON_COMPACT | JSON_REAL_PRECISION(6));
    add_line(text);
    free(text);
}

void log_state(LogState *state, const char *subject, const Run *outcome) {
    bool ok = run_ok(outcome);
    const char *message = ok ? "" : outcome->error.message;
    if (state->known && strcmp(state->message, message) == 0) {
        return;
    }
    state->known = true;
    snprintf(state->message, sizeof state->message, "%s", message);
    char event[64];
    snprintf(event, sizeof event, "%s_%s", subject, ok ? "ready" : "unavailable");
    log_event(ok ? "info" : "warning", event, json_pack("{so*}", "detail", ok ? NULL : json_lossy_string(message)));
}
