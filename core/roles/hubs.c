#include "core/roles/hubs.h"

#include "core/roles/merge.h"

#include <math.h>

static const double HUB_RATIO = 3; // of the mean degrees
static const double SLIGHT = 0.15; // nats lost for each of the hubs' edges

static double ends_of(const double *facts) {
    return facts[FACT_OUT] + facts[FACT_IN];
}

static bool are_hubs_of(const Model *model, const double *hubs, const double *others, double loss) {
    return hubs[FACT_ONE] < others[FACT_ONE] && loss < SLIGHT * model->scale * ends_of(hubs) &&
           ends_of(hubs) * others[FACT_ONE] > HUB_RATIO * ends_of(others) * hubs[FACT_ONE];
}

bool hubs_return(Run *run, const Model *model, Partition *roles) {
    if (model->hub_fee == 0) {
        return true;
    }
    Scratch scratch = {.run = run};
    uint32_t count = roles->count, left = count;
    Tally tally = tally_new(&scratch, count);
    MergePath path = merge_path_new(&scratch, count);
    uint32_t *cluster = scratch_alloc(&scratch, count, sizeof *cluster);
    if (run_ok(run) && tally_partition(run, model, roles, &tally) && merge_greedily(run, model, &tally, NULL, &path)) {
        // Hubs may first merge with each other, so this looks past any merge that is slight.
        for (size_t step = 0; step + 2 < count; step++) {
            uint32_t a = path.pairs[2 * step], b = path.pairs[2 * step + 1];
            double *kept = tally_facts(&tally, a), *gone = tally_facts(&tally, b);
            double loss = path.levels[count - step].fit - path.levels[count - step - 1].fit;
            if (are_hubs_of(model, kept, gone, loss) || are_hubs_of(model, gone, kept, loss)) {
                left = count - step - 1;
            } else if (loss > SLIGHT * model->scale * fmin(ends_of(kept), ends_of(gone))) {
                break;
            }
            for (size_t fact = 0; fact < FACTS; fact++) {
                kept[fact] += gone[fact];
            }
        }
        merge_cut(path.pairs, count, left, cluster);
        partition_relabel(run, roles, cluster, left);
    }
    scratch_free(&scratch);
    return run_ok(run);
}
