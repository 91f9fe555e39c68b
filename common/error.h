/**
 * @file
 * How host code reports a failure: it returns false and leaves a sentence. It never prints.
 */
#pragma once
#include "refusal.h"

/** What went wrong, and the mend. */
struct error {
    char message[2048];
};

/** Sets the message and returns false, so that `return fail(...)` does both. */
bool fail(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/** Adds to the message, as far as there is room, and returns false. */
bool fail_more(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/** True if nothing was refused. Otherwise the message is the refusal. */
bool accepted(struct refusal refusal, struct error *error);
