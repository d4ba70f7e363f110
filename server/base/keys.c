#include "server/base/keys.h"

#include "server/base/files.h"
#include "server/base/log.h"

#include <fcntl.h>
#include <sys/random.h>
#include <unistd.h>

enum { KEY_BYTES = 24 };

static bool make_key(Run *run, const char *path, char *key) {
    unsigned char secret[KEY_BYTES];
    if (getentropy(secret, sizeof secret) != 0) {
        return run_fail_errno(run, "draw a key");
    }
    for (size_t i = 0; i < KEY_BYTES; i++) {
        snprintf(key + 2 * i, 3, "%02x", secret[i]);
    }
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0 || dprintf(file, "%s\n", key) < 0 || fsync(file) != 0) {
        run_fail_errno(run, "save the key in the data folder");
    }
    if (file >= 0) {
        close(file);
    }
    return run_ok(run);
}

bool keys_ensure(Run *run, Config *config) {
    char path[PATH_MAX];
    if (config->api_key[0] || !files_join(run, path, config->data, "api-key")) {
        return run_ok(run);
    }
    bool kept = files_read_line(path, config->api_key, sizeof config->api_key) && config->api_key[0];
    if (!kept && !make_key(run, path, config->api_key)) {
        return false;
    }
    log_event("info", "key",
              json_pack("{ss ss}", "detail", "requests need \"Authorization: Bearer <key>\"; the key is in this file",
                        "file", path));
    return true;
}
