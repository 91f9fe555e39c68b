/**
 * @file
 * Promotion. On fp8, wgmma keeps 14 bits of a sum, so a long sum loses its small terms. Here it
 * starts afresh with each K tile, in a second set of registers, and the CUDA cores add that tile's
 * sums to the accumulators, in full f32. Block scales come free: the addition is a multiply-add.
 *
 * A warpgroup must wait for its product before it can add it. The tensor cores stay busy because
 * the other warpgroup's product runs meanwhile, so the two fall into taking turns.
 */
#pragma once
#include "ring.cuh"

/** What a lane needs for one K tile: those of its two rows of A, and of each part of B. */
struct block_scales {
    uint32_t a[2], b[MAX_PROMOTION_PARTS];
};

/** Starts reading a K tile's scales. Beyond an edge they are zeros, which no result uses. */
TT_DEVICE struct block_scales load_block_scales(struct policy p, const struct hopper_job *job,
                                                struct work work, int tile, int thread)
{
    struct block_scales scales = {};
    if (p.scales != BLOCK_SCALES || tile >= k_tiles(p, work))
        return scales;
    struct matrix a = known_as(F32, job->q.scale_a.layout, job->q.scale_a);
    struct matrix b = known_as(F32, job->q.scale_b.layout, job->q.scale_b);
    TT_UNROLL
    for (int half = 0; half < 2; half++)
        scales.a[half] = (uint32_t)load_or_zero(a, scale_a_coord(p, work, tile, thread, half));
    TT_UNROLL
    for (int part = 0; part < promotion_parts(p); part++)
        scales.b[part] = (uint32_t)load_or_zero(b, scale_b_coord(p, work, tile, part));
    return scales;
}

/** Adds a lane's sums for one part of the tile to its accumulators. */
TT_DEVICE void promote_sums(struct policy p, uint32_t *acc, const uint32_t *sums,
                            struct block_scales scales, int part)
{
    TT_UNROLL
    for (int i = 0; i < promoted_count(p); i++) {
        uint32_t *total = &acc[part * promoted_count(p) + i];
        uint64_t scale = multiply(F32, scales.a[half_of(i)], scales.b[part]);
        *total = (uint32_t)(p.scales == BLOCK_SCALES ? multiply_add(F32, scale, sums[i], *total)
                                                     : add(F32, sums[i], *total));
    }
}

/** In place of warpgroup_multiply(): adds a stage's product a part at a time, and releases it. */
TT_DEVICE void promote_stage(struct policy p, const struct hopper_job *job, uint32_t *acc,
                             int stage, struct block_scales scales, int thread)
{
    int parts = promotion_parts(p), width = p.block.tile.n / parts;
    TT_UNROLL
    for (int part = 0; part < parts; part++) {
        uint32_t sums[MAX_WORDS]; /* wgmma does not read them, so they need no zeros */
        multiply_columns(p, sums, job->shared, stage, part * width, width, false, thread);
        wgmma_wait(0);
        pin_registers(sums, promoted_count(p));
        if (part == parts - 1)
            release_stage(p, job->shared, stage, thread % WARP_SIZE);
        promote_sums(p, acc, sums, scales, part);
        pin_registers(&acc[part * promoted_count(p)], promoted_count(p)); /* frees `sums` */
    }
}
