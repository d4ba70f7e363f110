// Serves each Result at its addresses. Such a route's `about` is a Result of that name.
#pragma once

#include "server/api/context.h"
#include "server/results/result.h"

Handler get_graph_result, get_job_result;

// Opens the graph that the address names.
bool request_graph(Request *request, Subject *out);

// The job id in the address.
bool request_job_id(Request *request, int64_t *out);
