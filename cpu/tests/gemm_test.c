/**
 * @file
 * cpu/ gives the twins' bits. gemm_heavy_test.c tries more seeds.
 */
#include "../../06_hopper/hopper_policies.h"
#include "../../common/host_matrix.h"
#include "../../host/diff.h"
#include "../../policies/policies.h"
#include "../../tests/support/expect.h"
#include "../forms.h"
#include "trial.h"

#include <omp.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { SEEDS = 3 };

static struct plan unsplit(struct policy p) { return (struct plan){p, {PARALLEL, 1}}; }

static uint64_t digest_of(struct plan plan, struct problem q)
{
    struct error error;
    cr_assert(plan_cpu(plan, q, &error), "%s", error.message);
    return digest_matrix(q.d);
}

Test(cpu, gives_the_twins_bits_for_every_policy) { try_policies(all_policies, 0, SEEDS); }

Test(cpu, gives_the_twins_bits_for_every_hopper_policy) { try_policies(hopper_policies, 0, SEEDS); }

Test(cpu, gives_the_twins_bits_when_every_loop_goes_round_several_times)
{
    const struct policy *policies[] = {&simt_f32_k2_cr, &simt_f64_cc, &mma_half, &mma_s8_u8_rc};
    for (uint64_t i = 0; i < 4; i++) {
        struct shape s = {139, i < 2 ? 19 : 70, i == 0 ? 530 : 270};
        struct problem q = make_problem(*policies[i], s, NEAR_ONE, i);
        q.alpha.bits = bits_of(policies[i]->epilogue.compute, 0x1p-10);
        q.beta.bits = 0;
        expect_twins_bits(unsplit(*policies[i]), q, i);
        free_problem(q);
    }
}

Test(cpu, gives_the_twins_bits_for_every_kind_of_value_in_multiply_adds)
{
    struct policy relu = simt_f64_cc, widened = simt_f32_plain, converted = simt_f32_plain;
    relu.epilogue.output = RELU, relu.epilogue.bias = true;
    widened.epilogue.out = widened.epilogue.compute = F64;
    converted.epilogue.output = CONVERT;
    const struct policy policies[] = {simt_f32_plain, simt_f64_cc, relu, widened, converted};
    for (int i = 0; i < 5 * 2 * DATA_KINDS; i++) {
        struct plan plan = {policies[i % 5], {SERIAL, 1 + i / 5 % 2}};
        struct problem q =
            make_problem(plan.policy, (struct shape){13, 21, 37}, i / 10, (uint64_t)i);
        expect_twins_bits(plan, q, (uint64_t)i);
        free_problem(q);
    }
}

/* Each count of rows in a tile, and of vectors in a strip, whole and ragged, in every form. */
Test(cpu, a_small_product_has_the_bits_of_the_packed_route_in_place)
{
    const struct policy *policies[] = {&simt_f32_k2_cr, &simt_f64_cc, &simt_f32_small};
    const struct form *fastest = current_form();
    for (int n = 1; n <= 150; n++) {
        struct plan plan = {*policies[n % 3], {PARALLEL, 1 + n / 3 % 3}};
        struct shape s = {1 + n % 17, n, 5 + n % 41};
        struct problem q = make_problem(plan.policy, s, n % DATA_KINDS, (uint64_t)n);
        struct cpu_recipe direct = recipe_of(plan, s.k), packed = direct;
        packed.block = s;
        cr_assert(cpu_gemm(&packed, &q));
        struct problem in_place = q;
        in_place.c.data = in_place.d.data = malloc(bytes_with_gaps(q.d));
        for (const struct form *const *form = all_forms; *form; form++) {
            if (!(*form)->is_present())
                continue;
            use_form(*form);
            memcpy(in_place.d.data, q.c.data, bytes_with_gaps(q.d));
            cr_assert(cpu_gemm(&direct, &in_place));
            cr_expect_arr_eq(in_place.d.data, q.d.data, bytes_with_gaps(q.d), "%s, n = %d",
                             (*form)->name, n);
        }
        use_form(fastest);
        free(in_place.d.data);
        free_problem(q);
    }
}

/* Six tiles, on more and more blocks: whole waves, a wave and a rest, and many blocks to a tile. */
Test(cpu, gives_the_twins_bits_for_stream_k_on_any_number_of_blocks)
{
    const int blocks[] = {2, 4, 5, 7, 11, 40};
    for (int i = 0; i < 6 * 2; i++) {
        struct plan plan = {simt_f32_plain, {STREAM_K, blocks[i % 6]}};
        plan.policy.block.tile.k = 8, plan.policy.block.warp.tile.k = i % 2 ? 8 : 4;
        plan.policy.epilogue.bias = true;
        struct problem q = make_problem(plan.policy, (struct shape){35, 67, i < 6 ? 43 : 40},
                                        i < 6 ? NEAR_ONE : MINUS_ZEROS, (uint64_t)i);
        if (i < 6)
            q.alpha.bits = bits_of(F32, 0.7), q.beta.bits = bits_of(F32, -1.3);
        expect_twins_bits(plan, q, (uint64_t)i);
        free_problem(q);
    }
}

/* The cuts fall inside passes, on their ends, and just before a last tile that is nearly empty. */
Test(cpu, gives_the_twins_bits_for_stream_k_over_several_passes)
{
    const int depths[] = {257, 300, 384};
    for (int i = 0; i < 2 * DATA_KINDS; i++) {
        struct plan plan = {i % 2 ? mma_f64_small : simt_f32_k2_cr, {STREAM_K, 3 + i}};
        struct shape s = {plan.policy.block.tile.m + 5, 70, depths[i % 3]};
        struct problem q = make_problem(plan.policy, s, i / 2, (uint64_t)i);
        expect_twins_bits(plan, q, (uint64_t)i);
        free_problem(q);
    }
}

