// Counters for Prometheus. Thread-safe. Labels are string literals, never users' text.
#pragma once

#include "core/base/buffer.h"

enum { METRICS_BUCKETS = 10 };

typedef struct {
    const char *labels[2];
    unsigned status;
    uint64_t count;
} Series;

typedef struct {
    Series *series;
    size_t series_count;
    uint64_t buckets[METRICS_BUCKETS];
    double seconds;
} Family;

typedef struct {
    pthread_mutex_t lock;
    Family requests, jobs;
} Metrics;

void metrics_init(Metrics *metrics);
void metrics_free(Metrics *metrics);
void metrics_count_request(Metrics *metrics, const char *method, const char *route, unsigned status, double seconds);
void metrics_count_job(Metrics *metrics, const char *type, const char *status, double seconds);

// In Prometheus's text format.
void metrics_write(Metrics *metrics, Buffer *out);
// A name that ends in _total is a counter, and any other a gauge.
void metrics_write_value(Buffer *out, const char *name, const char *help, uint64_t value);
