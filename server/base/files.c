#include "server/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

bool files_join(Run *run, char out[PATH_MAX], const char *folder, const char *name) {
    return snprintf(out, PATH_MAX, "%s/%s", folder, name) < PATH_MAX ||
           run_fail(run, ERROR_INVALID, "the path %.80s... is too long", folder);
}

bool files_make_folder(Run *run, const char *path, mode_t mode) {
    char prefix[PATH_MAX];
    if (!files_join(run, prefix, path, "")) {
        return false;
    }
    for (char *slash = strchr(prefix + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        if (mkdir(prefix, mode) != 0 && errno != EEXIST) {
            return run_fail(run, ERROR_IO, "cannot make the folder %s: %m", prefix);
        }
        *slash = '/';
    }
    return true;
}

int files_temporary(Run *run, const char *folder, char path[PATH_MAX]) {
    if (!files_join(run, path, folder, TEMPORARY_PREFIX "XXXXXX")) {
        return -1;
    }
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0) {
        run_fail_errno(run, "make a temporary file");
    }
    return file;
}

int files_nameless(Run *run, const char *folder) {
    char path[PATH_MAX];
    int file = files_temporary(run, folder, path);
    if (file >= 0) {
        unlink(path);
    }
    return file;
}

bool files_write(Run *run, int file, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file, (const char *)data + done, size - done);
        if (written < 0 && errno == EAGAIN) { // whoever made a pipe may have made it so
            poll(&(struct pollfd){file, POLLOUT, 0}, 1, -1);
        } else if (written < 0 && errno != EINTR) {
            return run_fail_errno(run, "write to the disk");
        }
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

uint64_t files_free_bytes(int file) {
    struct statvfs disk;
    return fstatvfs(file, &disk) == 0 && disk.f_blocks ? (uint64_t)disk.f_bavail * disk.f_frsize : UINT64_MAX;
}

void files_close(int *file) {
    if (*file >= 0) {
        close(*file);
    }
    *file = -1;
}

void files_close_stream(FILE **stream) {
    if (*stream) {
        fclose(*stream);
    }
    *stream = NULL;
}

bool files_read_line(const char *path, char *line, size_t size) {
    SCOPED(files_close_stream) FILE *file = fopen(path, "re");
    if (!file) {
        return false;
    }
    if (!fgets(line, (int)size, file)) {
        line[0] = 0;
    }
    line[strcspn(line, "\r\n")] = 0;
    return true;
}
