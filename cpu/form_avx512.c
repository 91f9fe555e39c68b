/**
 * @file
 * The AVX-512 form: 32 registers of 64 bytes.
 */
#include "forms.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512dq")))
enum { VECTOR_BYTES = 64, TILE_VECTORS = 4 };

#include "vector_direct.h"
#include "vector_kernel.h"
#include "vector_output.h"

TARGET SPECIALISED floats fused_f32(floats a, floats b, floats c)
{
    return _mm512_fmadd_ps(a, b, c);
}

TARGET SPECIALISED doubles fused_f64(doubles a, doubles b, doubles c)
{
    return _mm512_fmadd_pd(a, b, c);
}

static bool has_avx512(void)
{
    return avx2_form.is_present() && __builtin_cpu_supports("avx512f") &&
           __builtin_cpu_supports("avx512dq");
}

/*
 * At a depth of 128, a panel of B takes 32 KiB, of an L1 that has 48 on most of these processors.
 * The tensor-core step is AVX2's, as an mma.sync has just eight columns.
 */
const struct form avx512_form = {.name = "AVX-512",
                                 .is_present = has_avx512,
                                 .f32 = {multiply_f32, combine_f32, direct_f32,
                                         .tile = {TILE_ROWS, 64, 128}, .unit = 16,
                                         .grain = 1 << 21},
                                 .f64 = {multiply_f64, combine_f64, direct_f64,
                                         .tile = {TILE_ROWS, 32, 128}, .unit = 8, .grain = 1 << 20},
                                 .tensor_step = tensor_step_avx2};
#endif
