/**
 * @file
 * The kernels that copy a matrix to its packed form and back. They take any type, and no policy.
 */
#include "../common/memory.cuh"
#include "repack.h"

/** Moves this thread's 16 bytes of `packed`, which are single elements on the other side. */
TT_DEVICE void move_vector(enum type t, struct matrix packed, struct matrix loose, bool packing)
{
    int count = MAX_VECTOR_BYTES / size_of(t);
    int64_t vector = (int64_t)blockIdx.x * REPACK_THREADS + threadIdx.x;
    int64_t line = vector / (packed.ld / count), first = vector % (packed.ld / count) * count;
    if (line >= lines_of(loose).row)
        return;
    char *whole = packed.data + vector * MAX_VECTOR_BYTES;
    char *elements = loose.data + (line * loose.ld + first) * size_of(t);

    uint32_t words[4] = {0};
    if (!packing)
        load_vector(MAX_VECTOR_BYTES, words, 0, whole);
    TT_UNROLL
    for (int e = 0; e < count; e++) {
        if (first + e >= lines_of(loose).column)
            continue;
        if (packing)
            register_set(t, words, e, load_element(t, elements + e * size_of(t)));
        else
            store_element(t, elements + e * size_of(t), register_get(t, words, e));
    }
    if (packing)
        store_vector(MAX_VECTOR_BYTES, whole, words, 0);
}

/** Only the size of an element matters. Each case is compiled with its own as a constant. */
TT_DEVICE void move_any(struct matrix packed, struct matrix loose, bool packing)
{
    switch (size_of(loose.type)) {
    case 1: move_vector(U8, packed, loose, packing); break;
    case 2: move_vector(F16, packed, loose, packing); break;
    case 4: move_vector(F32, packed, loose, packing); break;
    default: move_vector(F64, packed, loose, packing);
    }
}

/** Fills `packed` from `loose`, and its padding with zeros. */
extern "C" __global__ void pack(struct matrix packed, struct matrix loose)
{
    move_any(packed, loose, true);
}

/** Copies the elements of `packed` to `loose`, and leaves the gaps between its lines alone. */
extern "C" __global__ void unpack(struct matrix packed, struct matrix loose)
{
    move_any(packed, loose, false);
}
