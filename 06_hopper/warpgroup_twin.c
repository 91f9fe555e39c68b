/**
 * @file
 * The twins of warpgroup.cuh, job.cuh and thread_copy.cuh: all that step 1 needs.
 */
#include "job_twin.h"

/* ---- warpgroup.cuh ---- */

struct descriptors stage_descriptors_twin(struct policy p, const char *shared, int stage,
                                          int warpgroup)
{
    struct boxes a = operand_boxes(p, OPERAND_A), b = operand_boxes(p, OPERAND_B);
    int row = warpgroup * WGMMA_M;
    uint32_t start = shared_address_twin(shared);
    struct descriptors d = {descriptor_of(a, start + (uint32_t)(ring_offset(p, OPERAND_A, stage) +
                                                                box_offset(a, at(row, 0)))),
                            descriptor_of(b, start + (uint32_t)ring_offset(p, OPERAND_B, stage))};
    return d;
}

void multiply_columns_twin(struct policy p, struct warp_registers sums[4], const char *shared,
                           struct descriptors stage, int column, int n, bool accumulate)
{
    struct boxes a = operand_boxes(p, OPERAND_A), b = operand_boxes(p, OPERAND_B);
    for (int k = 0; k < p.block.tile.k; k += wgmma_k(p)) /* the start is the lowest field */
        wgmma_twin(p, n, sums, shared, stage.a + (uint64_t)(box_offset(a, at(0, k)) / 16),
                   stage.b + (uint64_t)(box_offset(b, at(column, k)) / 16), accumulate || k > 0);
}

/** Adds a stage's product to a warpgroup's accumulators, with A from registers. */
static void multiply_from_registers_twin(struct policy p, struct warp_registers acc[4],
                                         const char *shared, int stage, int warpgroup)
{
    struct boxes b = operand_boxes(p, OPERAND_B);
    uint64_t first_b = stage_descriptors_twin(p, shared, stage, warpgroup).b;
    struct warp_registers fragment[4];
    for (int t = 0; t < WARPGROUP_SIZE; t++) {
        for (int i = 0; i < fragment_registers(p); i++) {
            int byte = fragment_offset(p, warpgroup * WARPGROUP_SIZE + t, i);
            fragment[t / WARP_SIZE].lane[t % WARP_SIZE][i] =
                (uint32_t)element_get(TF32, shared + ring_offset(p, OPERAND_A, stage) + byte, 0);
        }
    }
    for (int k = 0; k < p.block.tile.k; k += wgmma_k(p))
        wgmma_from_registers_twin(p, p.block.tile.n, acc, shared, fragment, k / 2,
                                  first_b + (uint64_t)(box_offset(b, at(0, k)) / 16));
}

void warpgroup_multiply_twin(struct policy p, struct warp_registers *acc, const char *shared,
                             int stage, int warpgroup)
{
    struct descriptors ring = stage_descriptors_twin(p, shared, 0, warpgroup);
    if (takes_registers(p))
        multiply_from_registers_twin(p, &acc[4 * warpgroup], shared, stage, warpgroup);
    else
        multiply_columns_twin(p, &acc[4 * warpgroup], shared, later_descriptors(p, ring, stage), 0,
                              p.block.tile.n, true);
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

/** The scale of a whole matrix. */
static uint64_t tensor_scale_twin(struct matrix m)
{
    return m.data ? element_get(F32, m.data, 0) : bits_of(F32, 1);
}

void job_read_scalars_twin(struct policy p, struct hopper_job *job)
{
    job->params = output_params_of_twin(p.epilogue, job->q);
    if (p.scales == TENSOR_SCALES && value_of(F32, job->params.alpha) != 0)
        job->params.alpha = host_multiply(F32, job->params.alpha,
                                          host_multiply(F32, tensor_scale_twin(job->q.scale_a),
                                                        tensor_scale_twin(job->q.scale_b)));
    job->multiplies =
        needed_slice_twin(p.epilogue, job->params, whole_k(shape_of(job->q).k)).end > 0;
}

/* No twin: job_start(). No other kernel is running, so the twins read the scalars at once. */

int cluster_rank_twin(struct policy p, const struct hopper_job *job)
{
    return job->block % p.cluster;
}

int job_items_twin(struct policy p, const struct hopper_job *job)
{
    int cluster = job->block / p.cluster;
    return job->streams ? segment_count(job->stream, cluster) * job->stream.blocks
                        : (int)item_count(p, shape_of(job->q), job->slices * member_count(job->q));
}

struct work job_work_twin(struct policy p, const struct hopper_job *job, int item)
{
    int cluster = job->block / p.cluster, rank = cluster_rank_twin(p, job);
    struct stream s = job->stream;
    struct work work = job->streams ? segment_work(p, shape_of(job->q), s,
                                                   segment_of(s, cluster, item / s.blocks), rank)
                                    : work_of(p, shape_of(job->q), job->slices, item, rank);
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
    struct problem q = member_of(job->q, work.z);
    struct matrix a = q.a, b = transposed(q.b);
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
        out[thread] = output_of_twin(gemm_policy_of(p), q, work.origin, thread);
    epilogue_twin(gemm_policy_of(p), out, acc, block, (struct matrix){0});
}
