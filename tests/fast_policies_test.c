/**
 * @file
 * What the fast policies' speed rests on, as far as it can be seen without a GPU.
 */
#include "../emu/emu.h"
#include "../lib/choice.h"
#include "run/command.h"
#include "support/known_answer.h"

#include <criterion/criterion.h>
#include <string.h>

static const char *const names[] = {"simt_f32_fast",  "simt_f32_tall", "wmma_f16_fast",
                                    "mma_f16_fast",   "mma_bf16_fast", "mma_f64",
                                    "hopper_f16_fast"};

TestSuite(fast_policies, .init = require_nvcc, .fini = remove_scratch);

static struct policy named(const char *name)
{
    struct policy p;
    struct error error;
    cr_assert(find_any_policy(name, &p, &error), "%s", error.message);
    return p;
}

Test(fast_policies, none_spills_a_register)
{
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        struct kernel_file file = plan_kind((struct plan){named(names[i]), {PARALLEL, 1}})->file;
        struct result r = shell(
            "\"$NVCC\" -std=c++17 -cubin -arch=sm_90%s -Xptxas -v -DPOLICY=%s %s -o \"$SCRATCH/k\"",
            file.hopper ? "a" : "", names[i], file.source);
        expect_status(r, 0);
        cr_expect(strstr(r.err, " 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads"),
                  "%s: %s", names[i], r.err);
        cr_expect_null(strstr(r.err, "serialized"), "%s", r.err);
    }
}

/** The wavefronts that one more K tile adds to a block, above their ideal. */
static int64_t conflicts_in_a_tile(struct policy p)
{
    struct variant v =
        policy_variant(p.load_path == NO_LOAD_PATH ? &gemm_driver : &hopper_driver, p);
    struct program program = test_program(&v);
    struct emu_counts totals[2];
    emu_configure(&(struct emu_options){.profile = true, .no_check = true});
    for (int i = 0; i < 2; i++) {
        struct test_case c = {.shape = {p.block.tile.m, p.block.tile.n, (i + 1) * p.block.tile.k},
                              .alpha = 1};
        struct trial t;
        struct error error;
        emu_forget();
        cr_assert(trial_open(&t, &v, c, &error) && trial_run_kernel(&t, &program, &error));
        totals[i] = emu_profile(0)->total;
        trial_close(&t);
    }
    /* wgmma and the TMA are not counted: the hardware's own swizzle serves them. */
    cr_expect(p.load_path != NO_LOAD_PATH ||
              totals[1].shared_wavefronts > totals[0].shared_wavefronts);
    return (int64_t)(totals[1].shared_wavefronts - totals[1].shared_wavefronts_ideal) -
           (int64_t)(totals[0].shared_wavefronts - totals[0].shared_wavefronts_ideal);
}

Test(fast_policies, no_main_loop_has_a_bank_conflict)
{
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        cr_expect_eq(conflicts_in_a_tile(named(names[i])), 0, "%s", names[i]);
    cr_expect_gt(
        conflicts_in_a_tile(varied_policy("mma_half", (struct variation){.with = "swizzle=0"})), 0);
}
