/**
 * @file
 * Repacking: how any matrix is made fit for vector accesses.
 *
 * A vector must start at a multiple of its size, and a kernel takes it whole or not at all. A
 * branch at each access would allow any matrix, and slow down all of them. So a matrix that does
 * not fit is copied first, to one whose rows are aligned and padded with zeros. That is M * K
 * moves before M * N * K multiply-adds. The copy can have the other layout, too: tensor cores read
 * tf32 and 8-bit operands only if they are K-major.
 */
#pragma once
#include "../common/gpu_model.h"
#include "../common/problem.h"

/** One operand of a whole batch: `count` matrices, each `stride` elements after the last. */
struct matrices {
    struct matrix first;
    int64_t stride;
    int count;
};

/** An operand of a batch of so many members. If they share it, it is one matrix. */
static inline struct matrices matrices_of(struct matrix first, int64_t stride, int members)
{
    bool several = stride != 0 && members > 1;
    return (struct matrices){first, several ? stride : 0, several ? members : 1};
}

/**
 * Each warp of the repacking kernels moves a run of one row, 16 elements a lane. With so many
 * loads in flight, even 2-byte ones keep memory busy.
 */
enum { REPACK_WARPS = 8, REPACK_EACH = 16, REPACK_RUN = REPACK_EACH * WARP_SIZE };

/** each * count, or a number that is beyond every limit if that would overflow. */
static inline int64_t saturated_product(int64_t each, int count)
{
    return each <= INT64_MAX / count ? each * count : INT64_MAX;
}

/** The runs in one row of a matrix. */
TT_MAP int runs_in_row(struct matrix m) { return ceil_div(stored_size(m).column, REPACK_RUN); }

/** The runs in all rows of all members. */
static inline int64_t run_count(struct matrices m)
{
    return saturated_product((int64_t)stored_size(m.first).row * runs_in_row(m.first), m.count);
}

/** To change the layout, a block transposes a square tile, which is as many elements as its runs.
 */
enum { TRANSPOSE_SIDE = 64 };

/** In shared memory each takes a word. One more in each row puts a column into all the banks. */
enum {
    TRANSPOSE_PITCH = TRANSPOSE_SIDE + 1,
    TRANSPOSE_BYTES = TRANSPOSE_SIDE * TRANSPOSE_PITCH * 4
};

/** The tiles down and across one packed matrix as it is stored, with its padding. */
TT_MAP struct coord transpose_grid(struct matrix packed)
{
    return at(ceil_div(stored_size(packed).row, TRANSPOSE_SIDE),
              (int)((packed.ld + TRANSPOSE_SIDE - 1) / TRANSPOSE_SIDE));
}

/** The corner of a block's tile there. Its member is block / (rows * columns). */
TT_MAP struct coord transpose_corner(struct coord grid, int block)
{
    return at(block / grid.column % grid.row * TRANSPOSE_SIDE,
              block % grid.column * TRANSPOSE_SIDE);
}

/** A thread's element i of a tile. A warp's lie side by side in one row. */
TT_MAP struct coord transpose_coord(int thread, int i)
{
    return at(thread / TRANSPOSE_SIDE + i * (TRANSPOSE_SIDE / REPACK_EACH),
              thread % TRANSPOSE_SIDE);
}

/** The warps that fill `packed` from `loose`. A launcher must see that they fit in an int. */
static inline int64_t packing_warps(struct matrices packed, struct matrices loose)
{
    if (packed.first.layout == loose.first.layout)
        return run_count(loose);
    struct coord grid = transpose_grid(packed.first);
    return saturated_product((int64_t)grid.row * grid.column * REPACK_WARPS, loose.count);
}

/** A, B, C and the bias. */
enum { MOST_PACKINGS = 4 };

/** An operand that is to be packed. */
struct packing {
    struct matrices packed, loose;
    int first_block; /**< it has the blocks from here to the next one's first */
};

/** The inputs that one launch packs. For small ones, a launch takes longer than the copying. */
struct packings {
    struct packing each[MOST_PACKINGS];
    int count, blocks, shared_bytes;
};

/** Adds an input, and the blocks that it needs. */
static inline void add_packing(struct packings *all, struct matrices packed, struct matrices loose)
{
    struct packing input = {packed, loose, all->blocks};
    all->each[all->count++] = input;
    all->blocks += ceil_div((int)packing_warps(packed, loose), REPACK_WARPS);
    if (packed.first.layout != loose.first.layout)
        all->shared_bytes = TRANSPOSE_BYTES;
}

/** Which input a block works on. */
TT_MAP int packing_of(const struct packings *all, int block)
{
    int i = 0;
    for (int later = 1; later < MOST_PACKINGS; later++)
        i += later < all->count && block >= all->each[later].first_block;
    return i;
}

/** Whether a kernel can take this matrix as it is, `vector` elements at a time. */
static inline bool fits_vectors(struct matrix m, int vector)
{
    struct coord stored = stored_size(m);
    if (stored.row <= 0 || stored.column <= 0)
        return true;
    int bytes = min_of(vector * size_of(m.type), MAX_VECTOR_BYTES);
    return (uintptr_t)m.data % (unsigned)bytes == 0 && stored.column % vector == 0 &&
           (stored.row == 1 || m.ld * size_of(m.type) % bytes == 0);
}

/** Whether layer 6's tensor maps, with their 40 bits, can hold a stride of so many elements. */
static inline bool fits_tensor_map(int64_t stride, enum type t)
{
    return stride <= ((INT64_C(1) << 40) - MAX_VECTOR_BYTES) / size_of(t);
}

/** Whether every member can be taken as it is. The first two stand for them all. */
static inline bool all_fit_vectors(struct matrices m, int vector)
{
    return fits_tensor_map(m.first.ld, m.first.type) && fits_tensor_map(m.stride, m.first.type) &&
           fits_vectors(m.first, vector) &&
           fits_vectors(member_matrix(m.first, m.stride, 1), vector);
}

/** The same, for a kernel that wants them in this layout. */
static inline bool all_fit(struct matrices m, enum layout layout, int vector)
{
    bool empty = m.first.rows <= 0 || m.first.columns <= 0;
    return (m.first.layout == layout || empty) && all_fit_vectors(m, vector);
}

/** The packed form of a matrix, with no memory yet. Its rows start on cache lines. */
TT_MAP struct matrix packed_like(struct matrix m)
{
    m.data = NULL;
    m.ld = round_up(stored_size(m).column, CACHE_LINE_BYTES / size_of(m.type));
    return m;
}

/** The bytes of a packed matrix. */
TT_MAP int64_t packed_bytes(struct matrix packed)
{
    return stored_size(packed).row * packed.ld * size_of(packed.type);
}

/** The packed form of a batch's matrices, one straight after another, with no memory yet. */
static inline struct matrices all_packed_like(struct matrices m, enum layout layout)
{
    m.first.layout = layout;
    struct matrix first = packed_like(m.first);
    return matrices_of(first, stored_size(first).row * first.ld, m.count);
}

/** The bytes of those. */
static inline int64_t all_packed_bytes(struct matrices packed)
{
    return saturated_product(packed_bytes(packed.first), packed.count);
}
