/**
 * @file
 * Holds the number formats to values worked out by hand, and to a search among all the numbers
 * that a format has, which shares no method with formats.c.
 */
#include "../formats.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

enum { TRIALS = 200000, SIGN = 0x8000 };

/** A 16-bit format, and the bits of its infinity. */
struct small_format {
    enum type type;
    uint64_t infinity;
};

static const struct small_format small_formats[] = {{F16, 0x7c00}, {BF16, 0x7f80}};

/** The same numbers on every run: the high half of a linear congruential generator. */
static uint32_t next_random(void)
{
    static uint64_t state = 2024;
    state = state * 6364136223846793005u + 1;
    return (uint32_t)(state >> 32);
}

/** A positive number's value. Infinity counts as the next power of two, as it does in rounding. */
static double defined_value(enum type t, uint64_t bits)
{
    int steps = t == F16 ? 1024 : 128, least = t == F16 ? -24 : -133;
    int binade = (int)bits / steps, step = (int)bits % steps;
    return binade == 0 ? ldexp(step, least) : ldexp(steps + step, least + binade - 1);
}

/**
 * The bits nearest to x + y, by bisection. Only the sum's side of each midpoint matters. That is in
 * doubt when x + y rounds to the midpoint, and then the larger term less the midpoint is exact.
 */
static uint64_t nearest(struct small_format f, double x, double y)
{
    if (fabs(x) < fabs(y))
        return nearest(f, y, x);
    if (signbit(x + y))
        return SIGN | nearest(f, -x, -y);
    uint64_t low = 0, high = f.infinity;
    while (low < high) {
        uint64_t below = (low + high) / 2;
        double midpoint = (defined_value(f.type, below) + defined_value(f.type, below + 1)) / 2;
        double side = x + y != midpoint ? x + y - midpoint : (x - midpoint) + y;
        if (side > 0 || (side == 0 && below % 2 == 1))
            low = below + 1;
        else
            high = below;
    }
    return low;
}

static uint64_t random_finite(struct small_format f)
{
    uint64_t sign = next_random() & SIGN;
    return sign | next_random() % f.infinity;
}

static void expect_bits(const char *what, uint64_t got, uint64_t expected)
{
    cr_expect_eq(got, expected, "%s is %#lx, not %#lx", what, got, expected);
}
#define EXPECT_BITS(call, expected) expect_bits(#call, call, expected)

Test(formats, known_values_have_their_known_bits)
{
    static const struct {
        enum type type;
        uint64_t bits;
        double value;
    } known[] = {
        {F16, 0x3c00, 1},
        {F16, 0xc100, -2.5},
        {F16, 0x7bff, 65504},
        {F16, 0x0400, 0x1p-14},
        {F16, 0x0001, 0x1p-24},
        {F16, 0xfc00, -INFINITY},
        {BF16, 0x3f80, 1},
        {BF16, 0x4049, 3.140625},
        {BF16, 0x0001, 0x1p-133},
        {BF16, 0x7f80, INFINITY},
        {F32, 0xbfc00000, -1.5},
        {F32, 0x00000001, 0x1p-149},
        {TF32, 0x3f800000, 1},
        {S8, 0x80, -128},
        {U8, 0xff, 255},
        {S32, 0xfffffffe, -2},
        {F64, 0x4008000000000000, 3},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        cr_expect_eq(value_of(known[i].type, known[i].bits), known[i].value, "row %zu", i);
        cr_expect_eq(bits_of(known[i].type, known[i].value), known[i].bits, "row %zu", i);
    }
}

Test(formats, every_16_bit_number_and_every_tie_between_two)
{
    for (int i = 0; i < 2; i++) {
        enum type t = small_formats[i].type;
        for (uint64_t bits = 0; bits < small_formats[i].infinity; bits++) {
            double value = defined_value(t, bits), tie = (value + defined_value(t, bits + 1)) / 2;
            if (value_of(t, bits) != value || value_of(t, SIGN | bits) != -value ||
                bits_of(t, value) != bits || bits_of(t, -value) != (SIGN | bits) ||
                bits_of(t, tie) != bits + bits % 2 || bits_of(t, nextafter(tie, 0)) != bits ||
                bits_of(t, nextafter(tie, INFINITY)) != bits + 1)
                cr_assert_fail("%s, at or just above %#lx", type_name(t), bits);
        }
    }
}

Test(formats, f32_converts_to_the_nearest_16_bit_number)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        struct small_format f = small_formats[trial % 2];
        uint32_t bits = next_random();
        float value;
        memcpy(&value, &bits, sizeof value);
        if (host_convert(f.type, F32, bits) != (isnan(value) ? 0x7fff : nearest(f, value, -0.0)))
            cr_assert_fail("%#x to %s", bits, type_name(f.type));
    }
}

