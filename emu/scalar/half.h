/**
 * @file
 * f16 without branches, for the fast forms. They compute in a float, which holds a product of two
 * halves exactly, and has enough bits that a sum may be rounded twice.
 */
#pragma once
#include "scalar.h"

/** The low half of a word. Scaling by 2^112 moves the exponent to f32's bias, and normalises. */
INLINED float float_from_half(uint32_t bits)
{
    uint32_t sign = (bits & 0x8000) << 16, magnitude = bits & 0x7fff;
    uint32_t special = -(uint32_t)(magnitude >= 0x7c00) & 0x7f800000;
    return float_from(bits_from(float_from(magnitude << 13) * 0x1p112F) | special | sign);
}

/** The nearest half. */
INLINED uint32_t half_from(float value)
{
    uint32_t bits = bits_from(value), magnitude = bits & 0x7fffffff;
    uint32_t normal = (magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    /* The last place of a float near 0.5 is that of a subnormal half, so the addition rounds. */
    uint32_t subnormal = bits_from(float_from(magnitude) + 0.5F) - bits_from(0.5F);
    uint32_t small = -(uint32_t)(magnitude < 113 << 23), nan = -(uint32_t)(magnitude > 0x7f800000);
    uint32_t rounded = (subnormal & small) | ((normal < 0x7c00 ? normal : 0x7c00) & ~small);
    return rounded | (nan & 0x7fff) | (bits >> 16 & 0x8000 & ~nan);
}

/** half.c: the fast form of fma, add, sub or mul (0 to 3) in f16 or f16x2. */
run_function *fast_half_form(int operation, enum ptx_type type);
