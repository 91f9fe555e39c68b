/**
 * @file
 * Every command that a page of this repository marks as needing a GPU prints what it says.
 */
#include "project.h"

#include <criterion/criterion.h>
#include <stdio.h>

Test(pages, quote_what_their_gpu_commands_print)
{
    int status = run("pages run-gpu");
    fputs(printed, stderr); /* it is longer than an assertion's message may be */
    cr_expect_eq(status, 0, "to try one page: make check-docs PAGE=its/path.md DEVICE=gpu");
}
