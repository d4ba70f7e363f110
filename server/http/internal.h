// The steps of a request; private to server/http.
#pragma once

#include "server/http/server.h"

#include <microhttpd.h>
#include <stdio.h>

// router.c. Decodes `url` in place, finds the route, and reads the query against it.
bool router_find(Request *request, const char *method, char *url);
bool router_read_query(Request *request);

// access.c
bool access_check_origin(Request *request);
bool access_check_key(Request *request);
bool access_answer_preflight(Request *request);

// headers.c. Checks If-Match and If-None-Match: with NULL before a change, and otherwise after a GET has been answered.
bool conditions_check(Request *request, bool *unchanged);

// form.c. Writes the file to the request's.
typedef struct Multipart Multipart;
Multipart *form_begin(Request *request, const char *media_type);
bool form_add(Request *request, Multipart *form, const char *data, size_t size);
bool form_end(Request *request, const Multipart *form);

// body.c
typedef struct {
    uint64_t received;
    char *text; // a JSON body so far, or what is not yet written of a file
    Multipart *form;
    size_t charged; // to the budget, for the text and then for any values
} Body;

uint64_t body_declared_size(const Request *request);
bool body_begin(Request *request, Body *body);
bool body_add(Request *request, Body *body, const char *data, size_t size);
bool body_end(Request *request, Body *body);
void body_free(Request *request, Body *body); // may be called twice

// respond.c. Sends the handler's response, or else the run's error as a problem document.
enum MHD_Result respond_send(Request *request, const char *method);

// request.c
void request_release(Request *request);
