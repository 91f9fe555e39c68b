/**
 * @file
 * Whether two views share memory. The answer is exact, since blocks of one large matrix, or the
 * heads of one tensor, interleave without touching, and are ordinary input.
 */
#pragma once
#include "view.h"

/** The address just past the last byte of a view that is not empty. */
static inline int64_t end_address(struct tt_matrix v, int64_t batch)
{
    int64_t last = v.layout == TT_ROW_MAJOR ? (v.rows - 1) * v.ld + v.columns - 1
                                            : (v.columns - 1) * v.ld + v.rows - 1;
    return (intptr_t)v.data +
           ((batch - 1) * v.batch_stride + last + 1) * size_of((enum type)v.type);
}

/** views_overlap() for views that are not empty, by a walk over their rows. */
bool rows_overlap(struct tt_matrix x, struct tt_matrix y, int64_t batch);

/** Whether any of x's `batch` matrices shares a byte with any of y's. Most lie wholly apart. */
static inline __attribute__((always_inline)) bool views_overlap(struct tt_matrix x,
                                                                struct tt_matrix y, int64_t batch)
{
    return batch > 0 && !is_empty(x) && !is_empty(y) && (intptr_t)x.data < end_address(y, batch) &&
           (intptr_t)y.data < end_address(x, batch) && rows_overlap(x, y, batch);
}

/** Whether two of a view's `batch` matrices share a byte. */
bool overlaps_itself(struct tt_matrix v, int64_t batch);
