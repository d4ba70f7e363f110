// Small graphs and jobs that several API tests use.
#pragma once

#include "tests/support/daemon.h"

#include <sqlite3.h>

#define TWO_TRIANGLES "a b\nb c\nc a\nx y\ny z\nz x\n"
#define SMALL_HIERARCHY "{\"model\": \"hierarchical\", \"vertices\": 400, \"branching\": [3, 3], \"degree\": 12}"

// Submits a job that is large and would run for minutes, on a graph named "large" that it makes if need be.
long submit_slow_job(Daemon *daemon);

const char *job_status(Daemon *daemon, long id);

// The memory that another job like this one would reserve.
double estimate_of(Daemon *daemon, const json_t *job);

// Waits until a job is queued for a reason that has these words.
void expect_waiting(Daemon *daemon, long id, const char *words);

// The lines "0 1", "1 2" and so on. The caller frees them.
char *path_file(size_t edges);

// One sample of /metrics, by its name and labels.
double metric(Daemon *daemon, const char *series);

// The item of a table with this id.
json_t *item_with_id(const json_t *items, const char *id);

// A daemon on a copy of the database that release 0.1.0 wrote.
Daemon *start_on_format_1(void);

// A connection to the database of a daemon, running or not, which the caller closes.
sqlite3 *connect_database(const Daemon *daemon);
void edit_database(const Daemon *daemon, const char *sql);

// Sends a GET, and returns the connection for raw_receive.
int request_in_background(Daemon *daemon, const char *path);
void await_first_byte(int connection);

// Checks again and again, and fails the test if it has not come true after a minute.
#define eventually(condition)                                 \
    for (int tries = 0; !(condition); sleep_milliseconds(10)) \
    require(tries++ < 6000)
