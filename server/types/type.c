#include "server/types/type.h"

const JobType *job_type_find(const char *name) {
    int found = choice_index(JOB_TYPE_NAMES, name);
    return found < 0 ? NULL : JOB_TYPES[found];
}

bool job_type_offers(const JobType *type, const json_t *params, const Result *result, Reach reach) {
    return result->reach >= reach && (!type->has_result || type->has_result(params, result->name));
}

const char *job_phase_find(const char *name) {
    for (const JobType *const *type = JOB_TYPES; *type; type++) {
        int found = choice_index((*type)->phases, name);
        if (found >= 0) {
            return (*type)->phases[found];
        }
    }
    return NULL;
}
