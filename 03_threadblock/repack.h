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
#include "../common/matrix.h"

/**
 * Each warp of the repacking kernels moves a run of one row, 16 elements a lane. With so many
 * loads in flight, even 2-byte ones keep memory busy.
 */
enum { REPACK_WARPS = 8, REPACK_EACH = 16, REPACK_RUN = REPACK_EACH * WARP_SIZE };

/** The runs in one row of a matrix. */
TT_MAP int runs_in_row(struct matrix m) { return ceil_div(stored_size(m).column, REPACK_RUN); }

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
