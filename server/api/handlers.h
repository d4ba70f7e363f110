// The handlers that the routing table names, by the file that has them.
#pragma once

#include "server/api/context.h"

// graphs.c
Handler list_graphs, get_graph, delete_graph, get_vertices, get_edges, get_neighbors;

// uploads.c
Handler check_upload, put_graph, check_attributes, put_attributes, generate_graph;

// jobs.c
Handler submit_job, estimate_job, list_jobs, get_job, get_job_events, cancel_job, delete_job;

// gne_results.c
Handler get_embedding, get_features, get_map, get_communities, get_membership;

// infer.c
Handler infer_vertex;

// roles_results.c
Handler get_roles, get_factors, get_role_graph, get_role_links;

// vertex_results.c
Handler get_vertex, get_similar, get_similarity;

// views.c
Handler search_vertices, get_ties, get_inner_edges, get_makeup, get_density;

// pictures.c
Handler get_plot, get_gexf;

// workers.c
Handler check_queue, check_lease, take_pulse, claim_job, get_bundle, put_result, end_attempt;

// operations.c
Handler get_liveness, get_readiness, get_metrics, get_backup, get_openapi;

// web.c
Handler get_explorer, get_reference, get_asset;
