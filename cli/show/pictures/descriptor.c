/**
 * @file
 * A wgmma descriptor: its fields, and the bytes that they lead the tensor cores to.
 */
#include "../../../06_hopper/hopper_rules.h"
#include "../../../06_hopper/hopper_twin.h"
#include "../picture.h"

/** The side of a core matrix: eight rows of one vector. */
enum { PIECE = SWIZZLE_ROWS };

static bool prepare(struct request *r, struct error *error)
{
    return check_step(r, r->policy.block.tile.k / wgmma_k(r->policy), error);
}

/** The rows of the operand that one wgmma reads. */
static int rows_read(const struct request *r)
{
    return r->operand == OPERAND_A ? WGMMA_M : r->policy.block.tile.n;
}

/** The first warpgroup's descriptor in stage 0, if the ring begins at address 0. */
static uint64_t descriptor_at(const struct request *r, int step)
{
    struct boxes b = operand_boxes(r->policy, r->operand);
    int corner =
        ring_offset(r->policy, r->operand, 0) + box_offset(b, at(0, step * wgmma_k(r->policy)));
    return descriptor_of(b, (uint32_t)corner);
}

/** Where wgmma finds element (row, k) of a step, from the descriptor alone. */
static int address_at(const struct request *r, int step, struct coord element)
{
    bool k_major = operand_boxes(r->policy, r->operand).layout == ROW_MAJOR;
    return wgmma_address(descriptor_at(r, step), k_major, r->policy.block.warp.in, element);
}

static void add_fields(struct figure *f, const struct request *r)
{
    static const char *const names[] = {"start", "leading", "stride", "swizzle"};
    static const char *const bits[] = {"0-13", "16-29", "32-45", "62-63"};
    static const int shifts[] = {0, 16, 32, 62};
    struct grid g = new_grid(at(4, 3), "Its fields");
    g.column_labels[0] = "bits";
    g.column_labels[1] = "value";
    g.column_labels[2] = "bytes";
    for (int i = 0; i < 4; i++) {
        int value = (int)(descriptor_at(r, r->step) >> shifts[i] & 0x3fff);
        g.row_labels[i] = names[i];
        cell_at(g, at(i, 0))->label = bits[i];
        cell_at(g, at(i, 1))->label = formatted("%d", value);
        cell_at(g, at(i, 2))->label = formatted("%d", i < 3 ? value * 16 : 256 >> value);
    }
    add_grid(f, g);
}

static void add_pieces(struct figure *f, const struct request *r)
{
    struct grid g = new_grid(at(rows_read(r) / PIECE, r->policy.block.tile.k / PIECE),
                             formatted("Each 8x8 piece's first byte: %c down, k across",
                                       r->operand == OPERAND_A ? 'm' : 'n'));
    number_grid(g, at(PIECE, PIECE));
    for (int i = 0; i < g.size.row * g.size.column; i++) {
        int row = i / g.size.column * PIECE, k = i % g.size.column * PIECE,
            step = k / wgmma_k(r->policy);
        g.cells[i] = owned_cell(address_at(r, step, at(row, k % wgmma_k(r->policy))), step, step);
        g.cells[i].emphasis = step == r->step ? MARKED_CELL : PLAIN_CELL;
    }
    add_grid(f, g);
}

static void draw(struct figure *f, const struct request *r)
{
    bool k_major = operand_boxes(r->policy, r->operand).layout == ROW_MAJOR;
    f->owner_noun = "k-step";
    add_subject(f, formatted("The descriptor of %s", operand_name(r->operand)), r->policy);
    add_prose(f, "For k-step %d of stage 0 it is 0x%016llx, if the ring begins at address 0.",
              r->step, (unsigned long long)descriptor_at(r, r->step));
    add_fields(f, r);
    add_pieces(f, r);
    add_prose(f, "That wgmma reads the marked pieces. %s",
              k_major ? "K-major: the stride leads eight rows down, and the leading "
                        "offset is not used."
                      : "MN-major: the stride leads eight k on, and the leading "
                        "offset to the next box.");
}

static void tabulate(const struct request *r, FILE *to)
{
    fputs("row,k,address\n", to);
    for (int row = 0; row < rows_read(r); row++)
        for (int k = 0; k < wgmma_k(r->policy); k++)
            fprintf(to, "%d,%d,%d\n", row, r->step * wgmma_k(r->policy) + k,
                    address_at(r, r->step, at(row, k)));
}

/** `tiletwin show descriptor` */
const struct picture descriptor_picture = {
    .name = "descriptor",
    .summary = "Hopper: a wgmma descriptor's fields, and the bytes that they lead to",
    .options = TAKES_OPERAND | TAKES_STEP,
    .hopper = true,
    .rules = wgmma_refusal,
    .prepare = prepare,
    .draw = draw,
    .tabulate = tabulate,
};
