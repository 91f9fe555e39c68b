/**
 * @file
 * The warpgroup operator: layer 2, with the fragments gone. Four warps multiply 64 rows of the tile
 * straight from shared memory, so one k-step is one instruction.
 */
#pragma once
#include "../common/memory.cuh"
#include "hopper_map.h"
#include "tma_ptx.cuh"
#include "wgmma_ptx.cuh"

/** This thread's warpgroup's descriptors of a stage. */
TT_DEVICE struct descriptors stage_descriptors(struct policy p, const char *shared, int stage,
                                               int thread)
{
    struct boxes a = operand_boxes(p, OPERAND_A), b = operand_boxes(p, OPERAND_B);
    /* The shuffle changes nothing, but shows that all lanes agree: descriptors are warp-wide. */
    int row = __shfl_sync(~0U, thread / WARPGROUP_SIZE, 0) * WGMMA_M;
    uint32_t start = shared_address(shared);
    struct descriptors d = {descriptor_of(a, start + (uint32_t)(ring_offset(p, OPERAND_A, stage) +
                                                                box_offset(a, at(row, 0)))),
                            descriptor_of(b, start + (uint32_t)ring_offset(p, OPERAND_B, stage))};
    return d;
}

/** Starts n columns of a stage's product, as one group. It adds to `sums`, or replaces them. */
TT_DEVICE void multiply_columns(struct policy p, uint32_t *sums, struct descriptors stage,
                                int column, int n, bool accumulate)
{
    struct boxes a = operand_boxes(p, OPERAND_A), b = operand_boxes(p, OPERAND_B);
    wgmma_fence();
    TT_UNROLL
    for (int k = 0; k < p.block.tile.k; k += wgmma_k(p)) /* the start is the lowest field */
        wgmma(n, sums, stage.a + (uint64_t)(box_offset(a, at(0, k)) / 16),
              stage.b + (uint64_t)(box_offset(b, at(column, k)) / 16), accumulate || k > 0);
    wgmma_commit();
}

/**
 * Starts adding a stage's product, with A from registers. The last product must have finished with
 * them, so the other warpgroup's has to keep the tensor cores busy while they are loaded.
 */
TT_DEVICE void multiply_from_registers(struct policy p, uint32_t *acc, const char *shared,
                                       int stage, int thread)
{
    struct boxes b = operand_boxes(p, OPERAND_B);
    uint64_t first_b = stage_descriptors(p, shared, stage, thread).b;
    uint32_t fragment[MAX_WORDS];
    wgmma_wait(0);
    TT_UNROLL
    for (int i = 0; i < fragment_registers(p); i++)
        fragment[i] = *(const uint32_t *)(shared + ring_offset(p, OPERAND_A, stage) +
                                          fragment_offset(p, thread, i));
    wgmma_fence();
    TT_UNROLL
    for (int k = 0; k < p.block.tile.k; k += wgmma_k(p))
        wgmma_from_registers(p.block.tile.n, acc, &fragment[k / 2],
                             first_b + (uint64_t)(box_offset(b, at(0, k)) / 16));
    wgmma_commit();
}

/** Starts adding a whole stage's product to the accumulators. `ring` has stage 0's descriptors:
 *  working them out here would put a shuffle between a tile's landing and its first wgmma. */
TT_DEVICE void warpgroup_multiply(struct policy p, uint32_t *acc, const char *shared,
                                  struct descriptors ring, int stage, int thread)
{
    if (takes_registers(p))
        multiply_from_registers(p, acc, shared, stage, thread);
    else
        multiply_columns(p, acc, later_descriptors(p, ring, stage), 0, p.block.tile.n, true);
}

/** Waits until the accumulators hold every product that was started. */
TT_DEVICE void warpgroup_finish(struct policy p, uint32_t *acc)
{
    wgmma_wait(0);
    pin_registers(acc, accumulator_count(p.block.warp));
}

/** For the checks: the consumers copy a stage to its row of the record. */
TT_DEVICE void record_stage(struct policy p, struct hopper_record record, struct work work,
                            const char *shared, int stage, int thread)
{
    if (!record.stages.data)
        return;
    uint32_t *to = (uint32_t *)address_of(known_as(p.block.warp.in, ROW_MAJOR, record.stages),
                                          at(work.index, 0));
    TT_NO_UNROLL
    for (int word = thread; word < ring_stage_bytes(p) / 4; word += thread_count(p.block))
        to[word] = ((const uint32_t *)(shared + ring_offset(p, OPERAND_A, stage)))[word];
}

/** For the checks: a consumer copies its accumulators to its row of the record. */
TT_DEVICE void record_accumulators(struct policy p, struct hopper_record record, struct work work,
                                   const uint32_t *acc, int thread)
{
    if (record.accumulators.data)
        dump_registers(p.block.warp.acc, record.accumulators,
                       work.index * thread_count(p.block) + thread, acc,
                       accumulator_count(p.block.warp));
}
