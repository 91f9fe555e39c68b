/**
 * @file
 * The twins of reduce_split_k.cuh, split_k_parallel.cu and split_k_serial.cu. A grid of tiles by
 * slices is one loop, in the order in which a GPU starts it: x first.
 */
#include "split_k_twin.h"

#include <sched.h>
#include <stdatomic.h>

/* ---- reduce_split_k.cuh ---- */

/** One thread of the kernel, whose vector starts at c. */
static void reduce_vector(struct gemm_policy p, struct problem q, struct matrix workspace,
                          int slices, struct coord c)
{
    enum type acc = p.block.warp.acc, out = p.epilogue.out;
    int vector = p.epilogue.vector_out;

    uint32_t sums[MAX_VECTOR_BYTES] = {0};
    for (int first = 0; first < slices; first += reduce_batch(p)) {
        uint32_t partial[reduce_batch(p)][MAX_VECTOR_BYTES];
        memset(partial, 0, sizeof partial);
        for (int z = 0; z < reduce_batch(p); z++)
            if (first + z < slices)
                load_vector_twin(vector * size_of(acc), partial[z], 0,
                                 address_of(workspace, plus(c, at((first + z) * q.d.rows, 0))));
        for (int z = 0; z < reduce_batch(p); z++)
            add_accumulators_twin(acc, sums, partial[z], vector);
    }

    struct output_params params = output_params_of_twin(p.epilogue, q);
    uint32_t source[MAX_VECTOR_BYTES] = {0}, bias[MAX_VECTOR_BYTES] = {0};
    uint32_t results[MAX_VECTOR_BYTES];
    if (is_source_needed_twin(p.epilogue, params))
        load_vector_twin(vector * size_of(out), source, 0, address_of(q.c, c));
    if (p.epilogue.bias)
        load_vector_twin(vector * size_of(p.epilogue.compute), bias, 0,
                         address_of(q.bias, at(0, c.column)));
    apply_output_twin(p, params, results, sums, source, bias, vector);
    store_vector_twin(vector * size_of(out), address_of(q.d, c), results, 0);
}

void reduce_split_k_twin(struct gemm_policy p, struct problem q, struct matrix workspace,
                         int slices)
{
    struct coord grid = reduce_grid(p, shape_of(q));
#pragma omp parallel for
    for (int block = 0; block < grid.row * grid.column; block++) {
        for (int warp = 0; warp < REDUCE_ROWS; warp++) {
            for (int lane = 0; lane < WARP_SIZE; lane++) {
                struct coord c = reduce_coord(p, shape_of(q), block, warp, lane);
                if (inside(q.d, c))
                    reduce_vector(p, q, workspace, slices, c);
            }
        }
    }
}

/* ---- split_k_parallel.cu ---- */

/** Block (x, z) stores tile x of slice z, unscaled, in that slice's part of the workspace. */
static void gemm_slices_twin(struct gemm_policy whole, struct twin_grid grid, struct split split,
                             struct problem q, struct matrix workspace)
{
    struct gemm_policy p = partial_policy(whole);
    struct output_params params = output_params_of_twin(whole.epilogue, q);
    q.d.data = workspace.data;
    q.d.ld = workspace.ld;
    q.d.columns = (int)round_up(q.d.columns, whole.epilogue.vector_out); /* all that is loaded */

    int tiles = grid.blocks / split.slices;
#pragma omp parallel for num_threads(grid.sms) schedule(dynamic)
    for (int index = 0; index < grid.blocks; index++) {
        struct block block = start_block(grid, index);
        int x = index % tiles, z = index / tiles;
        struct coord origin = block_origin(p.block, shape_of(q), x);
        struct slice k =
            needed_slice_twin(whole.epilogue, params, slice_of(p, split, shape_of(q).k, z));

        struct warp_registers *acc = each_warp(&block, sizeof *acc);
        mainloop_twin(p.block, acc, q.a, q.b, origin, k, block);

        struct output *out = each_thread(&block, sizeof *out);
        for (int thread = 0; thread < block.threads; thread++) {
            out[thread] = output_of_twin(p, q, origin, thread);
            add_pointer_offset(&out[thread].destination, (int64_t)z * q.d.rows * workspace.ld);
        }
        epilogue_twin(p, out, acc, block, (struct matrix){0});
    }
}

