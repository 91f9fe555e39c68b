/**
 * @file
 * The suites' program, with the emulator and its stand-in for cuBLAS in place of a GPU.
 */
#include "../../../host/toolkit.h"
#include "../../../tests/run/command.h"

#include <criterion/criterion.h>

TestSuite(suites, .init = require_nvcc, .fini = remove_scratch, .timeout = 600);

/** Sums in f16 are the wrong answer here: the check allows only for what f32 would lose. */
Test(suites, a_wrong_or_refused_job_has_its_row_and_the_rest_go_on)
{
    struct result r =
        shell("cd \"$SCRATCH\" && printf 'f16 f32 rc %%s\\n' '8x8x512 POLICY=mma_f16,acc=f16' "
              "'8x8x512 POLICY=none' '8x8x512 POLICY=mma_f16' "
              "'8x8x64 POLICY=mma_f16 BATCH=2 TIMING=isolated' >jobs && "
              "TILETWIN_CACHE=\"$PWD/cache\" NVCC_APPEND_FLAGS=-lineinfo "
              "tiletwin run \"$BUILD/check/suites\" -- run JOBS=jobs L2=1 ROUNDS=1 REST=0");
    expect_status(r, 1);
    cr_expect_eq(occurrences(r.out, ",ok,"), 2, "%s", r.out);
    expect_text(r.out, "\"mma_f16,acc=f16\",parallel,1,,,,,,,,\"wrong: ");
    expect_text(r.out, "failed: there is no policy 'none'");
    expect_text(r.out, "emulated");
    expect_text(r.err, "2 jobs were wrong or failed");
}

Test(suites, without_a_gpu_they_say_so)
{
    struct result r =
        shell("CUDA_VISIBLE_DEVICES= make -s BUILD=%s bench PART=squares ${SETUP_FLAGS:+OFFLINE=1}",
              build_folder());
    expect_status(r, 2);
    expect_text(r.err, "these suites need a GPU");
}
