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

TT_HOT void tma_load_twin(char *to, const struct tma_map *map, struct coord corner,
                          struct mbarrier *barrier)
{
    struct boxes b = map->box;
    struct matrix from = b.layout == ROW_MAJOR ? map->matrix : transposed(map->matrix);
    for (struct coord c = {0, 0}; c.row < b.rows; c.row++)
        for (c.column = 0; c.column < box_columns(b); c.column++) /* what is outside is zero */
            element_set(b.type, to + offset_in_box(to, b, c), 0, matrix_get(from, plus(corner, c)));
    count_down(barrier, 0, box_bytes(b));
}

void tma_multicast_twin(char *to, const struct tma_map *map, struct coord corner,
                        struct mbarrier *barrier, int blocks)
{
    for (int rank = 0; rank < blocks; rank++)
        tma_load_twin(in_block(to, rank), map, corner, in_block(barrier, rank));
}

TT_HOT void tma_store_twin(const struct tma_map *map, struct coord corner, int z, const char *from)
{
    struct boxes b = map->box;
    struct matrix to = map->matrix;
    to.data = address_of(to, at(z * to.rows, 0));
    for (struct coord c = {0, 0}; c.row < b.rows; c.row++)
        for (c.column = 0; c.column < box_columns(b); c.column++) /* what is outside is dropped */
            matrix_set(to, plus(corner, c),
                       element_get(b.type, from + offset_in_box(from, b, c), 0));
}

/* No twin: tma_store_wait() and async_proxy_fence(), as a store ends before its twin returns; and
 * cluster_sync(), which is the end of a loop over the blocks. */

void stmatrix_x4_twin(char *const rows[WARP_SIZE], const struct warp_registers *r, int first)
{
    for (int piece = 0; piece < 4; piece++)
        for (int lane = 0; lane < WARP_SIZE; lane++)
            element_set(S32, rows[PIECE_ROWS * piece + lane / 4], lane % 4,
                        r->lane[lane][first + piece]);
}

/* ---- wgmma_ptx.cuh ---- */

int wgmma_address(uint64_t descriptor, bool k_major, struct coord element)
{
    int start = (int)(descriptor & 0x3fff) * 16, leading = (int)(descriptor >> 16 & 0x3fff) * 16;
    int stride = (int)(descriptor >> 32 & 0x3fff) * 16, log_width = 8 - (int)(descriptor >> 62);
    int row = k_major ? element.row : element.column, width = 1 << log_width;
    int byte = 2 * (k_major ? element.column : element.row);
    return swizzle_address(width, start + (byte >> log_width) * leading + (byte & (width - 1)) +
                                      row / SWIZZLE_ROWS * stride + row % SWIZZLE_ROWS * width);
}

/** What wgmma reads of an operand, as [row][k]. */
static void read_operand(uint32_t *to, int rows, const char *shared, uint64_t descriptor,
                         bool k_major)
{
    for (int row = 0; row < rows; row++)
        for (int k = 0; k < WGMMA_K; k++)
            to[row * WGMMA_K + k] = (uint32_t)element_get(
                F16, shared + wgmma_address(descriptor, k_major, at(row, k)), 0);
}

/** Of every eight columns, a lane holds two neighbours, and the two that lie 8 rows below. */
static struct coord held_by(int warp, int lane, int i)
{
    return at(16 * warp + lane / 4 + (i & 2) * 4, (i & ~3) * 2 + lane % 4 * 2 + (i & 1));
}

TT_HOT void wgmma_twin(struct warp_policy p, int n, struct warp_registers d[4], const char *shared,
                       uint64_t a, uint64_t b)
{
    enum { MAX_N = 256 };
    uint32_t x[WGMMA_M * WGMMA_K], y[MAX_N * WGMMA_K], sums[WGMMA_M * MAX_N];
    struct coord size = at(WGMMA_M, n);
    read_operand(x, WGMMA_M, shared, a, p.layout_a == ROW_MAJOR);
    read_operand(y, n, shared, b, p.layout_b == COLUMN_MAJOR);
    for (int warp = 0; warp < 4; warp++)
        for (int lane = 0; lane < WARP_SIZE; lane++)
            for (int i = 0; i < n / 2; i++)
                sums[dense_index(ROW_MAJOR, size, held_by(warp, lane, i))] = d[warp].lane[lane][i];
    tensor_core_step(p.in, p.acc, WGMMA_M, n, WGMMA_K, x, y, sums);
    for (int warp = 0; warp < 4; warp++)
        for (int lane = 0; lane < WARP_SIZE; lane++)
            for (int i = 0; i < n / 2; i++)
                d[warp].lane[lane][i] = sums[dense_index(ROW_MAJOR, size, held_by(warp, lane, i))];
}

/* No twin: wgmma_fence(), wgmma_commit(), wgmma_wait() and pin_registers(). The product is in the
 * accumulators when wgmma_twin returns. */
