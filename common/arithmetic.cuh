/**
 * @file
 * Scalar arithmetic on the GPU, on elements given as bits. formats.h has the same for the CPU.
 *
 * Each operation names its rounding. Written as a * b + c, it would be the compiler's choice
 * whether to round once or twice, and no twin could know which.
 */
#pragma once
#include "types.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

/** These bits as an f32. */
TT_DEVICE float as_f32(uint64_t bits) { return __uint_as_float((uint32_t)bits); }
/** These bits as an f64. */
TT_DEVICE double as_f64(uint64_t bits) { return __longlong_as_double((long long)bits); }
/** These bits as an f16. */
TT_DEVICE __half as_f16(uint64_t bits) { return __ushort_as_half((uint16_t)bits); }
/** The bits of an f64. */
TT_DEVICE uint64_t f64_bits(double x) { return (uint64_t)__double_as_longlong(x); }

/** Two f16 multiply-adds in one instruction: one in the words' low halves, one in the high. */
TT_DEVICE uint32_t half2_multiply_add(uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t d;
    asm("fma.rn.f16x2 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c));
    return d;
}

/** Two f16 multiplies in one instruction. */
TT_DEVICE uint32_t half2_multiply(uint32_t a, uint32_t b)
{
    uint32_t d;
    asm("mul.rn.f16x2 %0, %1, %2;" : "=r"(d) : "r"(a), "r"(b));
    return d;
}

/** Two halves in one word. */
TT_DEVICE uint32_t half2_of(uint64_t low, uint64_t high) { return (uint32_t)(low | high << 16); }

/** The f32 nearest to an element. */
TT_DEVICE float to_f32(enum type from, uint64_t bits)
{
    switch (from) {
    case F64: return __double2float_rn(as_f64(bits));
    case F16: return __half2float(as_f16(bits));
    case BF16: return as_f32(bits << 16);
    case S8: return (int8_t)bits;
    case U8: return (uint8_t)bits;
    case S32: return __int2float_rn((int32_t)bits);
    default: return as_f32(bits);
    }
}

/** An element in another type, rounded to nearest. A value bound for a byte must fit in one. */
TT_DEVICE uint64_t convert(enum type to, enum type from, uint64_t bits)
{
    if (to == from)
        return bits;
    /* An f32 cannot carry an s32, so these do not pass through one. */
    if (from == S32 && to == F64)
        return f64_bits((int32_t)bits);
    if (from == F64 && to == S32)
        return (uint32_t)__double2int_rn(as_f64(bits));

    float x = to_f32(from, bits);
    switch (to) {
    case F64: return f64_bits(x);
    case F16: return __half_as_ushort(__float2half_rn(x));
    case BF16: return __bfloat16_as_ushort(__float2bfloat16_rn(x));
    case S8:
    case U8: return (uint8_t)__float2int_rn(x);
    case S32: return (uint32_t)__float2int_rn(x);
    default: return __float_as_uint(x);
    }
}

/** a * b + c, rounded once, in f32, f64 or f16. */
TT_DEVICE uint64_t multiply_add(enum type t, uint64_t a, uint64_t b, uint64_t c)
{
    switch (t) {
    case F64: return f64_bits(fma(as_f64(a), as_f64(b), as_f64(c)));
    case F16: return __half_as_ushort(__hfma(as_f16(a), as_f16(b), as_f16(c)));
    default: return __float_as_uint(fmaf(as_f32(a), as_f32(b), as_f32(c)));
    }
}

/** a * b, in f32, f64 or f16. */
TT_DEVICE uint64_t multiply(enum type t, uint64_t a, uint64_t b)
{
    switch (t) {
    case F64: return f64_bits(__dmul_rn(as_f64(a), as_f64(b)));
    case F16: return __half_as_ushort(__hmul_rn(as_f16(a), as_f16(b)));
    default: return __float_as_uint(__fmul_rn(as_f32(a), as_f32(b)));
    }
}

/** a + b, in f32, f64, f16 or s32. */
TT_DEVICE uint64_t add(enum type t, uint64_t a, uint64_t b)
{
    switch (t) {
    case S32: return (uint32_t)(a + b);
    case F64: return f64_bits(__dadd_rn(as_f64(a), as_f64(b)));
    case F16: return __half_as_ushort(__hadd_rn(as_f16(a), as_f16(b)));
    default: return __float_as_uint(__fadd_rn(as_f32(a), as_f32(b)));
    }
}

/** The greater of a and b, in f32, f64 or f16. A NaN loses to any number. */
TT_DEVICE uint64_t maximum(enum type t, uint64_t a, uint64_t b)
{
    if (t == F64)
        return f64_bits(fmax(as_f64(a), as_f64(b)));
    return convert(t, F32, __float_as_uint(fmaxf(to_f32(t, a), to_f32(t, b))));
}

/** The nearest value to x from `low` to `high`, in f32 or f64. */
TT_DEVICE uint64_t clamp(enum type t, uint64_t x, double low, double high)
{
    if (t == F64)
        return f64_bits(fmin(fmax(as_f64(x), low), high));
    return __float_as_uint(fminf(fmaxf(as_f32(x), (float)low), (float)high));
}

/** Whether an f32, f64 or f16 is zero, of either sign. */
TT_DEVICE bool is_zero(enum type t, uint64_t x)
{
    return t == F64 ? as_f64(x) == 0 : to_f32(t, x) == 0;
}
