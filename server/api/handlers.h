// The handlers that the routing table names, by the file that has them.
#pragma once

#include "server/api/context.h"
#include "server/store/versions.h"

// graphs.c
Handler check_graph, list_graphs, get_graph, delete_graph;
extern const Field GRAPH_COLUMNS[];

// uploads.c
Handler check_upload, put_graph, generate_graph;
// The options of reading that the query gives.
ReadOptions request_read_options(Request *request);
// After a failed reading, puts its question, if it has one, in the problem. Returns false.
bool request_ask(Request *request, const ReadOptions *options);

// Stores the change, unless the query has dry_run, and frees `made`. The caller has the graph's turn.
bool respond_changed_graph(Request *request, GraphChange change, ReadGraph *made, const json_t *question);

// edges.c
Handler check_edges, change_edges;

// attributes.c
Handler put_attributes, patch_attributes, delete_attribute;

// jobs.c
Handler submit_job, estimate_job, list_jobs, get_job, get_job_events, cancel_job, delete_job;
extern const Field WAIT_QUERY[], SUBMIT_QUERY[], JOBS_QUERY[], JOB_COLUMNS[];

// workers.c
Handler check_queue, check_lease, take_pulse, claim_job, get_bundle, put_result, end_attempt;
extern const Field PULSE[], CLAIM[], END[];

// operations.c
Handler get_liveness, get_readiness, get_metrics, get_backup, get_openapi;

// web.c
Handler get_explorer, get_reference, get_asset;
