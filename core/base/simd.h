// Vector instructions, chosen at run time.
//
// A function marked KERNEL is compiled for AVX-512, AVX2 and plain x86-64. What it calls gets those instructions only
// if it is KERNEL_INLINE. The compiler never reorders a floating-point sum, so a fast reduction keeps its partial sums
// in a vector type, or sits under `#pragma omp simd reduction` (which needs no OpenMP library).
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// ThreadSanitizer crashes in the resolvers of clones, and clang 14 does not know these targets.
#if !defined(__x86_64__) || defined(__SANITIZE_THREAD__) || defined(__clang__)
#define KERNEL
#elif __GNUC__ >= 12
#define KERNEL __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
// gcc 11 dispatches only on single features. "fma" brings AVX with it, whereas "avx2" would lack FMA.
#define KERNEL __attribute__((target_clones("avx512f", "fma", "default")))
#endif

#define KERNEL_INLINE static inline __attribute__((always_inline))

// For loops whose sums must stay in registers. A sanitizer checks each copy, which takes minutes to compile.
#define PRAGMA(text) _Pragma(#text)
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define UNROLLED(count)
#else
#define UNROLLED(count) PRAGMA(GCC unroll count)
#endif

// sums[j] += factor × values[j], for floats or doubles. Sanitizers check every access, and so get them by the vector,
// in a quarter of the time: the widest that ThreadSanitizer sees, and that cannot span AddressSanitizer's guards.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#ifdef __SANITIZE_THREAD__
enum { CHECKED_BYTES = 16 };
#else
enum { CHECKED_BYTES = 32 };
#endif
#define ADD_SCALED(sums, factor, values, count)                                                               \
    do {                                                                                                      \
        typedef __typeof__(*(sums)) Piece __attribute__((vector_size(CHECKED_BYTES), aligned(4), may_alias)); \
        size_t step_ = CHECKED_BYTES / sizeof *(sums), at_ = 0;                                               \
        for (; at_ + step_ <= (count); at_ += step_) {                                                        \
            *(Piece *)((sums) + at_) += (factor) * *(const Piece *)((values) + at_);                          \
        }                                                                                                     \
        for (; at_ < (count); at_++) {                                                                        \
            (sums)[at_] += (factor) * (values)[at_];                                                          \
        }                                                                                                     \
    } while (0)
#else
#define ADD_SCALED(sums, factor, values, count)      \
    do {                                             \
        PRAGMA(omp simd)                             \
        for (size_t at_ = 0; at_ < (count); at_++) { \
            (sums)[at_] += (factor) * (values)[at_]; \
        }                                            \
    } while (0)
#endif

// Whether the kernels have 32 vector registers of 64 bytes. A result must not depend on it.
static inline bool simd_has_wide_registers(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx512vl");
#else
    return false;
#endif
}

// Hides a size's bounds from gcc, which would otherwise copy so few bytes with a string instruction that is slow to
// start.
KERNEL_INLINE size_t opaque_size(size_t size) {
    __asm__("" : "+r"(size));
    return size;
}

// Keeps a loop that reads memory at random scalar: plain loads beat the gather instructions.
KERNEL_INLINE uint32_t opaque_u32(uint32_t value) {
    __asm__("" : "+r"(value));
    return value;
}

KERNEL_INLINE uint32_t bits_of_float(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

KERNEL_INLINE float float_of_bits(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// out[i] = table[keys[i]] for items of four bytes; `out` may be `keys`.
KERNEL_INLINE void gather_u32(const void *table, const uint32_t *keys, size_t count, void *out) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        uint32_t item = 0;
        memcpy(&item, (const uint32_t *)table + keys[i], sizeof item);
        item = opaque_u32(item);
        memcpy((uint32_t *)out + i, &item, sizeof item);
    }
}
