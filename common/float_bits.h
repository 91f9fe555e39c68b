/**
 * @file
 * The host's floats as their bits, for the code that takes number formats apart.
 */
#pragma once
#include <stdint.h>

/** An f32, either way. */
union f32_bits {
    uint32_t bits;
    float value;
};

/** An f64, either way. */
union f64_bits {
    uint64_t bits;
    double value;
};

/** 2 to a power that a normal double can hold; ldexp() takes ten times as long. */
static inline double power_of_two(int exponent)
{
    return (union f64_bits){.bits = (uint64_t)(exponent + 1023) << 52}.value;
}
