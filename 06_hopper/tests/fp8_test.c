/**
 * @file
 * Promotion and scales, on sums that can be worked out by hand.
 */
#include "../../common/host_matrix.h"
#include "../../host/random.h"
#include "../../policies/policy_reference.h"
#include "../../policies/rules.h"
#include "../../tests/support/expect.h"
#include "../hopper_launch.h"
#include "../hopper_policies.h"
#include "../hopper_rules.h"

enum { M = 2, N = 130, K = 300 };

static char a[M * K], b[K * N];
static float d[M * N];

static struct matrix floats(float *data, enum layout layout, int rows, int columns)
{
    return dense_matrix((char *)data, F32, layout, rows, columns);
}

/** A and B are all ones. The tile is small, to be quick, and D is f32, to show every bit. */
static struct gemm_run ones(struct policy p)
{
    p.block.tile.m = WGMMA_M, p.cluster = 1, p.epilogue.out = F32;
    memset(a, (int)bits_of(E4M3, 1), sizeof a);
    memset(b, (int)bits_of(E4M3, 1), sizeof b);
    struct problem q = {dense_matrix(a, E4M3, ROW_MAJOR, M, K),
                        dense_matrix(b, E4M3, COLUMN_MAJOR, K, N), floats(d, ROW_MAJOR, M, N),
                        floats(d, ROW_MAJOR, M, N), .alpha = {bits_of(F32, 1), NULL}};
    return (struct gemm_run){.kind = &hopper_kind, .p = p, .slices = 1, .q = q};
}

static void multiply(struct gemm_run run)
{
    struct error error;
    cr_assert(run_twin(run, &error), "%s", error.message);
}

static int64_t beyond_bound(struct gemm_run run)
{
    struct reference r;
    cr_assert(reference_compute(&r, gemm_reference(run.p, run.q, 1)));
    int64_t wrong = reference_check(r, run.q.d).wrong;
    reference_free(&r);
    return wrong;
}

/* Beside 2^14 a one is less than the last bit kept, and is lost until the sum starts afresh. */
Test(fp8, promotion_keeps_the_small_terms_of_later_k_tiles)
{
    struct gemm_run fast = ones(hopper_e4m3_fast), promoted = ones(hopper_e4m3_promoted);
    a[0] = b[0] = (char)bits_of(E4M3, 128);
    multiply(promoted);
    cr_expect_eq(d[0], 16384 + K - 128);
    cr_expect_eq(beyond_bound(promoted), 0);
    multiply(fast);
    cr_expect_eq(d[0], 16384);
    cr_expect_eq(beyond_bound(fast), 0);
    cr_expect_eq(beyond_bound(promoted), 1, "the bound must tell the two apart");
}

Test(fp8, tensor_scales_multiply_the_product_and_not_c)
{
    struct gemm_run run = ones(hopper_e4m3_fast);
    run.q.scale_a = floats((float[]){3}, ROW_MAJOR, 1, 1);
    multiply(run);
    cr_expect_eq(d[M * N - 1], 3 * K, "a scale that is left out is 1");
    run.q.scale_b = floats((float[]){-0.25F}, ROW_MAJOR, 1, 1);
    run.q.alpha.bits = bits_of(F32, 2), run.q.beta.bits = bits_of(F32, 1);
    multiply(run);
    cr_expect_eq(d[M * N - 1], 3 * K - 1.5 * K);
}

Test(fp8, block_scales_go_by_row_k_tile_and_block_of_columns)
{
    float of_a[M][3] = {{1, 2, 3}, {5, 7, 11}}, of_b[2][3] = {{1, 10, 100}, {-1, 0.5F, 2}};
    struct gemm_run run = ones(hopper_e4m3_blocks);
    run.q.scale_a = floats(*of_a, ROW_MAJOR, M, 3);
    run.q.scale_b = floats(*of_b, COLUMN_MAJOR, 3, 2);
    multiply(run);
    for (int e = 0; e < M * N; e++) {
        const float *x = of_a[e / N], *y = of_b[e % N / 128];
        cr_assert_eq(d[e], 128 * x[0] * y[0] + 128 * x[1] * y[1] + (K - 256) * x[2] * y[2]);
    }
    cr_expect_eq(beyond_bound(run), 0);
}

Test(fp8, operands_that_are_not_k_major_are_transposed_first)
{
    struct gemm_run run = ones(hopper_e4m3_promoted);
    run.q.a = dense_matrix(a, E4M3, COLUMN_MAJOR, M, K);
    run.q.b = dense_matrix(b, E4M3, ROW_MAJOR, K, N);
    fill_matrix(run.q.a, RANDOM_DATA, 1);
    fill_matrix(run.q.b, RANDOM_DATA, 2);
    multiply(run);
    cr_expect_eq(beyond_bound(run), 0);
}

static void expect_refused(struct gemm_run run, const char *text)
{
    struct error error;
    cr_assert_not(run_twin(run, &error));
    expect_text(error.message, text);
}

Test(fp8, scales_of_the_wrong_size_are_refused)
{
    struct gemm_run run = ones(hopper_e4m3_blocks);
    expect_refused(run, "the scales of A must be 2 x 3 f32");
    run.q.scale_a = floats(d, ROW_MAJOR, M, 3), run.q.scale_b = floats(d, ROW_MAJOR, 3, N);
    expect_refused(run, "the scales of B must be 3 x 2 f32, and are 3 x 130");
    run.q.scale_a.ld = 2;
    expect_refused(run, "leading dimension of 2");
    run.p.scales = TENSOR_SCALES;
    expect_refused(run, "the scales of A must be 1 x 1 f32");
}

Test(fp8, what_promotion_and_scales_cannot_do_is_refused)
{
    struct policy p = hopper_f16_fast;
    p.promote = true;
    expect_text(hopper_refusal(p).why, "are for fp8");
    p.load_path = NO_LOAD_PATH;
    expect_text(layer4_refusal(p).why, "are for fp8");
    p = hopper_e4m3_blocks, p.promote = false;
    expect_text(hopper_refusal(p).why, "block scales need promote=1");
    p = hopper_e4m3_fast, p.epilogue.output = CONVERT;
    expect_text(hopper_refusal(p).why, "multiply alpha");
    p = hopper_e4m3_promoted, p.block.tile.n = p.block.warp.tile.n = 208;
    expect_text(hopper_refusal(p).why, "goes in halves");
    p.block.tile.m = 256, p.block.tile.n = p.block.warp.tile.n = 128;
    expect_text(hopper_refusal(p).why, "registers a thread");
    expect_text(hopper_split_refusal(hopper_e4m3_fast).why, "use Stream-K");
}
