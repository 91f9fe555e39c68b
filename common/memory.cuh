/**
 * @file
 * Moving elements between memory, shared or global, and registers.
 *
 * A vector access is one instruction for up to 16 bytes, and its address must be a multiple of its
 * size. Vectors are written out, rather than left for the assembler to find, so that what the
 * emulator counts is what the GPU does.
 */
#pragma once
#include "matrix.h"
#include "registers.cuh"

/** The bits of the element at an address. */
TT_DEVICE uint64_t load_element(enum type t, const char *from)
{
    switch (size_of(t)) {
    case 1: return *(const uint8_t *)from;
    case 2: return *(const uint16_t *)from;
    case 4: return *(const uint32_t *)from;
    default: return *(const uint64_t *)from;
    }
}

/** Stores one element. */
TT_DEVICE void store_element(enum type t, char *to, uint64_t bits)
{
    switch (size_of(t)) {
    case 1: *(uint8_t *)to = (uint8_t)bits; break;
    case 2: *(uint16_t *)to = (uint16_t)bits; break;
    case 4: *(uint32_t *)to = (uint32_t)bits; break;
    default: *(uint64_t *)to = bits;
    }
}

/** Element c of a matrix, or zero if there is none. */
TT_DEVICE uint64_t load_or_zero(struct matrix m, struct coord c)
{
    return inside(m, c) ? load_element(m.type, address_of(m, c)) : 0;
}

/** A type whose elements have this many bytes: 1, 2 or 4. */
TT_DEVICE enum type type_of_size(int bytes) { return bytes == 1 ? U8 : bytes == 2 ? F16 : S32; }

/** Loads `bytes`, a power of two, as vector number `index` of a fragment made of such vectors. */
TT_DEVICE void load_vector(int bytes, uint32_t *fragment, int index, const char *from)
{
    uint32_t *r = &fragment[index * bytes / 4];
    if (bytes <= 4) {
        register_set(type_of_size(bytes), fragment, index, load_element(type_of_size(bytes), from));
    } else if (bytes == 8) {
        uint2 v = *(const uint2 *)from;
        r[0] = v.x, r[1] = v.y;
    } else {
        TT_UNROLL
        for (int i = 0; i < bytes / 16; i++, r += 4) {
            uint4 v = ((const uint4 *)from)[i];
            r[0] = v.x, r[1] = v.y, r[2] = v.z, r[3] = v.w;
        }
    }
}

/** Stores vector number `index` of a fragment. */
TT_DEVICE void store_vector(int bytes, char *to, const uint32_t *fragment, int index)
{
    const uint32_t *r = &fragment[index * bytes / 4];
    if (bytes <= 4) {
        store_element(type_of_size(bytes), to, register_get(type_of_size(bytes), fragment, index));
    } else if (bytes == 8) {
        *(uint2 *)to = make_uint2(r[0], r[1]);
    } else {
        TT_UNROLL
        for (int i = 0; i < bytes / 16; i++, r += 4)
            ((uint4 *)to)[i] = make_uint4(r[0], r[1], r[2], r[3]);
    }
}

/** For the checks: stores a thread's first `count` elements, in register order, as a row. */
TT_DEVICE void dump_registers(enum type t, struct matrix to, int row, const uint32_t *fragment,
                              int count)
{
    char *first = address_of(known_as(t, ROW_MAJOR, to), at(row, 0));
    TT_UNROLL
    for (int i = 0; i < count; i++)
        store_element(t, first + i * size_of(t), register_get(t, fragment, i));
}
