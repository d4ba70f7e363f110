// The types of job. Each is the folder of its name.
#include "server/types/type.h"

extern const JobType GNE_JOB, ROLES_JOB, LABELS_JOB, LINKS_JOB;

const JobType *const JOB_TYPES[] = {&GNE_JOB, &ROLES_JOB, &LABELS_JOB, &LINKS_JOB, NULL};
const char *const JOB_TYPE_NAMES[] = {"gne", "roles", "labels", "links", NULL};
