/**
 * @file
 * The twins of kernel.cu, split_k.cu and stream_k.cu. A cluster's blocks signal each other, so the
 * loop over the grid takes a whole cluster at a time.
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
            ring_init_twin(p, jobs[rank].shared, shape_of(job.q), rank);
    }
    /* cluster_sync(), read after write: no block uses a barrier or a stage before it is set up. */
}

/* ---- kernel.cu ---- */

/** Computes q.d. Returns false if a block would wait for ever. */
static bool hopper_gemm_twin(struct policy p, struct twin_grid grid, const struct tma_maps *maps,
                             struct problem q, struct hopper_record record)
{
    struct hopper_job job = {maps, as_multiplied(p, q), .slices = 1, .record = record};
    job_read_scalars_twin(p, &job);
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
    struct hopper_job job = {maps, as_multiplied(p, q), .slices = slices};
    job_read_scalars_twin(whole, &job);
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

/* ---- stream_k.cu ---- */

/** Computes q.d. A cluster waits for earlier ones, so they start in order. */
static bool hopper_stream_k_twin(struct policy p, struct twin_grid grid,
                                 const struct tma_maps *maps, struct problem q,
                                 struct stream stream, struct fixup fixup)
{
    struct hopper_job job = {
        maps, as_multiplied(p, q), .slices = 1, .streams = true, .stream = stream, .fixup = fixup};
    job_read_scalars_twin(p, &job);
    bool ended = true;
#pragma omp parallel for num_threads(grid.sms) schedule(monotonic : dynamic) reduction(& : ended)
    for (int index = 0; index < grid.blocks; index++) {
        struct block cluster = start_block(grid, index);
        struct hopper_job jobs[MAX_CLUSTER];
        start_cluster(p, jobs, job, grid, cluster);
        ended &= producer_block_twin(p, jobs, cluster);
    }
    return ended;
}

/* ---- What a launcher does for the kernels ---- */

/** The maps of A and B, as (row, k), and of q.d, which receives `stored` boxes. */
static struct tma_maps describe_all(struct policy p, struct problem given, struct boxes stored)
{
    struct problem q = as_multiplied(p, given);
    struct tma_maps maps = {{q.a, q.batch.a, copy_boxes(p, OPERAND_A)},
                            {transposed(q.b), q.batch.b, copy_boxes(p, OPERAND_B)},
                            .d = {q.d, q.batch.d, stored}};
    maps.edge[OPERAND_A] =
        (struct tma_map){maps.a.matrix, q.batch.a, edge_box(p, OPERAND_A, shape_of(q))};
    maps.edge[OPERAND_B] =
        (struct tma_map){maps.b.matrix, q.batch.b, edge_box(p, OPERAND_B, shape_of(q))};
    return maps;
}

/** A cluster for each item, or as many as the policy allows. Only consumers need registers. */
static struct twin_grid launch_clusters(struct scratch *scratch, struct policy p,
                                        struct shape problem, int slices)
{
    int clusters = (int)item_count(p, multiplied_shape(p, problem), slices);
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
    struct tma_maps maps = describe_all(p, q, output_boxes(p));
    bool ended = hopper_gemm_twin(p, launch_clusters(&scratch, p, shape_of(q), member_count(q)),
                                  &maps, q, record);
    unpack_problem(&scratch, q, given);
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
    struct tma_maps maps =
        describe_all(p, sliced_problem(q, sums), output_boxes(hopper_partial_policy(p)));
    bool ended =
        hopper_slices_twin(p, launch_clusters(&scratch, p, shape_of(q), slices), &maps, q, slices);
    if (!scratch.failed)
        reduce_split_k_twin(gemm_policy_of(p), q, sums, slices);
    unpack_problem(&scratch, q, given);
    return free_scratch(&scratch, error) && (ended || fail(error, "%s", deadlock));
}

bool hopper_stream_twin(struct policy p, int clusters, struct problem given, char *workspace,
                        struct error *error)
{
    struct scratch scratch = {0};
    struct problem q = packed_problem(&scratch, gemm_policy_of(p), given);
    struct tma_maps maps = describe_all(p, q, output_boxes(p));
    struct fixup fixup = fixup_in(&scratch, workspace, fixup_slots(p, clusters));
    bool ended = hopper_stream_k_twin(p, launch_grid(&scratch, clusters, thread_count(p.block)),
                                      &maps, q, hopper_stream(p, shape_of(q), clusters), fixup);
    unpack_problem(&scratch, q, given);
    return free_scratch(&scratch, error) && (ended || fail(error, "%s", deadlock));
}
