/**
 * @file
 * The public call on the twin, and its GPU path on the emulator.
 */
#include "cases.h"

#include "../../common/gpu_models.h"
#include "../../host/check/program.h"
#include "../../host/emulator.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>

static void run_cases(const struct library_case *cases)
{
    for (const struct library_case *c = cases; c->name; c++) {
        if (used_device() && c->too_large_to_emulate)
            continue;
        fprintf(stderr, "%s, %s\n", c->name, used_device() ? "emulated" : "twin");
        c->run();
        free_views();
    }
}

Test(twin, known_faults) { run_cases(known_cases); }
Test(twin, usage) { run_cases(usage_cases); }
Test(twin, random_calls) { check_random_calls(0, 114, 2); }

static struct device emulator, watched;

static void use_emulator(void)
{
    if (!have_nvcc())
        cr_skip_test("there is no nvcc");
    cache_in_build_folder();
    watched = emulator = emulator_device(300);
    use_device(&watched);
}

TestSuite(emulated, .init = use_emulator);
Test(emulated, known_faults) { run_cases(known_cases); }
Test(emulated, usage) { run_cases(usage_cases); }
Test(emulated, random_calls) { check_random_calls(0, 6, 4); }

static int launches, allocations;
static void *the_stream = &the_stream;

static bool count_launch(const struct device *device, void *kernel, struct launch launch,
                         struct error *error)
{
    cr_expect_eq(device->stream, the_stream);
    launches++;
    return emulator.launch(device, kernel, launch, error);
}

static bool count_allocation(const struct device *device, char **memory, size_t bytes,
                             struct error *error)
{
    cr_expect_eq(device->stream, the_stream);
    allocations++;
    return emulator.allocate(device, memory, bytes, error);
}

static void count_release(const struct device *device, char *memory)
{
    allocations--;
    emulator.release(device, memory);
}

Test(emulated, all_work_goes_on_the_callers_stream_and_an_empty_result_has_none)
{
    struct tt_call call = on_device(ones_call(TT_F16, 3, 5, 7));
    call.policy = "mma_f16", call.stream = the_stream;
    watched.launch = count_launch, watched.allocate = count_allocation;
    watched.release = count_release;
    cr_assert_eq(tt_gemm(&call), TT_OK, "%s", tt_message());
    cr_expect_eq(launches, 3, "A and B are packed together, multiplied, and D is unpacked");
    cr_expect_eq(allocations, 0, "the workspace is freed");
    call.a.rows = call.d.rows = 0;
    cr_expect(tt_gemm(&call) == TT_OK && launches == 3);
}

static enum failure refused_as = OUT_OF_MEMORY;
static const char *refused_with = "no room";

static bool refuse_memory(const struct device *device, char **memory, size_t bytes,
                          struct error *error)
{
    (void)device, (void)memory, (void)bytes;
    return fail_as(error, refused_as, "%s", refused_with);
}

Test(emulated, a_batch_that_lacks_memory_for_its_second_member_writes_nothing)
{
    struct tt_call call = ones_call(TT_F16, 8, 8, 8);
    call.policy = "mma_f16", call.batch = 2;
    call.d.batch_stride = 65; /* the second D is not aligned, so both are repacked */
    call.d = new_view(call.d, 2, false);
    struct tt_call moved = on_device(call);
    watched.allocate = refuse_memory;
    require_refusal(tt_gemm(&moved), TT_OUT_OF_MEMORY, "needs a workspace of 2048 bytes");
    download(call.d, NULL);
    require_untouched(call.d);
    moved.batch = 1;
    cr_expect_eq(tt_gemm(&moved), TT_OK, "%s", tt_message());
}

Test(emulated, a_failure_s_code_gives_the_status_whatever_its_words)
{
    struct tt_call call = ones_call(TT_F32, 8, 8, 64);
    call.slices = 2;
    struct tt_call moved = on_device(call);
    watched.allocate = refuse_memory;
    require_refusal(tt_gemm(&moved), TT_OUT_OF_MEMORY, "no room");
    refused_as = OTHER_FAILURE, refused_with = "cannot read /out of memory/x";
    require_refusal(tt_gemm(&moved), TT_GPU_FAILED, "out of memory");
}

Test(emulated, a_policy_that_the_device_cannot_run_is_refused)
{
    struct tt_call call = ones_call(TT_F16, 8, 8, 8);
    call.policy = "mma_f16_fast";
    watched.shared_limit = 99 * 1024;
    require_refusal(run_call(call), TT_UNSUPPORTED, "bytes of shared memory");
    call = ones_call(TT_F32, 8, 8, 8);
    call.policy = "cpu_f32";
    require_refusal(run_call(call), TT_UNSUPPORTED, "only its twin can run");
    require_untouched(call.d);
}

Test(emulated, a_t4_multiplies_f64_and_s8)
{
    enum { M = 19, N = 21, K = 70 };
    use_gpu(find_gpu_model("t4"));
    watched = emulator_device(300);
    for (int s8 = 0; s8 < 2; s8++) {
        struct tt_call call = ones_call(s8 ? TT_S8 : TT_F64, M, N, K);
        call.b.layout = TT_COLUMN_MAJOR, call.b.ld = K;
        call.d = new_matrix(s8 ? TT_S32 : TT_F64, M, N, NAN);
        call.slices = 1; /* a kernel less to compile */
        double expected[M][N] = {0};
        for (int i = 0; i < M * N * K; i++) {
            int row = i / K / N, column = i / K % N, k = i % K;
            int a = (row * 7 + k * 3) % 101 - 50, b = (column * 11 + k * 5) % 103 - 51;
            set_at(call.a, row, k, a), set_at(call.b, k, column, b);
            expected[row][column] += a * b;
        }
        run(call);
        for (int i = 0; i < M * N; i++)
            require_at(call.d, i / N, i % N, expected[i / N][i % N]);
        if (s8) /* only ptxas knows which shapes of mma.sync a card has */
            cr_expect_eq(tt_compile(&call, 75), TT_OK, "ptxas refuses it: %s", tt_message());
    }
}
