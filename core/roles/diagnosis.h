// Whether the block model describes a graph, judged at the roles of shortest description, and what to change if not.
//
// Where it holds, those roles are the answer. In most real graphs it does not: every further role explains a little
// more, and description length stops only where the data run out, at far more roles than anyone would name.
#pragma once

#include "core/roles/model.h"

typedef struct {
    bool holds;
    double precision[FACTS]; // for the traits
} Diagnosis;

bool diagnose(Run *run, const Model *model, const Partition *roles, Diagnosis *out);

// Lets a vertex's degree count for as much as it says of these roles, and no more.
bool diagnosis_heed_degree(Run *run, const Partition *roles, Model *model);

// Lets the traits count, and stops large roles from drawing in the vertices that have few edges.
void diagnosis_loosen(const Diagnosis *diagnosis, Model *model);

// Undoes that.
void diagnosis_tighten(Model *model);
