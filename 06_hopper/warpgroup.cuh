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

/** Starts adding a whole stage's product to the accumulators, as one group. */
TT_DEVICE void warpgroup_multiply(struct policy p, uint32_t *acc, const char *shared, int stage,
                                  int thread)
{
    struct boxes a = operand_boxes(p, OPERAND_A), b = operand_boxes(p, OPERAND_B);
    /* The shuffle changes nothing, but shows that all lanes agree: descriptors are warp-wide. */
    int row = __shfl_sync(~0U, thread / WARPGROUP_SIZE, 0) * WGMMA_M;
    uint32_t start = shared_address(shared);
    uint64_t first_a = descriptor_of(
        a, start + (uint32_t)(ring_offset(p, OPERAND_A, stage) + box_offset(a, at(row, 0))));
    uint64_t first_b = descriptor_of(b, start + (uint32_t)ring_offset(p, OPERAND_B, stage));

    wgmma_fence();
    TT_UNROLL
    for (int k = 0; k < p.block.tile.k; k += WGMMA_K) /* the start is a descriptor's lowest field */
        wgmma(p.block.warp.in, p.block.tile.n, acc,
              first_a + (uint64_t)(box_offset(a, at(0, k)) / 16),
              first_b + (uint64_t)(box_offset(b, at(0, k)) / 16));
    wgmma_commit();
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
