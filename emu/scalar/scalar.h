/**
 * @file
 * What the families of scalar instructions share.
 *
 * Each instruction is a `lane_function`, which run_lanes() calls for one lane after another. The
 * few that inner loops are made of also have a fast form: one of the map functions below around a
 * function of words, which the compiler turns into vector code.
 */
#pragma once
#include "../machine/machine.h"
#include "../ptx/decoder.h"

/** Modifiers that several families have. A family's own start at FIRST_OWN_MODIFIER. */
enum scalar_modifier {
    ROUND_NEAREST = 0,
    ROUND_TO_ZERO = 1,
    ROUND_DOWN = 2,
    ROUND_UP = 3,
    ROUNDING = 3, /**< the mask of those four */
    FLUSH_SUBNORMALS = 1 << 2,
    SATURATE = 1 << 3,
    RELU = 1 << 4,
    FIRST_OWN_MODIFIER = 1 << 8,
};

/** The head of a lane_function, which need not use all of `in`, `a`, `b`, `c` and `d`. */
#define LANE_FUNCTION(name)                                                                        \
    static uint64_t name(const struct instruction *in __attribute__((unused)),                     \
                         uint64_t a __attribute__((unused)), uint64_t b __attribute__((unused)),   \
                         uint64_t c __attribute__((unused)), uint64_t d __attribute__((unused)))

/** A scalar instruction, before it is emitted. */
struct scalar {
    lane_function *lane;
    run_function *fast; /**< or NULL */
    enum ptx_type type; /**< of the result */
    enum ptx_type source_type;
    uint32_t modifiers;
    enum bit_rule bit_rule;
    uint8_t steering;
    uint16_t flops;
    int input_count;
    enum ptx_type input_types[4]; /**< where they are not `source_type` */
};

/** Emits a scalar instruction on the given operands: a destination, then the inputs. */
void emit_scalar(struct decoder *d, const struct scalar *s, const struct operand *operands);

/** Reads a scalar instruction's operands, and emits it. */
void decode_scalar(struct decoder *d, const struct scalar *s);

/** Takes .rn, .rz, .rm, .rp, .ftz, .sat and .relu. */
uint32_t take_float_modifiers(struct decoder *d);

/** The low bits of a value that a type has, extended by sign or by zeros as the type asks. */
INLINED uint64_t extend(enum ptx_type type, uint64_t value)
{
    unsigned unused = 64 - type_bits(type);
    return type_in(type, TYPES_SIGNED) ? (uint64_t)((int64_t)(value << unused) >> unused)
                                       : value << unused >> unused;
}

/** A word as a float. */
INLINED float float_from(uint32_t bits)
{
    return (union {
               uint32_t bits;
               float value;
           }){bits}
        .value;
}

/** A float's own bits. */
INLINED uint32_t bits_from(float value)
{
    union {
        float value;
        uint32_t bits;
    } both = {value};
    return both.bits;
}

/** A float as a result. Every NaN becomes the H100's one. */
INLINED uint32_t word_from(float value) { return value != value ? 0x7fffffff : bits_from(value); }

/** Whether 64 bits are an f64 NaN. */
INLINED bool is_nan_64(uint64_t bits) { return bits << 1 > 0x7ffULL << 53; }

/**
 * Unlike the narrower formats, f64 passes NaNs on. Where `result` is a NaN, this gives the first
 * NaN among the inputs, made quiet, or else the one that an invalid operation makes.
 */
INLINED uint64_t with_nan_64(uint64_t result, uint64_t first, uint64_t second, uint64_t third)
{
    uint64_t nan = is_nan_64(third) ? third : 0xfffULL << 52;
    nan = is_nan_64(first) ? first : is_nan_64(second) ? second : nan;
    return is_nan_64(result) ? nan | 1ULL << 51 : result;
}

/** One element of a floating-point type: for a packed pair, the type of each half. */
INLINED enum ptx_type element_type(enum ptx_type type)
{
    return type == PTX_F16X2 ? PTX_F16 : type == PTX_BF16X2 ? PTX_BF16 : type;
}

/** An element's value, after FLUSH_SUBNORMALS. */
double real_from(enum ptx_type type, uint32_t modifiers, uint64_t bits);

/** A value as an element, after ROUNDING, SATURATE, RELU and FLUSH_SUBNORMALS. */
uint64_t real_to(enum ptx_type type, uint32_t modifiers, double value);

/** The lesser or the greater of two. Unlike fmin() and fmax(), it puts -0 below +0. */
double real_extreme(uint32_t modifiers, bool greater, double a, double b);

/** A function of up to three words, or of up to three pairs of words. */
typedef uint32_t word_function(uint32_t a, uint32_t b, uint32_t c);
typedef uint64_t pair_function(uint64_t a, uint64_t b, uint64_t c); /**< See word_function. */

/** The row of an input, or of its high words. Whatever the instruction does not have is zeros. */
INLINED const uint32_t *input_row(const struct warp *w, const struct instruction *in, int input,
                                  int count, bool high)
{
    if (input >= count || (high && in->operands[1 + input].bits <= 32))
        return w->rows[ZERO_ROW];
    return w->rows[in->operands[1 + input].row + high];
}

/** Applies a function to the `count` inputs of an instruction whose operands are single rows. */
INLINED void map_words(struct warp *w, const struct instruction *in, uint32_t lanes, int count,
                       word_function *f)
{
    const uint32_t *a = input_row(w, in, 0, count, false), *b = input_row(w, in, 1, count, false);
    const uint32_t *c = input_row(w, in, 2, count, false);
    lane_row spare;
    uint32_t *d = operand_row(w, in, 0), *out = lanes == ALL_LANES ? d : spare;
#pragma omp simd
    for (int lane = 0; lane < WARP_SIZE; lane++)
        out[lane] = f(a[lane], b[lane], c[lane]);
    if (lanes != ALL_LANES)
        copy_lanes(d, spare, lanes);
}

/** Likewise where some operands are 64 bits wide. The narrow ones are extended with zeros. */
INLINED void map_pairs(struct warp *w, const struct instruction *in, uint32_t lanes, int count,
                       pair_function *f)
{
    const uint32_t *a = input_row(w, in, 0, count, false), *a1 = input_row(w, in, 0, count, true);
    const uint32_t *b = input_row(w, in, 1, count, false), *b1 = input_row(w, in, 1, count, true);
    const uint32_t *c = input_row(w, in, 2, count, false), *c1 = input_row(w, in, 2, count, true);
    lane_row low, high;
#pragma omp simd
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        uint64_t result = f(join_words(a[lane], a1[lane]), join_words(b[lane], b1[lane]),
                            join_words(c[lane], c1[lane]));
        low[lane] = (uint32_t)result;
        high[lane] = (uint32_t)(result >> 32);
    }
    copy_lanes(operand_row(w, in, 0), low, lanes);
    if (in->operands[0].bits > 32)
        copy_lanes(w->rows[in->operands[0].row + 1], high, lanes);
}

/** Defines the run function `name`, which is one of those maps around a function. */
#define FAST_FORM(name, map, count, function)                                                      \
    VECTORIZED static void name(struct warp *w, const struct instruction *in, uint32_t lanes)      \
    {                                                                                              \
        map(w, in, lanes, count, function);                                                        \
    }

/** packed.c: decodes a conversion to or from a pair of 8-bit floats. False if it is none. */
bool decode_fp8(struct decoder *d);
