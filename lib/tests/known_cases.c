/**
 * @file
 * Faults that users of other GEMMs have met, through the public call.
 */
#include "cases.h"

#include <math.h>

static struct tt_matrix two_by_two(double first)
{
    struct tt_matrix m = new_matrix(TT_F32, 2, 2, NAN);
    for (int i = 0; i < 4; i++)
        set_at(m, i / 2, i % 2, first + i);
    return m;
}

static void require_four(struct tt_matrix m, const double values[4])
{
    for (int i = 0; i < 4; i++)
        require_at(m, i / 2, i % 2, values[i]);
}

/** Runs a call whose every element should be `value`. */
static void require_result(struct tt_call call, const char *policy, double value)
{
    call.policy = policy;
    run(call);
    require_all(call.d, value);
    require_no_stray_write(call.d, 1);
}

static struct tt_matrix remade(struct tt_matrix m, int layout, int64_t ld)
{
    m.layout = layout, m.ld = ld;
    return new_view(m, 1, true);
}

static void beta_0_ignores_c(void)
{
    struct tt_call call = ones_call(TT_F32, 2, 2, 2);
    call.a = two_by_two(1), call.b = two_by_two(5), call.c = call.d;
    run(call);
    require_four(call.d, (double[]){19, 22, 43, 50});
}

static void alpha_0_ignores_a_and_b(void)
{
    for (int null = 0; null < 2; null++) {
        struct tt_call call = ones_call(TT_F32, 2, 2, 2);
        set_all(call.a, NAN), set_all(call.b, NAN);
        if (null)
            call.a.data = call.b.data = NULL;
        call.alpha = 0, call.beta = 2, call.c = call.d = two_by_two(1);
        run(call);
        require_four(call.d, (double[]){2, 4, 6, 8});
    }
}

static void fewer_k_tiles_than_stages(void)
{
    require_result(ones_call(TT_F16, 64, 64, 32), "mma_f16,tile=128x128x32,stages=4", 32);
}

static void odd_sizes_in_every_layout(void)
{
    for (int layouts = 0; layouts < 8; layouts++) {
        struct tt_call call = ones_call(TT_F16, 3, 5, 7);
        set_all(call.a = remade(call.a, layouts & 1, 0), 1);
        set_all(call.b = remade(call.b, layouts >> 1 & 1, 0), 1);
        call.d = remade(call.d, layouts >> 2, 0);
        require_result(call, "mma_f16", 7);
        free_views();
    }
}

static void odd_row_in_a_wider_stride(void)
{
    for (int ld = 32; ld >= 19; ld -= 13) {
        struct tt_call call = ones_call(TT_F32, 16, 17, 16);
        set_all(call.b = remade(call.b, TT_ROW_MAJOR, ld), 1);
        require_result(call, NULL, 16);
    }
}

static void row_at_element_2_to_the_31(void)
{
    struct tt_call call = ones_call(TT_F16, 3, 8, 8);
    call.d = remade(call.d, TT_ROW_MAJOR, 1 << 30);
    require_result(call, "mma_f16", 8);
}

static void more_tiles_than_grid_y(void)
{
    require_result(ones_call(TT_F32, 1, 8388481, 1), "simt_f32", 1);
    require_result(ones_call(TT_F32, 8388481, 1, 1), "simt_f32", 1);
}

/** One row of A that is zero but at three places, times ones, split both ways. */
static void require_split_sum(int type, const char *policy, int slices, const int k[3],
                              const double a[3])
{
    struct tt_call call = ones_call(type, 1, 1, 32 * slices);
    set_all(call.a, 0);
    for (int i = 0; i < 3; i++)
        set_at(call.a, 0, k[i], a[i]);
    call.slices = slices;
    for (int repeat = 0; repeat < 10; repeat++) {
        call.split = repeat % 2 ? TT_SERIAL : TT_PARALLEL;
        require_result(call, policy, 1);
    }
}

