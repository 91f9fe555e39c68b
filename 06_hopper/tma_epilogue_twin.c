/**
 * @file
 * The twins of tma_epilogue.cuh and late_stores.cuh. A warp needs no other warp here.
 */
#include "job_twin.h"

/* ---- tma_epilogue.cuh ---- */

/** This lane's results for one box of the rows whose corner is `corner`. */
TT_HOT static void box_results_twin(struct policy p, const struct hopper_job *job, bool with_source,
                                    struct coord corner, int z, int box, uint32_t *results,
                                    const uint32_t *acc, int lane)
{
    struct matrix c = job->q.c;
    struct matrix bias = job->q.bias;
    c = matrix_from(member_matrix(c, job->q.batch.c, z), corner);
    bias = matrix_from(member_matrix(bias, job->q.batch.bias, z),
                       at(0, as_stored(c.layout, corner).column));
    int count = output_span(p) / 2, first = box * count, run = output_run(p);
    if (!with_source && keeps_sums(p, job->params.alpha)) {
        for (int i = 0; i < count; i++)
            results[i] = acc[first + i];
        return;
    }
    uint32_t sources[MAX_WORDS] = {0}, biases[MAX_WORDS] = {0};
    for (int i = 0; i < count / run; i++) {
        struct coord place = accumulator_coord(p.block.warp, lane, first + i * run);
        int column = as_stored(c.layout, place).column; /* of D itself */
        if (with_source && inside(c, place))
            load_vector_twin(run * size_of(c.type), sources, i, address_of(c, place));
        if (p.epilogue.bias && column < stored_size(c).column)
            load_vector_twin(run * size_of(p.epilogue.compute), biases, i,
                             address_of(bias, at(0, column)));
    }
    apply_output_twin(gemm_policy_of(p), job->params, results, &acc[first], sources, biases, count);
}

/** Puts one box's results, which start at word `first` of each lane, in a buffer, swizzled. */
static void write_box_twin(struct policy p, char *buffer, const struct warp_registers *results,
                           int first)
{
    struct boxes b = output_boxes(p);
    for (int column = 0; column < output_span(p); column += 16) {
        int columns = min_of(output_span(p) - column, 16);
        if (size_of(p.epilogue.out) == 2) {
            char *rows[WARP_SIZE];
            for (int lane = 0; lane < WARP_SIZE; lane++)
                rows[lane] =
                    buffer +
                    boxed_offset(b, plus(at(0, column), stmatrix_coord(p, lane % (2 * columns))));
            stmatrix_twin(columns / 4, rows, results, first + column / 4, p.swap);
            continue;
        }
        for (int lane = 0; lane < WARP_SIZE; lane++)
            for (int e = column / 2; e < (column + columns) / 2; e += output_run(p))
                store_vector_twin(4 * output_run(p),
                                  buffer +
                                      boxed_offset(b, accumulator_coord(p.block.warp, lane, e)),
                                  &results->lane[lane][first], e / output_run(p));
    }
}

/** Hands one box over to the TMA. `corner` is that of this warp's rows, in matrix z. */
static void store_box_twin(struct policy p, const struct hopper_job *job, struct coord corner,
                           int z, int box, const struct warp_registers *results, int first,
                           int warp)
{
    char *buffer = job->shared + store_buffer_offset(p, warp, box % store_buffer_count(p));
    /* __syncwarp(), write after read: the TMA has read what this buffer held before. */
    write_box_twin(p, buffer, results, first);
    /* __syncwarp(), read after write: every lane's stores, from the TMA's reads. */
    tma_store_twin(&job->maps->d,
                   as_stored(product_layout(p), plus(corner, at(0, box * output_span(p)))), z,
                   buffer);
}

/** Stores the first so many boxes of this warp's rows, one at a time. */
static void store_boxes_twin(struct policy p, const struct hopper_job *job, bool with_source,
                             struct work work, int boxes, const struct warp_registers *acc,
                             int warp)
{
    struct coord corner = plus(work.origin, warp_origin(p.block, warp));
    for (int box = 0; box < boxes; box++) {
        struct warp_registers results;
        for (int lane = 0; lane < WARP_SIZE; lane++)
            box_results_twin(p, job, with_source, corner, work.z, box, results.lane[lane],
                             acc->lane[lane], lane);
        store_box_twin(p, job, corner, work.z, box, &results, 0, warp);
    }
}

void tma_epilogue_twin(struct policy p, const struct hopper_job *job, struct work work,
                       const struct warp_registers *acc, int warp)
{
    record_accumulators_twin(p, job->record, work, acc, warp);
    store_boxes_twin(p, job, is_source_needed_twin(p.epilogue, job->params), work,
                     output_boxes(p).count, acc, warp);
}

/* No twin: tma_epilogue_drain(). No store is still on its way. */

/* ---- late_stores.cuh ---- */

/** Works out the results of every box, and stores those for which there is no room. */
static void hold_boxes_twin(struct policy p, const struct hopper_job *job, bool with_source,
                            struct held_rows *held, struct work work,
                            const struct warp_registers *acc, int warp)
{
    store_boxes_twin(p, job, with_source, work, first_held_box(p), acc, warp);
    for (int box = first_held_box(p); box < output_boxes(p).count; box++)
        for (int lane = 0; lane < WARP_SIZE; lane++)
            box_results_twin(p, job, with_source, held->corner, held->z, box,
                             &held->results.lane[lane][held_word(p, box)], acc->lane[lane], lane);
}

void hold_rows_twin(struct policy p, const struct hopper_job *job, struct work work,
                    struct held_rows *held, const struct warp_registers *acc, int warp)
{
    held->corner = plus(work.origin, warp_origin(p.block, warp));
    held->z = work.z;
    held->boxes_left = held_boxes(p);
    record_accumulators_twin(p, job->record, work, acc, warp);
    hold_boxes_twin(p, job, is_source_needed_twin(p.epilogue, job->params), held, work, acc, warp);
}

void store_held_box_twin(struct policy p, const struct hopper_job *job, struct held_rows *held,
                         int warp)
{
    if (!stores_late(p) || held->boxes_left == 0)
        return;
    int box = output_boxes(p).count - held->boxes_left;
    store_box_twin(p, job, held->corner, held->z, box, &held->results, held_word(p, box), warp);
    held->boxes_left--;
}
