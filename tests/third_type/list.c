// Stands in for server/types/list.c, the one file outside its folder that a new type changes.
#include "server/types/type.h"

extern const JobType GNE_JOB, ROLES_JOB, CENSUS_JOB;

const JobType *const JOB_TYPES[] = {&GNE_JOB, &ROLES_JOB, &CENSUS_JOB, NULL};
const char *const JOB_TYPE_NAMES[] = {"gne", "roles", "census", NULL};
