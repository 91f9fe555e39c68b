/**
 * @file
 * How the rig fails a Criterion test.
 */
#include "rig.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void test_failed(const char *why)
{
    if (gettid() == getpid())
        cr_assert_fail("%s", why);
    fprintf(stderr, "%s\n", why); /* Criterion can end a test only from its main thread */
    abort();
}
