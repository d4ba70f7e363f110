// Vector instructions, chosen at run time.
//
// A function marked KERNEL is compiled for AVX-512, AVX2 and plain x86-64. What it calls gets those instructions only
// if it is KERNEL_INLINE. The compiler never reorders a floating-point sum, so a fast reduction keeps its partial sums
// in a vector type, or sits under `#pragma omp simd reduction` (which needs no OpenMP library).
#pragma once

// ThreadSanitizer crashes in the resolvers of clones, and clang 14 does not know these targets.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define KERNEL __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define KERNEL
#endif

#define KERNEL_INLINE static inline __attribute__((always_inline))
