/**
 * @file
 * From the public header's views to the layers' matrices.
 */
#pragma once
#include "../common/matrix.h"
#include "tiletwin.h"

_Static_assert(TT_F32 == (int)F32 && TT_F64 == (int)F64 && TT_F16 == (int)F16 &&
                   TT_BF16 == (int)BF16 && TT_TF32 == (int)TF32 && TT_S8 == (int)S8 &&
                   TT_U8 == (int)U8 && TT_S32 == (int)S32 && TT_E4M3 == (int)E4M3 &&
                   TT_E5M2 == (int)E5M2 && TT_COLUMN_MAJOR == (int)COLUMN_MAJOR,
               "the public numbers cannot change: add new types at the end of enum type");

/** One matrix of a view's batch. The view has been checked. */
static inline struct matrix matrix_of(struct tt_matrix v, int64_t member)
{
    enum type type = (enum type)v.type;
    /* An input that is not read may be null, and C does not allow adding to a null pointer. */
    char *data = (char *)((uintptr_t)v.data + (uintptr_t)(member * v.batch_stride * size_of(type)));
    return (struct matrix){data, type, (enum layout)v.layout, (int)v.rows, (int)v.columns, v.ld};
}

/** Whether a view that may be left as all zeros has been filled in. */
static inline bool is_given(struct tt_matrix v) { return v.data || v.rows || v.columns; }

/** Whether a view has no elements. */
static inline bool is_empty(struct tt_matrix v) { return v.rows == 0 || v.columns == 0; }
