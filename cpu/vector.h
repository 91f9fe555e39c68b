/**
 * @file
 * A vector register of any width, in the vector extension of gcc and clang.
 *
 * A form defines `VECTOR_BYTES`, and `TARGET` as the attribute that allows its instructions, and
 * then includes this. Every function is inlined with a constant type, F32 or F64, so the choice
 * between them costs nothing.
 */
#pragma once
#include "../common/formats.h"
#include "bytes.h"

/** A register of floats. A cast to another kind of vector keeps its bits. */
typedef float floats __attribute__((vector_size(VECTOR_BYTES)));
/** A register of doubles. */
typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));
/** A register of bits. A comparison gives ones in each lane where it holds. */
typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES)));

/**
 * A register of either type. The compiler drops the member that is not in use. With a union or with
 * casts, gcc keeps each value as both types, and runs out of registers.
 */
struct vector {
    floats f32;
    doubles f64;
};

/** a * b + c in each lane, rounded once. C has no operator for it, so the form defines these. */
TARGET static inline floats fused_f32(floats a, floats b, floats c);
/** Likewise. */
TARGET static inline doubles fused_f64(doubles a, doubles b, doubles c);

/** Floats as a register of either type. */
TARGET SPECIALISED struct vector of_floats(floats v) { return (struct vector){v, {0}}; }

/** Doubles likewise. */
TARGET SPECIALISED struct vector of_doubles(doubles v) { return (struct vector){{0}, v}; }

/** From any address. */
TARGET SPECIALISED struct vector load(enum type t, const char *from)
{
    words bits;
    memcpy(&bits, from, VECTOR_BYTES);
    return t == F64 ? of_doubles((doubles)bits) : of_floats((floats)bits);
}

/** To any address. */
TARGET SPECIALISED void store(enum type t, char *to, struct vector v)
{
    words bits = t == F64 ? (words)v.f64 : (words)v.f32;
    memcpy(to, &bits, VECTOR_BYTES);
}

/** One element, in every lane. Subtracting +0 changes no number, and compiles to nothing. */
TARGET SPECIALISED struct vector broadcast(enum type t, const void *element)
{
    uint64_t bits = element_get(t, element, 0);
    return t == F64 ? of_doubles((union f64_bits){bits}.value - (doubles){0})
                    : of_floats((union f32_bits){(uint32_t)bits}.value - (floats){0});
}

/** +0 in every lane. */
TARGET SPECIALISED struct vector zeros(void) { return of_floats((floats){0}); }

/** a + b in each lane. */
TARGET SPECIALISED struct vector add(enum type t, struct vector a, struct vector b)
{
    return t == F64 ? of_doubles(a.f64 + b.f64) : of_floats(a.f32 + b.f32);
}

/** a * b in each lane. */
TARGET SPECIALISED struct vector multiply(enum type t, struct vector a, struct vector b)
{
    return t == F64 ? of_doubles(a.f64 * b.f64) : of_floats(a.f32 * b.f32);
}

/** a * b + c in each lane, rounded once. */
TARGET SPECIALISED struct vector multiply_add(enum type t, struct vector a, struct vector b,
                                              struct vector c)
{
    return t == F64 ? of_doubles(fused_f64(a.f64, b.f64, c.f64))
                    : of_floats(fused_f32(a.f32, b.f32, c.f32));
}

/** Ones in each lane that holds a NaN. */
TARGET SPECIALISED words nan_lanes(enum type t, struct vector v)
{
    // NOLINTNEXTLINE(misc-redundant-expression): only a NaN differs from itself
    return t == F64 ? (words)(v.f64 != v.f64) : (words)(v.f32 != v.f32);
}

/** In f32 a GPU has one NaN, 0x7fffffff. */
TARGET SPECIALISED struct vector with_gpu_nans(struct vector v)
{
    words nans = nan_lanes(F32, v);
    return of_floats((floats)(((words)v.f32 & ~nans) | nans >> 1));
}

/** Whether any bit is set. */
TARGET SPECIALISED bool any(words w)
{
    typedef uint64_t pair __attribute__((vector_size(16)));
    union {
        words whole;
        pair part[VECTOR_BYTES / sizeof(pair)];
    } v = {w};
    pair all = v.part[0];
#pragma GCC unroll 4
    for (size_t i = 1; i < VECTOR_BYTES / sizeof(pair); i++)
        all |= v.part[i];
    return (all[0] | all[1]) != 0;
}
