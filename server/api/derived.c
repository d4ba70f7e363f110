#include "server/api/derived.h"

#include "core/base/util.h"
#include "server/data/graph_bundle.h"

#include <strings.h>

typedef struct {
    Cache *cache;
    CacheEntry *entry;
} Held;

static void release(void *memory) {
    const Held *held = memory;
    cache_release(held->cache, held->entry);
}

// A bundle has one derived array. `load` gets the bundle as its context.
static const void *derive(Request *request, Bundle *bundle, size_t size, CacheLoad *load) {
    Held *held = request_alloc(request, sizeof *held, release);
    if (!held) {
        return NULL;
    }
    held->cache = request->app->cache;
    held->entry =
        cache_get(held->cache, &request->run, (CacheKey){bundle->id, KEY_DERIVED, 0}, size, true, load, bundle);
    return held->entry ? cache_data(held->entry) : NULL;
}

static bool load_degrees(void *bundle, void *degrees) {
    return degrees_count(bundle, degrees);
}

const uint32_t *derived_degrees(Request *request, const Subject *subject) {
    return derive(request, subject->graph, subject->ids.names.count * sizeof(uint32_t), load_degrees);
}

const Members *derived_role_members(Request *request, const Subject *subject, const RoleLevel *level) {
    const uint32_t *degrees = derived_degrees(request, subject);
    return degrees ? role_members(&request_table(request)->scratch, level, degrees, subject->ids.names.count) : NULL;
}

typedef struct {
    uint32_t distinct, missing;
    uint32_t codes[];
} Encoded;

static bool load_codes(void *context, void *data) {
    Bundle *bundle = context;
    Encoded *encoded = data;
    Strings values;
    return attribute_load(bundle, &values) &&
           categories_encode(bundle->run, &values, encoded->codes, &encoded->distinct, &encoded->missing);
}

const Categories *derived_categories(Request *request, const json_t *attributes, const char *name) {
    Bundle *bundle = subject_open_attribute(request, attributes, name);
    Categories *out = request_alloc(request, sizeof *out, NULL);
    if (!bundle || !out || !attribute_load(bundle, &out->values)) {
        return NULL;
    }
    const Encoded *encoded =
        derive(request, bundle, sizeof *encoded + out->values.count * sizeof(uint32_t), load_codes);
    if (!encoded) {
        return NULL;
    }
    *out = (Categories){name, out->values, encoded->codes, encoded->distinct, encoded->missing};
    return out;
}

const Categories *derived_names(Request *request, const json_t *attributes) {
    static const char *const USUAL[] = {"label", "name", "title"};
    for (size_t i = 0; i < COUNT_OF(USUAL); i++) {
        const char *name = NULL;
        json_t *unused = NULL;
        json_object_foreach((json_t *)attributes, name, unused) {
            const Categories *found = strcasecmp(name, USUAL[i]) ? NULL : derived_categories(request, attributes, name);
            if (found && categories_are_names(found)) {
                return found;
            }
        }
    }
    return NULL;
}

const Categories *derived_label(Request *request, const json_t *attributes) {
    const char *label = request_query(request, "label");
    return label ? derived_categories(request, attributes, label) : derived_names(request, attributes);
}
