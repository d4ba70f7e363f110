#include "server/base/owner.h"

struct Owned {
    Owned *older;
    void (*cleanup)(void *memory);
    max_align_t memory[];
};

void *owner_alloc(Owner *owner, size_t size, void (*cleanup)(void *memory)) {
    Owned *entry = calloc(1, sizeof *entry + size);
    if (!entry) {
        (void)run_fail_memory(owner->run);
        return NULL;
    }
    *entry = (Owned){owner->newest, cleanup};
    owner->newest = entry;
    return entry->memory;
}

static void drop_json(void *memory) {
    json_decref(*(json_t **)memory);
}

json_t *owner_keep(Owner *owner, json_t *json) {
    json_t **kept = owner_alloc(owner, sizeof(json_t *), drop_json);
    if (!kept) {
        json_decref(json);
        return NULL;
    }
    return *kept = json;
}

void owner_free(Owner *owner) {
    while (owner->newest) {
        Owned *entry = owner->newest;
        owner->newest = entry->older;
        if (entry->cleanup) {
            entry->cleanup(entry->memory);
        }
        free(entry);
    }
}
