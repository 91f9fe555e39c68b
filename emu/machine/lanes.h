/**
 * @file
 * Rows of 32 lanes, sets of lanes, and what makes the compiler turn loops over them into SIMD code.
 */
#pragma once
#include "../../common/geometry.h"

/**
 * Builds a function twice, once for AVX2 with FMA, and lets the loader choose. Without FMA each
 * fmaf() is a library call, which gives the same bits seven times more slowly.
 */
#if !defined(__x86_64__) || !defined(__GLIBC__) || defined(__clang__) || defined(EMU_PLAIN_C)
#define VECTORIZED
#elif __GNUC__ >= 12
#define VECTORIZED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORIZED __attribute__((target_clones("fma", "default")))
#endif

/** For a loop that takes its body as an argument, and for whatever a VECTORIZED function calls. */
#define INLINED static inline __attribute__((always_inline))

/** One word for each lane. */
typedef uint32_t lane_row[WARP_SIZE];

/** A set of lanes has one bit for each. */
#define ALL_LANES 0xffffffffU

/** The bit of each lane. A vector loop can load this, where SSE could not shift by the lane. */
extern const lane_row lane_bit;

/** The lowest lane of a set that is not empty. */
INLINED int first_lane(uint32_t lanes) { return __builtin_ctz(lanes); }

/** Removes the lowest lane from a set that is not empty, and returns it. */
INLINED int pop_lane(uint32_t *lanes)
{
    int lane = first_lane(*lanes);
    *lanes &= *lanes - 1;
    return lane;
}

/** How many lanes a set has. */
INLINED int count_lanes(uint32_t lanes) { return __builtin_popcount(lanes); }

/** The lanes whose word is not zero. */
INLINED uint32_t lanes_set_in(const uint32_t *row)
{
    uint32_t lanes = 0;
#pragma omp simd reduction(| : lanes)
    for (int lane = 0; lane < WARP_SIZE; lane++)
        lanes |= lane_bit[lane] & -(uint32_t)(row[lane] != 0);
    return lanes;
}

/** Copies some lanes' words from one row to another. */
INLINED void copy_lanes(uint32_t *to, const uint32_t *from, uint32_t lanes)
{
#pragma omp simd
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        uint32_t taken = -(uint32_t)((lanes & lane_bit[lane]) != 0);
        to[lane] = (from[lane] & taken) | (to[lane] & ~taken);
    }
}

/** Gives some lanes one word. */
INLINED void fill_lanes(uint32_t *to, uint32_t word, uint32_t lanes)
{
#pragma omp simd
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        uint32_t taken = -(uint32_t)((lanes & lane_bit[lane]) != 0);
        to[lane] = (word & taken) | (to[lane] & ~taken);
    }
}

/** Two words as one number. */
INLINED uint64_t join_words(uint32_t low, uint32_t high) { return (uint64_t)high << 32 | low; }
