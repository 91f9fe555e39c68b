/**
 * @file
 * Hopper's instructions through the command, against what an H100 printed for the same program.
 */
#include "run/command.h"

#include <criterion/criterion.h>

TestSuite(run_hopper, .init = require_nvcc, .fini = remove_scratch, .timeout = 300);

Test(run_hopper, every_form_of_wgmma_and_of_copy_gives_the_cards_bits)
{
    struct result result = shell("tiletwin run tests/run/hopper.cu -arch=sm_90a -lcuda");
    expect_status(result, 0);
    struct result card = shell("cat tests/data/hopper.recording");
    cr_expect_eq(occurrences(card.out, "\n"), 100);
    cr_expect_str_eq(result.out, card.out, "it printed:\n%s", result.out);
    cr_expect(occurrences(result.err, ": warning: ") == 1, "it said:\n%s", result.err);
    expect_text(result.err, "writes 10 bytes past the end of its tensor's row");
}
