/**
 * @file
 * ldmatrix and mma.sync, which CUDA C cannot express. All 32 lanes execute each one together.
 */
#pragma once
#include "../common/types.h"

#include <string.h>

/** Lanes 8i to 8i + 7 give the rows of piece i, and every lane receives its word of it in r[i]. */
TT_DEVICE void ldmatrix_x4(uint32_t r[4], const char *row, bool transpose)
{
    uint32_t address = (uint32_t)__cvta_generic_to_shared(row);
    if (transpose)
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
                     : "r"(address)
                     : "memory");
    else
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
                     : "r"(address)
                     : "memory");
}

/** The same for two pieces. The addresses of lanes 16 to 31 are ignored. */
TT_DEVICE void ldmatrix_x2(uint32_t r[2], const char *row, bool transpose)
{
    uint32_t address = (uint32_t)__cvta_generic_to_shared(row);
    if (transpose)
        asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];"
                     : "=r"(r[0]), "=r"(r[1])
                     : "r"(address)
                     : "memory");
    else
        asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];"
                     : "=r"(r[0]), "=r"(r[1])
                     : "r"(address)
                     : "memory");
}

/** Turing multiplies s8 in one shape, 8x8x16, so there a 16x8x32 takes four instructions. */
TT_DEVICE void mma_sync_turing_s8(uint32_t d[4], const uint32_t a[4], const uint32_t b[2])
{
    TT_UNROLL
    for (int i = 0; i < 4; i++) /* a[i] has the upper or lower 8 rows, and half of k */
        asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"
                     : "+r"(d[i % 2 * 2]), "+r"(d[i % 2 * 2 + 1])
                     : "r"(a[i]), "r"(b[i / 2]));
}

/**
 * 16x8x4 on doubles came with Hopper. Ampere has 8x8x4, and takes one for each half of d.
 *
 * memcpy() costs nothing here, and shows the compiler whole doubles. Were they joined from words by
 * shifts, ptxas would move every sum to other registers and back in each turn of a main loop.
 */
TT_DEVICE void mma_sync_f64(uint32_t d[8], const uint32_t a[4], const uint32_t b[2])
{
    double sums[4], x[2], y;
    memcpy(sums, d, sizeof sums);
    memcpy(x, a, sizeof x);
    memcpy(&y, b, sizeof y);
#if __CUDA_ARCH__ >= 900
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
                 "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                 : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
                 : "d"(x[0]), "d"(x[1]), "d"(y));
#else
    TT_UNROLL
    for (int i = 0; i < 2; i++)
        asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                     : "+d"(sums[2 * i]), "+d"(sums[2 * i + 1])
                     : "d"(x[i]), "d"(y));
#endif
    memcpy(d, sums, sizeof sums);
}

/** d += a * b, 16 x 8 and 32 bytes deep. d is four sums: two words of f16, or eight of f64. */
TT_DEVICE void mma_sync(enum type in, enum type acc, uint32_t *d, const uint32_t a[4],
                        const uint32_t b[2])
{
#if __CUDA_ARCH__ < 800
    if (in == S8) {
        mma_sync_turing_s8(d, a, b);
        return;
    }
#endif
    if (in == F64)
        mma_sync_f64(d, a, b);
    else if (acc == F16)
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 "
                     "{%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%0,%1};"
                     : "+r"(d[0]), "+r"(d[1])
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
    else if (in == F16)
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                     "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                     : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
    else if (in == BF16)
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                     "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                     : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
    else if (in == TF32)
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
                     "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                     : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
    else
        asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
                     "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                     : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}
