/**
 * @file
 * The twins of ring.cuh and tma_ring.cuh: steps 2 and 3.
 */
#include "job_twin.h"

/* ---- ring.cuh ---- */

void ring_advance_twin(struct policy p, struct ring_position *position)
{
    if (++position->stage == p.block.stages) {
        position->stage = 0;
        position->parity ^= 1;
    }
}

struct mbarrier *full_barrier_twin(struct policy p, char *shared, int stage)
{
    return (struct mbarrier *)(shared + barriers_offset(p)) + stage;
}

struct mbarrier *empty_barrier_twin(struct policy p, char *shared, int stage)
{
    return full_barrier_twin(p, shared, p.block.stages + stage);
}

/** Zeros the rows that edge boxes may leave out, in every stage, so that wgmma never reads
 *  what nobody wrote. */
static void clear_missing_rows_twin(struct policy p, enum operand x, char *shared,
                                    struct shape problem, int rank, int thread)
{
    struct boxes b = operand_boxes(p, x);
    int first = least_copied_rows(p, x, problem, rank) * b.width;
    if (!has_edge_boxes(p, x))
        return;
    for (int byte = first + thread * MAX_VECTOR_BYTES; byte < box_bytes(b);
         byte += hopper_threads(p) * MAX_VECTOR_BYTES)
        for (int box = 0; box < p.block.stages * b.count; box++)
            memset(shared + ring_offset(p, x, box / b.count) + box % b.count * box_bytes(b) + byte,
                   0, MAX_VECTOR_BYTES);
}

void ring_init_twin(struct policy p, char *shared, struct shape problem, int rank)
{
    for (int thread = 0; thread < hopper_threads(p); thread++) {
        if (thread < p.block.stages) {
            barrier_init_twin(full_barrier_twin(p, shared, thread), 1);
            barrier_init_twin(empty_barrier_twin(p, shared, thread),
                              warp_count(p.block) * p.cluster);
        }
        clear_missing_rows_twin(p, OPERAND_A, shared, problem, rank, thread);
        clear_missing_rows_twin(p, OPERAND_B, shared, problem, rank, thread);
    }
}

/** Makes this block's share of the copies of an operand's tile, whose corner is (row, k). */
static void load_operand_twin(struct policy p, enum operand x, const struct hopper_job *job,
                              int stage, struct coord corner, int z)
{
    const struct tma_map *whole = x == OPERAND_A ? &job->maps->a : &job->maps->b;
    struct mbarrier *full = full_barrier_twin(p, job->shared, stage);
    struct boxes b = copy_boxes(p, x);
    int blocks = cluster_size(p, x), rank = cluster_rank_twin(p, job);
    for (int i = 0; i < b.count / blocks; i++) {
        int copy = i * blocks + rank % blocks;
        char *to = job->shared + ring_offset(p, x, stage) + copy * box_bytes(b);
        struct coord from = as_stored(b.layout, plus(corner, copy_corner(p, x, copy)));
        int rows = copied_rows(p, x, shape_of(job->q), from.row, b.rows);
        const struct tma_map *map = rows == b.rows ? whole : &job->maps->edge[x];
        if (rows == 0)
            continue;
        if (blocks > 1)
            tma_multicast_twin(to, map, from, operand_z(job->q, x, z), full, blocks);
        else
            tma_load_twin(to, map, from, operand_z(job->q, x, z), full);
    }
}

void ring_fill_twin(struct policy p, const struct hopper_job *job, int stage, struct work work,
                    int tile)
{
    int k = work.k.begin + tile * p.block.tile.k;
    struct shape problem = shape_of(job->q);
    barrier_expect_tx_twin(full_barrier_twin(p, job->shared, stage),
                           copied_bytes(p, OPERAND_A, problem, work.origin.row) +
                               copied_bytes(p, OPERAND_B, problem, work.origin.column));
    load_operand_twin(p, OPERAND_A, job, stage, at(work.origin.row, k), work.z);
    load_operand_twin(p, OPERAND_B, job, stage, at(work.origin.column, k), work.z);
}

void release_stage_twin(struct policy p, char *shared, int stage)
{
    if (p.cluster == 1)
        barrier_arrive_twin(empty_barrier_twin(p, shared, stage));
    for (int lane = 0; p.cluster > 1 && lane < p.cluster; lane++)
        barrier_arrive_at_twin(empty_barrier_twin(p, shared, stage), lane);
}

void release_last_stage_twin(struct policy p, const struct hopper_job *job, struct work work,
                             int stage)
{
    record_stage_twin(p, job->record, work, job->shared, stage);
    /* __syncwarp(), write after read: one lane speaks for all that have read the stage. */
    for (int warp = 0; warp < warp_count(p.block); warp++)
        release_stage_twin(p, job->shared, stage);
}

/* ---- tma_ring.cuh ---- */

bool tma_ring_block_twin(struct policy p, const struct hopper_job *job, struct block block)
{
    struct work work = job_work_twin(p, job, job->block);
    struct ring_position position = {0, 0};
    int tiles = k_tiles_twin(p, work);
    struct warp_registers *acc = each_warp(&block, sizeof *acc);

    for (int tile = 0; tile < min_of(tiles, p.block.stages); tile++) /* thread 0 */
        ring_fill_twin(p, job, tile, work, tile);

    for (int tile = 0; tile < tiles; tile++) {
        /* Read after write: the TMA's bytes have landed. */
        if (!barrier_wait_twin(full_barrier_twin(p, job->shared, position.stage), position.parity))
            return false;
        for (int warpgroup = 0; warpgroup < block.threads / WARPGROUP_SIZE; warpgroup++)
            warpgroup_multiply_twin(p, acc, job->shared, position.stage, warpgroup);
        if (tile == tiles - 1)
            record_stage_twin(p, job->record, work, job->shared, position.stage);
        /* __syncthreads(), write after read: every warp has finished with the stage. */
        if (tile + p.block.stages < tiles) /* thread 0 */
            ring_fill_twin(p, job, position.stage, work, tile + p.block.stages);
        ring_advance_twin(p, &position);
    }
    for (int warp = 0; warp < warp_count(p.block); warp++)
        tma_epilogue_twin(p, job, work, &acc[warp], warp);
    return true;
}
