/**
 * @file
 * One pass over a block of D. From the outside in, the loops go over:
 *
 * | Loop                 | In BLIS | What stays near                                  |
 * |----------------------|---------|--------------------------------------------------|
 * | passes, in block.c   | pc      | KC rows of B, packed into panels, in L2 or L3    |
 * | rows, MC at a time   | ic      | MC x KC of A, packed into panels, in L2          |
 * | panels of B          | jr      | one panel of B, in L1                            |
 * | panels of A          | ir      | a tile of sums, in the micro-kernel's registers  |
 * | pieces of a split k  |         |                                                  |
 */
#include "pass.h"

#include "bytes.h"
#include "cuts.h"
#include "output.h"
#include "pack.h"

/** The panels of A take about this much: a quarter of a 512 KiB L2, which B passes through. */
enum { PACKED_A_BYTES = 128 << 10 };

/**
 * An operand that spans no more than this is read where it lies. Packing would make it no more
 * compact, and with so few multiply-adds to come, the copy would not repay itself. A is read from
 * L2 either way, and B from L1.
 */
enum { UNPACKED_A_BYTES = PACKED_A_BYTES, UNPACKED_B_BYTES = 32 << 10 };

/** An operand that fits in half of L1 gains nothing from narrow panels, and one is quicker to fill.
 */
enum { ONE_PANEL_BYTES = 16 << 10 };

/**
 * With a short k, writing a wide D takes longer than multiplying. Then only two tiles' rows go at a
 * time, so that D is written along its rows, which doubles the speed at 1024 x 1024 x 16 in f64.
 */
enum { SHORT_K = 64, WIDE_BLOCK = 256 };

/** Where the micro-kernel finds an operand, packed or not. */
struct micro_operand {
    const char *data;
    int64_t tile, row, k; /**< bytes to the next of each; a `k` of 0 stands for a panel's width */
};

/** BLIS's MC. */
static int packed_rows(const struct blocking *b)
{
    if (b->q.a.columns <= SHORT_K && b->block.n > WIDE_BLOCK)
        return min_of(b->block.m, 2 * b->kernel->tile.m);
    int fit = PACKED_A_BYTES / (b->block.k * slot_bytes(b->recipe->acc));
    return fit >= b->block.m ? b->block.m : (int)round_up(max_of(fit, 1), b->kernel->tile.m);
}

/** Multiply-adds take A an element at a time, so a row-major A need not be transposed. */
static int a_width(const struct blocking *b)
{
    return b->recipe->order.step == 1 && b->q.a.layout == ROW_MAJOR ? 1 : b->kernel->tile.m;
}

static struct panels panels_of(const struct blocking *b, char *data, int rows, int width, int depth)
{
    return (struct panels){
        data, rows, width, depth, b->recipe->order.step, slot_bytes(b->recipe->acc)};
}

static int64_t operand_bytes(const struct blocking *b, int rows, int width)
{
    struct panels p = panels_of(b, NULL, rows, width, b->block.k);
    return ceil_div(rows, width) * panel_pitch(&p);
}

int64_t panels_bytes(const struct blocking *b)
{
    return operand_bytes(b, b->block.n, b->kernel->tile.n) +
           operand_bytes(b, packed_rows(b), a_width(b));
}

/** Packs a piece's k, to the panels' from `k` on. */
static void pack_piece(struct sum_order o, const struct panels *to, int k, struct matrix from,
                       const struct piece *piece)
{
    struct share share = piece->share;
    int count = min_of(piece->depth, share.count - piece->first);
    if (count < piece->depth)
        clear_step(to, k + piece->depth - o.step);
    for (int done = 0; done < count;) {
        int tile = (piece->first + done) / share.run, within = (piece->first + done) % share.run;
        struct matrix run = matrix_from(from, at(0, share.begin + tile * o.tile + within));
        /* With one partition, each tile's run follows on from the last. */
        run.columns = o.partitions == 1 ? count : min_of(count - done, share.run - within);
        struct runs runs = {run.columns == share.run ? (count - done) / share.run : 1, o.tile};
        pack(to, k + done, run, runs);
        done += runs.count * run.columns;
    }
}

