#include "server/commands/progress_bar.h"

#include "core/base/util.h"
#include "server/base/clock.h"

#include <stdio.h>
#include <unistd.h>

enum { BAR_CELLS = 24, LINE_CELLS = 52 };

static const double REDRAW_SECONDS = 0.1;

static void draw(const ProgressBar *bar) {
    json_auto_t *job = bar->progress ? progress_json(bar->progress, bar->run) : NULL;
    double fraction = job ? json_get_number(job, "fraction") : MIN(bar->run->fraction, 1);
    char cells[BAR_CELLS + 1] = {0};
    for (int i = 0; i < BAR_CELLS; i++) {
        cells[i] = i < (int)(fraction * BAR_CELLS) ? '#' : '.';
    }
    fprintf(stderr, "\r%-10s [%s] %3d%% %6.1f s", job ? json_get_string(job, "phase") : bar->step, cells,
            (int)(fraction * 100), clock_now() - bar->started);
}

static void *redraw(void *argument) {
    ProgressBar *bar = argument;
    pthread_mutex_lock(&bar->lock);
    while (bar->drawing) {
        draw(bar);
        clock_wait(&bar->changed, &bar->lock, clock_now() + REDRAW_SECONDS);
    }
    pthread_mutex_unlock(&bar->lock);
    fprintf(stderr, "\r%*s\r", LINE_CELLS, "");
    return NULL;
}

void progress_bar_start(ProgressBar *bar, const Run *run, const char *step) {
    *bar = (ProgressBar){.lock = PTHREAD_MUTEX_INITIALIZER,
                         .changed = PTHREAD_COND_INITIALIZER,
                         .started = clock_now(),
                         .run = run,
                         .step = step};
    LOCKED(&bar->lock);
    bar->drawing = isatty(STDERR_FILENO) && pthread_create(&bar->thread, NULL, redraw, bar) == 0;
}

void progress_bar_show(ProgressBar *bar, const char *step, Progress *progress) {
    LOCKED(&bar->lock);
    bar->step = step;
    bar->progress = progress;
}

void progress_bar_stop(ProgressBar *bar) {
    pthread_mutex_lock(&bar->lock);
    bool was_drawing = bar->drawing;
    bar->drawing = false;
    pthread_cond_signal(&bar->changed);
    pthread_mutex_unlock(&bar->lock);
    if (was_drawing) {
        pthread_join(bar->thread, NULL);
    }
}
