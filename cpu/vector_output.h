/**
 * @file
 * The linear combination on one tile, which is all that BLAS asks for, in vectors of any width.
 */
#pragma once
#include "micro_kernel.h"
#include "vector.h"

/** A whole vector, or at a row's end its first `bytes`. */
TARGET SPECIALISED struct vector load_part(enum type t, const char *from, int bytes)
{
    if (bytes == VECTOR_BYTES)
        return load(t, from);
    /* A word at a time, in registers: a wide load of what narrow stores just wrote would stall. */
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    words lanes = (words)load(F32, (const char *)numbers).f32, part = {0};
    for (uint32_t lane = 0; lane < (uint32_t)bytes / sizeof lane; lane++)
        part |= (words)(lanes == lane) & (uint32_t)element_get(S32, from, lane);
    return load(t, (const char *)&part);
}

/** Likewise. */
TARGET SPECIALISED void store_part(enum type t, char *to, struct vector v, int bytes)
{
    char part[VECTOR_BYTES];
    store(t, bytes == VECTOR_BYTES ? to : part, v);
    if (bytes < VECTOR_BYTES)
        copy_words(to, part, bytes);
}

/** Goes down a strip of the tile, from byte `first` of each row. Returns the lanes with a NaN. */
TARGET SPECIALISED words combine_strip(enum type t, bool writes, const struct micro_output *x,
                                       int first, int bytes)
{
    struct vector alpha = broadcast(t, &x->alpha), beta = broadcast(t, &x->beta);
    words any_row = {0};
    for (int row = 0; row < x->size.row; row++) {
        struct vector sum = load(t, x->sums + row * x->sums_row + first);
        struct vector c = x->c ? load_part(t, x->c + row * x->c_row + first, bytes) : zeros();
        struct vector y = multiply_add(t, alpha, sum, multiply(t, beta, c));
        if (writes)
            store_part(t, x->d + row * x->d_row + first, t == F32 ? with_gpu_nans(y) : y, bytes);
        any_row |= nan_lanes(t, y);
    }
    return any_row;
}

/** Returns whether it met a NaN. `x` is a copy, so the compiler knows that no store changes it. */
TARGET SPECIALISED bool combine(enum type t, bool writes, struct micro_output x)
{
    int bytes = x.size.column * size_of(t), rest = bytes & (VECTOR_BYTES - 1);
    words nans = {0};
    for (int first = 0; first < bytes - rest; first += VECTOR_BYTES)
        nans |= combine_strip(t, writes, &x, first, VECTOR_BYTES);
    if (rest > 0)
        nans |= combine_strip(t, writes, &x, bytes - rest, rest);
    return any(nans);
}

/** The form's output_function in f32. It takes every tile. */
TARGET static bool combine_f32(const struct micro_output *x)
{
    combine(F32, true, *x);
    return true;
}

/** It looks before it writes: output.c settles a NaN's payload from C, which may be D itself. */
TARGET static bool combine_f64(const struct micro_output *x)
{
    if (combine(F64, false, *x))
        return false;
    combine(F64, true, *x);
    return true;
}
