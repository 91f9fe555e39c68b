/**
 * @file
 * Integer arithmetic.
 */
#include "scalar.h"

enum { HIGH_HALF = FIRST_OWN_MODIFIER, ONLY_24_BITS = 2 * FIRST_OWN_MODIFIER };
enum { CARRY_IN = FIRST_OWN_MODIFIER << 2, CARRY_OUT = FIRST_OWN_MODIFIER << 3 };
enum { SUBTRACTS = FIRST_OWN_MODIFIER << 4 };

static bool is_signed(const struct instruction *in)
{
    return type_in(in->source_type, TYPES_SIGNED);
}

static uint64_t saturated(const struct instruction *in, uint64_t sum)
{
    int64_t value = (int64_t)sum;
    if (!(in->modifiers & SATURATE))
        return sum;
    return (uint64_t)(value < INT32_MIN ? INT32_MIN : value > INT32_MAX ? INT32_MAX : value);
}

static bool less(const struct instruction *in, uint64_t a, uint64_t b)
{
    return is_signed(in) ? (int64_t)a < (int64_t)b : a < b;
}

static uint64_t rectified(const struct instruction *in, uint64_t a)
{
    return in->modifiers & RELU && (int64_t)a < 0 ? 0 : a;
}

static uint64_t product(const struct instruction *in, uint64_t a, uint64_t b)
{
    unsigned bits = type_bits(in->source_type);
    if (in->modifiers & ONLY_24_BITS) {
        a = extend(in->source_type, a << 8);
        b = extend(in->source_type, b << 8);
        bits = 16;
        a = (uint64_t)((int64_t)a >> 8);
        b = (uint64_t)((int64_t)b >> 8);
    }
    if (!(in->modifiers & HIGH_HALF))
        return a * b;
    if (is_signed(in))
        return (uint64_t)((__int128)(int64_t)a * (int64_t)b >> bits);
    return (uint64_t)((unsigned __int128)a * b >> bits);
}

LANE_FUNCTION(add) { return saturated(in, a + b); }
LANE_FUNCTION(subtract) { return saturated(in, a - b); }
LANE_FUNCTION(multiply_add) { return saturated(in, extend(in->type, product(in, a, b)) + c); }
LANE_FUNCTION(negate) { return -a; }
LANE_FUNCTION(absolute) { return (int64_t)a < 0 ? -a : a; }
LANE_FUNCTION(minimum) { return rectified(in, less(in, a, b) ? a : b); }
LANE_FUNCTION(maximum) { return rectified(in, less(in, a, b) ? b : a); }
LANE_FUNCTION(absolute_difference) { return c + (less(in, a, b) ? b - a : a - b); }

/* PTX leaves division by zero to the machine. The host's would trap, as would INT64_MIN / -1. */

