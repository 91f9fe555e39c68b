/**
 * @file
 * The twins of tma_epilogue.cuh and late_stores.cuh. A warp needs no other warp here.
 */
#include "job_twin.h"

/* ---- tma_epilogue.cuh ---- */

/** This lane's results for one box of the rows whose corner is `corner`. */
TT_HOT static void box_results_twin(struct policy p, const struct hopper_job *job, bool with_source,
                                    struct coord corner, int box, uint32_t *results,
                                    const uint32_t *acc, int lane)
{
    struct matrix c = matrix_from(job->q.c, corner);
    struct matrix bias = matrix_from(job->q.bias, at(0, corner.column));
    int count = accumulator_count(p.block.warp) / output_boxes(p).count, first = box * count;
    uint32_t sources[MAX_WORDS] = {0}, biases[MAX_WORDS] = {0};
    for (int pair = 0; pair < count / 2; pair++) {
        struct coord place = accumulator_coord(p.block.warp, lane, first + 2 * pair);
        if (with_source && inside(c, place))
            load_vector_twin(2 * size_of(p.epilogue.out), sources, pair, address_of(c, place));
        if (p.epilogue.bias && place.column < c.columns)
            load_vector_twin(2 * size_of(p.epilogue.compute), biases, pair,
                             address_of(bias, at(0, place.column)));
    }
    apply_output_twin(gemm_policy_of(p), job->params, results, &acc[first], sources, biases, count);
}

/** Puts one box's results, which start at word `first` of each lane, in a buffer, swizzled. */
static void write_box_twin(struct policy p, char *buffer, const struct warp_registers *results,
                           int first)
{
    struct boxes b = output_boxes(p);
    for (int column = 0; column < box_columns(b); column += 16) {
        if (size_of(p.epilogue.out) == 2) {
            char *rows[WARP_SIZE];
            for (int lane = 0; lane < WARP_SIZE; lane++)
                rows[lane] = buffer + boxed_offset(b, at(lane % 16, column + lane / 16 * 8));
            stmatrix_x4_twin(rows, results, first + column / 4);
            continue;
        }
        for (int lane = 0; lane < WARP_SIZE; lane++)
            for (int pair = column / 4; pair < column / 4 + 4; pair++)
                store_vector_twin(
                    8, buffer + boxed_offset(b, accumulator_coord(p.block.warp, lane, 2 * pair)),
                    &results->lane[lane][first], pair);
    }
}

/** Hands one box over to the TMA. `corner` is that of this warp's rows, in slice z. */
static void store_box_twin(struct policy p, const struct hopper_job *job, struct coord corner,
                           int z, int box, const struct warp_registers *results, int first,
                           int warp)
{
    char *buffer = job->shared + store_buffer_offset(p, warp, box % store_buffer_count(p));
    /* __syncwarp(), write after read: the TMA has read what this buffer held before. */
    write_box_twin(p, buffer, results, first);
    /* __syncwarp(), read after write: every lane's stores, from the TMA's reads. */
    tma_store_twin(&job->maps->d, plus(corner, at(0, box * box_columns(output_boxes(p)))), z,
                   buffer);
}

/** Stores this warp's rows, a box at a time. */
static void store_boxes_twin(struct policy p, const struct hopper_job *job, bool with_source,
                             struct work work, const struct warp_registers *acc, int warp)
{
    struct coord corner = plus(work.origin, warp_origin(p.block, warp));
    for (int box = 0; box < output_boxes(p).count; box++) {
        struct warp_registers results;
        for (int lane = 0; lane < WARP_SIZE; lane++)
            box_results_twin(p, job, with_source, corner, box, results.lane[lane], acc->lane[lane],
                             lane);
        store_box_twin(p, job, corner, work.z, box, &results, 0, warp);
    }
}

void tma_epilogue_twin(struct policy p, const struct hopper_job *job, struct work work,
                       const struct warp_registers *acc, int warp)
{
    record_accumulators_twin(p, job->record, work, acc, warp);
    store_boxes_twin(p, job, is_source_needed_twin(p.epilogue, job->params), work, acc, warp);
}

/* No twin: tma_epilogue_drain(). No store is still on its way. */

/* ---- late_stores.cuh ---- */

/** Works out the results of every box. */
static void hold_boxes_twin(struct policy p, const struct hopper_job *job, bool with_source,
                            struct held_rows *held, const struct warp_registers *acc)
{
    for (int box = 0; box < output_boxes(p).count; box++)
        for (int lane = 0; lane < WARP_SIZE; lane++)
            box_results_twin(p, job, with_source, held->corner, box,
                             &held->results.lane[lane][box * box_words(p)], acc->lane[lane], lane);
}

void hold_rows_twin(struct policy p, const struct hopper_job *job, struct work work,
                    struct held_rows *held, const struct warp_registers *acc, int warp)
{
    held->corner = plus(work.origin, warp_origin(p.block, warp));
    held->z = work.z;
    held->boxes_left = output_boxes(p).count;
    record_accumulators_twin(p, job->record, work, acc, warp);
    hold_boxes_twin(p, job, is_source_needed_twin(p.epilogue, job->params), held, acc);
}

void store_held_box_twin(struct policy p, const struct hopper_job *job, struct held_rows *held,
                         int warp)
{
    if (!stores_late(p) || held->boxes_left == 0)
        return;
    int box = output_boxes(p).count - held->boxes_left;
    store_box_twin(p, job, held->corner, held->z, box, &held->results, box * box_words(p), warp);
    held->boxes_left--;
}
