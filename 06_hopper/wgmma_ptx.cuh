/**
 * @file
 * wgmma, which CUDA C cannot express. All four warps of a warpgroup execute each of these together.
 *
 * wgmma is asynchronous: it starts a product and returns. Until a wait says that it has finished,
 * nothing else may touch its accumulators, or change the shared memory that it reads.
 */
#pragma once
#include "box_map.h"
#include "wgmma_widths.cuh"

/** Starts d += A * B, 64 x n by 32 bytes of k; or d = A * B, unless it is to `accumulate`. */
TT_DEVICE void wgmma(int n, uint32_t *d, uint64_t a, uint64_t b, bool accumulate)
{
    /* clang-format off */
    if (WARP_POLICY.in == F16)
        switch (n) { EVERY_WIDTH(WIDTH, "k16.f32.f16.f16", HALVES) default: break; }
    else if (WARP_POLICY.in == BF16)
        switch (n) { EVERY_WIDTH(WIDTH, "k16.f32.bf16.bf16", HALVES) default: break; }
    else if (WARP_POLICY.in == TF32)
        switch (n) { EVERY_WIDTH(WIDTH, "k8.f32.tf32.tf32", FLOATS) default: break; }
    else if (WARP_POLICY.in == E4M3)
        switch (n) { EVERY_WIDTH(WIDTH, "k32.f32.e4m3.e4m3", FLOATS) default: break; }
    else if (WARP_POLICY.in == E5M2)
        switch (n) { EVERY_WIDTH(WIDTH, "k32.f32.e5m2.e5m2", FLOATS) default: break; }
    else if (WARP_POLICY.in == S8)
        switch (n) { EVERY_WIDTH(WIDTH, "k32.s32.s8.s8", INTEGERS) default: break; }
    else
        switch (n) { EVERY_WIDTH(WIDTH, "k32.s32.u8.u8", INTEGERS) default: break; }
    /* clang-format on */
}

/** Starts d += A * B in tf32. Each warp holds its 16 rows of A as it would for mma.sync. */
TT_DEVICE void wgmma_from_registers(int n, uint32_t *d, const uint32_t *a, uint64_t b)
{
    /* clang-format off */
    switch (n) { EVERY_WIDTH(WIDTH_FROM_REGISTERS, "k8.f32.tf32.tf32", FLOATS) default: break; }
    /* clang-format on */
}

/** Comes before a run of wgmmas: what the thread has written to the accumulators is then seen. */
TT_DEVICE void wgmma_fence(void) { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

/** Closes a group: the wgmmas that have been started since the last one. */
TT_DEVICE void wgmma_commit(void) { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

/** Waits until at most `pending` groups, 0 or 1, are unfinished. */
TT_DEVICE void wgmma_wait(int pending)
{
    if (pending == 0)
        asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    else
        asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
}

/**
 * No instruction, but the compiler cannot move a use of these registers across it. It does not know
 * that wgmma writes them late, and could otherwise read them before the wait.
 */
TT_DEVICE void pin_registers(uint32_t *d, int count)
{
    TT_UNROLL
    for (int i = 0; i < count; i++)
        asm volatile("" : "+r"(d[i]) : : "memory");
}
