#include "server/queue/ticket.h"

#include "core/base/memory.h"
#include "core/base/util.h"
#include "server/base/clock.h"
#include "server/base/json.h"

void fleet_hear(Fleet *fleet, const char *name, size_t memory) {
    fleet->workers = fleet->workers ? fleet->workers : json_object();
    json_object_set_new(fleet->workers, name, json_pack("{sI sf}", "memory", (json_int_t)memory, "heard", clock_now()));
    fleet->count = json_object_size(fleet->workers);
    fleet->largest = MAX(fleet->largest, memory);
    fleet->largest_ever = MAX(fleet->largest_ever, memory);
}

void fleet_forget(Fleet *fleet, double before) {
    const char *name = NULL;
    json_t *worker = NULL;
    void *next = NULL;
    fleet->largest = 0;
    json_object_foreach_safe(fleet->workers, next, name, worker) {
        if (json_get_number(worker, "heard") < before) {
            json_object_del(fleet->workers, name);
        } else {
            fleet->largest = MAX(fleet->largest, (size_t)json_get_integer(worker, "memory"));
        }
    }
    fleet->count = json_object_size(fleet->workers);
}

bool fleet_takes(const Fleet *fleet, Run *run, size_t memory) {
    if (fleet->count == 0) {
        return run_fail(run, ERROR_NOT_FOUND, "no worker is connected; start one with orrery worker");
    }
    return memory <= fleet->largest ||
           run_fail(run, ERROR_MEMORY,
                    "no worker can take the job: it needs %s (%zu bytes) of memory and the largest worker has %s; "
                    "start one with more --memory, or lower \"dimensions\" or \"rank\"",
                    memory_describe(memory).text, memory, memory_describe(fleet->largest).text);
}