Test(formats, arithmetic_in_16_bits_rounds_once)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        struct small_format f = small_formats[trial % 2];
        uint64_t a = random_finite(f), b = random_finite(f), c = random_finite(f);
        double x = value_of(f.type, a), y = value_of(f.type, b), z = value_of(f.type, c);
        if (host_add(f.type, a, b) != nearest(f, x, y) ||
            host_multiply(f.type, a, b) != nearest(f, x * y, -0.0) ||
            host_multiply_add(f.type, a, b, c) != nearest(f, x * y, z))
            cr_assert_fail("%s: %#lx, %#lx, %#lx", type_name(f.type), a, b, c);
    }
}

Test(formats, a_multiply_add_is_fused)
{
    /* (1 + e)(1 - e) - 1 is -e^2, which a rounded product would lose. */
    EXPECT_BITS(host_multiply_add(F16, 0x3c01, 0x3bfe, 0xbc00), 0x8010);
    EXPECT_BITS(host_multiply_add(F32, 0x3f800001, 0x3f7ffffe, 0xbf800000), 0xa8800000);
    EXPECT_BITS(host_multiply_add(F64, 0x3ff0000000000001, 0x3feffffffffffffe, 0xbff0000000000000),
                0xb970000000000000);
    /* These products are ties. The least subnormal tips them, though a double would drop it. */
    EXPECT_BITS(host_multiply_add(F32, 0x3f800800, 0x3f800800, 1), 0x3f801001);
    EXPECT_BITS(host_multiply_add(BF16, 0x3f88, 0x3f88, 1), 0x3f91);
    EXPECT_BITS(host_multiply_add(BF16, 0x3f88, 0x3f98, 0x8001), 0x3fa1);
}

Test(formats, every_nan_result_is_the_h100s)
{
    EXPECT_BITS(host_add(F32, 0x7f800000, 0xff800000), 0x7fffffff);
    EXPECT_BITS(host_multiply(F16, 0x7c00, 0), 0x7fff);
    EXPECT_BITS(host_multiply_add(BF16, 0xffc1, 0x3f80, 0), 0x7fff);
    EXPECT_BITS(host_convert(F32, F16, 0xfe01), 0x7fffffff);
    EXPECT_BITS(host_convert(F16, F16, 0xfe01), 0xfe01); /* a move, not a result */
}

Test(formats, integers_saturate_on_conversion_and_wrap_in_arithmetic)
{
    EXPECT_BITS(bits_of(S8, 127.5), 0x7f);
    EXPECT_BITS(bits_of(S8, -1e9), 0x80);
    EXPECT_BITS(bits_of(S8, -2.5), 0xfe);
    EXPECT_BITS(bits_of(U8, 3.5), 4);
    EXPECT_BITS(bits_of(U8, -1), 0);
    EXPECT_BITS(bits_of(S32, INFINITY), 0x7fffffff);
    EXPECT_BITS(bits_of(S32, NAN), 0);
    EXPECT_BITS(host_convert(S32, S8, 0xff), 0xffffffff);
    EXPECT_BITS(host_convert(F32, S32, 0x01000001), 0x4b800000);
    EXPECT_BITS(host_add(S32, 0x7fffffff, 1), 0x80000000);
    EXPECT_BITS(host_multiply(S32, 0xffffffff, 0xfffffffd), 3);
    EXPECT_BITS(host_multiply_add(S32, 0x10000, 0x10000, 5), 5);
}

Test(formats, the_maximum_prefers_numbers_and_plus_zero)
{
    EXPECT_BITS(host_max(F16, 0xbc00, 0xc000), 0xbc00);
    EXPECT_BITS(host_max(F16, 0x7e00, 0xbc00), 0xbc00);
    EXPECT_BITS(host_max(F16, 0xbc00, 0x7e00), 0xbc00);
    EXPECT_BITS(host_max(F32, 0x80000000, 0), 0);
    EXPECT_BITS(host_max(F32, 0, 0x80000000), 0);
    EXPECT_BITS(host_max(S32, 0xffffffff, 1), 1);
}

Test(formats, an_element_is_stored_little_endian_and_spares_its_neighbours)
{
    for (enum type t = F32; t <= S32; t++) {
        unsigned char array[24] = {0}, expected[24] = {0};
        for (int i = 0; i < size_of(t); i++)
            expected[size_of(t) + i] = (unsigned char)(0xf1 + i);
        uint64_t bits = 0xf8f7f6f5f4f3f2f1;
        element_set(t, array, 1, bits);
        cr_expect_arr_eq(array, expected, sizeof array, "%s", type_name(t));
        EXPECT_BITS(element_get(t, array, 1), bits & (UINT64_MAX >> (64 - 8 * size_of(t))));
    }
}
