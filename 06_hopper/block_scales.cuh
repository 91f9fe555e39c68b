/**
 * @file
 * Reading block scales. The four lanes of a quad hold the same two rows, and the tile has up to two
 * parts. So a quad needs four products of a scale of A and one of B. Each lane works out one, from
 * loads that it started a K tile earlier, and shuffles give it to the others.
 */
#pragma once
#include "job.cuh"
#include "scale_map.h"

/** What multiplies a lane's sums in one K tile, in the order of scale_of(). */
struct block_scales {
    uint32_t of[QUAD_SIZE];
};

/** A lane's two scales for the next K tile, and where they came from. */
struct scale_reader {
    const char *a, *b;
    uint32_t next_a, next_b;
};

/** Starts loading the first K tile's. */
TT_DEVICE struct scale_reader start_scales(struct policy p, const struct hopper_job *job,
                                           struct work work, int thread)
{
    struct scale_reader r = {};
    if (p.scales != BLOCK_SCALES)
        return r;
    r.a = first_scale(p, OPERAND_A, job->q.scale_a, work, thread);
    r.b = first_scale(p, OPERAND_B, job->q.scale_b, work, thread);
    r.next_a = (uint32_t)load_element(F32, r.a), r.next_b = (uint32_t)load_element(F32, r.b);
    return r;
}

/** The next K tile's scales. If `more` follow, it starts loading those of the one after. */
TT_DEVICE struct block_scales take_scales(struct policy p, const struct hopper_job *job,
                                          struct scale_reader *r, bool more)
{
    struct block_scales scales = {};
    if (p.scales != BLOCK_SCALES)
        return scales;
    uint32_t mine = (uint32_t)multiply(F32, r->next_a, r->next_b);
    TT_UNROLL
    for (int i = 0; i < 2 * promotion_parts(p); i++)
        scales.of[i] = __shfl_sync(~0U, mine, i, QUAD_SIZE);
    r->a += scale_pitch(OPERAND_A, job->q.scale_a), r->b += scale_pitch(OPERAND_B, job->q.scale_b);
    if (more) {
        r->next_a = (uint32_t)load_element(F32, r->a);
        r->next_b = (uint32_t)load_element(F32, r->b);
    }
    return scales;
}
