/**
 * @file
 * The twins of warpgroup.cuh, job.cuh and thread_copy.cuh: all that step 1 needs.
 */
#include "job_twin.h"

/* ---- warpgroup.cuh ---- */

void warpgroup_multiply_twin(struct policy p, struct warp_registers *acc, const char *shared,
                             int stage, int warpgroup)
{
    struct boxes a = operand_boxes(p, OPERAND_A), b = operand_boxes(p, OPERAND_B);
    int row = warpgroup * WGMMA_M;
    uint32_t start = shared_address_twin(shared);
    uint64_t first_a = descriptor_of(
        a, start + (uint32_t)(ring_offset(p, OPERAND_A, stage) + box_offset(a, at(row, 0))));
    uint64_t first_b = descriptor_of(b, start + (uint32_t)ring_offset(p, OPERAND_B, stage));

    for (int k = 0; k < p.block.tile.k; k += WGMMA_K) /* the start is a descriptor's lowest field */
        wgmma_twin(p.block.warp, p.block.tile.n, &acc[4 * warpgroup], shared,
                   first_a + (uint64_t)(box_offset(a, at(0, k)) / 16),
                   first_b + (uint64_t)(box_offset(b, at(0, k)) / 16));
}

/* No twin: warpgroup_finish(). No product is still running. */

void record_stage_twin(struct policy p, struct hopper_record record, struct work work,
                       const char *shared, int stage)
{
    if (record.stages.data)
        memcpy(address_of(record.stages, at(work.index, 0)),
               shared + ring_offset(p, OPERAND_A, stage), (size_t)ring_stage_bytes(p));
}

void record_accumulators_twin(struct policy p, struct hopper_record record, struct work work,
                              const struct warp_registers *acc, int warp)
{
    int first = work.index * thread_count(p.block) + warp * WARP_SIZE;
    for (int lane = 0; record.accumulators.data && lane < WARP_SIZE; lane++)
        dump_registers_twin(p.block.warp.acc, record.accumulators, first + lane, acc->lane[lane],
                            accumulator_count(p.block.warp));
}

/* ---- job.cuh ---- */

struct work job_work_twin(struct policy p, const struct hopper_job *job, int item)
{
    struct work work = work_of(p, shape_of(job->q), job->slices, item, job->block % p.cluster);
    if (!job->multiplies)
        work.k.end = work.k.begin;
    return work;
}

int k_tiles_twin(struct policy p, struct work work)
{
    return ceil_div(work.k.end - work.k.begin, p.block.tile.k);
}

/* ---- thread_copy.cuh ---- */

/** Copies a tile of an operand into its boxes, 16 bytes a thread at a time. */
static void fill_boxes_twin(struct policy p, enum operand x, char *stage, struct matrix from,
                            int thread)
{
    struct boxes b = operand_boxes(p, x);
    int vector = MAX_VECTOR_BYTES / size_of(b.type), across = b.count * box_columns(b) / vector;
    for (int v = thread; v < b.rows * across; v += thread_count(p.block)) {
        struct coord c = as_stored(b.layout, at(v / across, v % across * vector));
        uint32_t words[4] = {0};
        if (inside(from, c))
            load_vector_twin(MAX_VECTOR_BYTES, words, 0, address_of(from, c));
        store_vector_twin(MAX_VECTOR_BYTES, stage + boxed_offset(b, c), words, 0);
    }
}

void thread_copy_block_twin(struct policy p, const struct hopper_job *job, struct block block)
{
    struct work work = job_work_twin(p, job, job->block);
    struct matrix a = job->q.a, b = transposed(job->q.b);
    struct warp_registers *acc = each_warp(&block, sizeof *acc);

    for (int k = work.k.begin; k < work.k.end; k += p.block.tile.k) {
        for (int thread = 0; thread < block.threads; thread++) {
            fill_boxes_twin(p, OPERAND_A, job->shared + ring_offset(p, OPERAND_A, 0),
                            matrix_from(a, at(work.origin.row, k)), thread);
            fill_boxes_twin(p, OPERAND_B, job->shared + ring_offset(p, OPERAND_B, 0),
                            matrix_from(b, at(work.origin.column, k)), thread);
        }
        /* __syncthreads(), read after write: wgmma reads what all the threads have stored. */
        for (int warpgroup = 0; warpgroup < block.threads / WARPGROUP_SIZE; warpgroup++)
            warpgroup_multiply_twin(p, acc, job->shared, 0, warpgroup);
        if (k + p.block.tile.k >= work.k.end)
            record_stage_twin(p, job->record, work, job->shared, 0);
        /* __syncthreads(), write after read: every warpgroup's wgmma has finished. */
    }
    for (int warp = 0; warp < warp_count(p.block); warp++)
        record_accumulators_twin(p, job->record, work, &acc[warp], warp);

    struct output *out = each_thread(&block, sizeof *out);
    for (int thread = 0; thread < block.threads; thread++)
        out[thread] = output_of_twin(gemm_policy_of(p), job->q, work.origin, thread);
    epilogue_twin(gemm_policy_of(p), out, acc, block, (struct matrix){0});
}
