/**
 * @file
 * The twins of mma_ptx.cuh and mma.cuh. The two instructions follow the PTX manual and use none of
 * the maps, so the sums are right only if the maps agree with the manual.
 *
 * Where the kernel passes a pointer into a lane's registers, the twin passes the warp's registers
 * and the number of the first.
 */
#include "../common/tensor_core.h"
#include "warp_twin.h"

/* ---- mma_ptx.cuh ---- */

/** One piece: eight rows of eight 16-bit elements. Four lanes share a row, or else a column. */
static void load_piece(struct warp_registers *r, int word, const char *const rows[PIECE_ROWS],
                       bool transpose)
{
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        for (int half = 0; half < 2; half++) {
            struct coord c = at(lane / 4, lane % 4 * 2 + half);
            c = transpose ? at(c.column, c.row) : c;
            element_set(F16, &r->lane[lane][word], half, element_get(F16, rows[c.row], c.column));
        }
    }
}

/** Lanes 8i to 8i + 7 give the rows of piece i, and every lane receives its word of it. */
static void ldmatrix_x4_twin(struct warp_registers *r, int first, const char *const rows[WARP_SIZE],
                             bool transpose)
{
    for (int piece = 0; piece < 4; piece++)
        load_piece(r, first + piece, &rows[PIECE_ROWS * piece], transpose);
}

/** The same for two pieces. The addresses of lanes 16 to 31 are ignored. */
static void ldmatrix_x2_twin(struct warp_registers *r, int first, const char *const rows[WARP_SIZE],
                             bool transpose)
{
    for (int piece = 0; piece < 2; piece++)
        load_piece(r, first + piece, &rows[PIECE_ROWS * piece], transpose);
}

/* No twin: mma_sync_turing_s8(). Integer sums are exact, so it gives the bits of the next. */

/** On doubles a tensor core has no fused step: each sum is a chain of multiply-adds. */
static void mma_sync_f64_twin(struct warp_registers *d, int first_d, const struct warp_registers *a,
                              int first_a, const struct warp_registers *b, int first_b)
{
    enum { K = 4 };
    uint64_t x[MMA_M][K], y[MMA_N][K];
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        for (int i = 0; i < 2; i++)
            x[lane / 4 + i * 8][lane % 4] = element_get(F64, &a->lane[lane][first_a], i);
        y[lane / 4][lane % 4] = element_get(F64, &b->lane[lane][first_b], 0);
    }
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        for (int i = 0; i < MMA_ACCUMULATORS; i++) {
            int row = lane / 4 + i / 2 * 8, column = lane % 4 * 2 + i % 2;
            uint64_t sum = element_get(F64, &d->lane[lane][first_d], i);
            for (int k = 0; k < K; k++)
                sum = host_multiply_add(F64, x[row][k], y[column][k], sum);
            element_set(F64, &d->lane[lane][first_d], i, sum);
        }
    }
}

/** d += a * b. A tensor core pools the lanes' registers, multiplies, and deals the sums back. */
static void mma_sync_twin(enum type in, enum type acc, struct warp_registers *d, int first_d,
                          const struct warp_registers *a, int first_a,
                          const struct warp_registers *b, int first_b)
{
    if (in == F64) {
        mma_sync_f64_twin(d, first_d, a, first_a, b, first_b);
        return;
    }
    enum { ROW_BYTES = 2 * PIECE_BYTES };
    uint32_t a_words[MMA_M][ROW_BYTES / 4], b_words[MMA_N][ROW_BYTES / 4], sums[MMA_M][MMA_N];
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        int group = lane / 4, member = lane % 4;
        for (int r = 0; r < 4; r++)
            a_words[group + r % 2 * 8][member + r / 2 * 4] = a->lane[lane][first_a + r];
        for (int r = 0; r < 2; r++)
            b_words[group][member + r * 4] = b->lane[lane][first_b + r];
        for (int i = 0; i < MMA_ACCUMULATORS; i++)
            sums[group + i / 2 * 8][2 * member + i % 2] =
                (uint32_t)element_get(acc, &d->lane[lane][first_d], i);
    }

    int k = ROW_BYTES / size_of(in);
    uint32_t x[MMA_M * ROW_BYTES], y[MMA_N * ROW_BYTES]; /* an element to a word */
    for (int e = 0; e < MMA_M * k; e++)
        x[e] = (uint32_t)element_get(in, a_words, e);
    for (int e = 0; e < MMA_N * k; e++)
        y[e] = (uint32_t)element_get(in, b_words, e);
    tensor_core_step(in, acc, MMA_M, MMA_N, k, x, y, (uint32_t *)sums);

    for (int lane = 0; lane < WARP_SIZE; lane++)
        for (int i = 0; i < MMA_ACCUMULATORS; i++)
            element_set(acc, &d->lane[lane][first_d], i,
                        sums[lane / 4 + i / 2 * 8][lane % 4 * 2 + i % 2]);
}

/* ---- mma.cuh ---- */

static void mma_load_f64_twin(struct warp_policy p, enum operand x, struct warp_registers *fragment,
                              struct shared_tile t, const char *stage, struct coord origin)
{
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        for (int i = 0; i < fragment_count(p, x); i++) {
            struct coord mine = plus(origin, mma_fragment_coord(p, x, lane, i));
            element_set(F64, fragment->lane[lane], i,
                        element_get(F64, stage + shared_offset(t, mine), 0));
        }
    }
}

TT_HOT void mma_load_twin(struct warp_policy p, enum operand x, struct warp_registers *fragment,
                          struct shared_tile t, const char *stage, struct coord origin)
{
    if (p.in == F64) {
        mma_load_f64_twin(p, x, fragment, t, stage, origin);
        return;
    }
    bool transpose = t.layout != ROW_MAJOR; /* registers always hold neighbours in k */
    for (int row = 0; row < rows_of(x, p.tile); row += 2 * PIECE_ROWS) {
        const char *rows[WARP_SIZE];
        for (int lane = 0; lane < WARP_SIZE; lane++) {
            struct coord mine = plus(origin, ldmatrix_coord(p, x, lane));
            rows[lane] = stage + shared_offset(t, plus(mine, at(row, 0)));
        }
        if (row + PIECE_ROWS < rows_of(x, p.tile))
            ldmatrix_x4_twin(fragment, 2 * row / PIECE_ROWS, rows, transpose);
        else
            ldmatrix_x2_twin(fragment, 2 * row / PIECE_ROWS, rows, transpose);
    }
}

TT_HOT void mma_multiply_twin(struct warp_policy p, struct warp_registers *acc,
                              const struct warp_registers *a, const struct warp_registers *b)
{
    int down = instruction_count(p, OPERAND_A), across = instruction_count(p, OPERAND_B);
    int words = MMA_ACCUMULATORS * size_of(p.acc) / 4;
    for (int step = 0; step < down * across; step++) {
        struct coord block = serpentine(down, step);
        mma_sync_twin(p.in, p.acc, acc, words * mma_block_index(p, block), a, 4 * block.row, b,
                      2 * block.column);
    }
}
