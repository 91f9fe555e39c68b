/**
 * @file
 * An array that a loop indexes stays in registers only if that loop is unrolled. One that is not
 * gives the same bits, so no check sees it.
 */
#include "../../host/kernel_cache.h"
#include "../../os/process.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

/* This policy has the most loops over registers: A's fragments, and results one word at a time. */
Test(registers, a_swapped_tile_of_f32_needs_no_local_memory)
{
    if (!have_nvcc())
        cr_skip_test("there is no nvcc");
    struct nvcc nvcc;
    struct error error;
    struct kernel_source source = {.file = "06_hopper/kernel.cu",
                                   .capability = 90,
                                   .hopper = true,
                                   .ptx = true,
                                   .flags = LIST("-DPOLICY=hopper_tf32_rr")};
    cr_assert(find_nvcc(&nvcc, &error), "%s", error.message);
    char *ptx = obtain_kernel(&nvcc, source, &error).bytes;
    cr_assert(ptx, "%s", error.message);
    cr_expect(strstr(ptx, "wgmma.mma_async") && !strstr(ptx, ".local"));
    free(ptx);
}
