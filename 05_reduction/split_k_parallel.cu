/**
 * @file
 * Parallel split-K: a GEMM for each slice, and then ReduceSplitK. No block waits for another, at
 * the price of a workspace that grows with the slices, and a second launch.
 */
#include "../03_threadblock/mainloop.cuh"
#include "../04_epilogue/epilogue.cuh"
#include "split_map.h"

static_assert(!split_refusal(POLICY, PARALLEL).why, "illegal policy: make check-layer 5 says why");

/** Block (x, y) stores tile x of slice y, unscaled, in that slice's part of the workspace. */
extern "C" __global__ void __launch_bounds__(thread_count(POLICY), max_of(POLICY.min_blocks, 1))
    gemm_slices(struct problem q, struct matrix workspace)
{
    extern __shared__ __align__(BANK_ROW_BYTES) char shared[];
    constexpr struct policy whole = POLICY, p = partial_policy(POLICY);
    struct split split = {PARALLEL, (int)gridDim.y};
    int thread = thread_index(p), z = (int)blockIdx.y;
    struct coord origin = block_origin(p, shape_of(q), (int)blockIdx.x);
    struct slice k =
        needed_slice(whole, output_params_of(whole, q), slice_of(p, split, shape_of(q).k, z));

    uint32_t acc[MAX_WORDS] = {0};
    mainloop(p, acc, q.a, q.b, origin, k, shared, thread);

    q.d.data = workspace.data;
    q.d.ld = workspace.ld;
    q.d.columns = (int)round_up(q.d.columns, whole.vector_out); /* all that ReduceSplitK loads */
    struct output out = output_of(p, q, origin, thread);
    add_pointer_offset(&out.destination, (int64_t)z * q.d.rows * workspace.ld);
    struct matrix no_record = {};
    epilogue(p, out, acc, shared, thread, no_record);
}

/** ReduceSplitK: each thread adds one vector over the slices, and applies the output operator. */
extern "C" __global__ void __launch_bounds__(REDUCE_ROWS *WARP_SIZE)
    reduce_split_k(struct problem q, struct matrix workspace, int slices)
{
    constexpr struct policy p = POLICY;
    struct coord c =
        reduce_coord(p, shape_of(q), (int)blockIdx.x, (int)threadIdx.y, (int)threadIdx.x);
    if (!inside(q.d, c))
        return;
    workspace = known_as(p.acc, ROW_MAJOR, workspace);

    uint32_t sums[MAX_WORDS] = {0};
    TT_NO_UNROLL
    for (int first = 0; first < slices; first += REDUCE_BATCH) {
        /* All of a batch's loads are issued before its first add, so their latencies overlap. */
        uint32_t partial[REDUCE_BATCH][MAX_WORDS] = {{0}};
        TT_UNROLL
        for (int z = 0; z < REDUCE_BATCH; z++)
            if (first + z < slices)
                load_vector(p.vector_out * size_of(p.acc), partial[z], 0,
                            address_of(workspace, plus(c, at((first + z) * q.d.rows, 0))));
        TT_UNROLL
        for (int z = 0; z < REDUCE_BATCH; z++)
            if (first + z < slices)
                add_sums(p.acc, sums, partial[z], p.vector_out);
    }

    struct output_params params = output_params_of(p, q);
    uint32_t source[MAX_WORDS] = {0}, bias[MAX_WORDS] = {0}, results[MAX_WORDS] = {0};
    if (is_source_needed(p, params))
        load_vector(p.vector_out * size_of(p.out), source, 0,
                    address_of(known_as(p.out, ROW_MAJOR, q.c), c));
    if (p.bias)
        load_vector(p.vector_out * size_of(p.compute), bias, 0,
                    address_of(known_as(p.compute, ROW_MAJOR, q.bias), at(0, c.column)));
    apply_output(p, params, results, sums, source, bias, p.vector_out);
    store_vector(p.vector_out * size_of(p.out), address_of(known_as(p.out, ROW_MAJOR, q.d), c),
                 results, 0);
}
