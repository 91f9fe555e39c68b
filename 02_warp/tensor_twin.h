/**
 * @file
 * WMMA and mma.sync on the CPU.
 *
 * A tensor core pools what the 32 lanes hold into small matrices, and deals the sums back. Only the
 * next instruction reads those, so the twin may leave them pooled from one k-step to the next.
 */
#pragma once
#include "warp_twin.h"

/** A corner of the warp tile's sums, as a dense row-major matrix with an element in each word. */
struct pooled_sums {
    struct coord size; /**< a whole number of instructions each way */
    uint32_t word[WARP_SIZE * 2 * MAX_WORDS];
};

/** Pools the sums of every instruction that reaches into the `needed` rows and columns. */
void pool_sums(const struct multiply_tables *t, struct pooled_sums *sums,
               const struct warp_registers *acc, struct coord needed);

/** One k-step's instructions, on those sums. */
void tensor_multiply_twin(const struct multiply_tables *t, struct pooled_sums *sums,
                          const struct warp_registers *a, const struct warp_registers *b);

/** Deals the sums back to their lanes. */
void deal_sums(const struct multiply_tables *t, const struct pooled_sums *sums,
               struct warp_registers *acc);
