/**
 * @file
 * Whether two views share memory. The answer is exact, since blocks of one large matrix, or the
 * heads of one tensor, interleave without touching, and are ordinary input.
 */
#pragma once
#include "view.h"

/** Whether any of x's `batch` matrices shares a byte with any of y's. */
bool views_overlap(struct tt_matrix x, struct tt_matrix y, int64_t batch);

/** Whether two of a view's `batch` matrices share a byte. */
bool overlaps_itself(struct tt_matrix v, int64_t batch);
