/**
 * @file
 * The twins of tma_ptx.cuh and wgmma_ptx.cuh. They play the hardware, as the PTX manual describes
 * it. The TMA knows nothing but a tensor map, and wgmma nothing but its descriptors, so a wrong one
 * fails here as it would on the card.
 */
#include "../common/tensor_core.h"
#include "job_twin.h"

/* ---- tma_ptx.cuh ---- */

uint32_t shared_address_twin(const void *pointer) { return (uintptr_t)pointer % SHARED_WINDOW; }

/** mapa: the same address in another block's window. */
static void *in_block(void *pointer, int rank)
{
    int mine = (int)((uintptr_t)pointer / SHARED_WINDOW % MAX_CLUSTER);
    return (char *)pointer + (rank - mine) * SHARED_WINDOW;
}

/** A phase ends when all have arrived, and all that they announced has landed. */
static void count_down(struct mbarrier *barrier, int arrivals, int bytes)
{
    barrier->remaining -= (uint8_t)arrivals;
    barrier->bytes -= bytes;
    if (barrier->remaining == 0 && barrier->bytes == 0) {
        barrier->remaining = barrier->arrivals;
        barrier->parity ^= 1;
    }
}

void barrier_init_twin(struct mbarrier *barrier, int arrivals)
{
    *barrier = (struct mbarrier){.arrivals = (uint8_t)arrivals, .remaining = (uint8_t)arrivals};
}

void barrier_expect_tx_twin(struct mbarrier *barrier, int bytes)
{
    barrier->bytes += bytes;
    count_down(barrier, 1, 0);
}

void barrier_arrive_twin(struct mbarrier *barrier) { count_down(barrier, 1, 0); }

void barrier_arrive_at_twin(struct mbarrier *barrier, int rank)
{
    count_down(in_block(barrier, rank), 1, 0);
}

bool barrier_wait_twin(const struct mbarrier *barrier, int parity)
{
    return barrier->parity != parity;
}

/* No twin: tma_prefetch(). It changes no result. */

/** Bytes from a box's start to one of its elements. The swizzle goes by the address. */
static int offset_in_box(const char *box, struct boxes b, struct coord c)
{
    int start = (int)shared_address_twin(box);
    return swizzle_address(b.width, start + c.row * b.width + c.column * size_of(b.type)) - start;
}

/** A map's matrix z, as it is stored. */
static struct matrix mapped_matrix(const struct tma_map *map, int z)
{
    struct matrix m = member_matrix(map->matrix, map->stride, z);
    assert(m.data); /* an operand that is not read has no copies */
    return map->box.layout == ROW_MAJOR ? m : transposed(m);
}

TT_HOT void tma_load_twin(char *to, const struct tma_map *map, struct coord corner, int z,
                          struct mbarrier *barrier)
{
    struct boxes b = map->box;
    struct matrix from = mapped_matrix(map, z);
    for (struct coord c = {0, 0}; c.row < b.rows; c.row++)
        for (c.column = 0; c.column < box_columns(b); c.column++) /* what is outside is zero */
            element_set(b.type, to + offset_in_box(to, b, c), 0, matrix_get(from, plus(corner, c)));
    count_down(barrier, 0, box_bytes(b));
}

void tma_multicast_twin(char *to, const struct tma_map *map, struct coord corner, int z,
                        struct mbarrier *barrier, int blocks)
{
    for (int rank = 0; rank < blocks; rank++)
        tma_load_twin(in_block(to, rank), map, corner, z, in_block(barrier, rank));
}

/* No twin: tma_load_once(). It is one of those two, and a twin has no L2. */

TT_HOT void tma_store_twin(const struct tma_map *map, struct coord corner, int z, const char *from)
{
    struct boxes b = map->box;
    struct matrix to = mapped_matrix(map, z);
    for (struct coord c = {0, 0}; c.row < b.rows; c.row++)
        for (c.column = 0; c.column < box_columns(b); c.column++) /* what is outside is dropped */
            matrix_set(to, plus(corner, c),
                       element_get(b.type, from + offset_in_box(from, b, c), 0));
}

/* No twin: tma_store_wait() and async_proxy_fence(), as a store ends before its twin returns; and
 * cluster_sync() and cluster_meet(), which are the ends of loops over the blocks; and is_elected(),
 * as a twin names its thread. */

