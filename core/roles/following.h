// Stage 2 from earlier roles. Between reviews, only a vertex whose own edges changed may move. A review searches as a
// fresh job does, and so knows every kind of role that one does, but keeps the earlier roles unless it finds better.
#pragma once

#include "core/roles/past.h"
#include "core/roles/stage.h"

// Stands for stage_search and stage_conclude, in an open stage.
bool following_find(Scratch *scratch, Stage *stage, const RolesPast *past, RoleTree *tree);

// What it adds to a rehearsed search, where neither the earlier groups nor today's are more than `groups`.
void following_rehearse(Scratch *scratch, Stage *stage, uint32_t groups);
