#pragma once

#include "server/api/app.h"

// Adds the graph "demo" and queues a job of each type on it, unless this data folder has had them before. A failure is
// logged, and stops nothing.
void demo_add(App *app);