void stmatrix_twin(int pieces, char *const rows[WARP_SIZE], const struct warp_registers *r,
                   int first, bool transpose)
{
    for (int piece = 0; piece < pieces; piece++) {
        for (int e = 0; e < 2 * WARP_SIZE; e++) { /* lane e / 2 has it */
            struct coord c = as_stored(transpose ? COLUMN_MAJOR : ROW_MAJOR, at(e / 8, e % 8));
            element_set(F16, rows[PIECE_ROWS * piece + c.row], c.column,
                        r->lane[e / 2][first + piece] >> e % 2 * 16 & 0xffff);
        }
    }
}

/* ---- wgmma_ptx.cuh ---- */

int wgmma_address(uint64_t descriptor, bool k_major, enum type type, struct coord element)
{
    int start = (int)(descriptor & 0x3fff) * 16, leading = (int)(descriptor >> 16 & 0x3fff) * 16;
    int stride = (int)(descriptor >> 32 & 0x3fff) * 16, log_width = 8 - (int)(descriptor >> 62);
    int row = k_major ? element.row : element.column, width = 1 << log_width;
    int byte = size_of(type) * (k_major ? element.column : element.row);
    return swizzle_address(width, start + (byte >> log_width) * leading + (byte & (width - 1)) +
                                      row / SWIZZLE_ROWS * stride + row % SWIZZLE_ROWS * width);
}

/** What wgmma reads of an operand, as [row][k]. */
static void read_operand(struct policy p, enum operand x, uint32_t *to, int rows,
                         const char *shared, uint64_t descriptor)
{
    enum type in = p.block.warp.in;
    bool k_major = is_k_major(p, x);
    for (int row = 0, depth = wgmma_k(p); row < rows; row++)
        for (int k = 0; k < depth; k++)
            *to++ = (uint32_t)element_get(
                in, shared + wgmma_address(descriptor, k_major, in, at(row, k)), 0);
}

/** Of every eight columns, a lane holds two neighbours, and the two that lie 8 rows below. */
static struct coord held_by(int warp, int lane, int i)
{
    return at(16 * warp + lane / 4 + (i & 2) * 4, (i & ~3) * 2 + lane % 4 * 2 + (i & 1));
}

/** The instruction, once it has A in `x`. */
TT_HOT static void multiply_rows(struct policy p, int n, struct warp_registers d[4],
                                 const char *shared, const uint32_t *x, uint64_t b, bool accumulate)
{
    uint32_t y[MAX_WGMMA_N * WGMMA_BYTES], sums[WGMMA_M * MAX_WGMMA_N];
    struct coord size = at(WGMMA_M, n);
    enum type in = p.block.warp.in, acc = p.block.warp.acc;
    read_operand(p, OPERAND_B, y, n, shared, b);
    for (int warp = 0; warp < 4; warp++)
        for (int lane = 0; lane < WARP_SIZE; lane++)
            for (int i = 0; i < n / 2; i++)
                sums[dense_index(ROW_MAJOR, size, held_by(warp, lane, i))] =
                    accumulate ? d[warp].lane[lane][i] : 0;
    if (is_fp8(in))
        tensor_core_fp8_step(in, in, acc, WGMMA_M, n, wgmma_k(p), x, y, sums);
    else
        tensor_core_step(in, acc, WGMMA_M, n, wgmma_k(p), x, y, sums);
    for (int warp = 0; warp < 4; warp++)
        for (int lane = 0; lane < WARP_SIZE; lane++)
            for (int i = 0; i < n / 2; i++)
                d[warp].lane[lane][i] = sums[dense_index(ROW_MAJOR, size, held_by(warp, lane, i))];
}

void wgmma_twin(struct policy p, int n, struct warp_registers d[4], const char *shared, uint64_t a,
                uint64_t b, bool accumulate)
{
    uint32_t x[WGMMA_M * WGMMA_BYTES];
    read_operand(p, OPERAND_A, x, WGMMA_M, shared, a);
    multiply_rows(p, n, d, shared, x, b, accumulate);
}

void wgmma_from_registers_twin(struct policy p, int n, struct warp_registers d[4],
                               const char *shared, const struct warp_registers a[4], int first,
                               uint64_t b)
{
    enum { DEPTH = 8 };
    uint32_t x[WGMMA_M * DEPTH];
    for (int row = 0; row < WGMMA_M; row++)
        for (int k = 0; k < DEPTH;
             k++) /* four lanes to a row; the registers go down, then along k */
            x[row * DEPTH + k] =
                a[row / 16].lane[row % 8 * 4 + k % 4][first + row / 8 % 2 + k / 4 * 2];
    multiply_rows(p, n, d, shared, x, b, true);
}

/* No twin: wgmma_fence(), wgmma_commit(), wgmma_wait() and pin_registers(). The product is in the
 * accumulators when wgmma_twin returns. */
