#include "server/types/type.h"

const JobType *job_type_find(const char *name) {
    int found = choice_index(JOB_TYPE_NAMES, name);
    return found < 0 ? NULL : JOB_TYPES[found];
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
