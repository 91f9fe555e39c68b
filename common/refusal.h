/**
 * @file
 * Why a policy cannot be built. It is plain data, so that the same function can feed a static
 * assertion in a kernel and a message to the learner.
 */
#pragma once
#include "qualifiers.h"

/** A printf format over up to three numbers; `why` is null if nothing is wrong. */
struct refusal {
    const char *why;
    int x, y, z;
};

/** A refusal. Numbers that the text does not use are ignored. */
TT_MAP struct refusal refuse(const char *why, int x, int y, int z)
{
    struct refusal r = {why, x, y, z};
    return r;
}

/** No refusal. */
TT_MAP struct refusal accept_policy(void) { return refuse(NULL, 0, 0, 0); }
