/**
 * @file
 * One wgmma of each form, on shared memory that is full of numbers. Every descriptor then has a
 * product, and a wrong idea of its layout gives another.
 */
#pragma once
#include "../../emu/tests/kernels/hopper.cuh"

enum { SUMS = 12, POOL_WORDS = 1 << 13 };

/** The types, and the options that are part of the instruction. */
enum form {
    PLAIN,
    TRANSPOSED_A,
    TRANSPOSED_B,
    BF16_TRANSPOSED_NEGATED,
    F16_SUMS,
    REGISTERS_NEGATED,
    TF32_PLAIN,
    TF32_REGISTERS,
    S8_PLAIN,
    U8_REGISTERS,
    FORMS,
};

/** What the descriptors of A and B have in common, and scale-d. */
struct layout {
    int swizzle, start, base_offset;
    bool accumulates;
};

#define WGMMA "{ .reg .pred p; setp.ne.b32 p, %18, 0; wgmma.mma_async.sync.aligned."
#define FROM_DESCRIPTOR " {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11}, %12, %13, p"
#define FROM_REGISTERS " {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11}, {%14,%15,%16,%17}, %13, p"
#define OPERANDS                                                                                   \
    : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]), "+r"(d[4]), "+r"(d[5]), "+r"(d[6]), \
      "+r"(d[7]), "+r"(d[8]), "+r"(d[9]), "+r"(d[10]), "+r"(d[11]) \
    : "l"(a), "l"(b), "r"(r.x), "r"(r.y), "r"(r.z), "r"(r.w), "r"(accumulates)

DEVICE void issue(enum form form, uint32_t d[SUMS], uint64_t a, uint64_t b, uint4 r,
                  int accumulates)
{
    if (form == PLAIN)
        asm volatile(WGMMA "m64n24k16.f32.f16.f16" FROM_DESCRIPTOR ", 1, 1, 0, 0; }" OPERANDS);
    else if (form == TRANSPOSED_A)
        asm volatile(WGMMA "m64n24k16.f32.f16.f16" FROM_DESCRIPTOR ", 1, 1, 1, 0; }" OPERANDS);
    else if (form == TRANSPOSED_B)
        asm volatile(WGMMA "m64n24k16.f32.f16.f16" FROM_DESCRIPTOR ", 1, 1, 0, 1; }" OPERANDS);
    else if (form == BF16_TRANSPOSED_NEGATED)
        asm volatile(WGMMA "m64n24k16.f32.bf16.bf16" FROM_DESCRIPTOR ", -1, 1, 1, 1; }" OPERANDS);
    else if (form == F16_SUMS)
        asm volatile(WGMMA "m64n48k16.f16.f16.f16" FROM_DESCRIPTOR ", -1, -1, 0, 1; }" OPERANDS);
    else if (form == REGISTERS_NEGATED)
        asm volatile(WGMMA "m64n24k16.f32.f16.f16" FROM_REGISTERS ", 1, -1, 1; }" OPERANDS);
    else if (form == TF32_PLAIN)
        asm volatile(WGMMA "m64n24k8.f32.tf32.tf32" FROM_DESCRIPTOR ", 1, 1; }" OPERANDS);
    else if (form == TF32_REGISTERS)
        asm volatile(WGMMA "m64n24k8.f32.tf32.tf32" FROM_REGISTERS ", -1, 1; }" OPERANDS);
    else if (form == S8_PLAIN)
        asm volatile(WGMMA "m64n24k32.s32.s8.s8" FROM_DESCRIPTOR "; }" OPERANDS);
    else
        asm volatile(WGMMA "m64n24k32.s32.u8.u8" FROM_REGISTERS "; }" OPERANDS);
}

__global__ void multiply(const uint32_t *in, uint32_t *out, enum form form, struct layout layout)
{
    __shared__ __align__(1024) uint32_t pool[POOL_WORDS];
    for (int i = threadIdx.x; i < POOL_WORDS; i += blockDim.x)
        pool[i] = in[i];
    proxy_fence();
    __syncthreads();
    uint32_t d[SUMS];
    for (int i = 0; i < SUMS; i++)
        d[i] = in[threadIdx.x * SUMS + i];
    uint4 r = ((const uint4 *)in)[1024 + threadIdx.x];
    uint64_t base_offset = (uint64_t)layout.base_offset << 49;
    const uint32_t *start = pool + layout.start / 4;
    wgmma_fence();
    issue(form, d, descriptor(start, 192, 128, layout.swizzle) | base_offset,
          descriptor(start + 256, 64, 192, layout.swizzle) | base_offset, r, layout.accumulates);
    wgmma_commit();
    wgmma_wait();
    for (int i = 0; i < SUMS; i++)
        out[threadIdx.x * SUMS + i] = d[i];
}
