#include "server/types/gne/parts.h"

#include "server/results/changes.h"
#include "server/results/similar.h"
#include "server/types/gne/past.h"

Galaxy *gne_load(Subject *subject, const char *parameter, uint32_t *community) {
    if (json_has(subject->query, "count") && !subject->other) {
        run_record(subject->run, ERROR_INVALID, 0, "\"count\" is a number of roles; name a roles job with \"by\"");
        return NULL;
    }
    Galaxy *galaxy = galaxy_load(&subject->table->scratch, subject->result);
    return galaxy && (!parameter ||
                      subject_member(subject, parameter, "community", galaxy->tree.community_count, community))
               ? galaxy
               : NULL;
}

const JobType GNE_JOB = {
    .name = "gne",
    .params = GNE_PARAMS,
    .summary = GNE_SUMMARY,
    .costliest = "dimensions",
    .phases = PHASES("hierarchy", "embedding", "features", "map"),
    .check_params = gne_check_params,
    .check_inputs = gne_check_inputs,
    .memory = gne_memory,
    .execute = gne_execute,
    .verify = gne_verify,
    .results = RESULTS(&GNE_EMBEDDING, &GNE_FEATURES, &GNE_MAP, &GNE_COMMUNITIES, &GNE_MEMBERSHIP, &GNE_TIES,
                       &GNE_EDGES, &GNE_INFER, &GNE_VERTEX, &SIMILAR, &SIMILARITY, &GNE_MAKEUP, &GNE_PLOT, &GNE_GEXF,
                       &CHANGES_BY_LEVEL, &GNE_TABLE, &GNE_CROSSTAB),
    .has_result = gne_has_result,
    .vectors = {FEATURES_ARRAY, .if_missing = LACKS_OUTPUT("features")},
};
