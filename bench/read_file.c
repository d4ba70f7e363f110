// Reads one file with `threads` threads and prints its vertices, its edges, and the wall and CPU seconds taken.
#include "core/base/parallel.h"
#include "core/io/read.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

int main(int count, char **arguments) {
    int file = count == 3 ? open(arguments[1], O_RDONLY) : -1;
    if (file < 0) {
        fprintf(stderr, "usage: read_file FILE THREADS\n");
        return 2;
    }
    Budget budget;
    Run run;
    ReadGraph result;
    budget_init(&budget, SIZE_MAX / 4);
    run_init(&run, pool_new(strtoul(arguments[2], NULL, 10)), &budget);
    double wall = seconds(CLOCK_MONOTONIC), cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    if (!read_graph(&run, file, &(ReadOptions){0}, &result)) {
        fprintf(stderr, "line %llu: %s\n", (unsigned long long)run.error.line, run.error.message);
        return 1;
    }
    printf("%u %llu %f %f\n", result.graph.edges.rows, (unsigned long long)csr_entries(&result.graph.edges),
           seconds(CLOCK_MONOTONIC) - wall, seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu);
    read_graph_free(&result);
    pool_free(run.pool);
    return 0;
}
