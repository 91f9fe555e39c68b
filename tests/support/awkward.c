/**
 * @file
 * Seeded awkward values.
 */
#include "awkward.h"

#include "../../common/formats.h"
#include "../../host/random.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

uint32_t awkward_bits(enum type t, enum awkwardness kind, uint64_t seed)
{
    int width = t == F16 ? 10 : t == BF16 ? 7 : t == E4M3 ? 3 : t == E5M2 ? 2 : 23;
    int bias = (1 << (8 * size_of(t) - 2 - width)) - 1, top = 2 * bias + 1;
    uint64_t random = mix(mix(seed) + kind);
    uint32_t all = (1U << width) - 1, fraction = (uint32_t)random & all,
             sign = (uint32_t)(random >> 63);
    int pick = (int)(random >> 32 & 0xffffff), field = bias - 2 + pick % 4;
    int reach = min_of(bias, 50), specials[] = {0, top - 1, top, top};
    if (kind == FEW_BITS) {
        field = pick % 3 == 0 ? 0 : bias - pick / 3 % min_of(bias, 13);
        fraction = field == 0 ? 0 : fraction & 1U << (width - 1);
    } else if (kind == NEAR_LARGEST) {
        field = bias, fraction = all, sign = 0;
    } else if (kind == WIDE) {
        field = bias - reach + pick % (2 * reach + 1);
    } else if (kind == TINY) {
        field = pick % 2 ? pick / 2 % 3 : max_of(0, bias / 2 - pick / 2 % 8);
        fraction >>= pick / 16 % (width + 1);
    } else if (kind == RARE_SPECIAL && pick / 4 % 500 == 0) {
        field = specials[pick % 4];
        fraction = pick % 4 == 2 ? 0 : fraction;
    } else if (kind == ANY_BITS) {
        field = pick % (top + 1);
    }
    return sign << (8 * size_of(t) - 1) | (uint32_t)field << width | fraction;
}

/** An awkward f32, with a longer fraction. A tiny one is moved to where f64's products underflow.
 */
static uint64_t awkward_f64(enum awkwardness kind, uint64_t seed)
{
    double x = value_of(F32, awkward_bits(F32, kind, seed));
    if (kind == ANY_BITS)
        return mix(seed);
    if (kind == FEW_BITS || x == 0 || isinf(x))
        return bits_of(F64, x);
    return bits_of(F64, kind == TINY ? x * 0x1p-450 : x) | mix(~seed) >> 35;
}

static uint64_t awkward_element(enum type t, enum awkwardness kind, uint64_t seed)
{
    return t == F64        ? awkward_f64(kind, seed)
           : is_integer(t) ? mix(seed)
                           : awkward_bits(t, kind, seed);
}

struct matrix awkward_matrix(enum type t, enum layout layout, int rows, int columns,
                             enum awkwardness kind, uint64_t seed)
{
    char *data = malloc((size_t)(rows * columns * size_of(t)) + 1);
    cr_assert_not_null(data);
    for (int e = 0; e < rows * columns; e++)
        element_set(t, data, e, awkward_element(t, kind, seed << 32 | (uint64_t)e));
    return dense_matrix(data, t, layout, rows, columns);
}
