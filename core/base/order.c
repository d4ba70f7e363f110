#include "core/base/order.h"

#include "core/base/memory.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, KEY_BITS = 32 };

typedef struct {
    uint32_t key, item;
} Keyed;

bool order_by_keys(Run *run, uint32_t *keys, uint32_t *items, size_t count) {
    Keyed *dealt = memory_alloc(run, count, sizeof *dealt);
    for (unsigned shift = 0; dealt && count && shift < KEY_BITS; shift += DIGIT_BITS) {
        size_t next[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++) {
            next[(keys[i] >> shift) % DIGITS + 1]++;
        }
        if (next[(keys[0] >> shift) % DIGITS + 1] == count) {
            continue;
        }
        for (size_t digit = 1; digit < DIGITS; digit++) {
            next[digit] += next[digit - 1];
        }
        for (size_t i = 0; i < count; i++) {
            dealt[next[(keys[i] >> shift) % DIGITS]++] = (Keyed){keys[i], items[i]};
        }
        for (size_t i = 0; i < count; i++) {
            keys[i] = dealt[i].key;
            items[i] = dealt[i].item;
        }
    }
    memory_free(dealt);
    return dealt != NULL;
}
