/**
 * @file
 * The twin of repack.cu. A twin takes vectors whole, as its kernel does, so it repacks the same
 * matrices.
 */
#include "threadblock_twin.h"

#include <limits.h>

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

/** Every warp of a block. */
static void move_any_twin(struct matrices to, struct matrices from, int64_t length, int64_t block)
{
    int64_t first = block * REPACK_WARPS;
    for (int64_t run = first; run < first + REPACK_WARPS && run < run_count(from); run++)
        move_run_twin(from.first.type, to, from, length, run);
}

/** Fills each input's packed form, and its padding with zeros. */
static void pack_twin(struct packings all)
{
    for (int block = 0; block < all.blocks; block++) {
        struct packing input = all.each[packing_of(&all, block)];
        move_any_twin(input.packed, input.loose, input.packed.first.ld, block - input.first_block);
    }
}

/** Copies the elements of `packed` to `loose`, and leaves the gaps between its rows alone. */
static void unpack_twin(struct matrices packed, struct matrices loose)
{
    for (int64_t block = 0; block * REPACK_WARPS < run_count(loose); block++)
        move_any_twin(loose, packed, stored_size(loose.first).column, block);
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
    struct packings alone = {0}; /* a twin's launches cost nothing, so each input has its own */
    scratch->failed |= packed.first.data != m.first.data && run_count(m) > INT_MAX;
    if (!scratch->failed && packed.first.data != m.first.data)
        add_packing(&alone, packed, m);
    pack_twin(alone);
    return packed;
}

void unpack_matrices(const struct scratch *scratch, struct matrices packed,
                     struct matrices original)
{
    if (!scratch->failed && packed.first.data != original.first.data)
        unpack_twin(packed, original);
}
