/**
 * @file
 * Floating-point arithmetic, in every format.
 *
 * The general form computes in a double. That has more than twice the bits of the narrower formats,
 * so rounding its sum, product, quotient or root again gives what one rounding would. A fused
 * multiply-add needs more care. The approximate instructions give the correctly rounded result,
 * which is within their bounds and is not the H100's bits.
 */
#include "half.h"
#include "single.h"

#include "../../common/formats.h"

#include <math.h>

enum { KEEPS_NAN = FIRST_OWN_MODIFIER, XOR_SIGN = FIRST_OWN_MODIFIER << 1 };
enum { APPROXIMATE = FIRST_OWN_MODIFIER << 2, OPERATION_SHIFT = 12 };

/** a * b + c for the narrow formats. Moving an inexact sum off any tie makes a second rounding
 * safe. */
static double fused_off_ties(double a, double b, double c)
{
    double product = a * b, sum = product + c, part = sum - product;
    double error = (product - (sum - part)) + (c - part);
    bool even = !(bits_of(F64, sum) & 1);
    return isfinite(sum) && error != 0 && even ? nextafter(sum, error * INFINITY) : sum;
}

/** Rounding twice in the same direction does no harm. */
static double fused(enum ptx_type type, uint32_t modifiers, double a, double b, double c)
{
    return type == PTX_F64 || modifiers & ROUNDING ? fma(a, b, c) : fused_off_ties(a, b, c);
}

/** div.approx multiplies by the reciprocal, which it flushes if that is subnormal. */
static double quotient(uint32_t modifiers, double a, double b)
{
    return modifiers & APPROXIMATE && fabs(b) > 0x1p126 ? a * copysign(0, b) : a / b;
}

double real_extreme(uint32_t modifiers, bool greater, double a, double b)
{
    double sign = signbit(a) != signbit(b) ? -1 : 1;
    if (modifiers & XOR_SIGN) {
        a = fabs(a);
        b = fabs(b);
    }
    double result;
    if (isnan(a) || isnan(b))
        result = modifiers & KEEPS_NAN ? NAN : isnan(a) ? b : a;
    else
        result = (a < b || (a == b && signbit(a))) == greater ? b : a;
    return modifiers & XOR_SIGN ? copysign(result, sign) : result;
}

static double compute(enum ptx_type type, uint32_t modifiers, double a, double b, double c)
{
    switch ((enum operation)(modifiers >> OPERATION_SHIFT)) {
    case FMA: return fused(type, modifiers, a, b, c);
    case ADD: return a + b;
    case SUB: return a - b;
    case MUL: return a * b;
    case DIV: return quotient(modifiers, a, b);
    case MIN: return real_extreme(modifiers, false, a, b);
    case MAX: return real_extreme(modifiers, true, a, b);
    case NEG: return -a;
    case ABS: return fabs(a);
    case RCP: return 1 / a;
    case SQRT: return sqrt(a);
    case RSQRT: return 1 / sqrt(a);
    case SIN: return sin(a);
    case COS: return cos(a);
    case LG2: return log2(a);
    case EX2: return exp2(a);
    default: return tanh(a);
    }
}

static uint64_t one_element(enum ptx_type type, uint32_t modifiers, uint64_t a, uint64_t b,
                            uint64_t c)
{
    return real_to(type, modifiers,
                   compute(type, modifiers, real_from(type, modifiers, a),
                           real_from(type, modifiers, b), real_from(type, modifiers, c)));
}

LANE_FUNCTION(arithmetic)
{
    enum ptx_type type = element_type(in->type);
    uint64_t result = one_element(type, in->modifiers, a, b, c);
    if (type != in->type)
        result |= one_element(type, in->modifiers, a >> 16, b >> 16, c >> 16) << 16;
    return result;
}

/** Which of several NaNs survives follows the operand order that ptxas usually picks. */
LANE_FUNCTION(arithmetic_64)
{
    uint64_t result = one_element(PTX_F64, in->modifiers, a, b, c);
    return in->modifiers >> OPERATION_SHIFT == DIV ? with_nan_64(result, a, b, 0)
                                                   : with_nan_64(result, b, c, a);
}

