/**
 * @file
 * The twins of block_scales.cuh and promotion.cuh.
 */
#include "job_twin.h"
#include "scale_map.h"

/* ---- block_scales.cuh ---- */

/** What multiplies a lane's sums in one K tile, in the order of scale_of(). */
struct block_scales {
    uint32_t of[QUAD_SIZE];
};

/** A lane's two scales for the next K tile, and where they came from. */
struct scale_reader {
    const char *a, *b;
    uint32_t next_a, next_b;
};

/** Loads the first K tile's. */
static struct scale_reader start_scales_twin(struct policy p, const struct hopper_job *job,
                                             struct work work, int thread)
{
    struct scale_reader r = {0};
    if (p.scales != BLOCK_SCALES)
        return r;
    r.a = first_scale(p, OPERAND_A, job->q.scale_a, work, thread);
    r.b = first_scale(p, OPERAND_B, job->q.scale_b, work, thread);
    r.next_a = (uint32_t)element_get(F32, r.a, 0), r.next_b = (uint32_t)element_get(F32, r.b, 0);
    return r;
}

/** A quad's scales for the next K tile. If `more` follow, it loads those of the one after. */
static struct block_scales take_scales_twin(struct policy p, const struct hopper_job *job,
                                            struct scale_reader quad[QUAD_SIZE], bool more)
{
    struct block_scales scales = {0};
    for (struct scale_reader *r = quad; p.scales == BLOCK_SCALES && r < quad + QUAD_SIZE; r++) {
        scales.of[r - quad] = (uint32_t)host_multiply(F32, r->next_a, r->next_b);
        if (!more)
            continue;
        r->a += scale_pitch(OPERAND_A, job->q.scale_a);
        r->b += scale_pitch(OPERAND_B, job->q.scale_b);
        r->next_a = (uint32_t)element_get(F32, r->a, 0);
        r->next_b = (uint32_t)element_get(F32, r->b, 0);
    }
    return scales;
}

/* ---- promotion.cuh ---- */

/** Adds a lane's sums for one part of the tile to its accumulators. */
TT_HOT static void promote_sums_twin(struct policy p, uint32_t *acc, const uint32_t *sums,
                                     struct block_scales scales, int part)
{
    uint32_t *totals = &acc[part * promoted_count(p)];
    for (int i = 0, count = promoted_count(p); i < count; i++)
        totals[i] = (uint32_t)(p.scales == BLOCK_SCALES
                                   ? host_multiply_add(F32, scales.of[scale_of(part, i)], sums[i],
                                                       totals[i])
                                   : host_add(F32, sums[i], totals[i]));
}

/** One warpgroup's turn at a stage. `readers` are those of its threads. */
static void take_turn(struct policy p, struct member *m, struct scale_reader *readers, int stage,
                      bool more, int warpgroup)
{
    int parts = promotion_parts(p), width = p.block.tile.n / parts;
    struct descriptors ring = stage_descriptors_twin(p, m->job->shared, 0, warpgroup);
    struct block_scales scales[WARPGROUP_SIZE / QUAD_SIZE];
    for (int i = 0; i < WARPGROUP_SIZE; i += QUAD_SIZE)
        scales[i / QUAD_SIZE] = take_scales_twin(p, m->job, &readers[i], more);
    for (int part = 0; part < parts; part++) {
        struct warp_registers sums[4], *acc = &m->acc[4 * warpgroup];
        multiply_columns_twin(p, sums, m->job->shared, later_descriptors(p, ring, stage),
                              part * width, width, false);
        for (int i = 0; i < WARPGROUP_SIZE; i++)
            promote_sums_twin(p, acc[i / WARP_SIZE].lane[i % WARP_SIZE],
                              sums[i / WARP_SIZE].lane[i % WARP_SIZE], scales[i / QUAD_SIZE], part);
    }
}

bool promote_tiles_twin(struct policy p, struct member *cluster, struct ring_position *position,
                        int items)
{
    int tiles = k_tiles_twin(p, cluster->work), used = 0, warps = warp_count(p.block);
    if (tiles == 0)
        return true;
    struct scale_reader readers[MAX_CLUSTER][4 * WARPGROUP_SIZE];
    for (int rank = 0; rank < p.cluster; rank++)
        for (int thread = 0; thread < thread_count(p.block); thread++)
            readers[rank][thread] =
                start_scales_twin(p, cluster[rank].job, cluster[rank].work, thread);
    for (int tile = 0; tile < tiles; tile++) {
        for (struct member *m = cluster; m < cluster + p.cluster; m++)
            produce_twin(p, m, items);
        for (struct member *m = cluster; m < cluster + p.cluster; m++) {
            char *shared = m->job->shared;
            /* Read after write: the TMA's bytes have landed. */
            if (!barrier_wait_twin(full_barrier_twin(p, shared, position->stage), position->parity))
                return false;
            for (int warpgroup = 0; warpgroup < warps / 4; warpgroup++)
                take_turn(p, m, &readers[m - cluster][warpgroup * WARPGROUP_SIZE], position->stage,
                          tile + 1 < tiles, warpgroup);
            for (int warp = 0; warp < warps; warp++) {
                if (tile % TILES_PER_BOX == 0)
                    store_held_box_twin(p, m->job, &m->held[warp], warp);
                if (tile + 1 < tiles)
                    release_stage_twin(p, shared, position->stage);
            }
        }
        used = position->stage;
        ring_advance_twin(p, position);
    }
    for (struct member *m = cluster; m < cluster + p.cluster; m++)
        release_last_stage_twin(p, m->job, m->work, used);
    return true;
}