static void partial_sums_stay_wide(void)
{
    require_split_sum(TT_F16, "mma_f16", 2, (int[]){0, 1, 32}, (double[]){2048, 1, -2048});
}

static void slices_add_in_order(void)
{
    require_split_sum(TT_F32, "simt_f32_plain", 3, (int[]){0, 32, 64},
                      (double[]){0x1p25, -0x1p25, 1});
}

static void f16_sums_in_f32(void)
{
    struct tt_call call = ones_call(TT_F16, 1, 1, 32);
    set_all(call.b, 256);
    for (int k = 0; k < 32; k++)
        set_at(call.a, 0, k, k < 16 ? 256 : -256);
    require_result(call, NULL, 0);
}

/** Compares a call's D with a copy of it that lacks everything from one element on. */
static struct tt_difference diff_with_unwritten(struct tt_call call, int row, int column)
{
    struct tt_matrix other = new_matrix(TT_F32, (int)call.d.rows, (int)call.d.columns, NAN);
    struct tt_difference found;
    memcpy(other.data, call.d.data, sizeof(float) * (size_t)(row * call.d.columns + column));
    require_refusal(tt_diff(&call, &other, &found), TT_DIFFERENT, "never written");
    require(found.row == row && found.column == column, "%s", tt_message());
    return found;
}

static void last_partial_tile_of_rows(void)
{
    struct tt_call call = ones_call(TT_F32, 33, 32, 32);
    call.policy = "simt_f32_plain";
    run(call);
    require_all(call.d, 32);
    struct tt_difference found = diff_with_unwritten(call, 32, 0);
    require(found.count == 32 && found.block == 1 && found.warp == 0 && found.lane == 0, "%s",
            tt_message());
}

static void k_ends_inside_a_tile(void)
{
    struct tt_call call = ones_call(TT_F32, 16, 16, 33);
    set_all(call.a = new_view(call.a, 1, false), 1); /* NaN follows each */
    set_all(call.b = new_view(call.b, 1, false), 1);
    require_result(call, "simt_f32_plain", 33);
}

static void nan_fails_the_comparison(void)
{
    struct tt_call call = ones_call(TT_F32, 2, 2, 2);
    call.a = two_by_two(1), call.b = two_by_two(5);
    run(call);
    require(diff_with_unwritten(call, 1, 1).count == 1, "%s", tt_message());
}

static void warp_tile_must_divide(void)
{
    struct tt_call call = ones_call(TT_F16, 64, 64, 64);
    call.policy = "mma_f16,tile=64x64x32,warp=48x32x32";
    require_refusal(run_call(call), TT_UNSUPPORTED, "48 does not divide 64");
    require_untouched(call.d);
    require_result(call, "mma_f16,tile=64x64x32,warp=32x32x32", 64);
}

static void ldmatrix_pieces_keep_their_places(void)
{
    struct tt_call call = ones_call(TT_F16, 16, 8, 16);
    call.policy = "mma_f16";
    for (int i = 0; i < 16 * 16; i++)
        set_at(call.a, i / 16, i % 16, 1 + 2 * (i / 128) + i % 16 / 8);
    run(call);
    for (int i = 0; i < 16 * 8; i++)
        require_at(call.d, i / 8, i % 8, i < 64 ? 24 : 56);
}

/** A is 1 in the first step of 16, 2 in the second, and so on. */
static struct tt_call numbered_steps(int k)
{
    struct tt_call call = ones_call(TT_F16, 16, 16, k);
    for (int i = 0; i < 16 * k; i++)
        set_at(call.a, i / k, i % k, 1 + i % k / 16);
    return call;
}

static void sums_survive_each_k_step(void) { require_result(numbered_steps(32), "mma_f16", 48); }

static void odd_number_of_k_steps(void)
{
    struct tt_call call = numbered_steps(96);
    require_result(call, "mma_f16,tile=64x64x48,warp=32x64x48,loop=single_stage,stages=1", 336);
    call.policy = "mma_f16,tile=64x64x48,warp=32x64x48";
    require_refusal(run_call(call), TT_UNSUPPORTED, "even number of k-steps, not 3");
}

