/**
 * @file
 * The twin of repack.cu. A twin takes vectors whole, as its kernel does, so it repacks the same
 * matrices.
 */
#include "threadblock_twin.h"

/* ---- repack.cu ---- */

/** Moves one warp's run. Rows of `to` are filled with zeros up to `length`. */
static void move_run_twin(enum type t, struct matrices to, struct matrices from, int64_t length,
                          int64_t run)
{
    int runs = runs_in_row(from.first), rows = stored_size(from.first).row;
    int64_t member = run / runs / rows, row = run / runs % rows, start = run % runs * REPACK_RUN;
    const char *source =
        from.first.data + (member * from.stride + row * from.first.ld) * size_of(t);
    char *target = to.first.data + (member * to.stride + row * to.first.ld) * size_of(t);
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        int64_t first = start + lane;
        for (int64_t e = first; e < first + REPACK_RUN && e < length; e += WARP_SIZE) {
            bool stored = e < stored_size(from.first).column;
            element_set(t, target, e, stored ? element_get(t, source, e) : 0);
        }
    }
}

/** Every warp of the grid. */
static void move_any_twin(struct matrices to, struct matrices from, int64_t length)
{
    for (int64_t run = 0; run < run_count(from); run++)
        move_run_twin(from.first.type, to, from, length, run);
}

/** Fills `packed` from `loose`, and its padding with zeros. */
static void pack_twin(struct matrices packed, struct matrices loose)
{
    move_any_twin(packed, loose, packed.first.ld);
}

/** Copies the elements of `packed` to `loose`, and leaves the gaps between its rows alone. */
static void unpack_twin(struct matrices packed, struct matrices loose)
{
    move_any_twin(loose, packed, stored_size(loose.first).column);
}

/* ---- What a launcher does for the kernels ---- */

struct matrices packed_output(struct scratch *scratch, struct matrices m, int vector)
{
    if (all_fit_vectors(m, vector))
        return m;
    m = all_packed_like(m);
    m.first.data = allocate_scratch(scratch, all_packed_bytes(m));
    return m;
}

struct matrices packed_input(struct scratch *scratch, struct matrices m, int vector)
{
    struct matrices packed = packed_output(scratch, m, vector);
    if (!scratch->failed && packed.first.data != m.first.data)
        pack_twin(packed, m);
    return packed;
}

void unpack_matrices(const struct scratch *scratch, struct matrices packed,
                     struct matrices original)
{
    if (!scratch->failed && packed.first.data != original.first.data)
        unpack_twin(packed, original);
}
