/**
 * @file
 * The bounds, from the notes to each instruction in the PTX manual.
 */
#include "bounds.h"

#include "../../common/formats.h"

#include <math.h>

/** The gap between neighbouring numbers around a value. */
static double ulp(enum type t, double value)
{
    int fraction_bits = t == F64 ? 52 : t == F32 ? 23 : t == F16 ? 10 : 7;
    double least_normal = t == F64 ? 0x1p-1022 : t == F16 ? 0x1p-14 : 0x1p-126;
    return ldexp(1, ilogb(fmax(fabs(value), least_normal)) - fraction_bits);
}

/** The error allowed in a result y, from a first input x. */
static double bound(const struct subject *s, enum type t, double x, double y)
{
    y = fabs(y);
    if (t == F64) /* the manual gives none. With .ftz the format has 20 bits of fraction. */
        return ulp(t, y) * (has_suffix(s, ".ftz") ? 0x1p32 : 1);
    if (opcode_among(s, "sin cos"))
        return fabs(x) <= 2 * M_PI ? exp2(-20.5) : fabs(x) <= 100 * M_PI ? exp2(-14.7) : 2;
    if (opcode_among(s, "lg2"))
        return x > 0.5 && x < 2 ? 0x1p-22 : y * 0x1p-22;
    if (opcode_among(s, "tanh"))
        return t == F32 ? y * 0x1p-11 : t == F16 ? exp2(-10.987) : 0x1p-8;
    if (opcode_among(s, "ex2") && t != F32)
        return fmax(y * (t == F16 ? exp2(-9.9) : 0x1p-7), ulp(t, 0));
    if (opcode_among(s, "sqrt rsqrt"))
        return y * (opcode_among(s, "sqrt") ? 0x1p-23 : exp2(-22.9));
    return ulp(t, y) * (opcode_among(s, "rcp") ? 1 : 2); /* div and ex2 */
}

static bool element_within(const struct subject *s, enum type t, uint64_t input, uint64_t emulated,
                           uint64_t recorded)
{
    double y = value_of(t, emulated), h100 = value_of(t, recorded);
    if (!isfinite(y) || !isfinite(h100) || (y == 0 && h100 == 0))
        return emulated == recorded;
    return fabs(y - h100) <= bound(s, t, value_of(t, input), y) + ulp(t, y) / 2;
}

bool within_bound(const struct subject *s, int number, uint64_t emulated, uint64_t recorded)
{
    enum type t = has_suffix(s, ".f16 .f16x2")     ? F16
                  : has_suffix(s, ".bf16 .bf16x2") ? BF16
                  : has_suffix(s, ".f64")          ? F64
                                                   : F32;
    uint64_t input = input_of(s, 0, number);
    if (s->result < HOLDS_16_PAIR)
        return element_within(s, t, input, emulated, recorded);
    return element_within(s, t, input & 0xffff, emulated & 0xffff, recorded & 0xffff) &&
           element_within(s, t, input >> 16, emulated >> 16, recorded >> 16);
}
