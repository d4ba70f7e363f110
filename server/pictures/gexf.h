// A graph with its attributes and a job's result as GEXF 1.2, a piece at a time.
#pragma once

#include "core/gne/map/map.h"
#include "server/tables/census.h"

// All of it must outlast the Gexf.
typedef struct {
    Bundle *graph;
    Attributes attributes;
    const Categories *names; // the nodes' labels; NULL uses the ids
    const uint32_t *degrees;
    const Hierarchy *tree;  // of a gne job
    const Map *map;         // NULL if it has none
    const RoleLevel *level; // of a roles job
} GexfSource;

typedef struct Gexf Gexf;

// Makes the table that of the graph's edges, and lasts as long as it. Refuses ids that XML cannot keep apart.
Gexf *gexf_start(Table *table, const GexfSource *source);

// A Producer.
bool gexf_produce(void *gexf, Buffer *out, bool *finished);
