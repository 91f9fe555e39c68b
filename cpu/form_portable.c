/**
 * @file
 * The portable form. On a processor with no fused multiply-add, each is a call of the C library.
 */
#include "forms.h"

/** It needs no instruction that the compiler may not assume. */
#define TARGET
enum { VECTOR_BYTES = 16, TILE_VECTORS = 2 };

#include "vector_direct.h"
#include "vector_in_c.h"
#include "vector_kernel.h"
#include "vector_output.h"

static bool always(void) { return true; }

const struct form portable_form = {
    .name = "portable",
    .is_present = always,
    .f32 = {multiply_f32, combine_f32, direct_f32, .tile = {TILE_ROWS, 8, 256}, .unit = 4,
            .grain = 1 << 15},
    .f64 = {multiply_f64, combine_f64, direct_f64, .tile = {TILE_ROWS, 4, 256}, .unit = 2,
            .grain = 1 << 14}};
