// Counters for Prometheus. Thread-safe. Labels are string literals, never users' text.
#pragma once

#include "core/base/buffer.h"

enum { METRICS_MAX_SERIES = 512, METRICS_BUCKETS = 10 };

typedef struct {
    const char *labels[2];
    unsigned status;
    uint64_t count;
} Series;

typedef struct {
    Series series[METRICS_MAX_SERIES];
    size_t series_count;
    uint64_t buckets[METRICS_BUCKETS];
    double seconds;
} Family;

typedef struct {
    pthread_mutex_t lock;
    Family requests, jobs;
} Metrics;

void metrics_init(Metrics *metrics);
void metrics_count_request(Metrics *metrics, const char *method, const char *route, unsigned status, double seconds);
void metrics_count_job(Metrics *metrics, const char *type, const char *status, double seconds);

// In Prometheus's text format.
void metrics_write(Metrics *metrics, Buffer *out);
void metrics_write_gauge(Buffer *out, const char *name, const char *help, uint64_t value);
