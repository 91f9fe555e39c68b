/**
 * @file
 * The AVX-512 form's source, at its vector width and with its tiles, for any processor. Only the
 * two intrinsics are replaced, so the tests check its logic where its instructions cannot run.
 */
#include "avx512_in_c.h"

#define TARGET
enum { VECTOR_BYTES = 64, TILE_VECTORS = 4 };

#include "../vector_direct.h"
#include "../vector_in_c.h"
#include "../vector_kernel.h"
#include "../vector_output.h"

const struct form avx512_in_c = {
    .name = "AVX-512 in C",
    .f32 = {multiply_f32, combine_f32, direct_f32, .tile = {TILE_ROWS, 64, 128}, .unit = 16,
            .grain = 1 << 21},
    .f64 = {multiply_f64, combine_f64, direct_f64, .tile = {TILE_ROWS, 32, 128}, .unit = 8,
            .grain = 1 << 20}};
