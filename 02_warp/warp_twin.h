/**
 * @file
 * Layer 2 on the CPU. What 32 lanes do at once, the twin does in a loop over lanes.
 */
#pragma once
#include "warp_map.h"

/** One array of registers, in each lane of a warp. */
struct warp_registers {
    uint32_t lane[WARP_SIZE][MAX_WORDS];
};

/** The twin of warp_load(). */
void warp_load_twin(struct policy p, enum operand x, struct warp_registers *fragment,
                    const char *stage, struct coord origin);

/** The twin of warp_multiply(). */
void warp_multiply_twin(struct policy p, struct warp_registers *acc, const struct warp_registers *a,
                        const struct warp_registers *b);

/** The twin of the kernel warp_gemm(). Returns false if it ran out of memory. */
bool warp_gemm_twin(struct policy p, struct matrix a, struct matrix b, struct matrix accumulators,
                    struct matrix a_fragments, struct matrix b_fragments);