/** rcp.approx.ftz.f64 and rsqrt.approx.ftz.f64 read and write only the high word. */
LANE_FUNCTION(high_word_64)
{
    const uint64_t high_word = ~0ULL << 32;
    uint64_t result = one_element(PTX_F64, in->modifiers, a & high_word, 0, 0);
    return (is_nan_64(result) ? INT64_MAX : result) & high_word;
}

LANE_FUNCTION(copy_sign)
{
    uint64_t sign = 1ULL << (type_bits(in->type) - 1);
    return (a & sign) | (b & ~sign);
}

INLINED uint64_t fma_64(uint64_t a, uint64_t b, uint64_t c)
{
    union f64_bits {
        uint64_t bits;
        double value;
    } x = {a}, y = {b}, z = {c};
    return with_nan_64((union f64_bits){.value = fma(x.value, y.value, z.value)}.bits, b, c, a);
}

FAST_FORM(run_fma_64, map_pairs, 3, fma_64)

static run_function *fast_form(enum operation which, enum ptx_type type, uint32_t modifiers)
{
    if (type == PTX_F32 && !(modifiers & ~(uint32_t)(FLUSH_SUBNORMALS | APPROXIMATE)))
        return fast_single_form(which, modifiers & FLUSH_SUBNORMALS, modifiers & APPROXIMATE);
    if (modifiers)
        return NULL;
    if (element_type(type) == PTX_F16 && which <= MUL)
        return fast_half_form((int)which, type);
    return type == PTX_F64 && which == FMA ? run_fma_64 : NULL;
}

static lane_function *lane_form(enum operation which, const struct scalar *s)
{
    if (which == COPYSIGN)
        return copy_sign;
    if (s->type != PTX_F64)
        return arithmetic;
    return s->modifiers & FLUSH_SUBNORMALS ? high_word_64 : arithmetic_64;
}

static void decode_float(struct decoder *d)
{
    enum operation which = (enum operation)opcode_variant(d);
    struct scalar s = {.input_count = which == FMA ? 3 : which < NEG ? 2 : 1};
    s.type = s.source_type = take_type(d, TYPES_FLOAT);
    s.modifiers = take_float_modifiers(d);
    if (which == MIN || which == MAX) {
        s.modifiers |= take(d, ".NaN") ? KEEPS_NAN : 0;
        s.modifiers |= take(d, ".xorsign") && take(d, ".abs") ? XOR_SIGN : 0;
    }
    s.modifiers |= take_one_of(d, ".approx.full") == 0 ? APPROXIMATE : 0;
    s.lane = lane_form(which, &s);
    s.fast = fast_form(which, s.type, s.modifiers);
    s.modifiers |= (uint32_t)which << OPERATION_SHIFT;
    bool packed = element_type(s.type) != s.type;
    s.bit_rule = packed ? BITS_BY_HALVES : BITS_MIXED;
    s.flops = (uint16_t)((which == FMA ? 2 : which <= MUL) * (packed ? 2 : 1));
    decode_scalar(d, &s);
}

const struct opcode float_opcodes[] = {
    {"fma", decode_float, TYPES_FLOAT, FMA},          {"mad", decode_float, TYPES_REAL, FMA},
    {"add", decode_float, TYPES_FLOAT, ADD},          {"sub", decode_float, TYPES_FLOAT, SUB},
    {"mul", decode_float, TYPES_FLOAT, MUL},          {"div", decode_float, TYPES_REAL, DIV},
    {"min", decode_float, TYPES_FLOAT, MIN},          {"max", decode_float, TYPES_FLOAT, MAX},
    {"neg", decode_float, TYPES_FLOAT, NEG},          {"abs", decode_float, TYPES_FLOAT, ABS},
    {"rcp", decode_float, TYPES_REAL, RCP},           {"sqrt", decode_float, TYPES_REAL, SQRT},
    {"rsqrt", decode_float, TYPES_REAL, RSQRT},       {"sin", decode_float, TYPES_REAL, SIN},
    {"cos", decode_float, TYPES_REAL, COS},           {"lg2", decode_float, TYPES_REAL, LG2},
    {"ex2", decode_float, TYPES_FLOAT, EX2},          {"tanh", decode_float, TYPES_FLOAT, TANH},
    {"copysign", decode_float, TYPES_REAL, COPYSIGN}, {0},
};
