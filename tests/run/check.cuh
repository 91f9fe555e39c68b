/**
 * @file
 * Assertions for the programs that test the stand-ins from inside, through CUDA's own headers.
 */
#pragma once
#include "stand_in.h"

#include <atomic>
#include <cstdio>
#include <string>

static std::atomic<int> checks_passed, checks_failed;

/** The values that this thread has noted since its last check. */
static thread_local std::string notes;

/** Returns a value, and keeps it to be printed if the next check fails. */
template <class T> T noted(T value)
{
    char text[32];
    snprintf(text, sizeof text, " %.9g", (double)value);
    notes += text;
    return value;
}

/** Counts a check, and prints it if it failed. */
inline bool count_check(bool passed, const char *text, int line)
{
    (passed ? checks_passed : checks_failed)++;
    if (!passed) {
        printf("line %d failed: %s%s%s\n", line, text, notes.empty() ? "" : "; saw", notes.c_str());
        fflush(stdout); /* a crash may follow */
    }
    notes.clear();
    return passed;
}

/** Checks a condition. */
#define CHECK(...) count_check(__VA_ARGS__, #__VA_ARGS__, __LINE__)

/** Checks that a call returns 0, which is success to the runtime, the driver and cuBLAS alike. */
#define WORKS(...) count_check(noted(__VA_ARGS__) == 0, #__VA_ARGS__, __LINE__)

/** Prints the totals, and returns main()'s status. */
inline int report_checks()
{
    printf("%s, %d failed\n", checks_passed ? "some passed" : "none passed", checks_failed.load());
    return checks_failed != 0;
}
