#include "server/commands/run_state.h"

#include "server/base/files.h"
#include "server/results/alignment.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

// The two bundles follow it, as file_bundle.h has them.
typedef struct {
    char mark[16];
    uint64_t sizes[2]; // of the graph and of the result
} Header;

#define MARK "orrery state 1\n"

static bool copy(Run *run, int from, off_t start, uint64_t size, int to) {
    for (off_t end = start + (off_t)size; start < end && run_ok(run);) {
        ssize_t copied = sendfile(to, from, &start, (size_t)(end - start));
        (void)(copied > 0 || (copied < 0 ? run_fail_errno(run, "copy the state of a run")
                                         : run_fail(run, ERROR_MALFORMED, "the state of a run is cut short")));
    }
    return run_ok(run);
}

bool run_state_write(Run *run, int file, const Plan *plan, const Inputs *inputs, int64_t result) {
    int graph_file = inputs_file(inputs, plan->graph.bundle), result_file = inputs_file(inputs, result);
    Header header = {MARK, {(uint64_t)lseek(graph_file, 0, SEEK_END), (uint64_t)lseek(result_file, 0, SEEK_END)}};
    return files_write(run, file, &header, sizeof header) && copy(run, graph_file, 0, header.sizes[0], file) &&
           copy(run, result_file, 0, header.sizes[1], file) &&
           (fsync(file) == 0 || run_fail_errno(run, "write to the disk"));
}

static bool take_bundles(Run *run, int file, const Header *header, const char *folder, Plan *plan, Inputs *inputs) {
    static const char *const NAMES[] = {ALIGN_TO ".graph", ALIGN_TO};
    plan->inputs.ids = json_object();
    off_t start = sizeof *header;
    for (size_t i = 0; i < 2 && run_ok(run); start += (off_t)header->sizes[i++]) {
        FileSink sink;
        json_object_set_new(plan->inputs.ids, NAMES[i], json_integer(inputs_add(inputs, folder, &sink)));
        copy(run, file, start, header->sizes[i], sink.file);
    }
    return run_ok(run);
}

static bool is_whole(int file, Header *header) {
    uint64_t size = (uint64_t)lseek(file, 0, SEEK_END) - sizeof *header;
    return pread(file, header, sizeof *header, 0) == sizeof *header && memcmp(header->mark, MARK, sizeof MARK) == 0 &&
           header->sizes[0] <= size && header->sizes[1] == size - header->sizes[0];
}

bool run_state_read(Run *run, const Config *config, Plan *plan, Inputs *inputs) {
    if (!config->align_to) {
        return true;
    }
    bool latest = strcmp(config->align_to, LATEST_JOB) == 0;
    char name[JOB_WORD_SIZE + sizeof RUN_STATE_SUFFIX], path[PATH_MAX];
    snprintf(name, sizeof name, "%s" RUN_STATE_SUFFIX, plan->type->name);
    if (!files_join(run, path, latest ? config->out : config->align_to, name)) {
        return false;
    }
    SCOPED(files_close) int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 && latest && errno == ENOENT) {
        return json_object_set_new(plan->params, ALIGN_TO, json_null()) == 0;
    }
    Header header;
    if (file < 0) {
        return run_fail(run, ERROR_INVALID,
                        "cannot open %.200s: %m; only a run with --align-to leaves that file, so start the chain with "
                        "--align-to " LATEST_JOB,
                        path);
    }
    return (is_whole(file, &header) ||
            run_fail(run, ERROR_MALFORMED, "%.200s is damaged, or from a newer release; delete it to start afresh",
                     path)) &&
           take_bundles(run, file, &header, config->out, plan, inputs);
}
