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

/**
 * A quarter of a row, as a value that the compiler keeps in one AVX2 register or two narrower ones.
 * Loops that reduce a row are written with it, since gcc vectorises those through memory.
 */
typedef uint32_t lane_group __attribute__((vector_size(32), aligned(4), may_alias));

enum { GROUP_LANES = 8, GROUPS = WARP_SIZE / GROUP_LANES };

/** A row as its four groups. */
INLINED const lane_group *groups_of(const uint32_t *row) { return (const lane_group *)row; }

/** The bitwise or of a group's words. */
INLINED uint32_t fold_group(const lane_group *group)
{
    typedef uint64_t pairs __attribute__((vector_size(32)));
    typedef uint64_t half __attribute__((vector_size(16)));
    pairs all = (pairs)*group;
    half folded = (half){all[0], all[1]} | (half){all[2], all[3]};
    uint64_t pair = folded[0] | folded[1];
    return (uint32_t)(pair | pair >> 32);
}

/** The lanes whose word is not zero. */
INLINED uint32_t lanes_set_in(const uint32_t *row)
{
    lane_group lanes = {0};
    for (int g = 0; g < GROUPS; g++)
        lanes |= groups_of(lane_bit)[g] & (lane_group)(groups_of(row)[g] != 0);
    return fold_group(&lanes);
}

/** Copies some lanes' words from one row to another. */
INLINED void copy_lanes(uint32_t *to, const uint32_t *from, uint32_t lanes)
{
    lane_group *target = (lane_group *)to;
    for (int g = 0; lanes == ALL_LANES && g < GROUPS; g++)
        target[g] = groups_of(from)[g];
    for (int g = 0; lanes != ALL_LANES && g < GROUPS; g++) {
        lane_group kept = (lane_group)((groups_of(lane_bit)[g] & lanes) == 0);
        target[g] = (groups_of(from)[g] & ~kept) | (target[g] & kept);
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
