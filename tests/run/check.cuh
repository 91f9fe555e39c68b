/**
 * @file
 * Assertions for the programs that test the stand-ins from inside, through CUDA's own headers.
 */
#pragma once
#include <atomic>
#include <cstdio>

static std::atomic<int> checks_passed, checks_failed;

/** Counts a check, and prints it if it failed. */
inline void count_check(bool passed, const char *text, int line)
{
    (passed ? checks_passed : checks_failed)++;
    if (!passed)
        printf("line %d failed: %s\n", line, text);
}

/** Checks a condition. */
#define CHECK(...) count_check(__VA_ARGS__, #__VA_ARGS__, __LINE__)

/** Checks that a call returns 0, which is success both to the runtime and to cuBLAS. */
#define WORKS(...) count_check((__VA_ARGS__) == 0, #__VA_ARGS__, __LINE__)

/** Prints the totals, and returns main()'s status. */
inline int report_checks()
{
    printf("%s, %d failed\n", checks_passed ? "some passed" : "none passed", checks_failed.load());
    return checks_failed != 0;
}
