/**
 * @file
 * The twin of promotion.cuh.
 */
#include "../common/host_matrix.h"
#include "job_twin.h"

/** What a lane needs for one K tile: those of its two rows of A, and of each part of B. */
struct block_scales {
    uint32_t a[2], b[MAX_PROMOTION_PARTS];
};

/** Reads a K tile's scales. Beyond an edge they are zeros, which no result uses. */
static struct block_scales load_block_scales_twin(struct policy p, const struct hopper_job *job,
                                                  struct work work, int tile, int thread)
{
    struct block_scales scales = {0};
    if (p.scales != BLOCK_SCALES)
        return scales;
    struct matrix a = job->q.scale_a, b = job->q.scale_b;
    for (int half = 0; half < 2; half++)
        scales.a[half] = (uint32_t)matrix_get(a, scale_a_coord(p, work, tile, thread, half));
    for (int part = 0; part < promotion_parts(p); part++)
        scales.b[part] = (uint32_t)matrix_get(b, scale_b_coord(p, work, tile, part));
    return scales;
}

/** Adds a lane's sums for one part of the tile to its accumulators. */
static void promote_sums_twin(struct policy p, uint32_t *acc, const uint32_t *sums,
                              struct block_scales scales, int part)
{
    for (int i = 0, count = promoted_count(p); i < count; i++) {
        uint32_t *total = &acc[part * count + i];
        uint64_t scale = host_multiply(F32, scales.a[half_of(i)], scales.b[part]);
        *total =
            (uint32_t)(p.scales == BLOCK_SCALES ? host_multiply_add(F32, scale, sums[i], *total)
                                                : host_add(F32, sums[i], *total));
    }
}

TT_HOT void promote_stage_twin(struct policy p, const struct hopper_job *job, struct work work,
                               int tile, struct warp_registers *acc, int stage, int warpgroup)
{
    int parts = promotion_parts(p), width = p.block.tile.n / parts;
    for (int part = 0; part < parts; part++) {
        struct warp_registers sums[4];
        multiply_columns_twin(p, sums, job->shared, stage, part * width, width, false, warpgroup);
        for (int warp = 0; part == parts - 1 && warp < 4; warp++)
            release_stage_twin(p, job->shared, stage);
        for (int i = 0; i < WARPGROUP_SIZE; i++) {
            int thread = warpgroup * WARPGROUP_SIZE + i, lane = thread % WARP_SIZE;
            promote_sums_twin(p, acc[thread / WARP_SIZE].lane[lane], sums[i / WARP_SIZE].lane[lane],
                              load_block_scales_twin(p, job, work, tile, thread), part);
        }
    }
}
