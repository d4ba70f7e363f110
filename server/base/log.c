#include "server/base/log.h"

#include "server/base/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

void log_event(const char *level, const char *event, json_t *fields) {
    struct timespec now;
    struct tm parts;
    char stamp[48];
    clock_gettime(CLOCK_REALTIME, &now);
    size_t length = strftime(stamp, sizeof stamp, "%FT%T", gmtime_r(&now.tv_sec, &parts));
    snprintf(stamp + length, sizeof stamp - length, ".%03ldZ", now.tv_nsec / 1000000);

    json_t *line = json_pack("{ss ss ss}", "time", stamp, "level", level, "event", event);
    json_object_update_new(line, fields);
    char *text = json_dumps(line, JSON_COMPACT | JSON_REAL_PRECISION(6));
    if (text) {
        // One call, so that lines from different threads never mix. A log that cannot be written stops nothing.
        (void)!writev(STDERR_FILENO, (struct iovec[]){{text, strlen(text)}, {"\n", 1}}, 2);
    }
    free(text);
    json_decref(line);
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
