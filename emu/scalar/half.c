/**
 * @file
 * The fast forms of f16 arithmetic, which half-precision GEMMs without tensor cores are made of.
 */
#include "half.h"

/** An inexact sum goes to its odd neighbour, which is never a tie between two halves. */
INLINED uint32_t fma_one(uint32_t a, uint32_t b, uint32_t c)
{
    float product = float_from_half(a) * float_from_half(b), addend = float_from_half(c);
    float sum = product + addend, part = sum - product;
    uint32_t error = bits_from((product - (sum - part)) + (addend - part)), bits = bits_from(sum);
    uint32_t inexact = (error << 1 != 0) & (error << 1 < 0xff000000),
             too_far = (error ^ bits) >> 31;
    return half_from(float_from((bits - (inexact & too_far)) | inexact));
}

INLINED uint32_t add_one(uint32_t a, uint32_t b, uint32_t c)
{
    return half_from(float_from_half(a) + float_from_half(b)) | c;
}

INLINED uint32_t subtract_one(uint32_t a, uint32_t b, uint32_t c)
{
    return add_one(a, b ^ 0x8000, c);
}

INLINED uint32_t multiply_one(uint32_t a, uint32_t b, uint32_t c)
{
    return half_from(float_from_half(a) * float_from_half(b)) | c;
}

INLINED uint32_t both(word_function *f, uint32_t a, uint32_t b, uint32_t c)
{
    return f(a, b, c) | f(a >> 16, b >> 16, c >> 16) << 16;
}

INLINED uint32_t fma_two(uint32_t a, uint32_t b, uint32_t c) { return both(fma_one, a, b, c); }
INLINED uint32_t add_two(uint32_t a, uint32_t b, uint32_t c) { return both(add_one, a, b, c); }
INLINED uint32_t subtract_two(uint32_t a, uint32_t b, uint32_t c)
{
    return both(subtract_one, a, b, c);
}
INLINED uint32_t multiply_two(uint32_t a, uint32_t b, uint32_t c)
{
    return both(multiply_one, a, b, c);
}

FAST_FORM(run_fma_one, map_words, 3, fma_one)
FAST_FORM(run_add_one, map_words, 2, add_one)
FAST_FORM(run_subtract_one, map_words, 2, subtract_one)
FAST_FORM(run_multiply_one, map_words, 2, multiply_one)
FAST_FORM(run_fma_two, map_words, 3, fma_two)
FAST_FORM(run_add_two, map_words, 2, add_two)
FAST_FORM(run_subtract_two, map_words, 2, subtract_two)
FAST_FORM(run_multiply_two, map_words, 2, multiply_two)

run_function *fast_half_form(int operation, enum ptx_type type)
{
    static run_function *const forms[][2] = {{run_fma_one, run_fma_two},
                                             {run_add_one, run_add_two},
                                             {run_subtract_one, run_subtract_two},
                                             {run_multiply_one, run_multiply_two}};
    return forms[operation][type == PTX_F16X2];
}
