/**
 * @file
 * One thread's f32 product in AVX2. A BLAS library calls this a micro-kernel.
 *
 * A vector register holds eight neighbours in a row of C. At each k, one element of A is copied to
 * all eight places and multiplied by eight of B. Every sum still takes its own products, fused, in
 * ascending k, so the bits are the plain form's.
 */
#include "thread_avx2.h"

#include "../common/vector_forms.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <string.h>

/** Floats in a register, and the most rows and registers across in any patch. */
enum { WIDTH = 8, MAX_ROWS = 8, MAX_ACROSS = 2 };

/** A part of C that stays in AVX2's 16 registers through all the steps. */
struct patch {
    int rows, across;
    bool adjacent; /**< whether all its rows, and all its columns, lie side by side in memory */
};

/** The H100 gives one NaN, whatever went in. A NaN sum stays NaN, so once at the end will do. */
TT_AVX2 static inline __m256 with_gpu_nans(__m256 x)
{
    __m256 nan = _mm256_castsi256_ps(_mm256_set1_epi32(0x7fffffff));
    return _mm256_blendv_ps(x, nan, _mm256_cmp_ps(x, x, _CMP_UNORD_Q));
}

TT_AVX2 static inline __m256 broadcast(const char *element)
{
    float x;
    memcpy(&x, element, sizeof x);
    return _mm256_set1_ps(x);
}

/** Eight columns of B, from number `first` on. On a GPU they lie in two separate fours. */
TT_AVX2 static inline __m256 load_columns(bool adjacent, const char *b, const int *offset,
                                          int first)
{
    if (adjacent)
        return _mm256_loadu_ps((const float *)(b + offset[0]) + first);
    return _mm256_loadu2_m128((const float *)(b + offset[first + WIDTH / 2]),
                              (const float *)(b + offset[first]));
}

/** All the steps for the patch at `corner`. `s` is a constant, so the small loops unroll. */
TT_AVX2 static inline __attribute__((always_inline)) void
multiply_patch(struct patch s, struct coord corner, int n, uint32_t *c, struct fragments a,
               struct fragments b, int steps)
{
    float *sums = (float *)&c[corner.row * n + corner.column];
    const int *rows = &a.offset[corner.row], *columns = &b.offset[corner.column];
    __m256 sum[MAX_ROWS][MAX_ACROSS], y[MAX_ACROSS];
#pragma GCC unroll 16
    for (int e = 0; e < s.rows * s.across; e++)
        sum[e / s.across][e % s.across] =
            _mm256_loadu_ps(&sums[e / s.across * n + e % s.across * WIDTH]);

    for (int step = 0; step < steps; step++, a.data += a.stride, b.data += b.stride) {
#pragma GCC unroll 2
        for (int j = 0; j < s.across; j++)
            y[j] = load_columns(s.adjacent, b.data, columns, j * WIDTH);
#pragma GCC unroll 8
        for (int i = 0; i < s.rows; i++) {
            __m256 x = broadcast(a.data + rows[s.adjacent ? 0 : i] + (s.adjacent ? 4 * i : 0));
#pragma GCC unroll 2
            for (int j = 0; j < s.across; j++)
                sum[i][j] = _mm256_fmadd_ps(x, y[j], sum[i][j]);
        }
    }

#pragma GCC unroll 16
    for (int e = 0; e < s.rows * s.across; e++)
        _mm256_storeu_ps(&sums[e / s.across * n + e % s.across * WIDTH],
                         with_gpu_nans(sum[e / s.across][e % s.across]));
}

/** A CPU's shape. Twelve sums, two vectors of B and one of A take 15 of the 16 registers. */
TT_AVX2 static void multiply_6x16(uint32_t *c, const struct fragments *a, const struct fragments *b,
                                  int steps)
{
    multiply_patch((struct patch){6, 2, true}, at(0, 0), 16, c, *a, *b, steps);
}

/** A GPU's shapes. Eight sums are just enough to keep two FMA units, four cycles deep, busy. */
TT_AVX2 static void multiply_8x8s(struct shape tile, uint32_t *c, const struct fragments *a,
                                  const struct fragments *b, int steps)
{
    for (int row = 0; row < tile.m; row += 8)
        for (int column = 0; column < tile.n; column += WIDTH)
            multiply_patch((struct patch){8, 1, false}, at(row, column), tile.n, c, *a, *b, steps);
}

bool thread_steps_avx2(const struct thread_policy *p, uint32_t *c, const struct fragments *a,
                       const struct fragments *b, int steps)
{
    if (p->in != F32 || steps == 0 || !use_avx2())
        return false;
    if (p->tile.m == 6 && p->tile.n == 16 && a->adjacent == 6 && b->adjacent == 16)
        multiply_6x16(c, a, b, steps);
    else if (p->tile.m % 8 == 0 && p->tile.n % WIDTH == 0 && b->adjacent % (WIDTH / 2) == 0)
        multiply_8x8s(p->tile, c, a, b, steps);
    else
        return false;
    return true;
}

#else

bool thread_steps_avx2(const struct thread_policy *p, uint32_t *c, const struct fragments *a,
                       const struct fragments *b, int steps)
{
    (void)p, (void)c, (void)a, (void)b, (void)steps;
    return false;
}

#endif
