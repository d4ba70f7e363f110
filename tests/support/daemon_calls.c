#include "tests/support/daemon.h"

#include "tests/support/contract.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 600, TEXT_SIZE = 4096 };

static Reply *new_reply(Daemon *daemon) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    Reply *reply = calloc(1, sizeof *reply);
    require(reply);
    pthread_mutex_lock(&lock);
    reply->older = daemon->replies;
    daemon->replies = reply;
    pthread_mutex_unlock(&lock);
    return reply;
}

static struct curl_slist *list_headers(const Daemon *daemon, const char *const *headers) {
    struct curl_slist *list = NULL;
    char authorization[TEXT_SIZE];
    if (daemon->key) {
        snprintf(authorization, sizeof authorization, "Authorization: Bearer %s", daemon->key);
        list = curl_slist_append(list, authorization);
    }
    for (size_t i = 0; headers && headers[i]; i++) {
        list = curl_slist_append(list, headers[i]);
    }
    return list;
}

static void transfer(CURL *curl, Call call, Reply *reply) {
    FILE *body = open_memstream(&reply->body, &reply->size);
    FILE *headers = open_memstream(&reply->headers, &reply->headers_size);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call.method);
    curl_easy_setopt(curl, CURLOPT_NOBODY, (long)(strcmp(call.method, "HEAD") == 0));
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)TIMEOUT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, body);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, headers);
    if (call.body) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)(call.size ? call.size : strlen(call.body)));
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, call.body);
    }
    if (curl_easy_perform(curl) == CURLE_OK) {
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
    }
    fclose(body);
    fclose(headers);
}

const Reply *http(Daemon *daemon, Call call, const char *path_format, ...) {
    char url[TEXT_SIZE];
    char *target = stpcpy(url, daemon->url);
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(target, sizeof url - strlen(url), path_format, arguments);
    va_end(arguments);

    Reply *reply = new_reply(daemon);
    CURL *curl = curl_easy_init();
    struct curl_slist *headers = list_headers(daemon, call.headers);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    transfer(curl, call, reply);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);

    const char *type = reply_header(reply, "Content-Type");
    if (reply->status && reply->size && strstr(type, "json")) {
        reply->json = json_loadb(reply->body, reply->size, JSON_REJECT_DUPLICATES, NULL);
        require(reply->json);
    }
    if (reply->status) {
        contract_check_reply(call.method, target, reply->status, *type ? type : NULL, reply->json);
    }
    return reply;
}

const char *reply_header(const Reply *reply, const char *name) {
    static _Thread_local char value[TEXT_SIZE];
    snprintf(value, sizeof value, "\r\n%s: ", name);
    const char *found = strcasestr(reply->headers, value);
    found = found ? found + strlen(value) : "";
    snprintf(value, sizeof value, "%.*s", (int)strcspn(found, "\r"), found);
    return value;
}

const Reply *expect_at(const Reply *reply, long status, const char *code, const char *words, const char *file,
                       int line) {
    if (reply->status != status || (code && (strcmp(json_get_string(reply->json, "code"), code) != 0 ||
                                             !strstr(json_get_string(reply->json, "detail"), words)))) {
        test_fail(file, line, "wanted %ld %s %s, got %ld: %.600s", status, code ? code : "", code ? words : "",
                  reply->status, reply->body);
    }
    return reply;
}

json_t *upload(Daemon *daemon, const char *name_and_query, const char *file) {
    return expect(201, http_put(daemon, file, "/v1/graphs/%s", name_and_query))->json;
}

json_t *generate(Daemon *daemon, const char *name, const char *model) {
    return expect(201, http_post(daemon, model, "/v1/graphs/%s/generate", name))->json;
}

long submit(Daemon *daemon, const char *graph, const char *type, const char *params) {
    char body[TEXT_SIZE];
    snprintf(body, sizeof body, "{\"graph\": \"%s\", \"type\": \"%s\", \"params\": %s}", graph, type, params);
    return json_get_integer(expect(202, http_post(daemon, body, "/v1/jobs"))->json, "id");
}

json_t *await_job(Daemon *daemon, long id) {
    return get_json(daemon, "/v1/jobs/%ld?wait=%d", id, TIMEOUT_SECONDS);
}

void await_running(Daemon *daemon, long id) {
    const char *status = NULL;
    while (strcmp(status = json_get_string(get_json(daemon, "/v1/jobs/%ld", id), "status"), "queued") == 0) {
        sleep_milliseconds(2);
    }
    assert_string_equal(status, "running");
}

long run_job(Daemon *daemon, const char *graph, const char *type, const char *params) {
    const json_t *job = await_job(daemon, submit(daemon, graph, type, params));
    if (strcmp(json_get_string(job, "status"), "succeeded") != 0) {
        test_fail(__FILE__, __LINE__, "the %s job on %s is %s: %s", type, graph, json_get_string(job, "status"),
                  json_has(job, "error") ? json_get_string(json_object_get(job, "error"), "detail") : "");
    }
    return json_get_integer(job, "id");
}

int raw_connect(const Daemon *daemon) {
    struct sockaddr_in address = {AF_INET, htons((uint16_t)daemon->port), {htonl(INADDR_LOOPBACK)}, {0}};
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    require(connection >= 0 && connect(connection, (struct sockaddr *)&address, sizeof address) == 0);
    return connection;
}

void raw_send(int socket, const char *text) {
    require(send(socket, text, strlen(text), MSG_NOSIGNAL) == (ssize_t)strlen(text));
}

static Reply *read_all(Daemon *daemon, int file) {
    Reply *reply = new_reply(daemon);
    FILE *body = open_memstream(&reply->body, &reply->size);
    char piece[1 << 16];
    for (ssize_t size = 0; (size = read(file, piece, sizeof piece)) > 0;) {
        fwrite(piece, 1, (size_t)size, body);
    }
    fclose(body);
    return reply;
}

const Reply *raw_receive(Daemon *daemon, int socket) {
    Reply *reply = read_all(daemon, socket);
    close(socket);
    reply->status = reply->size > strlen("HTTP/1.1 ") ? strtol(reply->body + strlen("HTTP/1.1 "), NULL, 10) : 0;
    return reply;
}

const Reply *shell(Daemon *daemon, const char *format, ...) {
    char command[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    FILE *output = popen(command, "re");
    require(output);
    Reply *reply = read_all(daemon, fileno(output));
    int status = pclose(output);
    reply->status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    return reply;
}
