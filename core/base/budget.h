// Memory accounting. Budgets nest: a child holds the larger of its use and its reservation from its parent, so an
// admitted job can count on its estimate while uploads and caches share the rest. Every call is thread-safe.
#pragma once

#include "core/base/scope.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct Budget Budget;
struct Budget {
    size_t limit;
    Budget *parent;
    // Asked to free about `bytes` when the limit is in the way. Returns whether it freed anything.
    bool (*reclaim)(void *context, size_t bytes);
    void *reclaim_context;
    atomic_size_t used, peak;
    atomic_long refuse_in; // when positive, counts charges down and refuses the one that reaches 0

    pthread_mutex_t lock; // guards the rest
    size_t reserved, held, most_held;
};

void budget_init(Budget *budget, size_t limit);
void budget_init_child(Budget *budget, Budget *parent);
// Returns the reservation to the parent. Everything charged must have been freed.
void budget_destroy(Budget *budget);

bool budget_charge(Budget *budget, size_t bytes);
void budget_refund(Budget *budget, size_t bytes);

// Sets how much a child holds from its parent whatever it uses. Lowering it always succeeds.
bool budget_reserve(Budget *budget, size_t bytes);

// Lets a child hold at most `bytes` from its parent, whatever it uses. The rest of the parent's limit is promised
// twice, so the two together can pass the limit by that much.
void budget_hold_at_most(Budget *budget, size_t bytes);

// Like budget_reserve, but never raises the reservation.
void budget_lower(Budget *budget, size_t bytes);
