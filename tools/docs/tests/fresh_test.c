/**
 * @file
 * No page of this repository has a stale excerpt or figure.
 */
#include "project.h"

#include <criterion/criterion.h>

Test(pages, show_the_source_and_the_pictures_as_they_are)
{
    cr_expect_eq(run("pages check"), 0, "%s", printed);
}
