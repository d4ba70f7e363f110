// One line on standard error that a thread redraws, if that is a terminal.
#pragma once

#include "server/jobs/job.h"

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    bool drawing;
    double started;
    const Run *run;
    const char *step;   // outside the job
    Progress *progress; // inside it
} ProgressBar;

void progress_bar_start(ProgressBar *bar, const Run *run, const char *step);

// Shows the job's phase if `progress` is not NULL, and otherwise `step` with the run's own fraction.
void progress_bar_show(ProgressBar *bar, const char *step, Progress *progress);

// Erases the line.
void progress_bar_stop(ProgressBar *bar);
