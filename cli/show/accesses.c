/**
 * @file
 * The shared-memory instructions that a warp issues.
 */
#include "accesses.h"

#include "../../03_threadblock/copy_map.h"
#include "../../04_epilogue/output_map.h"

int bank_of(int offset) { return offset / BANK_BYTES % BANK_COUNT; }

static struct accesses new_accesses(int count, enum shared_access kind, int bytes)
{
    struct accesses all = {count, allocate(count, sizeof(struct access))};
    for (int i = 0; i < count; i++)
        all.list[i] = (struct access){.kind = kind, .bytes = bytes};
    return all;
}

/** How many ldmatrix instructions the card makes of one WMMA load. Each takes 16 rows at most. */
static int wmma_loads(struct policy p, enum operand x)
{
    return ceil_div(rows_of(x, p.block.warp.instruction), 2 * PIECE_ROWS);
}

/** The (row, k) at which a lane's part of load number i begins. The row is -1 if it has no part. */
static struct coord read_coord(struct policy p, enum operand x, int i, int lane)
{
    if (p.block.warp.op == SIMT)
        return at(simt_row(p.block.warp, x, lane, i * simt_vector(p.block.warp, x)), 0);
    if (p.block.warp.in == F64)
        return mma_fragment_coord(p.block.warp, x, lane, i);
    if (p.block.warp.op == MMA) {
        struct coord c = plus(at(i * 2 * PIECE_ROWS, 0), ldmatrix_coord(p.block.warp, x, lane));
        return c.row < rows_of(x, p.block.warp.tile) ? c : at(-1, 0);
    }
    /* WMMA has no map of addresses: the card fetches each 8 x 8 block of a fragment as a piece. */
    int rows = rows_of(x, p.block.warp.instruction),
        piece = i % wmma_loads(p, x) * 4 + lane / PIECE_ROWS;
    if (piece * PIECE_ROWS * PIECE_ROWS >= rows * p.block.warp.instruction.k)
        return at(-1, 0);
    int first = i / wmma_loads(p, x) * WMMA_OPERAND_ELEMENTS + 2 * piece;
    return plus(wmma_fragment_coord(p.block.warp, x, 0, first),
                as_stored(shared_tile_of(p.block, x).layout, at(lane % PIECE_ROWS, 0)));
}

/** The loads of one k-step, with no offsets yet. */
static struct accesses new_reads(struct policy p, enum operand x)
{
    struct warp_policy w = p.block.warp;
    if (uses_ldmatrix(w))
        return new_accesses(ceil_div(rows_of(x, w.tile), 2 * PIECE_ROWS), SHARED_LDMATRIX,
                            PIECE_BYTES);
    if (w.op == WMMA)
        return new_accesses(instruction_count(w, x) * wmma_loads(p, x), SHARED_LDMATRIX,
                            PIECE_BYTES);
    int vector = w.op == SIMT ? simt_vector(w, x) : 1;
    return new_accesses(fragment_count(w, x) / vector, SHARED_LOAD, vector * size_of(w.in));
}

struct accesses fragment_reads(struct policy p, enum operand x, int warp, int step)
{
    struct accesses all = new_reads(p, x);
    for (int i = 0; i < all.count; i++) {
        for (int lane = 0; lane < WARP_SIZE; lane++) {
            struct coord c = read_coord(p, x, i, lane);
            all.list[i].offsets[lane] =
                c.row < 0 ? IDLE_LANE
                          : stage_offset(p.block, x, 0) +
                                shared_offset(shared_tile_of(p.block, x),
                                              plus(step_origin(p.block, x, warp, step), c));
        }
    }
    return all;
}

struct accesses tile_writes(struct policy p, enum operand x, int warp)
{
    int vector = copy_map_of(p.block, x).vector, width = store_width(p.block, x);
    struct accesses all = new_accesses(copy_count(p.block, x) * vector / width, SHARED_STORE,
                                       width * size_of(p.block.warp.in));
    for (int i = 0; i < all.count; i++) {
        int e = i * width;
        struct coord delta =
            plus(copy_delta(p.block, x, e / vector), vector_delta(p.block, x, e % vector));
        for (int lane = 0; lane < WARP_SIZE; lane++) {
            struct coord c = plus(copy_origin(p.block, x, warp * WARP_SIZE + lane), delta);
            all.list[i].offsets[lane] =
                stage_offset(p.block, x, 0) + shared_offset(shared_tile_of(p.block, x), c);
        }
    }
    return all;
}