/* Several blocks of scales each way, in small tiles that Stream-K cuts at different places. */
Test(cpu, gives_the_twins_bits_for_fp8_with_promotion_and_scales)
{
    const struct policy *policies[] = {&hopper_e4m3_fast, &hopper_e4m3_promoted,
                                       &hopper_e4m3_blocks};
    for (int i = 0; i < 3 * 2; i++) {
        struct plan plan = {*policies[i % 3],
                            i < 3 ? (struct split){PARALLEL, 1} : (struct split){STREAM_K, 4}};
        plan.policy.block.tile.m = plan.policy.block.tile.n = plan.policy.block.warp.tile.n = 64;
        plan.policy.block.warp.in = i % 2 ? E5M2 : E4M3;
        plan.policy.epilogue.out = F32, plan.policy.cluster = 1;
        struct problem q =
            make_problem(plan.policy, (struct shape){67, 131, 390}, NEAR_ONE, (uint64_t)i);
        q.alpha.bits = bits_of(F32, 0.7), q.beta.bits = bits_of(F32, -1.3);
        expect_twins_bits(plan, q, (uint64_t)i);
        free_problem(q);
    }
}

Test(cpu, a_sum_that_underflows_to_minus_zero_keeps_its_sign_only_if_no_zeros_follow)
{
    const struct policy *policies[] = {&simt_f32, &simt_f32_k2_cr, &simt_f64_cc, &cpu_f32};
    for (int i = 0; i < 4 * 3; i++) {
        struct policy p = *policies[i % 4];
        int k = i / 4 == 0   ? p.block.tile.k
                : i / 4 == 1 ? p.block.tile.k - 1
                             : p.block.tile.k + p.block.tile.k / 2;
        struct problem q = make_problem(p, (struct shape){1, 1, k}, MINUS_ZEROS, 0);
        digest_of(unsplit(p), q);
        cr_expect_eq(matrix_get(q.d, at(0, 0)),
                     bits_of(p.epilogue.out, k == p.block.tile.k ? -0.0 : 0.0), "%s, k = %d",
                     p.name, k);
        if (!is_cpu_policy(p))
            expect_twins_bits(unsplit(p), q, 0);
        free_problem(q);
    }
}

Test(cpu, cpu_f32_and_its_variations_give_simt_f32s_bits_on_any_number_of_threads)
{
    const struct variation variations[] = {{0},
                                           {.tile = "96x128x8"},
                                           {.tile = "48x1024x1000", .warp = "24x64x1000"},
                                           {.stages = "3", .with = "pad_a=12,pad_b=0"}};
    struct shape s = {cpu_f32.block.tile.m + 7, cpu_f32.block.tile.n + 21,
                      cpu_f32.block.tile.k + 5};
    for (int i = 0; i < 4; i++) {
        struct error error;
        struct policy cpu = cpu_f32, gpu = simt_f32;
        cpu.block.warp.layout_a = gpu.block.warp.layout_a = i % 2;
        cpu.block.warp.layout_b = gpu.block.warp.layout_b = i / 2;
        cr_assert(vary_any_policy(&cpu, variations[i], &error), "%s", error.message);
        struct problem q = make_problem(cpu, s, NEAR_ONE, 1);
        q.alpha.bits = bits_of(F32, 0.7), q.beta.bits = bits_of(F32, -1.3);
        omp_set_num_threads(1);
        uint64_t expected = digest_of(unsplit(gpu), q);
        memset(q.d.data, poison_byte(F32), (size_t)(s.m * q.d.ld) * sizeof(float));
        omp_set_num_threads(2 + i);
        cr_expect_eq(digest_of(unsplit(cpu), q), expected, "variation %d", i);
        free_problem(q);
    }
}

Test(cpu, cpu_f32_refuses_what_it_cannot_compute)
{
    const char *cases[][2] = {{"op=mma", "shaped for a CPU"},    {"warp=48x128x100", "divide"},
                              {"warp=3x128x256", "multiple of"}, {"acc=s32", "SIMT sums"},
                              {"compute=f64", "compute type"},   {"tile=0x1x1", "each side"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct error error;
        struct policy p = cpu_f32;
        cr_assert_not(vary_any_policy(&p, (struct variation){.with = cases[i][0]}, &error));
        expect_text(error.message, cases[i][1]);
    }
}

static long peak_kibibytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* Each problem has a matrix of 32 MiB. All three use the same memory, which is touched first. */
Test(cpu, extra_memory_is_bounded_by_the_blocks_even_if_k_is_split)
{
    static char large[32 << 20], small[2][32 << 10];
    const struct shape shapes[] = {{4096, 2048, 1}, {1024, 1, 8192}, {1, 1024, 8192}};
    memset(large, 0, sizeof large);
    omp_set_num_threads(2);
    long before = peak_kibibytes();
    for (int i = 0; i < 3; i++) {
        struct shape s = shapes[i];
        struct problem q = {
            .a = dense_matrix(i == 1 ? large : small[0], F32, ROW_MAJOR, s.m, s.k),
            .b = dense_matrix(i == 2 ? large : small[i == 0], F32, ROW_MAJOR, s.k, s.n),
            .d = dense_matrix(i == 0 ? large : small[1], F32, ROW_MAJOR, s.m, s.n),
            .alpha = {bits_of(F32, 1), NULL}};
        q.c = q.d;
        digest_of((struct plan){cpu_f32, {PARALLEL, 4}}, q);
    }
    cr_expect_lt(peak_kibibytes() - before, 16 * 1024);
}
