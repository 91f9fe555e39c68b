/**
 * @file
 * Repacking: how any matrix is made fit for vector accesses.
 *
 * A vector must start at a multiple of its size, and a kernel takes it whole or not at all. A
 * branch at each access would allow any matrix, and slow down all of them. So a matrix that does
 * not fit is copied first, to one whose rows are aligned and padded with zeros. That is M * K
 * moves before M * N * K multiply-adds.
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
    int count, blocks;
};

/** Adds an input, and the blocks that it needs. A launcher must see that its runs fit in an int. */
static inline void add_packing(struct packings *all, struct matrices packed, struct matrices loose)
{
    struct packing input = {packed, loose, all->blocks};
    all->each[all->count++] = input;
    all->blocks += ceil_div((int)run_count(loose), REPACK_WARPS);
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
static inline struct matrices all_packed_like(struct matrices m)
{
    struct matrix first = packed_like(m.first);
    return matrices_of(first, stored_size(first).row * first.ld, m.count);
}

/** The bytes of those. */
static inline int64_t all_packed_bytes(struct matrices packed)
{
    return saturated_product(packed_bytes(packed.first), packed.count);
}
