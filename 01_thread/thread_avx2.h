/**
 * @file
 * The vector form of one thread's product, for thread_twin.c alone.
 */
#pragma once
#include "thread_twin.h"

/** Does thread_steps_twin(), or returns false, having done nothing, if no vector form fits. */
bool thread_steps_avx2(const struct thread_policy *p, uint32_t *c, const struct fragments *a,
                       const struct fragments *b, int steps);
