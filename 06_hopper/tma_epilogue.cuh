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
                           struct coord corner, int z, int box, uint32_t *results,
                           const uint32_t *acc, int lane)
{
    struct matrix c = known_as(p.epilogue.out, product_layout(p), job->q.c);
    struct matrix bias = known_as(p.epilogue.compute, ROW_MAJOR, job->q.bias);
    c = matrix_from(member_matrix(c, job->q.batch.c, z), corner);
    bias = matrix_from(member_matrix(bias, job->q.batch.bias, z),
                       at(0, as_stored(c.layout, corner).column));
    int count = output_span(p) / 2, first = box * count, run = output_run(p);
    if (!with_source && keeps_sums(p, job->params.alpha)) {
        TT_UNROLL
        for (int i = 0; i < count; i++)
            results[i] = acc[first + i];
        return;
    }
    uint32_t sources[MAX_WORDS] = {0}, biases[MAX_WORDS] = {0};
    TT_UNROLL
    for (int i = 0; i < count / run; i++) {
        struct coord place = accumulator_coord(p.block.warp, lane, first + i * run);
        int column = as_stored(c.layout, place).column; /* of D itself */
        if (with_source && inside(c, place))
            load_vector(run * size_of(c.type), sources, i, address_of(c, place));
        if (p.epilogue.bias && column < stored_size(c).column)
            load_vector(run * size_of(p.epilogue.compute), biases, i,
                        address_of(bias, at(0, column)));
    }
    apply_output(gemm_policy_of(p), job->params, results, &acc[first], sources, biases, count);
}

/** Writes one box's results to a buffer, swizzled, so that these stores meet no bank conflict. */
TT_DEVICE void write_box(struct policy p, char *buffer, const uint32_t *results, int lane)
{
    struct boxes b = output_boxes(p);
    TT_UNROLL
    for (int column = 0; column < output_span(p); column += 16) {
        int columns = min_of(output_span(p) - column, 16);
        if (size_of(p.epilogue.out) == 2) {
            struct coord start = plus(at(0, column), stmatrix_coord(p, lane % (2 * columns)));
            stmatrix(columns / 4, buffer + boxed_offset(b, start), &results[column / 4], p.swap);
            continue;
        }
        TT_UNROLL
        for (int e = column / 2; e < column / 2 + 8; e += output_run(p))
            if (e < output_span(p) / 2) /* as the loop's bound, it would prevent the unrolling */
                store_vector(4 * output_run(p),
                             buffer + boxed_offset(b, accumulator_coord(p.block.warp, lane, e)),
                             results, e / output_run(p));
    }
}

/** Hands one box over to the TMA. `corner` is that of this warp's rows, in matrix z. */
TT_DEVICE void store_box(struct policy p, const struct hopper_job *job, struct coord corner, int z,
                         int box, const uint32_t *results, int thread)
{
    int warp = thread / WARP_SIZE, lane = thread % WARP_SIZE, buffers = store_buffer_count(p);
    char *buffer = job->shared + store_buffer_offset(p, warp, box % buffers);
    tma_store_wait(stores_between(p, box)); /* the elected lane has stores; the rest pass */
    __syncwarp(); /* write after read: the TMA has read what this buffer held before */
    write_box(p, buffer, results, lane);
    async_proxy_fence();
    __syncwarp(); /* read after write: every lane's stores, from the TMA's reads */
    if (is_elected())
        tma_store(&job->maps->d,
                  as_stored(product_layout(p), plus(corner, at(0, box * output_span(p)))), z,
                  buffer);
}

/** Stores the first so many boxes of this warp's rows, one at a time. */
TT_DEVICE void store_boxes(struct policy p, const struct hopper_job *job, bool with_source,
                           struct work work, int boxes, const uint32_t *acc, int thread)
{
    struct coord corner = plus(work.origin, warp_origin(p.block, thread / WARP_SIZE));
    TT_UNROLL
    for (int box = 0; box < boxes; box++) {
        uint32_t results[MAX_WORDS] = {0};
        box_results(p, job, with_source, corner, work.z, box, results, acc, thread % WARP_SIZE);
        store_box(p, job, corner, work.z, box, results, thread);
    }
}

/** Every consumer calls it. The branch is outside, so that beta = 0 pays nothing for C. */
TT_DEVICE void tma_epilogue(struct policy p, const struct hopper_job *job, struct work work,
                            const uint32_t *acc, int thread)
{
    record_accumulators(p, job->record, work, acc, thread);
    if (is_source_needed(p.epilogue, job->params))
        store_boxes(p, job, true, work, output_boxes(p).count, acc, thread);
    else
        store_boxes(p, job, false, work, output_boxes(p).count, acc, thread);
}

/** Every consumer calls it before it ends: shared memory must outlast the stores that read it. */
TT_DEVICE void tma_epilogue_drain(void) { tma_store_wait(0); }
