/**
 * @file
 * wgmma, which CUDA C cannot express. All four warps of a warpgroup execute each of these together.
 *
 * wgmma is asynchronous: it starts a product and returns. Until a wait says that it has finished,
 * nothing else may touch its accumulators, or change the shared memory that it reads.
 */
#pragma once
#include "../02_warp/warp_policy.h"

/* One instruction names up to 128 registers. These are lists of them, and of their operands. */
/** @cond */
#define REGISTERS_16 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15"
#define REGISTERS_32 REGISTERS_16 ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define REGISTERS_64                                                                               \
    REGISTERS_32 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47"                \
                 ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define REGISTERS_128                                                                              \
    REGISTERS_64                                                                                   \
    ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79"                             \
    ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95"                             \
    ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111"                 \
    ",%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#define SUMS_4(d, i) "+r"((d)[i]), "+r"((d)[(i) + 1]), "+r"((d)[(i) + 2]), "+r"((d)[(i) + 3])
#define SUMS_16(d, i) SUMS_4(d, i), SUMS_4(d, (i) + 4), SUMS_4(d, (i) + 8), SUMS_4(d, (i) + 12)
#define SUMS_32(d, i) SUMS_16(d, i), SUMS_16(d, (i) + 16)
#define SUMS_64(d, i) SUMS_32(d, i), SUMS_32(d, (i) + 32)
#define SUMS_128(d, i) SUMS_64(d, i), SUMS_64(d, (i) + 64)
/* The descriptors, and for each whether k is not contiguous. Those two must be literals. */
#define FACTORS(a, b)                                                                              \
    "l"(a), "l"(b), "n"(int{WARP_POLICY.layout_a != ROW_MAJOR}),                                   \
        "n"(int{WARP_POLICY.layout_b == ROW_MAJOR})
/** @endcond */

/** Starts d += A * B, 64 x n x 16. The three ones mean: keep d, and negate neither factor. */
TT_DEVICE void wgmma(enum type in, int n, uint32_t *d, uint64_t a, uint64_t b)
{
    /* clang-format off */
    if (in == F16 && n == 32)
        asm volatile("wgmma.mma_async.sync.aligned.m64n32k16.f32.f16.f16 {" REGISTERS_16 "}, "
                     "%16, %17, 1, 1, 1, %18, %19;" : SUMS_16(d, 0) : FACTORS(a, b) : "memory");
    else if (in == F16 && n == 64)
        asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {" REGISTERS_32 "}, "
                     "%32, %33, 1, 1, 1, %34, %35;" : SUMS_32(d, 0) : FACTORS(a, b) : "memory");
    else if (in == F16 && n == 128)
        asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" REGISTERS_64 "}, "
                     "%64, %65, 1, 1, 1, %66, %67;" : SUMS_64(d, 0) : FACTORS(a, b) : "memory");
    else if (in == F16 && n == 256)
        asm volatile("wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {" REGISTERS_128 "}, "
                     "%128, %129, 1, 1, 1, %130, %131;" : SUMS_128(d, 0) : FACTORS(a, b) : "memory");
    else if (in == BF16 && n == 32)
        asm volatile("wgmma.mma_async.sync.aligned.m64n32k16.f32.bf16.bf16 {" REGISTERS_16 "}, "
                     "%16, %17, 1, 1, 1, %18, %19;" : SUMS_16(d, 0) : FACTORS(a, b) : "memory");
    else if (in == BF16 && n == 64)
        asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16 {" REGISTERS_32 "}, "
                     "%32, %33, 1, 1, 1, %34, %35;" : SUMS_32(d, 0) : FACTORS(a, b) : "memory");
    else if (in == BF16 && n == 128)
        asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {" REGISTERS_64 "}, "
                     "%64, %65, 1, 1, 1, %66, %67;" : SUMS_64(d, 0) : FACTORS(a, b) : "memory");
    else
        asm volatile("wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 {" REGISTERS_128 "}, "
                     "%128, %129, 1, 1, 1, %130, %131;" : SUMS_128(d, 0) : FACTORS(a, b) : "memory");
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
