#include "server/remote/input_cache.h"

#include "server/base/files.h"
#include "server/data/file_bundle.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ABANDONED_SECONDS = 3600 };

static bool is_token(const char *name) {
    return name && strspn(name, "0123456789abcdef") == BUNDLE_TOKEN_SIZE - 1 && !name[BUNDLE_TOKEN_SIZE - 1];
}

static int fetch(CachedInputs *inputs, Run *run, int64_t id, const char *token, const char *path) {
    char temporary[PATH_MAX];
    char address[128];
    int file = files_temporary(run, inputs->folder, temporary);
    if (file < 0) {
        return -1;
    }
    snprintf(address, sizeof address, "/v1/worker/bundles/%lld?token=%s", (long long)id, token);
    Answer answer = client_insist(inputs->client, run, &(Call){address, .save = &file});
    if (answer.status != 200) {
        run_record(run, ERROR_IO, 0, "the worker could not fetch an input: %s", json_get_string(answer.json, "detail"));
    }
    json_decref(answer.json);
    if (!run_ok(run) || rename(temporary, path) != 0) {
        unlink(temporary);
    }
    inputs->fetched++;
    return file;
}

// A power cut can leave a file short.
static int open_whole(const char *path, Budget *budget) {
    Run trial = {.budget = budget};
    SCOPED(bundle_close) Bundle bundle = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0 && !file_bundle_open(&trial, file, &bundle)) {
        files_close(&file);
    }
    return file;
}

bool input_cache_open(void *source, Run *run, int64_t id, Bundle *out) {
    CachedInputs *inputs = source;
    const char *token = order_token(inputs->order, id);
    char path[PATH_MAX];
    if (!is_token(token)) {
        return run_fail(run, ERROR_MALFORMED, "the daemon's order names no token for an input");
    }
    if (!files_join(run, path, inputs->folder, token)) {
        return false;
    }
    SCOPED(files_close) int file = open_whole(path, run->budget);
    file = file >= 0 ? file : fetch(inputs, run, id, token, path);
    if (file < 0) {
        return false;
    }
    futimens(file, NULL);
    return run_ok(run) && file_bundle_open(run, file, out);
}

void input_cache_discard(const CachedInputs *inputs) {
    for (JsonMember token = {0}; json_next_member(json_object_get(inputs->order, "tokens"), &token);) {
        char path[PATH_MAX];
        const char *name = json_string_value(token.value);
        if (is_token(name) && files_join(&(Run){0}, path, inputs->folder, name)) {
            unlink(path);
        }
    }
}

typedef struct {
    char name[BUNDLE_TOKEN_SIZE];
    double used;
    uint64_t bytes;
} Entry;

static int newest_first(const void *a, const void *b) {
    double difference = ((const Entry *)b)->used - ((const Entry *)a)->used;
    return (difference > 0) - (difference < 0);
}

static void list_entries(DIR *listing, Buffer *out) {
    for (const struct dirent *file = NULL; (file = readdir(listing));) {
        struct stat status;
        if (fstatat(dirfd(listing), file->d_name, &status, 0) != 0) {
            continue;
        }
        if (is_token(file->d_name)) {
            Entry entry = {.used = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec * 1e-9,
                           .bytes = (uint64_t)status.st_size};
            memcpy(entry.name, file->d_name, sizeof entry.name);
            buffer_append(out, &entry, sizeof entry);
        } else if (strncmp(file->d_name, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) == 0 &&
                   status.st_mtime < time(NULL) - ABANDONED_SECONDS) {
            unlinkat(dirfd(listing), file->d_name, 0);
        }
    }
}

void input_cache_trim(const char *folder, uint64_t bytes) {
    DIR *listing = opendir(folder);
    if (!listing) {
        return;
    }
    Budget budget;
    Run run = {.budget = &budget};
    budget_init(&budget, SIZE_MAX);
    SCOPED(buffer_free) Buffer list = {.run = &run};
    list_entries(listing, &list);
    Entry *entries = (Entry *)list.data;
    size_t count = list.size / sizeof *entries;
    if (count) {
        qsort(entries, count, sizeof *entries, newest_first);
    }
    for (size_t i = 0; i < count; i++) {
        if (entries[i].bytes <= bytes) {
            bytes -= entries[i].bytes;
        } else {
            unlinkat(dirfd(listing), entries[i].name, 0);
        }
    }
    closedir(listing);
}
