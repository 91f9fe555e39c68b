/**
 * @file
 * Strips: how accumulators pass through shared memory.
 *
 * A lane's accumulators are scattered over the warp tile, which suits the multiplier but not global
 * memory. So in each step of the epilogue, every warp writes a few of its rows, a strip, to a
 * shared buffer, where threads can pick them up along the rows. A whole tile of sums would not fit.
 */
#pragma once
#include "../03_threadblock/mma_policy.h"
#include "gemm_policy.h"

/** The rows of one warp's strip: the fewest that take the same registers from every lane. */
TT_MAP int strip_rows(struct gemm_policy p)
{
    return p.block.warp.op == MMA ? PIECE_ROWS : instruction_shape(p.block.warp).m;
}

/** The steps of the epilogue. */
TT_MAP int strip_count(struct gemm_policy p) { return p.block.warp.tile.m / strip_rows(p); }

/** The accumulators that one lane gives to a strip. */
TT_MAP int strip_values(struct gemm_policy p)
{
    return accumulator_count(p.block.warp) / strip_count(p);
}

/** How many of them are side by side in a row. */
TT_MAP int strip_run(struct gemm_policy p)
{
    return p.block.warp.op == SIMT ? simt_vector(p.block.warp, OPERAND_B) : 2;
}

/** FragmentIterator: which accumulator is a lane's value number i in this step. */
TT_MAP int strip_accumulator(struct gemm_policy p, int step, int i)
{
    if (p.block.warp.op == MMA) /* one pair from each instruction along the row */
        return 2 * (step + i / 2 * strip_count(p)) + i % 2;
    return step * strip_values(p) + i;
}

/** WarpTileIterator: where in the strip a lane's value number i goes. It is the same every step. */
TT_MAP struct coord strip_coord(struct gemm_policy p, int lane, int i)
{
    struct coord c = accumulator_coord(p.block.warp, lane, strip_accumulator(p, 0, i));
    return at(p.block.warp.op == SIMT ? simt_position(p.block.warp, OPERAND_A, lane) : c.row,
              c.column);
}

/** The rows of the buffer that one partition of k fills. */
TT_MAP int partition_rows(struct gemm_policy p) { return warp_grid(p.block).m * strip_rows(p); }

/** The corner of a warp's strip in the buffer. */
TT_MAP struct coord strip_origin(struct gemm_policy p, int warp)
{
    struct shape position = warp_position(p.block, warp);
    return at(position.k * partition_rows(p) + position.m * strip_rows(p),
              position.n * p.block.warp.tile.n);
}

/** Elements added to each row, so that the rows which a warp stores at once take other banks. */
TT_MAP int strip_padding(struct gemm_policy p)
{
    return p.block.warp.op == SIMT   ? 4 * strip_run(p)
           : p.block.warp.op == WMMA ? 8
                                     : max_of(8, 32 / size_of(p.block.warp.acc));
}

/** The buffer: row-major sums, at the start of the shared memory that the main loop has left. */
TT_MAP struct matrix strip_buffer(struct gemm_policy p, char *shared)
{
    struct matrix buffer = {shared,         p.block.warp.acc,
                            ROW_MAJOR,      warp_grid(p.block).k * partition_rows(p),
                            p.block.tile.n, p.block.tile.n + strip_padding(p)};
    return buffer;
}

/** The shared memory that a whole GEMM needs. */
TT_MAP int shared_bytes(struct gemm_policy p)
{
    struct matrix buffer = strip_buffer(p, NULL);
    return max_of(mainloop_bytes(p.block),
                  buffer.rows * (int)buffer.ld * size_of(p.block.warp.acc));
}

/** For the checks: the row, in a record of every block's every buffer, at which one begins. */
TT_MAP int recorded_strip_row(struct gemm_policy p, int block, int step)
{
    return (block * strip_count(p) + step) * strip_buffer(p, NULL).rows;
}
