/**
 * @file
 * The stand-ins' calls. The programs in tests/run/ do the checking, through NVIDIA's own headers,
 * so that they also hold the stand-ins' numbers and struct layouts to the real ones.
 */
#include "run/command.h"

#include <criterion/criterion.h>

TestSuite(runtime, .init = require_nvcc, .fini = remove_scratch, .timeout = 300);

static const char *passes(const char *arguments)
{
    struct result result = shell("tiletwin run %s", arguments);
    expect_status(result, 0);
    cr_expect_str_eq(result.out, "some passed, 0 failed\n");
    return result.err;
}

Test(runtime, memory_copies_symbols_and_host_threads)
{
    cr_expect_str_empty(passes("tests/run/memory.cu"));
}

/* With this flag the headers rename many calls, so it tries the library's aliases too. */
Test(runtime, device_occupancy_streams_events_and_errors)
{
    const char *said = passes("tests/run/device.cu --default-stream per-thread");
    cr_expect(occurrences(said, "\n") == 1, "it should say one thing, once:\n%s", said);
    expect_text(said, "not GPU times");
}

Test(runtime, many_launches_take_no_more_memory_and_share_one_profile)
{
    struct result result = shell("tiletwin run --json \"$SCRATCH/j\" tests/run/many_launches.cu "
                                 "--default-stream per-thread && grep -c '\"symbol\"' "
                                 "\"$SCRATCH/j\" && grep more_launches \"$SCRATCH/j\"");
    expect_status(result, 0);
    expect_text(result.out, "counted 24000, grew by 0 MB\n10001\n");
    expect_text(result.out, "\"more_launches\": 21999,");
    expect_text(result.out, "\"global_requests\": 44000,");
}

Test(runtime, arrays_textures_and_surfaces)
{
    const char *path = "tests/run/textures.cu";
    cr_expect_str_empty(passes(path));
    struct result result = shell("tiletwin run %s -- mistakes", path);
    expect_status(result, 99);
    expect_text(result.err,
                text_of(":%d: error: uninitialized", marked_line(path, "unwritten texel")));
    expect_text(result.err, "uses a handle that is not a live texture object's");
    expect_text(result.err, text_of(":%d: error: out-of-bounds: thread 0 of block 0 reaches beyond",
                                    marked_line(path, "surface store")));
}

Test(runtime, a_kernel_allocates_and_launches)
{
    const char *path = "tests/run/device_runtime.cu";
    cr_expect_str_empty(passes(text_of("%s -rdc=true", path)));
    struct result result = shell("tiletwin run %s -rdc=true -- mistakes", path);
    expect_status(result, 99);
    const char *expected[][2] = {{"overrun", "out-of-bounds"},     {"stale", "out-of-bounds"},
                                 {"second free", "out-of-bounds"}, {"unwritten", "uninitialized"},
                                 {"too late", "launch"},           {"race in child", "race"}};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        expect_text(result.err,
                    text_of(":%d: error: %s", marked_line(path, expected[i][0]), expected[i][1]));
    expect_text(result.err, "cannot be launched: blockDim.x is 2048");
    result = shell("tiletwin estimate %s -rdc=true", path);
    expect_status(result, 125);
    expect_text(result.err, "whose time cannot be estimated");
}

Test(runtime, cublas_in_every_type_and_layout)
{
    cr_expect_str_empty(passes("tests/run/cublas.cu -lcublas"));
}

/* The -I puts our header before the toolkit's, which the test above uses if there is one. */
Test(runtime, cublas_cites_the_call_whose_matrix_is_too_small)
{
    const char *path = "tests/run/cublas.cu";
    struct result result = shell("tiletwin run %s -I\"$BUILD/lib/tiletwin\" -- short", path);
    expect_status(result, 99);
    expect_text(result.err, text_of("%s:%d: error: out-of-bounds: cuBLAS's matrix A takes 64 bytes",
                                    path, marked_line(path, "short A")));
    expect_text(result.err, "launch: cuBLAS refuses the call: ldc is 4, but must be at least 8");
    expect_text(result.out, "invalid value");
}

Test(runtime, the_library_exports_only_its_public_names)
{
    struct result result = shell("nm -D --defined-only -j \"$BUILD/lib/libtiletwin_emu.so\"");
    expect_text(result.out, "\ncudaMalloc\n");
    result = shell("nm -D --defined-only -j \"$BUILD/lib/libtiletwin_emu.so\" | "
                   "grep -Ev '^(cuda|cu[A-Z]|__cuda|tiletwin_emu_|__wrap_)'");
    /* These stand before the C library's, to let system calls into guarded pages. */
    cr_expect_str_eq(result.out, "fread\nfwrite\npread\npwrite\nread\nrecv\nsend\nwrite\nwritev\n");
}

/* This is how the layers' checks use it: no exit status can speak for them. */
Test(runtime, without_the_command_a_race_is_a_sticky_error)
{
    struct result result =
        shell("\"$NVCC\" -gencode arch=compute_90,code=compute_90 -no-compress -lineinfo -cudart "
              "none tests/run/races.cu -L\"$BUILD/lib\" -ltiletwin_emu -o \"$SCRATCH/races\" && "
              "LD_LIBRARY_PATH=\"$BUILD/lib\" \"$SCRATCH/races\" no_closing_barrier "
              "no_opening_barrier");
    expect_status(result, 0);
    /* Both races are between the same two lines, and the reset lets the second be reported. */
    cr_expect(occurrences(result.err, "error: race: ") == 2, "%s", result.err);
    cr_expect(occurrences(result.err, "then cudaErrorLaunchFailure\n") == 2, "%s", result.err);
    cr_expect(occurrences(result.err, ", fixed\nright\n") == 2, "%s", result.err);
}
