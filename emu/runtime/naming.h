/**
 * @file
 * What the user calls an allocation, so that findings can too. Hold the runtime's lock.
 */
#pragma once

/** "d_a", if the current call stands on a line like `cudaMalloc(&d_a, n)`; or else NULL. */
const char *name_in_call(void);
