#include "server/results/derived.h"

#include "core/base/util.h"
#include "server/data/graph_bundle.h"

#include <strings.h>

typedef struct {
    const Bundle *bundle;
    Loaded loaded;
} Held;

static void release(void *memory) {
    Held *held = memory;
    bundle_release(held->bundle, &held->loaded);
}

const void *derived(Subject *subject, Bundle *bundle, int64_t part, size_t size, CacheLoad *load, void *context) {
    Held *held = owner_alloc(subject->owner, sizeof *held, release);
    if (held) {
        *held = (Held){bundle, bundle_derive(bundle, part, size, load, context)};
    }
    return held ? held->loaded.data : NULL;
}

static bool load_degrees(void *bundle, void *degrees) {
    return degrees_count(bundle, degrees);
}

const uint32_t *derived_degrees(Subject *subject) {
    return derived(subject, subject->graph, 0, subject->ids.names.count * sizeof(uint32_t), load_degrees,
                   subject->graph);
}

typedef struct {
    uint32_t distinct, missing;
    uint32_t codes[];
} Encoded;

static bool load_codes(void *context, void *data) {
    Bundle *bundle = context;
    Encoded *encoded = data;
    Attribute column;
    return attribute_load(bundle, &column) &&
           categories_encode(bundle->run, &column.values, encoded->codes, &encoded->distinct, &encoded->missing);
}

const Categories *derived_categories(Subject *subject, const char *attribute) {
    Bundle *bundle = subject_open_attribute(subject, attribute);
    Categories *out = owner_alloc(subject->owner, sizeof *out, NULL);
    Attribute column;
    if (!bundle || !out || !attribute_load(bundle, &column)) {
        return NULL;
    }
    const Encoded *encoded =
        derived(subject, bundle, 0, sizeof *encoded + column.values.count * sizeof(uint32_t), load_codes, bundle);
    if (!encoded) {
        return NULL;
    }
    uint32_t vertices = subject->ids.names.count, unlisted = vertices - column.values.count;
    *out = (Categories){attribute,       column.values, encoded->codes, encoded->distinct, encoded->missing + unlisted,
                        column.vertices, vertices};
    return out;
}

typedef struct {
    Run *run;
    const Categories *attribute;
} Ranking;

static bool load_ranks(void *context, void *ranks) {
    const Ranking *ranking = context;
    return ranks_find(ranking->run, ranking->attribute, ranks);
}

const Ranks *derived_ranks(Subject *subject, const Categories *attribute) {
    Bundle *bundle = subject_open_attribute(subject, attribute->name);
    size_t size = sizeof(Ranks) + attribute->values.count * sizeof(uint32_t);
    return bundle ? derived(subject, bundle, 0, size, load_ranks, &(Ranking){subject->run, attribute}) : NULL;
}

const Categories *derived_names(Subject *subject) {
    static const char *const USUAL[] = {"label", "name", "title"};
    for (size_t i = 0; i < COUNT_OF(USUAL); i++) {
        const char *name = NULL;
        json_t *unused = NULL;
        json_object_foreach(subject_attributes(subject), name, unused) {
            const Categories *found = strcasecmp(name, USUAL[i]) ? NULL : derived_categories(subject, name);
            if (found && categories_are_names(found)) {
                return found;
            }
        }
    }
    return NULL;
}

const Categories *derived_label(Subject *subject) {
    const char *label = json_get_string(subject->query, "label");
    return label ? derived_categories(subject, label) : derived_names(subject);
}
