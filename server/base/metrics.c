#include "server/base/metrics.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double BOUNDS[METRICS_BUCKETS] = {0.001, 0.005, 0.02, 0.1, 0.5, 2, 10, 60, 600, INFINITY};

void metrics_init(Metrics *metrics) {
    *metrics = (Metrics){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void metrics_free(Metrics *metrics) {
    free(metrics->requests.series);
    free(metrics->jobs.series);
}

static bool same_labels(const Series *a, const Series *b) {
    return a->status == b->status && strcmp(a->labels[0], b->labels[0]) == 0 && strcmp(a->labels[1], b->labels[1]) == 0;
}

static void count(Metrics *metrics, Family *family, Series key, double seconds) {
    size_t bucket = 0;
    while (seconds > BOUNDS[bucket]) {
        bucket++;
    }
    LOCKED(&metrics->lock);
    size_t i = 0;
    while (i < family->series_count && !same_labels(&family->series[i], &key)) {
        i++;
    }
    Series *grown = i == family->series_count ? reallocarray(family->series, i + 1, sizeof key) : NULL;
    if (grown) {
        family->series = grown;
        family->series[family->series_count++] = key;
    }
    if (i < family->series_count) {
        family->series[i].count++;
    }
    family->buckets[bucket]++;
    family->seconds += seconds;
}

void metrics_count_request(Metrics *metrics, const char *method, const char *route, unsigned status, double seconds) {
    count(metrics, &metrics->requests, (Series){.labels = {method, route}, .status = status}, seconds);
}

void metrics_count_job(Metrics *metrics, const char *type, const char *status, double seconds) {
    count(metrics, &metrics->jobs, (Series){.labels = {type, status}}, seconds);
}

static void write_heading(Buffer *out, const char *name, const char *type, const char *help) {
    buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_histogram(Buffer *out, const char *name, const char *help, const Family *family) {
    write_heading(out, name, "histogram", help);
    uint64_t total = 0;
    for (size_t i = 0; i < METRICS_BUCKETS; i++) {
        total += family->buckets[i];
        buffer_printf(out, isinf(BOUNDS[i]) ? "%s_bucket{le=\"+Inf\"}" : "%s_bucket{le=\"%g\"}", name, BOUNDS[i]);
        buffer_printf(out, " %" PRIu64 "\n", total);
    }
    buffer_printf(out, "%s_sum %.6f\n%s_count %" PRIu64 "\n", name, family->seconds, name, total);
}

void metrics_write(Metrics *metrics, Buffer *out) {
    LOCKED(&metrics->lock);
    write_heading(out, "orrery_http_requests_total", "counter", "Requests answered.");
    for (size_t i = 0; i < metrics->requests.series_count; i++) {
        const Series *series = &metrics->requests.series[i];
        buffer_printf(out, "orrery_http_requests_total{method=\"%s\",route=\"%s\",status=\"%u\"} %" PRIu64 "\n",
                      series->labels[0], series->labels[1], series->status, series->count);
    }
    write_histogram(out, "orrery_http_request_duration_seconds", "Time to answer a request.", &metrics->requests);
    write_heading(out, "orrery_jobs_total", "counter", "Attempts at jobs, by how they ended.");
    for (size_t i = 0; i < metrics->jobs.series_count; i++) {
        const Series *series = &metrics->jobs.series[i];
        buffer_printf(out, "orrery_jobs_total{type=\"%s\",status=\"%s\"} %" PRIu64 "\n", series->labels[0],
                      series->labels[1], series->count);
    }
    write_histogram(out, "orrery_job_duration_seconds", "Time that an attempt at a job ran.", &metrics->jobs);
}

void metrics_write_value(Buffer *out, const char *name, const char *help, uint64_t value) {
    write_heading(out, name, strstr(name, "_total") ? "counter" : "gauge", help);
    buffer_printf(out, "%s %" PRIu64 "\n", name, value);
}
