/**
 * @file
 * Small products. At 32 x 32 x 32 the multiply-adds take a thousand cycles, and blocks, panels and
 * passes would take as many again. So these go straight from the matrices to D.
 */
#pragma once
#include "block.h"

/**
 * Computes D on this thread, if the product is small and of a kind that needs no panels. Otherwise
 * it returns false, having written nothing. It does not use `b->block`.
 */
bool multiply_directly(const struct blocking *b);
