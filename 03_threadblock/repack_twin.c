/**
 * @file
 * The twin of repack.cu. A twin takes vectors whole, as its kernel does, so it repacks the same
 * matrices.
 */
#include "threadblock_twin.h"

/* ---- repack.cu ---- */

/** Moves one warp's run. Rows of `to` are filled with zeros up to `length`. */
static void move_run_twin(enum type t, struct matrix to, struct matrix from, int64_t length,
                          int64_t run)
{
    int64_t row = run / runs_in_row(from), start = run % runs_in_row(from) * REPACK_RUN;
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        int64_t first = start + lane;
        for (int64_t e = first; e < first + REPACK_RUN && e < length; e += WARP_SIZE) {
            bool stored = e < stored_size(from).column;
            element_set(t, to.data, row * to.ld + e,
                        stored ? element_get(t, from.data, row * from.ld + e) : 0);
        }
    }
}

/** Every warp of the grid. */
static void move_any_twin(struct matrix to, struct matrix from, int64_t length)
{
    for (int64_t run = 0; run < (int64_t)stored_size(from).row * runs_in_row(from); run++)
        move_run_twin(from.type, to, from, length, run);
}

/** Fills `packed` from `loose`, and its padding with zeros. */
static void pack_twin(struct matrix packed, struct matrix loose)
{
    move_any_twin(packed, loose, packed.ld);
}

/** Copies the elements of `packed` to `loose`, and leaves the gaps between its rows alone. */
static void unpack_twin(struct matrix packed, struct matrix loose)
{
    move_any_twin(loose, packed, stored_size(loose).column);
}

/* ---- What a launcher does for the kernels ---- */

struct matrix packed_output(struct scratch *scratch, struct matrix m, int vector)
{
    if (fits_vectors(m, vector))
        return m;
    m = packed_like(m);
    m.data = allocate_scratch(scratch, packed_bytes(m));
    return m;
}

struct matrix packed_input(struct scratch *scratch, struct matrix m, int vector)
{
    struct matrix packed = packed_output(scratch, m, vector);
    if (!scratch->failed && packed.data != m.data)
        pack_twin(packed, m);
    return packed;
}

void unpack_result(const struct scratch *scratch, struct matrix packed, struct matrix original)
{
    if (!scratch->failed && packed.data != original.data)
        unpack_twin(packed, original);
}