static void m_n_and_k_are_not_mixed_up(void)
{
    struct tt_call call = ones_call(TT_F32, 32, 16, 48);
    for (int k = 0; k < 48; k++) {
        for (int i = 0; i < 32; i++)
            set_at(call.a, i, k, i + 1), set_at(call.b, k, i % 16, i % 16 + 1);
    }
    run(call);
    for (int i = 0; i < 32 * 16; i++)
        require_at(call.d, i / 16, i % 16, 48 * (i / 16 + 1) * (i % 16 + 1));
}

static void zero_slices_is_automatic(void)
{
    struct tt_call call = ones_call(TT_F32, 16, 16, 16);
    call.slices = -1;
    require_refusal(run_call(call), TT_INVALID_ARGUMENT, "slices is -1, and must be from 0 to");
    call.slices = 0;
    require_result(call, NULL, 16);
}

static void empty_results_succeed(void)
{
    require_result(ones_call(TT_F32, 0, 2, 2), NULL, NAN);
    require_result(ones_call(TT_F32, 2, 0, 2), NULL, NAN);
    require_result(ones_call(TT_F32, 2, 2, 0), NULL, 0);
    struct tt_call none = ones_call(TT_F32, 2, 2, 2);
    none.d.batch_stride = 4;
    run(none);
    require_untouched(none.d);
}

static void short_ldc_is_named(void)
{
    struct tt_call call = ones_call(TT_F32, 4, 8, 2);
    call.d.ld = 4;
    require_refusal(run_call(call), TT_INVALID_ARGUMENT, "d.ld is 4, and must be at least 8");
    call.c = call.d, call.d.ld = 8, call.beta = 1;
    require_refusal(run_call(call), TT_INVALID_ARGUMENT, "c.ld is 4, and must be at least 8");
    require_untouched(call.d);
}

static void one_buffer_for_everything(void)
{
    struct tt_call call = tt_default_call();
    call.a = call.b = call.c = call.d = two_by_two(1);
    run(call);
    require_four(call.d, (double[]){7, 10, 15, 22});
}

const struct library_case known_cases[] = {
    {"beta_0_ignores_c", beta_0_ignores_c, false},
    {"alpha_0_ignores_a_and_b", alpha_0_ignores_a_and_b, false},
    {"fewer_k_tiles_than_stages", fewer_k_tiles_than_stages, false},
    {"odd_sizes_in_every_layout", odd_sizes_in_every_layout, false},
    {"odd_row_in_a_wider_stride", odd_row_in_a_wider_stride, false},
    {"row_at_element_2_to_the_31", row_at_element_2_to_the_31, false},
    {"more_tiles_than_grid_y", more_tiles_than_grid_y, true},
    {"partial_sums_stay_wide", partial_sums_stay_wide, false},
    {"slices_add_in_order", slices_add_in_order, false},
    {"f16_sums_in_f32", f16_sums_in_f32, false},
    {"last_partial_tile_of_rows", last_partial_tile_of_rows, false},
    {"k_ends_inside_a_tile", k_ends_inside_a_tile, false},
    {"nan_fails_the_comparison", nan_fails_the_comparison, false},
    {"warp_tile_must_divide", warp_tile_must_divide, false},
    {"ldmatrix_pieces_keep_their_places", ldmatrix_pieces_keep_their_places, false},
    {"sums_survive_each_k_step", sums_survive_each_k_step, false},
    {"odd_number_of_k_steps", odd_number_of_k_steps, false},
    {"m_n_and_k_are_not_mixed_up", m_n_and_k_are_not_mixed_up, false},
    {"zero_slices_is_automatic", zero_slices_is_automatic, false},
    {"empty_results_succeed", empty_results_succeed, false},
    {"short_ldc_is_named", short_ldc_is_named, false},
    {"one_buffer_for_everything", one_buffer_for_everything, false},
    {0},
};
