#include "server/remote/client.h"

#include "server/base/clock.h"
#include "server/base/files.h"
#include "server/base/json.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CONNECT_SECONDS = 10,
    KEEPALIVE_SECONDS = 10,
    TRANSFER_BUFFER_BYTES = 512 << 10,
    MAX_JSON_BYTES = 1 << 20,
    PROGRESS_BYTES = 16 << 10,       // fewer than this in --idle-timeout is a stall
    STORED_BYTES_A_SECOND = 4 << 20, // by a daemon on a very slow disk, which answers only when it has done
    BUSY_PATIENCE = 10,              // times --idle-timeout, for a daemon that asks for patience
    NAP_MICROSECONDS = 50000,
};

static const double FIRST_RETRY_SECONDS = 0.25, LONGEST_RETRY_SECONDS = 16;

#define SET(option, value) curl_easy_setopt(handle, CURLOPT_##option, value)

typedef struct {
    CURL *handle;
    Run *run;
    const Call *call;
    FILE *text;
    off_t sent;
    curl_off_t moved;            // bytes both ways, at the last sign of progress
    double progressed, patience; // when that was, and how long the next may take
    char account[CURL_ERROR_SIZE];
} Transfer;

static long status_of(CURL *handle) {
    long status = 0;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static size_t receive(char *data, size_t size, size_t count, void *context) {
    Transfer *transfer = context;
    if (transfer->call->save && status_of(transfer->handle) == 200) {
        return files_write(transfer->run, *transfer->call->save, data, size * count) ? count : 0;
    }
    return ftell(transfer->text) < MAX_JSON_BYTES ? fwrite(data, size, count, transfer->text) : 0;
}

static size_t send_file(char *data, size_t size, size_t count, void *context) {
    Transfer *transfer = context;
    ssize_t got = pread(*transfer->call->put, data, size * count, transfer->sent);
    if (got < 0) {
        run_fail_errno(transfer->run, "read from the disk");
        return CURL_READFUNC_ABORT;
    }
    transfer->sent += got;
    return (size_t)got;
}

static int must_stop(void *context, curl_off_t to_receive, curl_off_t received, curl_off_t to_send, curl_off_t sent) {
    (void)to_receive;
    Transfer *transfer = context;
    if (received + sent >= transfer->moved + PROGRESS_BYTES) {
        transfer->moved = received + sent;
        transfer->progressed = clock_now();
    }
    double storing = sent == to_send ? (double)sent / STORED_BYTES_A_SECOND : 0;
    return !run_ok(transfer->run) || clock_now() > transfer->progressed + transfer->patience + storing;
}

static void set_common(CURL *handle, const Config *config, Transfer *transfer) {
    char url[2 * CONFIG_TEXT_SIZE];
    size_t length = strlen(config->server);
    snprintf(url, sizeof url, "%.*s%s", (int)length - (config->server[length - 1] == '/'), config->server,
             transfer->call->path);
    curl_easy_reset(handle);
    SET(URL, url);
    SET(PROXY, ""); // the key goes to the daemon and nowhere else
    SET(NOSIGNAL, 1L);
    SET(CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    SET(TIMEOUT_MS, (long)(transfer->call->seconds * 1000));
    SET(TCP_KEEPALIVE, 1L);
    SET(TCP_KEEPIDLE, (long)KEEPALIVE_SECONDS);
    SET(TCP_KEEPINTVL, (long)KEEPALIVE_SECONDS);
    SET(WRITEFUNCTION, receive);
    SET(WRITEDATA, transfer);
    SET(NOPROGRESS, 0L);
    SET(XFERINFOFUNCTION, must_stop);
    SET(XFERINFODATA, transfer);
    SET(ERRORBUFFER, transfer->account);
    if (config->server_ca[0]) {
        SET(CAINFO, config->server_ca);
    }
    if (config->api_key[0]) {
        SET(HTTPAUTH, CURLAUTH_BEARER);
        SET(XOAUTH2_BEARER, config->api_key);
    }
}

static CURLcode perform(const Config *config, Transfer *transfer) {
    CURL *handle = transfer->handle;
    const Call *call = transfer->call;
    set_common(handle, config, transfer);
    struct stat file = {0};
    if ((call->put && fstat(*call->put, &file) != 0) ||
        (call->save && (ftruncate(*call->save, 0) != 0 || lseek(*call->save, 0, SEEK_SET) != 0))) {
        run_fail_errno(transfer->run, "use a temporary file");
        return CURLE_ABORTED_BY_CALLBACK;
    }
    if (call->put) {
        SET(UPLOAD, 1L);
        SET(UPLOAD_BUFFERSIZE, (long)TRANSFER_BUFFER_BYTES);
        SET(INFILESIZE_LARGE, (curl_off_t)file.st_size);
        SET(READFUNCTION, send_file);
        SET(READDATA, transfer);
    } else if (call->save) {
        SET(BUFFERSIZE, (long)TRANSFER_BUFFER_BYTES);
    }
    char *body = call->post ? json_dumps(call->post, JSON_COMPACT) : NULL;
    if (body) {
        SET(POSTFIELDS, body);
    }
    CURLcode code = curl_easy_perform(handle);
    SET(ERRORBUFFER, NULL);
    free(body);
    return code;
}

// Only of TLS is libcurl's own account given: the others hold times, so the log would take each for news.
static json_t *explain(CURLcode code, const Transfer *transfer) {
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
        return json_sprintf("cannot trust the daemon: %s; --server-ca names a private CA", transfer->account);
    }
    return json_sprintf("cannot reach the daemon: %s", code == CURLE_ABORTED_BY_CALLBACK
                                                           ? "the transfer stalled for longer than --idle-timeout"
                                                       : code == CURLE_SSL_CONNECT_ERROR ? transfer->account
                                                                                         : curl_easy_strerror(code));
}

Answer client_call(Client *client, Run *run, const Call *call) {
    char *text = NULL;
    size_t size = 0;
    client->handle = client->handle ? client->handle : curl_easy_init();
    Transfer transfer = {client->handle,
                         run,
                         call,
                         open_memstream(&text, &size),
                         .progressed = clock_now(),
                         .patience = (double)client->config->idle_timeout};
    CURLcode code = client->handle && transfer.text ? perform(client->config, &transfer) : CURLE_OUT_OF_MEMORY;
    files_close_stream(&transfer.text);
    Answer answer = {0};
    if (code == CURLE_OK) {
        answer = (Answer){status_of(client->handle), json_loadb(text, size, 0, NULL)};
    }
    free(text);
    if (answer.status / 100 != 2 && !json_get_string(answer.json, "detail")) {
        json_decref(answer.json);
        answer.json =
            json_pack("{so}", "detail",
                      answer.status ? json_sprintf("what is at --server answered with the status %ld", answer.status)
                                    : explain(code, &transfer));
    }
    return answer;
}

Answer client_insist(Client *client, Run *run, const Call *call) {
    double pause = 0;
    double failing_since = 0;
    for (;;) {
        Answer answer = client_call(client, run, call);
        if (pause == 0 || client->daemon_away) {
            pause = FIRST_RETRY_SECONDS;
            failing_since = clock_now();
        }
        bool busy = answer.status == 429 || answer.status == 503;
        bool passing = busy || answer.status == 0 || answer.status == 502 || answer.status == 504;
        double patience = (double)client->config->idle_timeout * (busy ? BUSY_PATIENCE : 1);
        if (!passing || !run_ok(run) || clock_now() > failing_since + patience) {
            return answer;
        }
        json_decref(answer.json);
        for (double until = clock_now() + pause; run_ok(run) && clock_now() < until;) {
            usleep(NAP_MICROSECONDS);
        }
        pause = fmin(2 * pause, LONGEST_RETRY_SECONDS);
    }
}

bool answer_is(const Answer *answer, const char *code) {
    const char *given = json_get_string(answer->json, "code");
    return given && strcmp(given, code) == 0;
}

void client_close(Client *client) {
    curl_easy_cleanup(client->handle);
    client->handle = NULL;
}
