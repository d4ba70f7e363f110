#include "tests/support/samples.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

long submit_slow_job(Daemon *daemon) {
    if (http_get(daemon, "/v1/graphs/large")->status == 404) {
        generate(daemon, "large", "{\"model\": \"hierarchical\", \"vertices\": 40000, \"degree\": 4}");
    }
    return submit(daemon, "large", "gne", "{\"solver\": \"adam\", \"dimensions\": 1024, \"leaf_size\": 250}");
}

const char *job_status(Daemon *daemon, long id) {
    return json_get_string(get_json(daemon, "/v1/jobs/%ld", id), "status");
}

double estimate_of(Daemon *daemon, const json_t *job) {
    json_t *request = json_pack("{sO sO sO}", "graph", json_object_get(job, "graph"), "type",
                                json_object_get(job, "type"), "params", json_object_get(job, "params"));
    char *body = json_dumps(request, 0);
    double bytes = json_get_number(expect(200, http_post(daemon, body, "/v1/jobs/estimate"))->json, "memory_bytes");
    free(body);
    json_decref(request);
    return bytes;
}

void expect_waiting(Daemon *daemon, long id, const char *words) {
    const Reply *job = NULL;
    eventually(strstr((job = http_get(daemon, "/v1/jobs/%ld", id))->body, "\"waiting\""));
    assert_string_equal(json_get_string(job->json, "status"), "queued");
    assert_non_null(strstr(json_get_string(json_object_get(job->json, "progress"), "waiting"), words));
}

char *path_file(size_t edges) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    for (size_t i = 0; i < edges; i++) {
        fprintf(file, "%zu %zu\n", i, i + 1);
    }
    fclose(file);
    return text;
}

double metric(Daemon *daemon, const char *series) {
    char start[256];
    snprintf(start, sizeof start, "\n%s ", series);
    const char *line = strstr(expect(200, http_get(daemon, "/metrics"))->body, start);
    require(line);
    return strtod(line + strlen(start), NULL);
}

json_t *item_with_id(const json_t *items, const char *id) {
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (strcmp(json_get_string(json_array_get(items, i), "id"), id) == 0) {
            return json_array_get(items, i);
        }
    }
    test_fail(__FILE__, __LINE__, "no item has the id %s", id);
}

Daemon *start_on_format_1(void) {
    Daemon *daemon = daemon_new();
    expect(0, shell(daemon, "mkdir %s && gzip -dc tests/fixtures/format-1.db.gz >%s/orrery.db", daemon->data,
                    daemon->data));
    daemon_launch(daemon, NULL);
    return daemon;
}

sqlite3 *connect_database(const Daemon *daemon) {
    char path[PATH_MAX];
    sqlite3 *database = NULL;
    snprintf(path, sizeof path, "%s/orrery.db", daemon->data);
    require(sqlite3_open(path, &database) == SQLITE_OK && sqlite3_busy_timeout(database, 60000) == SQLITE_OK);
    return database;
}

void edit_database(const Daemon *daemon, const char *sql) {
    sqlite3 *database = connect_database(daemon);
    require(sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_close(database);
}

int request_in_background(Daemon *daemon, const char *path) {
    char request[256];
    snprintf(request, sizeof request, "GET %s HTTP/1.0\r\n\r\n", path);
    int connection = raw_connect(daemon);
    raw_send(connection, request);
    return connection;
}

void await_first_byte(int connection) {
    require(recv(connection, &(char){0}, 1, MSG_PEEK) == 1);
}
