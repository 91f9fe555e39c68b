/**
 * @file
 * The AVX2 form: 16 registers of 32 bytes.
 */
#include "forms.h"

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>

/** Lets a function use these extensions in a program that is built for any x86-64. */
#define TARGET __attribute__((target("avx2,fma,f16c")))
enum { VECTOR_BYTES = 32, TILE_VECTORS = 2 };

#include "vector_direct.h"
#include "vector_kernel.h"
#include "vector_output.h"
#include "vector_step.h"

TARGET SPECIALISED floats fused_f32(floats a, floats b, floats c)
{
    return _mm256_fmadd_ps(a, b, c);
}

TARGET SPECIALISED doubles fused_f64(doubles a, doubles b, doubles c)
{
    return _mm256_fmadd_pd(a, b, c);
}

TARGET SPECIALISED ints greater(ints a, ints b)
{
    return (ints)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

TARGET SPECIALISED floats from_halves(words w)
{
    __m256i halves = (__m256i)(w & 0xffff);
    return _mm256_cvtph_ps(
        _mm_packus_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1)));
}

TARGET SPECIALISED words to_halves(floats x)
{
    return (words)_mm256_cvtepu16_epi32(_mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

TARGET int tensor_step_avx2(enum type in, enum type acc, int m, int n, int k, const uint32_t *a,
                            const uint32_t *b, uint32_t *c)
{
    return step_in_vectors(in, acc, m, n, k, a, b, c);
}

static bool has_avx2(void)
{
    unsigned eax, ebx, ecx, edx;
    __builtin_cpu_init();
    /* Older versions of clang cannot ask for F16C by name. */
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C);
}

/* At a depth of 256, a panel of B fills half of a 32 KiB L1. */
const struct form avx2_form = {.name = "AVX2",
                               .is_present = has_avx2,
                               .f32 = {multiply_f32, combine_f32, direct_f32,
                                       .tile = {TILE_ROWS, 16, 256}, .unit = 8, .grain = 1 << 20},
                               .f64 = {multiply_f64, combine_f64, direct_f64,
                                       .tile = {TILE_ROWS, 8, 256}, .unit = 4, .grain = 1 << 19},
                               .tensor_step = tensor_step_avx2};
#endif