LANE_FUNCTION(divide)
{
    if (!b)
        return UINT64_MAX;
    return !is_signed(in) ? a / b : b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

LANE_FUNCTION(modulo)
{
    if (!b)
        return UINT64_MAX;
    return !is_signed(in) ? a % b : b == UINT64_MAX ? 0 : (uint64_t)((int64_t)a % (int64_t)b);
}

static uint64_t piece(enum ptx_type whole, uint64_t word, int bits, int index)
{
    uint64_t sign = type_in(whole, TYPES_SIGNED) ? 1U << (bits - 1) : 0;
    return ((word >> bits * index & ((1U << bits) - 1)) ^ sign) - sign;
}

LANE_FUNCTION(dot_of_four)
{
    for (int i = 0; i < 4; i++)
        c += piece(in->input_types[0], a, 8, i) * piece(in->input_types[1], b, 8, i);
    return c;
}

LANE_FUNCTION(dot_of_two)
{
    for (int i = 0, first = in->modifiers & HIGH_HALF ? 2 : 0; i < 2; i++)
        c += piece(in->input_types[0], a, 16, i) * piece(in->input_types[1], b, 8, first + i);
    return c;
}

INLINED uint32_t sum_32(uint32_t a, uint32_t b, uint32_t c) { return a + b + c; }
INLINED uint32_t difference_32(uint32_t a, uint32_t b, uint32_t c) { return a - b + c; }
INLINED uint32_t product_32(uint32_t a, uint32_t b, uint32_t c) { return a * b + c; }
INLINED uint64_t product_64(uint64_t a, uint64_t b, uint64_t c) { return a * b + c; }

INLINED uint64_t product_signed_wide(uint64_t a, uint64_t b, uint64_t c)
{
    return (uint64_t)((int64_t)(int32_t)a * (int32_t)b) + c;
}

INLINED uint64_t product_unsigned_wide(uint64_t a, uint64_t b, uint64_t c)
{
    return (uint64_t)(uint32_t)a * (uint32_t)b + c;
}

FAST_FORM(run_add_32, map_words, 2, sum_32)
FAST_FORM(run_subtract_32, map_words, 2, difference_32)
FAST_FORM(run_multiply_add_32, map_words, in->operand_count - 1, product_32)
FAST_FORM(run_multiply_add_64, map_pairs, in->operand_count - 1, product_64)
FAST_FORM(run_multiply_signed_wide, map_pairs, in->operand_count - 1, product_signed_wide)
FAST_FORM(run_multiply_unsigned_wide, map_pairs, in->operand_count - 1, product_unsigned_wide)

/** Every address is made by this, so it works on the two rows as they lie. */
VECTORIZED static void run_add_64(struct warp *w, const struct instruction *in, uint32_t lanes)
{
    const uint32_t *a = input_row(w, in, 0, 2, false), *a1 = input_row(w, in, 0, 2, true);
    const uint32_t *b = input_row(w, in, 1, 2, false), *b1 = input_row(w, in, 1, 2, true);
    lane_row low, high;
#pragma omp simd
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        low[lane] = a[lane] + b[lane];
        high[lane] = a1[lane] + b1[lane] + (low[lane] < a[lane]);
    }
    copy_lanes(operand_row(w, in, 0), low, lanes);
    copy_lanes(w->rows[in->operands[0].row + 1], high, lanes);
}

/** add.cc, addc, sub.cc, subc, mad.cc and madc, which chain into wider arithmetic. */
static void run_with_carry(struct warp *w, const struct instruction *in, uint32_t lanes)
{
    unsigned bits = type_bits(in->type);
    uint64_t all_ones = UINT64_MAX >> (64 - bits);
    while (lanes) {
        int lane = pop_lane(&lanes);
        uint64_t a = extend(in->type, read_lane(w, in->operands[1], lane));
        uint64_t b = extend(in->type, read_lane(w, in->operands[2], lane));
        if (in->operand_count == 4) {
            a = product(in, a, b);
            b = read_lane(w, in->operands[3], lane);
        }
        unsigned __int128 term = b & all_ones;
        term += in->modifiers & CARRY_IN && w->carry & lane_bit[lane];
        unsigned __int128 sum = (a & all_ones) + (in->modifiers & SUBTRACTS ? -term : term);
        if (in->modifiers & CARRY_OUT)
            w->carry = (w->carry & ~lane_bit[lane]) | (sum >> bits ? lane_bit[lane] : 0);
        write_lane(w, in->operands[0], lane, (uint64_t)sum);
    }
}

static struct scalar of_one_type(struct decoder *d, lane_function *lane, int input_count)
{
    enum ptx_type type = take_type(d, TYPES_INTEGER);
    return (struct scalar){
        .lane = lane, .type = type, .source_type = type, .input_count = input_count};
}

static void take_carry(struct decoder *d, struct scalar *s)
{
    s->modifiers |= take(d, ".cc") ? CARRY_OUT : 0;
    if (s->modifiers & (CARRY_IN | CARRY_OUT))
        s->fast = run_with_carry;
}

static void decode_add(struct decoder *d)
{
    bool subtracts = opcode_variant(d) & SUBTRACTS;
    struct scalar s = of_one_type(d, subtracts ? subtract : add, 2);
    s.modifiers =
        (uint32_t)opcode_variant(d) | (s.type == PTX_S32 && take(d, ".sat") ? SATURATE : 0);
    if (type_bits(s.type) <= 32 && !(s.modifiers & SATURATE))
        s.fast = subtracts ? run_subtract_32 : run_add_32;
    else if (type_bits(s.type) == 64 && !subtracts)
        s.fast = run_add_64;
    take_carry(d, &s);
    decode_scalar(d, &s);
}

