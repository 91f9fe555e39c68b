/**
 * @file
 * The twins of kernel.cu and split_k.cu. A cluster's blocks signal each other, so the loop over the
 * grid takes a whole cluster at a time.
 */
#include "../05_reduction/split_k_twin.h"
#include "job_twin.h"

/** Gives each block of a cluster its copy of a job, with its own shared memory, and its ring. */
static void start_cluster(struct policy p, struct hopper_job *jobs, struct hopper_job job,
                          struct twin_grid grid, struct block cluster)
{
    for (int rank = 0; rank < p.cluster; rank++) {
        jobs[rank] = job;
        jobs[rank].shared = cluster.shared + rank * SHARED_WINDOW;
        jobs[rank].block = cluster.index * p.cluster + rank;
        jobs[rank].blocks = grid.blocks * p.cluster;
        if (p.load_path != THREAD_COPY)
            ring_init_twin(p, jobs[rank].shared, shape_of(job.q));
    }
    /* cluster_sync(), read after write: no block uses a barrier or a stage before it is set up. */
}

/* ---- kernel.cu ---- */

/** Computes q.d. Returns false if a block would wait for ever. */
static bool hopper_gemm_twin(struct policy p, struct twin_grid grid, const struct tma_maps *maps,
                             struct problem q, struct hopper_record record)
{
    struct output_params params = output_params_of_twin(p.epilogue, q);
    struct slice k = needed_slice_twin(p.epilogue, params, whole_k(shape_of(q).k));
    struct hopper_job job = {maps, q, params, 1, record, .multiplies = k.end > 0};
    bool ended = true;
#pragma omp parallel for num_threads(grid.sms) schedule(dynamic) reduction(& : ended)
    for (int index = 0; index < grid.blocks; index++) {
        struct block cluster = start_block(grid, index);
        struct hopper_job jobs[MAX_CLUSTER];
        start_cluster(p, jobs, job, grid, cluster);
        switch (p.load_path) {
        case THREAD_COPY: thread_copy_block_twin(p, jobs, cluster); break;
        case TMA_RING: ended &= tma_ring_block_twin(p, jobs, cluster); break;
        default: ended &= producer_block_twin(p, jobs, cluster);
        }
    }
    return ended;
}

/* ---- split_k.cu ---- */

/** Fills the workspace, which is what maps->d describes. */
static bool hopper_slices_twin(struct policy whole, struct twin_grid grid,
                               const struct tma_maps *maps, struct problem q, int slices)
{
    struct policy p = hopper_partial_policy(whole);
    struct output_params params = output_params_of_twin(whole.epilogue, q);
    struct slice k = needed_slice_twin(whole.epilogue, params, whole_k(shape_of(q).k));
    struct hopper_job job = {maps, q, params, slices, .multiplies = k.end > 0};
    bool ended = true;
#pragma omp parallel for num_threads(grid.sms) schedule(dynamic) reduction(& : ended)
    for (int index = 0; index < grid.blocks; index++) {
        struct block cluster = start_block(grid, index);
        struct hopper_job jobs[MAX_CLUSTER];
        start_cluster(p, jobs, job, grid, cluster);
        ended &= producer_block_twin(p, jobs, cluster);
    }
    return ended;
}

/* ---- What a launcher does for the kernels ---- */

/** The maps of A and B, as (row, k), and of the matrix that receives `stored` boxes. */
static struct tma_maps describe_all(struct policy p, struct problem q, struct matrix d,
                                    struct boxes stored)
{
    struct tma_maps maps = {
        {q.a, copy_boxes(p, OPERAND_A)}, {transposed(q.b), copy_boxes(p, OPERAND_B)}, {d, stored}};
    maps.a.box.rows = copied_rows(p, OPERAND_A, shape_of(q));
    maps.b.box.rows = copied_rows(p, OPERAND_B, shape_of(q));
    return maps;
}

/** A cluster for each item, or as many as the policy allows. Only consumers need registers. */
static struct twin_grid launch_clusters(struct scratch *scratch, struct policy p,
                                        struct shape problem, int slices)
{
    int clusters = (int)item_count(p, problem, slices);
    if (p.max_blocks > 0)
        clusters = min_of(clusters, p.max_blocks / p.cluster);
    return launch_grid(scratch, clusters, thread_count(p.block));
}

static const char deadlock[] =
    "The twin's consumers would wait for ever at a `full` barrier: the bytes that land are not "
    "those announced, or a stage is never released.";

bool hopper_twin(struct policy p, struct problem given, struct hopper_record record,
                 struct error *error)
{
    struct scratch scratch = {0};
    struct problem q = packed_problem(&scratch, gemm_policy_of(p), given);
    struct tma_maps maps = describe_all(p, q, q.d, output_boxes(p));
    bool ended =
        hopper_gemm_twin(p, launch_clusters(&scratch, p, shape_of(q), 1), &maps, q, record);
    unpack_result(&scratch, q.d, given.d);
    return free_scratch(&scratch, error) && (ended || fail(error, "%s", deadlock));
}

bool hopper_split_twin(struct policy p, int slices, struct problem given, char *workspace,
                       struct error *error)
{
    struct scratch scratch = {0};
    struct problem q = packed_problem(&scratch, gemm_policy_of(p), given);
    struct matrix sums =
        workspace_of(gemm_policy_of(p), (struct split){PARALLEL, slices}, shape_of(q));
    sums.data = workspace;
    struct matrix first_slice = sums;
    first_slice.rows = q.d.rows;
    struct tma_maps maps = describe_all(p, q, first_slice, output_boxes(hopper_partial_policy(p)));
    bool ended =
        hopper_slices_twin(p, launch_clusters(&scratch, p, shape_of(q), slices), &maps, q, slices);
    if (!scratch.failed)
        reduce_split_k_twin(gemm_policy_of(p), q, sums, slices);
    unpack_result(&scratch, q.d, given.d);
    return free_scratch(&scratch, error) && (ended || fail(error, "%s", deadlock));
}
