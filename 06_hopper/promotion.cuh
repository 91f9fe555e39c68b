/**
 * @file
 * Promotion. On fp8, wgmma keeps 14 bits of a sum, so a long sum loses its small terms. Here it
 * starts afresh with each K tile, in a second set of registers, and the CUDA cores add that tile's
 * sums to the accumulators, in full f32. With block scales, the addition is a multiply-add.
 *
 * A warpgroup must wait for its product before it can add it. The other warpgroup's product runs
 * meanwhile, but lasts barely as long as the additions. So all else that a K tile needs is done
 * between a product's start and the wait for it.
 */
#pragma once
#include "block_scales.cuh"
#include "late_stores.cuh"
#include "ring.cuh"

/** Adds a lane's sums for one part of the tile to its accumulators. */
TT_DEVICE void promote_sums(struct policy p, uint32_t *acc, const uint32_t *sums,
                            struct block_scales scales, int part)
{
    uint32_t *totals = &acc[part * promoted_count(p)];
    TT_UNROLL
    for (int i = 0; i < promoted_count(p); i++)
        totals[i] =
            (uint32_t)(p.scales == BLOCK_SCALES
                           ? multiply_add(F32, scales.of[scale_of(part, i)], sums[i], totals[i])
                           : add(F32, sums[i], totals[i]));
    pin_registers(totals, promoted_count(p)); /* so the next part's sums can take these registers */
}

/** In place of consume_tiles(): one tile's main loop. */
TT_DEVICE void promote_tiles(struct policy p, const struct hopper_job *job, struct work work,
                             uint32_t *acc, struct ring_position *position, struct held_rows *held,
                             int thread)
{
    int tiles = k_tiles(p, work), parts = promotion_parts(p), width = p.block.tile.n / parts;
    if (tiles == 0)
        return;
    struct descriptors ring = stage_descriptors(p, job->shared, 0, thread);
    struct descriptors coming = later_descriptors(p, ring, position->stage);
    struct scale_reader reader = start_scales(p, job, work, thread);
    struct block_scales next = take_scales(p, job, &reader, tiles > 1);
    /* Read after write: the TMA's bytes have landed. */
    barrier_wait(full_barrier(p, job->shared, position->stage), position->parity);
    int used = 0;
    TT_NO_UNROLL
    for (int tile = 0; tile < tiles; tile++) {
        struct descriptors stage = coming;
        used = position->stage;
        struct block_scales scales = next;
        TT_UNROLL
        for (int part = 0; part < parts; part++) {
            uint32_t sums[MAX_WORDS]; /* the first wgmma overwrites them */
            multiply_columns(p, sums, stage, part * width, width, false);
            if (part == parts - 1) {
                ring_advance(p, position);
                coming = later_descriptors(p, ring, position->stage);
                next = take_scales(p, job, &reader, tile + 2 < tiles);
                if (tile % TILES_PER_BOX == 0)
                    store_held_box(p, job, held, thread);
                if (tile + 1 < tiles) /* read after write, for the next K tile */
                    barrier_wait(full_barrier(p, job->shared, position->stage), position->parity);
            }
            wgmma_wait(0);
            if (part == parts - 1 && tile + 1 < tiles) /* a K tile later, it costs an H100 3% */
                release_stage(p, job->shared, used, thread % WARP_SIZE);
            pin_registers(sums, promoted_count(p));
            promote_sums(p, acc, sums, scales, part);
        }
    }
    release_last_stage(p, job, work, used, thread);
}