static void decode_product(struct decoder *d, int input_count)
{
    enum { LOW, HIGH, WIDE };
    struct scalar s = of_one_type(d, multiply_add, input_count);
    int part = take_one_of(d, ".lo.hi.wide");
    unsigned bits = type_bits(s.type);
    if (part < 0 || (part == WIDE && bits == 64))
        unsupported(d, NULL);
    s.modifiers = (uint32_t)opcode_variant(d) | (part == HIGH ? HIGH_HALF : 0);
    s.modifiers |= part == HIGH && s.type == PTX_S32 && take(d, ".sat") ? SATURATE : 0;
    s.input_types[2] = s.type = part == WIDE ? s.type + 1 : s.type;
    if (part == LOW && !(s.modifiers & ONLY_24_BITS))
        s.fast = bits == 64 ? run_multiply_add_64 : run_multiply_add_32;
    if (part == WIDE && bits == 32)
        s.fast = s.type == PTX_S64 ? run_multiply_signed_wide : run_multiply_unsigned_wide;
    if (input_count == 3 && part != WIDE)
        take_carry(d, &s);
    decode_scalar(d, &s);
}

static void decode_multiply(struct decoder *d) { decode_product(d, 2); }

static void decode_multiply_add(struct decoder *d) { decode_product(d, 3); }

enum plain { NEG, ABS, MIN, MAX, DIV, REM, SAD };

static void decode_plain(struct decoder *d)
{
    static lane_function *const functions[] = {negate, absolute,           minimum, maximum, divide,
                                               modulo, absolute_difference};
    enum plain which = (enum plain)opcode_variant(d);
    struct scalar s = of_one_type(d, functions[which], which <= ABS ? 1 : which == SAD ? 3 : 2);
    s.modifiers = (which == MIN || which == MAX) && take(d, ".relu") ? RELU : 0;
    decode_scalar(d, &s);
}

static void decode_dot(struct decoder *d)
{
    int terms = opcode_variant(d);
    struct scalar s = {.lane = terms == 4 ? dot_of_four : dot_of_two,
                       .type = PTX_U32,
                       .source_type = PTX_U32,
                       .flops = (uint16_t)(2 * terms),
                       .input_count = 3};
    s.input_types[0] = take_type(d, 1 << PTX_U32 | 1 << PTX_S32);
    s.input_types[1] = take_type(d, 1 << PTX_U32 | 1 << PTX_S32);
    s.modifiers = terms == 2 && take_one_of(d, ".lo.hi") == 1 ? HIGH_HALF : 0;
    decode_scalar(d, &s);
}

const struct opcode integer_opcodes[] = {
    {"add", decode_add, TYPES_INTEGER, 0},
    {"addc", decode_add, TYPES_INTEGER, CARRY_IN},
    {"sub", decode_add, TYPES_INTEGER, SUBTRACTS},
    {"subc", decode_add, TYPES_INTEGER, SUBTRACTS | CARRY_IN},
    {"mul", decode_multiply, TYPES_INTEGER, 0},
    {"mul24", decode_multiply, TYPES_INTEGER, ONLY_24_BITS},
    {"mad", decode_multiply_add, TYPES_INTEGER, 0},
    {"madc", decode_multiply_add, TYPES_INTEGER, CARRY_IN},
    {"mad24", decode_multiply_add, TYPES_INTEGER, ONLY_24_BITS},
    {"neg", decode_plain, TYPES_INTEGER, NEG},
    {"abs", decode_plain, TYPES_INTEGER, ABS},
    {"min", decode_plain, TYPES_INTEGER, MIN},
    {"max", decode_plain, TYPES_INTEGER, MAX},
    {"div", decode_plain, TYPES_INTEGER, DIV},
    {"rem", decode_plain, TYPES_INTEGER, REM},
    {"sad", decode_plain, TYPES_INTEGER, SAD},
    {"dp4a", decode_dot, 0, 4},
    {"dp2a", decode_dot, 0, 2},
    {0},
};
