/**
 * @file
 * The stand-ins give an H100's answers to the calls of tests/run/answers.cu and driver_answers.cpp,
 * but for those that are listed here.
 */
#include "../os/files.h"
#include "run/command.h"

#include <criterion/criterion.h>
#include <fnmatch.h>

TestSuite(answers, .init = require_nvcc, .fini = remove_scratch, .timeout = 300);

/** Answers that differ: a pattern for their names, and why. */
static const struct difference {
    const char *names, *reason;
} DIFFERENCES[] = {
    {"prop.totalGlobalMem", "what the driver leaves varies, so the model rounds it down"},
    {"approx(*", "the manual bounds these instructions' errors, and leaves their bits open"},
    {"sticky.*AfterReset", "the manual has a reset clear the error; that machine's did not"},
    /* Capabilities that the stand-ins lack, and so deny. */
    {"prop.hostRegisterReadOnlySupported", "registered memory cannot be made read-only"},
    {"attr.113", "the same"},
    {"prop.unifiedFunctionPointers", "a device function has no address on the host"},
    {"attr.129", "the same"},
    {"attr.96", "cooperative launches on several devices"},
    {"attr.10[23]", "virtual memory management, and its sharing by file descriptor"},
    {"attr.107", "compressible memory"},
    {"attr.11[0678]", "GPUDirect RDMA"},
    {"attr.112", "sparse arrays"},
    {"attr.121", "arrays that are mapped later"},
    {"attr.114", "external semaphores"},
    {"attr.119", "sharing a pool with another process"},
    {"attr.12[23]", "a stream's waits on values in memory"},
    {"attr.124", "sharing memory as a dma-buf"},
    {"attr.125", "sharing an event with another process"},
    {"attr.128", "fabric handles"},
    {"attr.14[1245]", "pools and virtual memory management on the host"},
    /* The driver's. */
    {"cuGetProcAddress(\"cuLibraryLoadData\"*", "the stand-in has no list of when each call came"},
    {"launch_packed(12)", "the driver launches with a part of an argument, which is a mistake"},
};

enum { DIFFERENCE_COUNT = sizeof DIFFERENCES / sizeof *DIFFERENCES };

static int difference_for(const char *line)
{
    const char *name = text_of("%.*s", (int)strcspn(line, ":"), line);
    for (int i = 0; i < DIFFERENCE_COUNT; i++)
        if (fnmatch(DIFFERENCES[i].names, name, 0) == 0)
            return i;
    return -1;
}

static void expect_recording(const char *arguments, const char *path)
{
    if (is_cuda_12())
        cr_skip_test("the answers were recorded with CUDA 13");
    struct result result = shell("tiletwin run %s", arguments);
    expect_status(result, 99); /* many of the calls are mistakes */
    char *recording = read_file(path, NULL, NULL), *theirs = recording;
    char *printed = strdup(result.out), *ours = printed;
    cr_assert(recording && printed);
    cr_assert_eq(occurrences(ours, "\n"), occurrences(theirs, "\n"), "%s", result.err);
    while (theirs) {
        const char *expected = strsep(&theirs, "\n"), *found = strsep(&ours, "\n");
        int listed = difference_for(expected);
        if (listed < 0)
            cr_expect_str_eq(found, expected, "'%s', where an H100 has '%s'", found, expected);
        else
            cr_expect(strcmp(found, expected) != 0 && difference_for(found) == listed,
                      "'%s' is listed as differing (%s), but is '%s'", expected,
                      DIFFERENCES[listed].reason, found);
    }
    free(recording);
    free(printed);
}

Test(answers, of_the_runtime_and_cublas_are_an_h100s_but_for_those_listed)
{
    expect_recording("tests/run/answers.cu -lcublas", "tests/data/answers.recording");
}

Test(answers, of_the_driver_are_too)
{
    expect_recording("tests/run/driver_answers.cpp -lcuda", "tests/data/driver_answers.recording");
}
