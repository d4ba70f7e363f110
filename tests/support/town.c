#include "tests/support/town.h"

#include "core/base/random.h"

#include <stdlib.h>

enum { QUARTERS = 4, EDGES = 2400, TRADES = 12, LINKED = TOWN_VERTICES - TOWN_ISOLATED };

static json_t *make_nodes(Random *random) {
    json_t *nodes = json_array();
    for (int vertex = 0; vertex < TOWN_VERTICES; vertex++) {
        json_t *trade = vertex % 7 ? json_sprintf("trade %u", (unsigned)random_below(random, TRADES)) : NULL;
        json_array_append_new(nodes, json_pack("{si so so* so}", "id", vertex, "name",
                                               json_sprintf("Person %d", vertex), "trade", trade, "height",
                                               json_sprintf("%.2f", 1.4 + 0.6 * random_uniform(random))));
    }
    return nodes;
}

void town_upload(Daemon *daemon, const char *name, bool directed) {
    Random random = random_stream(1, 0);
    json_t *links = json_array();
    for (int i = 0; i < EDGES; i++) {
        int source = i % LINKED;
        int target = (int)random_below(&random, LINKED);
        target = i % 5 ? target - target % QUARTERS + source % QUARTERS : target;
        json_array_append_new(links, json_pack("{si si sf}", "source", source, "target", i % 97 ? target : source,
                                               "weight", 0.1 + random_uniform(&random)));
    }
    json_t *graph = json_pack("{sb so so}", "directed", directed, "nodes", make_nodes(&random), "links", links);
    char *text = json_dumps(graph, 0);
    upload(daemon, name, text);
    free(text);
    json_decref(graph);
}

size_t town_vertex(const json_t *item, const char *member) {
    size_t vertex = strtoul(json_get_string(item, member), NULL, 10);
    require(vertex < TOWN_VERTICES);
    return vertex;
}

const char *town_value(const json_t *vertices, size_t vertex, const char *attribute) {
    return json_get_string(json_object_get(json_array_get(vertices, vertex), "attributes"), attribute);
}
