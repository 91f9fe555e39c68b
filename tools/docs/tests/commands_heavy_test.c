/**
 * @file
 * Every command that a page of this repository quotes, and that needs no GPU, prints what it says.
 */
#include "project.h"

#include <criterion/criterion.h>
#include <stdio.h>

Test(pages, quote_what_their_commands_print)
{
    int status = run("pages run");
    fputs(printed, stderr); /* it is longer than an assertion's message may be */
    cr_expect_eq(status, 0, "to try one page: make check-docs PAGE=its/path.md");
}
