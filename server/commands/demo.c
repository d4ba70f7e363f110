// A made-up food trade. Its supply chains are the communities, and the steps along each chain are the roles.
#include "server/commands/demo.h"

#include "core/base/util.h"
#include "server/api/models.h"
#include "server/base/log.h"
#include "server/store/versions.h"

#define DEMO_NAME "demo"

enum { WHEAT_FARM, MILL, BAKERY, DAIRY, CREAMERY, BOAT, FISH_MARKET, VINEYARD, RESTAURANT, TRADE_COUNT };

static const struct {
    const char *name, *sector;
    int firms;
    double sells_to[TRADE_COUNT];
} TRADES[TRADE_COUNT] = {
    [WHEAT_FARM] = {"Wheat farm", "grain", 330, {[MILL] = 5}},
    [MILL] = {"Mill", "grain", 70, {[BAKERY] = 6}},
    [BAKERY] = {"Bakery", "grain", 210, {[RESTAURANT] = 1}},
    [DAIRY] = {"Dairy", "milk", 300, {[CREAMERY] = 5}},
    [CREAMERY] = {"Creamery", "milk", 90, {[BAKERY] = 1.2, [RESTAURANT] = 1.2}},
    [BOAT] = {"Boat", "fish", 240, {[FISH_MARKET] = 7}},
    [FISH_MARKET] = {"Fish market", "fish", 60, {[FISH_MARKET] = 4, [RESTAURANT] = 1.6}},
    [VINEYARD] = {"Vineyard", "dining", 180, {[RESTAURANT] = 2.4}},
    [RESTAURANT] = {"Restaurant", "dining", 220, {0}},
};

static json_t *describe_model(void) {
    json_t *sizes = json_array(), *links = json_array();
    for (size_t seller = 0; seller < TRADE_COUNT; seller++) {
        json_t *row = json_array();
        for (size_t buyer = 0; buyer < TRADE_COUNT; buyer++) {
            json_array_append_new(row, json_real(TRADES[seller].sells_to[buyer]));
        }
        json_array_append_new(links, row);
        json_array_append_new(sizes, json_integer(TRADES[seller].firms));
    }
    return json_pack("{ss so so si sf}", "model", "roles", "role_graph", links, "sizes", sizes, "degree", 8, "noise",
                     0.06);
}

typedef struct {
    const Strings *planted; // each vertex's trade, as one digit
    char name[64];
} Firms;

static size_t trade_index(const Firms *firms, uint32_t vertex) {
    return (size_t)(strings_at(firms->planted, vertex).data[0] - '0');
}

static Text trade_of(void *firms, uint32_t vertex) {
    return text_of(TRADES[trade_index(firms, vertex)].name);
}

static Text sector_of(void *firms, uint32_t vertex) {
    return text_of(TRADES[trade_index(firms, vertex)].sector);
}

static Text name_of(void *context, uint32_t vertex) {
    Firms *firms = context;
    snprintf(firms->name, sizeof firms->name, "%s %u", TRADES[trade_index(firms, vertex)].name, vertex);
    return text_of(firms->name);
}

static void store_graph(App *app, Run *run) {
    static const struct {
        const char *name;
        Text (*value_of)(void *firms, uint32_t vertex);
    } COLUMNS[] = {{"name", name_of}, {"trade", trade_of}, {"sector", sector_of}};
    SCOPED(read_graph_free) ReadGraph made = {0};
    SCOPED(attributes_free) Attributes attributes = {0};
    json_auto_t *model = describe_model();
    bool ok = model_generate(run, model, &made);
    for (size_t i = 0; ok && i < COUNT_OF(COLUMNS); i++) {
        Firms firms = {.planted = &made.attributes.columns[0].values};
        Strings values = {0};
        ok = strings_collect(run, made.graph.edges.rows, COLUMNS[i].value_of, &firms, &values) &&
             attributes_add(run, &attributes, text_of(COLUMNS[i].name), &values);
    }
    if (ok) {
        CHANGING_GRAPH(app->store, DEMO_NAME);
        GraphChange change = {DEMO_NAME, GRAPH_CREATE,
                              .made = &(ReadGraph){made.graph, attributes, .reading = made.reading}};
        json_decref(store_change_graph(app->store, run, &change, &(bool){0}));
    }
}

static bool submit(App *app, Run *run, const char *type) {
    json_auto_t *request = json_pack("{ss ss}", "graph", DEMO_NAME, "type", type);
    char key[64]; // a crash before the mark must not queue it twice
    snprintf(key, sizeof key, "orrery-demo-%s", type);
    SCOPED(plan_free) Plan plan = {0};
    return plan_request(app->store, run, request, &plan) &&
           queue_submit(app->queue, run, &plan, (JobTerms){.idempotency_key = key});
}

void demo_add(App *app) {
    Run run = {.pool = app->pool, .budget = &app->budget};
    if (store_is_marked(app->store, &run, DEMO_NAME)) {
        return;
    }
    store_graph(app, &run);
    bool ok = run_ok(&run) && submit(app, &run, "gne") && submit(app, &run, "roles");
    if (!ok || !store_mark(app->store, &run, DEMO_NAME)) {
        log_event("warning", "demo_failed", error_json(&run.error));
    }
}