/** The pass's part of an operand: where it lies, if it spans at most `limit` bytes, or packed. */
static struct micro_operand prepare(const struct pass *p, struct panels to, struct matrix from,
                                    int tile_rows, int limit)
{
    const struct cpu_recipe *r = p->b->recipe;
    if (p->depth == 0)
        return (struct micro_operand){to.data, 0, 0, 0};
    from.rows = min_of(from.rows, to.rows);
    bool is_one_panel = r->order.step == 1 && to.width > 1 &&
                        (int64_t)to.rows * to.depth * to.slot <= ONE_PANEL_BYTES;
    if (is_one_panel)
        to.width = to.rows;
    if (r->order.step == 1 && r->order.partitions == 1) { /* then the pieces follow each other */
        from = matrix_from(from, at(0, p->pieces->share.begin + p->pieces->first));
        from.columns = p->depth;
        int64_t row = element_index(from, at(1, 0)) * to.slot;
        if (from.type == r->acc && stored_size(from).row * from.ld * to.slot <= limit)
            return (struct micro_operand){from.data, tile_rows * row, row,
                                          element_index(from, at(0, 1)) * to.slot};
        clear_last_panel(&to, from.rows);
        pack(&to, 0, from, (struct runs){1, 0});
    } else {
        clear_last_panel(&to, from.rows);
        for (int i = 0, k = 0; i < p->count; k += p->pieces[i++].depth)
            pack_piece(r->order, &to, k, from, &p->pieces[i]);
    }
    if (is_one_panel)
        return (struct micro_operand){to.data, tile_rows * to.slot, to.slot, to.rows * to.slot};
    int64_t pitch = panel_pitch(&to);
    return to.width == 1 ? (struct micro_operand){to.data, tile_rows * pitch, pitch, to.slot}
                         : (struct micro_operand){to.data, pitch, to.slot, 0};
}

/** One tile, for all the pieces. `x` has its size, and its operands at the pass's first k. */
static void multiply_pieces(const struct pass *p, struct micro_product *x, int64_t offset)
{
    for (const struct piece *piece = p->pieces; piece < p->pieces + p->count; piece++) {
        x->shape.k = piece->depth;
        x->is_first = piece->is_first, x->then_zero = piece->then_zero;
        x->scaled = piece->is_scaled ? &p->b->q : NULL, x->corner.k = piece->share.begin;
        x->sums = piece->sums + offset;
        x->group = piece->group ? piece->group + offset : NULL;
        x->all = piece->all ? piece->all + offset : NULL;
        p->b->kernel->multiply(x);
        x->a += piece->depth * x->a_k, x->b += piece->depth * x->b_k;
    }
}

/** BLIS's macro-kernel: the rows from `row` to `end` of A, by all of B. */
static void multiply_panels(const struct pass *p, int row, int end, struct micro_operand a,
                            struct micro_operand b, const char *result)
{
    const struct cpu_recipe *r = p->b->recipe;
    struct shape tile = p->b->kernel->tile;
    int slot = slot_bytes(r->acc);
    /* If no sums wait for another pass, each tile can use the same memory, which stays in L1. */
    bool is_only_pass = result && p->number == 0;
    struct micro_product x = {
        .in = p->left.type, .acc = r->acc, .step = r->order.step, .a_row = a.row};
    for (int j = 0; j < p->size.column; j += tile.n, b.data += b.tile) {
        const char *a_panel = a.data;
        int n = min_of(tile.n, p->size.column - j);
        for (int i = row; i < end; i += tile.m, a_panel += a.tile) {
            int m = min_of(tile.m, end - i);
            /* Each tile of sums is dense, and they lie in the order in which they are used. */
            int64_t offset = is_only_pass ? 0 : ((int64_t)j * p->size.row + i * n) * slot;
            x.shape.m = m, x.a = a_panel, x.a_k = a.k ? a.k : m * slot;
            x.shape.n = n, x.b = b.data, x.b_k = b.k ? b.k : n * slot;
            x.corner.m = p->corner.row + i, x.corner.n = p->corner.column + j;
            if (!is_only_pass) /* the next tile's sums have been waiting in L3 */
                prefetch(p->pieces->sums + offset + m * n * slot, m * n * slot);
            if (!is_only_pass && result && j + n < p->size.column)
                prefetch_output(p->b, plus(p->corner, at(i, j + n)), at(m, n));
            if (r->cuts.early)
                multiply_cut_pieces(p, x, offset);
            else
                multiply_pieces(p, &x, offset);
            if (result)
                write_output(p->b, plus(p->corner, at(i, j)), result + offset, at(m, n));
        }
    }
}

void run_pass(const struct pass *p, const char *result)
{
    const struct blocking *b = p->b;
    struct shape tile = b->kernel->tile;
    struct panels right = panels_of(b, p->panels, p->size.column, tile.n, p->depth);
    char *a_panels = p->panels + operand_bytes(b, b->block.n, tile.n);
    /* The micro-kernel loads whole vectors from a row of B. */
    bool has_vectors = p->right.layout == COLUMN_MAJOR && p->right.rows >= p->size.column;
    struct micro_operand columns =
        prepare(p, right, p->right, tile.n, has_vectors ? UNPACKED_B_BYTES : 0);
    for (int row = 0, mc = packed_rows(b); row < p->size.row; row += mc) {
        struct panels left =
            panels_of(b, a_panels, min_of(mc, p->size.row - row), a_width(b), p->depth);
        struct matrix rows = p->depth > 0 ? matrix_from(p->left, at(row, 0)) : p->left;
        multiply_panels(p, row, row + left.rows, prepare(p, left, rows, tile.m, UNPACKED_A_BYTES),
                        columns, result);
    }
}
