/**
 * @file
 * The epilogue with the TMA. A warp owns whole rows of the tile, so it needs no other warp: it
 * applies layer 4's output operator to its own registers, writes the results to a box, and hands
 * that over. It can start on its next tile while the box is still on its way.
 */
#pragma once
#include "job.cuh"

/** This lane's results for one box of the rows whose corner is `corner`. */
TT_DEVICE void box_results(struct policy p, const struct hopper_job *job, bool with_source,
                           struct coord corner, int box, uint32_t *results, const uint32_t *acc,
                           int lane)
{
    struct matrix c = matrix_from(known_as(p.epilogue.out, ROW_MAJOR, job->q.c), corner);
    struct matrix bias =
        matrix_from(known_as(p.epilogue.compute, ROW_MAJOR, job->q.bias), at(0, corner.column));
    int count = accumulator_count(p.block.warp) / output_boxes(p).count, first = box * count;
    uint32_t sources[MAX_WORDS] = {0}, biases[MAX_WORDS] = {0};
    TT_UNROLL
    for (int pair = 0; pair < count / 2; pair++) {
        struct coord place = accumulator_coord(p.block.warp, lane, first + 2 * pair);
        if (with_source && inside(c, place))
            load_vector(2 * size_of(p.epilogue.out), sources, pair, address_of(c, place));
        if (p.epilogue.bias && place.column < c.columns)
            load_vector(2 * size_of(p.epilogue.compute), biases, pair,
                        address_of(bias, at(0, place.column)));
    }
    apply_output(gemm_policy_of(p), job->params, results, &acc[first], sources, biases, count);
}

/** Writes one box's results to a buffer, swizzled, so that these stores meet no bank conflict. */
TT_DEVICE void write_box(struct policy p, char *buffer, const uint32_t *results, int lane)
{
    struct boxes b = output_boxes(p);
    TT_UNROLL
    for (int column = 0; column < box_columns(b); column += 16) {
        if (size_of(p.epilogue.out) == 2) {
            struct coord start = at(lane % 16, column + lane / 16 * 8);
            stmatrix_x4(buffer + boxed_offset(b, start), &results[column / 4]);
            continue;
        }
        TT_UNROLL
        for (int pair = column / 4; pair < column / 4 + 4; pair++)
            store_vector(8,
                         buffer + boxed_offset(b, accumulator_coord(p.block.warp, lane, 2 * pair)),
                         results, pair);
    }
}

/** Hands one box over to the TMA. `corner` is that of this warp's rows, in slice z. */
TT_DEVICE void store_box(struct policy p, const struct hopper_job *job, struct coord corner, int z,
                         int box, const uint32_t *results, int thread)
{
    int warp = thread / WARP_SIZE, lane = thread % WARP_SIZE, buffers = store_buffer_count(p);
    char *buffer = job->shared + store_buffer_offset(p, warp, box % buffers);
    if (lane == 0)
        tma_store_wait(buffers - 1);
    __syncwarp(); /* write after read: the TMA has read what this buffer held before */
    write_box(p, buffer, results, lane);
    async_proxy_fence();
    __syncwarp(); /* read after write: every lane's stores, from the TMA's reads */
    if (lane == 0)
        tma_store(&job->maps->d, plus(corner, at(0, box * box_columns(output_boxes(p)))), z,
                  buffer);
}

/** Stores this warp's rows, a box at a time. */
TT_DEVICE void store_boxes(struct policy p, const struct hopper_job *job, bool with_source,
                           struct work work, const uint32_t *acc, int thread)
{
    struct coord corner = plus(work.origin, warp_origin(p.block, thread / WARP_SIZE));
    TT_UNROLL
    for (int box = 0; box < output_boxes(p).count; box++) {
        uint32_t results[MAX_WORDS] = {0};
        box_results(p, job, with_source, corner, box, results, acc, thread % WARP_SIZE);
        store_box(p, job, corner, work.z, box, results, thread);
    }
}

/** Every consumer calls it. The branch is outside, so that beta = 0 pays nothing for C. */
TT_DEVICE void tma_epilogue(struct policy p, const struct hopper_job *job, struct work work,
                            const uint32_t *acc, int thread)
{
    record_accumulators(p, job->record, work, acc, thread);
    if (is_source_needed(p.epilogue, job->params))
        store_boxes(p, job, true, work, acc, thread);
    else
        store_boxes(p, job, false, work, acc, thread);
}

/** Every consumer calls it before it ends: shared memory must outlast the stores that read it. */
TT_DEVICE void tma_epilogue_drain(int thread)
{
    if (thread % WARP_SIZE == 0)
        tma_store_wait(0);
}
