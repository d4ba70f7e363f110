#include "server/base/keys.h"

#include "server/base/files.h"
#include "server/base/log.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KEY_BYTES = 24 };

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

bool keys_parse(Run *run, const char *origin, const char *text, char key[CONFIG_TEXT_SIZE]) {
    text += strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0 ? strlen(BYTE_ORDER_MARK) : 0;
    text += strspn(text, " \t\r\n");
    size_t size = strcspn(text, "\r\n");
    while (size && isblank((unsigned char)text[size - 1])) {
        size--;
    }
    bool ok = size > 0 && size < CONFIG_TEXT_SIZE;
    for (size_t i = 0; ok && i < size; i++) {
        ok = isprint((unsigned char)text[i]);
    }
    snprintf(key, CONFIG_TEXT_SIZE, "%.*s", (int)size, text);
    return ok ||
           run_fail(run, ERROR_INVALID, "the key in %s must be 1 to %d ASCII characters", origin, CONFIG_TEXT_SIZE - 1);
}

bool keys_read(Run *run, const char *path, char key[CONFIG_TEXT_SIZE]) {
    char text[4 * CONFIG_TEXT_SIZE];
    SCOPED(files_close_stream) FILE *file = fopen(path, "re");
    if (!file) {
        return run_fail(run, ERROR_INVALID, "cannot read the key in %s: %m", path);
    }
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    return keys_parse(run, path, text, key);
}

static bool make_key(Run *run, const char *path, char *key) {
    unsigned char secret[KEY_BYTES];
    if (getentropy(secret, sizeof secret) != 0) {
        return run_fail_errno(run, "draw a key");
    }
    for (size_t i = 0; i < KEY_BYTES; i++) {
        snprintf(key + 2 * i, 3, "%02x", secret[i]);
    }
    SCOPED(files_close) int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    return (file >= 0 && dprintf(file, "%s\n", key) >= 0 && fsync(file) == 0) ||
           run_fail_errno(run, "save the key in the data folder");
}

bool keys_ensure(Run *run, Config *config) {
    char path[PATH_MAX];
    if (config->api_key[0] || !files_join(run, path, config->data, "api-key")) {
        return run_ok(run);
    }
    struct stat file;
    bool kept = stat(path, &file) == 0 && file.st_size > 0; // a crash may have left it empty
    if (!(kept ? keys_read : make_key)(run, path, config->api_key)) {
        return false;
    }
    log_event("info", "key",
              json_pack("{ss ss}", "detail", "requests need \"Authorization: Bearer <key>\"; the key is in this file",
                        "file", path));
    return true;
}
