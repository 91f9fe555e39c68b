/**
 * @file
 * The stand-in for cuBLASLt, and the headers that stand in for cuBLAS's. tests/run/cublaslt.cu does
 * the arithmetic's checking.
 */
#include "run/command.h"

#include <criterion/criterion.h>

TestSuite(cublas, .init = require_nvcc, .fini = remove_scratch, .timeout = 300);

#define SOURCE "tests/run/cublaslt.cu"
#define OUR_HEADERS "-I\"$BUILD/lib/tiletwin\""
#define ALL_PASSED "some passed, 0 failed\n"

/** Runs $SCRATCH/program, and returns what it said on standard error. */
static const char *run(const char *options, const char *argument, int status, const char *output)
{
    struct result result = shell("tiletwin run %s \"$SCRATCH/program\" -- %s", options, argument);
    expect_status(result, status);
    if (output)
        cr_expect_str_eq(result.out, output, "%s: %s", argument, result.out);
    return result.err;
}

/* It is built against decoys, which have NVIDIA's names and symbol versions. */
Test(cublas, a_built_program_gets_answers_refusals_and_findings)
{
    struct result result = shell(
        "\"$NVCC\" -c -g " SOURCE " " OUR_HEADERS " -o \"$SCRATCH/p.o\" && cd \"$SCRATCH\" && "
        "for name in cudart cublasLt; do nm -u -j p.o | grep \"^_*${name%%rt}\" | "
        "sed 's/.*/void &(void) { __builtin_trap(); }/' | gcc -x c - -shared -fPIC "
        "-Wl,--default-symver,-soname,lib$name.so.13 -o lib$name.so.13; done && "
        "g++ p.o lib*.so.13 -o program");
    cr_assert(result.status == 0, "%s", result.err);

    cr_expect_str_empty(run("", "", 0, ALL_PASSED));
    expect_text(run("", "descriptors", 99, ALL_PASSED),
                "attribute 1 of a cublasLtMatmulPreference_t has 8 bytes, and not 4");
    expect_text(run("", "refusals", 99, ALL_PASSED),
                "launch: cuBLASLt refuses the call: the workspace does not start on a multiple");

    run("", "answers", 99, shell("cat tests/data/cublaslt.recording").out);

    run("", "types", 0,
        "fp8: status 0, 1 found\na row-major bias: no kernel\ntf32: rounds\n" ALL_PASSED);
    expect_text(run("--gpu t4", "types", 0,
                    "fp8: status 15, 0 found\na row-major bias: served\ntf32: exact\n" ALL_PASSED),
                "note: cuBLASLt has no algorithm for a query: a T4 has no fp8");

    static const char *const mistakes[][2] = {
        {"short_bias", "out-of-bounds: cuBLASLt's bias takes 192 bytes from offset 192"},
        {"unwritten_bias", "uninitialized: cuBLAS takes 192 bytes from"},
        {"race", "race: a cuBLASLt matmul in non-blocking stream"},
        {"host_list", "the array of pointers to cuBLASLt's matrix A is a host pointer"}};
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++)
        expect_text(run("", mistakes[i][0], 99, NULL), mistakes[i][1]);
    expect_text(run("", "block_scales", 125, ""), "does not have cuBLASLt's scale modes");
}

/** Prints each constant and size that our headers define, as the headers in these flags have it. */
static const char *numbers_by(const char *flags)
{
    struct result result = shell(
        "{ echo '#include <cublasLt.h>\n#include <stdio.h>\n"
        "#define SHOW(x) printf(\"%%s %%ld\\\\n\", #x, (long)x);\nint main(void) {' && "
        "cat emu/cublas/include/*_types.h | grep -oE '\\b(CUBLAS[A-Z0-9_]+|cublas[A-Za-z]+_t)\\b' "
        "| "
        "LC_ALL=C sort -u | sed 's/^cublas.*/sizeof(&)/; s/.*/SHOW(&)/' && "
        "for member in workspaceSize state wavesCount; do "
        "echo \"SHOW(offsetof(cublasLtMatmulHeuristicResult_t, $member))\"; done && echo '}'; "
        "} >\"$SCRATCH/n.c\" && eval \"set -- %s\" && "
        "\"$NVCC\" -c \"$1\" \"$SCRATCH/n.c\" -o \"$SCRATCH/n.o\" && "
        "gcc \"$SCRATCH/n.o\" -o \"$SCRATCH/n\" && \"$SCRATCH/n\"",
        flags);
    cr_assert(result.status == 0, "%s", result.err);
    return result.out;
}

/* cuBLAS 13.1 is a large download, so the file keeps its numbers for a machine without it. */
Test(cublas, our_headers_have_nvidias_numbers_and_sizes)
{
    const char *recorded = shell("cat tests/data/cublas_numbers.txt").out;
    cr_expect_str_eq(numbers_by("-Iemu/cublas/include"), recorded);
    struct result version = shell("eval \"set -- $(tools/setup/cublas.sh --offline)\" && "
                                  "grep 'define CUBLAS_VER_M' \"${1#-I}/cublas_api.h\"");
    if (occurrences(version.out, "MAJOR 13\n") && occurrences(version.out, "MINOR 1\n"))
        cr_expect_str_eq(numbers_by("$(tools/setup/cublas.sh --offline)"), recorded);
}

/* Otherwise a source would not compile, or the list of what is lacking would overstate. */
Test(cublas, each_call_is_declared_and_not_listed_as_lacking)
{
    struct result result =
        shell("for name in $(nm -D --defined-only -j \"$BUILD/lib/libtiletwin_cublas.so\"); do "
              "grep -qw $name emu/cublas/include/*.h || echo undeclared $name; "
              "grep -lw $name emu/stand_ins/*.txt; echo $name >&2; done");
    cr_expect_str_empty(result.out);
    expect_text(result.err, "\ncublasLtMatmul\n");
}
