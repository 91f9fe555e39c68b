/**
 * @file
 * CUDA's math library runs on the emulator, as accurately as on a GPU.
 */
#include "run/command.h"

#include <criterion/criterion.h>

TestSuite(math, .init = require_nvcc, .fini = remove_scratch, .timeout = 300);

Test(math, every_function_is_within_its_bound)
{
    struct result result = shell("tiletwin run tests/run/math.cu");
    expect_status(result, 0);
    cr_expect_str_empty(result.err);
    cr_expect(occurrences(result.out, " functions, 0 wrong\n") == 4, "%s", result.out);
}
