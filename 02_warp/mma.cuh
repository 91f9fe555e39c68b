/**
 * @file
 * MmaTensorOp: tensor cores through mma.sync, fed by ldmatrix.
 *
 * Unlike WMMA, each lane names one 16-byte row, wherever it lies. That is what allows a swizzle.
 */
#pragma once
#include "../common/memory.cuh"
#include "mma_ptx.cuh"
#include "warp_map.h"

/** Each lane loads its own doubles, one at a time, so either layout will do. */
TT_DEVICE void mma_load_f64(struct warp_policy p, enum operand x, uint32_t *fragment,
                            struct shared_tile t, const char *stage, struct coord origin, int lane)
{
    TT_UNROLL
    for (int i = 0; i < fragment_count(p, x); i++) {
        struct coord mine = plus(origin, mma_fragment_coord(p, x, lane, i));
        register_set(F64, fragment, i, load_element(F64, stage + shared_offset(t, mine)));
    }
}

/** Loads one k-step of an operand, 16 rows at a time. */
TT_DEVICE void mma_load(struct warp_policy p, enum operand x, uint32_t *fragment,
                        struct shared_tile t, const char *stage, struct coord origin, int lane)
{
    if (p.in == F64) {
        mma_load_f64(p, x, fragment, t, stage, origin, lane);
        return;
    }
    struct coord mine = plus(origin, ldmatrix_coord(p, x, lane));
    bool transpose = t.layout != ROW_MAJOR; /* registers always hold neighbours in k */
    TT_UNROLL
    for (int row = 0; row < rows_of(x, p.tile); row += 2 * PIECE_ROWS) {
        const char *start = stage + shared_offset(t, plus(mine, at(row, 0)));
        uint32_t *pieces = &fragment[2 * row / PIECE_ROWS];
        if (row + PIECE_ROWS < rows_of(x, p.tile))
            ldmatrix_x4(pieces, start, transpose);
        else
            ldmatrix_x2(pieces, start, transpose);
    }
}

/** One k-step: a thread's outer product again, with an instruction for each multiply-add. */
TT_DEVICE void mma_multiply(struct warp_policy p, uint32_t *acc, const uint32_t *a,
                            const uint32_t *b)
{
    int down = instruction_count(p, OPERAND_A), across = instruction_count(p, OPERAND_B);
    int words = MMA_ACCUMULATORS * size_of(p.acc) / 4;
    TT_UNROLL
    for (int step = 0; step < down * across; step++) {
        struct coord block = serpentine(down, step);
        mma_sync(p.in, p.acc, &acc[words * mma_block_index(p, block)], &a[4 * block.row],
                 &b[2 * block.column]);
    }
}