/** A vector of sums may be wider than an instruction, and then takes several. */
static struct accesses buffer_accesses(struct policy p, enum shared_access kind, int vectors,
                                       int elements, const struct coord *starts)
{
    int bytes = min_of(elements * size_of(p.block.warp.acc), MAX_VECTOR_BYTES);
    int parts = elements * size_of(p.block.warp.acc) / bytes;
    struct accesses all = new_accesses(vectors * parts, kind, bytes);
    for (int i = 0; i < all.count; i++) {
        for (int lane = 0; lane < WARP_SIZE; lane++) {
            int64_t index = element_index(strip_buffer(gemm_policy_of(p), NULL),
                                          starts[i / parts * WARP_SIZE + lane]);
            all.list[i].offsets[lane] = (int)index * size_of(p.block.warp.acc) + i % parts * bytes;
        }
    }
    return all;
}

struct accesses strip_writes(struct policy p, int warp)
{
    /* In 8x32x16, a lane's two neighbours lie in one column, and go one by one. */
    int run = strip_coord(gemm_policy_of(p), 0, strip_run(gemm_policy_of(p)) - 1).row ==
                      strip_coord(gemm_policy_of(p), 0, 0).row
                  ? strip_run(gemm_policy_of(p))
                  : 1;
    int vectors = strip_values(gemm_policy_of(p)) / run;
    struct coord *starts = allocate(vectors * WARP_SIZE, sizeof *starts);
    for (int i = 0; i < vectors * WARP_SIZE; i++)
        starts[i] = plus(strip_origin(gemm_policy_of(p), warp),
                         strip_coord(gemm_policy_of(p), i % WARP_SIZE, i / WARP_SIZE * run));
    return buffer_accesses(p, SHARED_STORE, vectors, run, starts);
}

struct accesses strip_reads(struct policy p, int warp)
{
    struct output_map map = compacted(output_map_of(gemm_policy_of(p)));
    struct coord *starts = allocate(access_count(map) * WARP_SIZE, sizeof *starts);
    for (int i = 0; i < access_count(map) * WARP_SIZE; i++)
        starts[i] = plus(initial_offset(map, warp * WARP_SIZE + i % WARP_SIZE),
                         access_delta(map, i / WARP_SIZE));
    return buffer_accesses(p, SHARED_LOAD, access_count(map), map.vector, starts);
}

struct wavefronts cost_of(struct accesses all)
{
    struct wavefronts total = {0, 0};
    for (const struct access *a = all.list; a < all.list + all.count; a++) {
        struct wavefronts one = count_wavefronts(a->kind, a->bytes, a->offsets);
        total.actual += one.actual;
        total.ideal += one.ideal;
    }
    return total;
}

/** Puts a lane in the first wavefront, from `top` on, in which its bank is free or has its word. */
static int serve_lane(struct grid g, const struct access *a, int top, int lane)
{
    int offset = a->offsets[lane], column = bank_of(offset) * g.size.column / BANK_COUNT, row = top;
    struct cell *c = cell_at(g, at(row, column));
    while (c->owners.bits && row < g.size.row - 1 &&
           a->offsets[__builtin_ctz(c->owners.bits)] / BANK_BYTES != offset / BANK_BYTES)
        c = cell_at(g, at(++row, column));
    if (!c->owners.bits)
        *c = (struct cell){formatted("%d", lane), true, lane, PLAIN_CELL, {0, 0}};
    c->owners.bits |= 1U << lane;
    return row;
}

void add_wavefronts(struct figure *f, const struct access *a, const char *title)
{
    struct wavefronts cost = count_wavefronts(a->kind, a->bytes, a->offsets);
    int span = max_of(1, a->bytes / BANK_BYTES), active = 0;
    while (active < WARP_SIZE && a->offsets[active] != IDLE_LANE)
        active++;

    struct grid g = new_grid(at(cost.actual, BANK_COUNT / span), title);
    number_grid(g, at(1, span));
    for (int i = 0; i < g.size.row * g.size.column; i++)
        g.cells[i] = (struct cell){.label = ".", .emphasis = FAINT_CELL};

    /* Ideally each group of lanes takes one wavefront, which tells how large the groups are. */
    int group = active / max_of(1, cost.ideal);
    for (int first = 0, top = 0; first < active; first += group) {
        int last_row = top;
        for (int lane = first; lane < first + group; lane++)
            last_row = max_of(last_row, serve_lane(g, a, top, lane));
        for (int row = top; row <= last_row; row++)
            g.row_labels[row] = formatted("%d%s", row + 1, row > top ? "!" : " ");
        top = last_row + 1;
    }
    add_grid(f, g);
}

void tabulate_accesses(struct accesses all, const char *prefix, FILE *to)
{
    for (int i = 0; i < all.count; i++) {
        const struct access *a = &all.list[i];
        struct wavefronts cost = count_wavefronts(a->kind, a->bytes, a->offsets);
        for (int lane = 0; lane < WARP_SIZE; lane++)
            if (a->offsets[lane] != IDLE_LANE)
                fprintf(to, "%s,%d,%d,%d,%d,%d,%d,%d\n", prefix, i, lane, a->offsets[lane],
                        a->bytes, bank_of(a->offsets[lane]), cost.actual, cost.ideal);
    }
}
