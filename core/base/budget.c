#include "core/base/budget.h"

#include "core/base/util.h"

#include <stdint.h>

void budget_init(Budget *budget, size_t limit) {
    *budget = (Budget){.limit = limit, .most_held = SIZE_MAX, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void budget_init_child(Budget *budget, Budget *parent) {
    budget_init(budget, parent->limit);
    budget->parent = parent;
}

void budget_destroy(Budget *budget) {
    budget_lower(budget, 0);
    pthread_mutex_destroy(&budget->lock);
}

// Brings what the child holds from its parent in line with its use. The caller has the lock.
static bool settle(Budget *budget, size_t reserved) {
    size_t used = budget->used;
    size_t wanted = MIN(MAX(used, reserved), budget->most_held);
    if (wanted > budget->held && !budget_charge(budget->parent, wanted - budget->held)) {
        return false;
    }
    if (wanted < budget->held) {
        budget_refund(budget->parent, budget->held - wanted);
    }
    budget->held = wanted;
    budget->reserved = reserved;
    return true;
}

static bool charge_child(Budget *budget, size_t bytes) {
    LOCKED(&budget->lock);
    budget->used += bytes;
    bool granted = budget->used <= budget->limit && settle(budget, budget->reserved);
    if (!granted) {
        budget->used -= bytes;
    }
    return granted;
}

static bool charge_root(Budget *budget, size_t bytes) {
    size_t used = budget->used;
    for (;;) {
        if (bytes <= budget->limit - used) {
            if (atomic_compare_exchange_weak(&budget->used, &used, used + bytes)) {
                return true;
            }
        } else if (budget->reclaim && budget->reclaim(budget->reclaim_context, bytes - (budget->limit - used))) {
            used = budget->used;
        } else {
            return false;
        }
    }
}

bool budget_charge(Budget *budget, size_t bytes) {
    bool refused = bytes > budget->limit || (budget->refuse_in > 0 && atomic_fetch_sub(&budget->refuse_in, 1) == 1);
    if (refused || !(budget->parent ? charge_child(budget, bytes) : charge_root(budget, bytes))) {
        return false;
    }
    size_t used = budget->used;
    size_t peak = budget->peak;
    while (used > peak && !atomic_compare_exchange_weak(&budget->peak, &peak, used)) {
    }
    return true;
}

void budget_refund(Budget *budget, size_t bytes) {
    if (!budget->parent) {
        budget->used -= bytes;
        return;
    }
    LOCKED(&budget->lock);
    budget->used -= bytes;
    settle(budget, budget->reserved);
}

bool budget_reserve(Budget *budget, size_t bytes) {
    LOCKED(&budget->lock);
    return settle(budget, bytes);
}

void budget_hold_at_most(Budget *budget, size_t bytes) {
    LOCKED(&budget->lock);
    budget->most_held = bytes;
    settle(budget, budget->reserved);
}

void budget_lower(Budget *budget, size_t bytes) {
    if (budget->parent) {
        LOCKED(&budget->lock);
        settle(budget, MIN(bytes, budget->reserved));
    }
}
