/**
 * @file
 * The errors that the PTX manual allows the approximate instructions.
 */
#pragma once
#include "subjects.h"

/**
 * Whether the emulator's result for a case is near enough to the H100's. The emulator rounds the
 * exact value, so the two may be the manual's bound apart, plus that rounding.
 */
bool within_bound(const struct subject *s, int number, uint64_t emulated, uint64_t recorded);
