// Labels for rows by the nearest mean of the unit rows.
#pragma once

#include "core/roles/leanings.h"
#include "core/roles/partition.h"

// Each row that is not fixed takes its likeliest label, if a label's rows scatter about their mean as a round Gaussian.
// Only the labels that `leanings` has a column for count, and need not be in use; rows of any other must not be fixed.
bool centres_assign(Run *run, MatrixF units, const Leanings *leanings, Partition *partition);