/* ---- split_k_serial.cu ---- */

/** Returns once a tile's semaphore says that it is this slice's turn. The load is also a fence. */
static void wait_for_turn_twin(atomic_int *semaphore, int z)
{
    while (atomic_load(semaphore) != z)
        sched_yield();
    /* __syncthreads(), read after write: the loops that load the running sum begin after this. */
}

/** Gives the turn to another slice. The store is also a fence. */
static void pass_turn_twin(atomic_int *semaphore, int next)
{
    /* __syncthreads(), read after write: the loops that store the running sum have ended. */
    atomic_store(semaphore, next);
}

/** Block (x, z) takes tile x of slice z. `monotonic` makes OpenMP start blocks in order. */
static void gemm_serial_twin(struct gemm_policy p, struct twin_grid grid, struct split split,
                             struct problem q, struct matrix workspace, atomic_int *semaphores)
{
    int tiles = grid.blocks / split.slices;
#pragma omp parallel for num_threads(grid.sms) schedule(monotonic : dynamic)
    for (int index = 0; index < grid.blocks; index++) {
        struct block block = start_block(grid, index);
        int x = index % tiles, z = index / tiles;
        bool last = z == split.slices - 1;
        struct coord origin = block_origin(p.block, shape_of(q), x);
        struct slice k = needed_slice_twin(p.epilogue, output_params_of_twin(p.epilogue, q),
                                           slice_of(p, split, shape_of(q).k, z));

        struct warp_registers *acc = each_warp(&block, sizeof *acc);
        mainloop_twin(p.block, acc, q.a, q.b, origin, k, block);

        struct output_map map = output_map_of(p);
        struct output *out = each_thread(&block, sizeof *out);
        struct tile_iterator *running = each_thread(&block, sizeof *running);
        struct step_sums *mine = each_thread(&block, sizeof *mine);
        for (int thread = 0; thread < block.threads; thread++) {
            out[thread] = output_of_twin(p, q, origin, thread);
            running[thread] = iterator_of(map, workspace, origin, thread);
        }
        wait_for_turn_twin(&semaphores[x], z);
        for (int step = 0; step < strip_count(p); step++) {
            exchange_twin(p, mine, acc, step, block);
            for (int thread = 0; thread < block.threads; thread++) {
                uint32_t sums[MAX_WORDS] = {0};
                if (z > 0)
                    iterator_load_twin(map, &running[thread], sums);
                add_accumulators_twin(p.block.warp.acc, sums, mine[thread].words,
                                      step_elements_twin(p));
                if (last) {
                    struct addends addends = {{0}, {0}};
                    load_addends_twin(p, &addends, &out[thread]);
                    store_results_twin(p, &out[thread], sums, &addends);
                } else {
                    iterator_store_twin(map, &running[thread], sums);
                }
                iterator_advance(map, &running[thread]);
            }
        }
        pass_turn_twin(&semaphores[x], last ? 0 : z + 1);
    }
}

/* ---- What a launcher does for the kernels ---- */

bool split_k_twin(struct gemm_policy p, struct split split, struct problem given, char *workspace,
                  struct error *error)
{
    struct scratch scratch = {0};
    struct problem q = packed_problem(&scratch, p, given);
    struct matrix sums = workspace_of(p, split, shape_of(q));
    sums.data = workspace;
    int tiles = (int)block_count(p.block, shape_of(q));
    atomic_int *semaphores = allocate_scratch(&scratch, tiles * (int64_t)sizeof *semaphores);
    struct twin_grid grid = launch_grid(&scratch, tiles * split.slices, thread_count(p.block));

    if (!scratch.failed && split.kind == PARALLEL) {
        gemm_slices_twin(p, grid, split, q, sums);
        reduce_split_k_twin(p, q, sums, split.slices);
    } else if (!scratch.failed) {
        for (int x = 0; x < tiles; x++)
            atomic_init(&semaphores[x], 0);
        gemm_serial_twin(p, grid, split, q, sums, semaphores);
    }
    unpack_problem(&scratch, q, given);
    return free_scratch(&scratch, error);
}
