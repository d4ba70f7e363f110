#include "server/base/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum { GRACE_SECONDS = 4 };

static int wake_pipe[2];

static void on_stop(int number) {
    (void)number;
    int saved = errno;
    (void)!write(wake_pipe[1], "", 1);
    errno = saved;
}

// Whatever is unfinished is as safe as after a crash.
static void on_overdue(int number) {
    (void)number;
    _exit(0);
}

bool signals_catch(Run *run) {
    if (pipe2(wake_pipe, O_CLOEXEC) != 0) {
        return run_fail_errno(run, "make a pipe");
    }
    struct sigaction stop = {.sa_handler = on_stop, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &stop, NULL);
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_overdue}, NULL);
    return true;
}

void signals_await(void) {
    // Not read: ThreadSanitizer holds a handler back until that returns, which it never would.
    while (poll(&(struct pollfd){wake_pipe[0], POLLIN, 0}, 1, -1) < 0 && errno == EINTR) {
    }
    alarm(GRACE_SECONDS);
}
