/**
 * @file
 * cpu/ gives the twins' bits. gemm_heavy_test.c tries more seeds.
 */
#include "../../06_hopper/hopper_policies.h"
#include "../../common/host_matrix.h"
#include "../../host/diff.h"
#include "../../policies/policies.h"
#include "../../tests/support/expect.h"
#include "trial.h"

#include <omp.h>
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
