/**
 * @file
 * The driver API, through the command: every form of module.
 */
#include "run/command.h"

#include <criterion/criterion.h>

TestSuite(driver, .init = require_nvcc, .fini = remove_scratch, .timeout = 300);

#define KERNELS "tests/run/driver_kernels.cu"
#define RUN "tiletwin run tests/run/driver.cpp -lcuda -- \"$SCRATCH\""

static void make_modules(void)
{
    struct result result = shell("tests/run/driver_modules.sh \"$SCRATCH\"");
    cr_assert(result.status == 0, "%s", result.err);
}

static void expect_refusal(const char *arguments, int status, const char *message)
{
    struct result result = shell(RUN " %s", arguments);
    expect_status(result, status);
    expect_text(result.err, message);
}

Test(driver, every_form_of_module_runs_and_cites_its_source)
{
    make_modules();
    struct result result = shell(RUN);
    expect_status(result, 0);
    cr_expect_str_eq(result.out, "some passed, 0 failed\n");
    cr_expect_str_empty(result.err);

    const char *line = text_of("driver_kernels.cu:%d: error: out-of-bounds: thread 1 of block 0 "
                               "writes 4 bytes at byte 4, past the end of the 4-byte allocation "
                               "'ints'",
                               marked_line(KERNELS, "overrun"));
    expect_refusal("whole.cubin", 99, line);
    expect_refusal("parts.cubin", 99, line);
    expect_refusal("one.ptx two.ptx", 99, line);
    expect_refusal("bare.cubin", 125, "compile it with -lineinfo");
    expect_refusal("/dev/null", 125, "it is not PTX, a cubin or a fat binary");
    shell("cd \"$SCRATCH\" && head -c 999 whole.cubin >short.cubin && "
          "sed 's/sm_90/sm_100/' whole.ptx >newer.ptx");
    expect_refusal("short.cubin", 125, "not a whole cubin");
    expect_refusal("newer.ptx", 1, "an H100 (sm_90) cannot load PTX for sm_100");
}
