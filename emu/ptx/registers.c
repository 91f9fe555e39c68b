/**
 * @file
 * Gives virtual registers their rows.
 *
 * nvcc names a new register for nearly every result, thousands in an unrolled loop. Most live and
 * die inside one basic block. Those take turns in a few rows, which keeps a warp's registers in the
 * host's first-level cache. The others get a row each.
 */
#include "decoding.h"

/** What is known of one register, within the routine in hand. */
struct usage {
    uint32_t block;    /* 1 + the first block that names it */
    uint32_t last_use; /* the last instruction that names it */
    uint32_t lasting;  /* 1 + its number among those whose values outlive a block, or 0 */
};

struct allocator {
    struct decoder *d;
    struct usage *usage;
    uint32_t *lasting, lasting_count;
    uint32_t *free_rows[2], free_count[2]; /* single rows, and pairs */
};

static bool is_allocated_here(const struct allocator *a, struct operand operand)
{
    return a->d->registers[operand.row].kind <= REGISTER_TEMPORARY;
}

/** Whether an instruction gives its output a value in every lane that goes on to read it. */
static bool overwrites(const struct allocator *a, const struct instruction *in,
                       struct operand output)
{
    return !(in->flags & GUARDED) || a->d->registers[output.row].kind == REGISTER_TEMPORARY;
}

static void make_lasting(struct allocator *a, struct operand operand)
{
    if (!is_allocated_here(a, operand) || a->usage[operand.row].lasting)
        return;
    a->lasting[a->lasting_count++] = operand.row;
    a->usage[operand.row].lasting = a->lasting_count;
}

static void note_use(struct allocator *a, struct operand operand, uint32_t block, uint32_t index,
                     bool defines)
{
    if (!is_allocated_here(a, operand))
        return;
    struct usage *u = &a->usage[operand.row];
    if (u->block ? u->block != block + 1 : !defines)
        make_lasting(a, operand);
    u->block = block + 1;
    u->last_use = index;
}

static void find_usage(struct allocator *a, const struct flow_graph *g)
{
    for (uint32_t b = 0; b < g->count; b++) {
        for (uint32_t i = g->blocks[b].start; i < g->blocks[b].end; i++) {
            const struct instruction *in = &a->d->program->code[i];
            note_use(a, in->guard, b, i, false);
            for (int k = in->operand_count; k-- > 0;) /* inputs first */
                note_use(a, in->operands[k], b, i,
                         k < in->output_count && overwrites(a, in, in->operands[k]));
            for (int k = 0; in->flags & KEEPS_ROWS && k < in->operand_count; k++)
                make_lasting(a, in->operands[k]);
        }
    }
}

static void set_live(const struct allocator *a, uint64_t *set, struct operand operand, bool live)
{
    uint32_t lasting = a->usage[operand.row].lasting;
    if (!lasting)
        return;
    uint64_t bit = 1ULL << (lasting - 1) % 64, *word = &set[(lasting - 1) / 64];
    *word = live ? *word | bit : *word & ~bit;
}

/** Turns the set of registers that are read after a block into those read from its top on. */
static void step_back(const struct allocator *a, const struct basic_block *block, uint64_t *live)
{
    for (uint32_t i = block->end; i-- > block->start;) {
        const struct instruction *in = &a->d->program->code[i];
        for (int k = 0; k < in->operand_count; k++)
            if (k >= in->output_count || overwrites(a, in, in->operands[k]))
                set_live(a, live, in->operands[k], k >= in->output_count);
        set_live(a, live, in->guard, true);
    }
}

/** The lasting registers that some path from the routine's entry reads before it writes them. */
static const uint64_t *live_at_entry(const struct allocator *a, const struct flow_graph *g)
{
    size_t words = a->lasting_count / 64 + 1;
    uint64_t *sets = arena_allocate(&a->d->scratch, (g->count + 1) * words * sizeof *sets);
    uint64_t *live = &sets[g->count * words];
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t b = g->count; b-- > 0;) {
            const struct basic_block *block = &g->blocks[b];
            for (size_t word = 0; word < words; word++) {
                live[word] = 0;
                for (uint32_t s = 0; s < block->successor_count; s++)
                    live[word] |= sets[block->successors[s] * words + word];
            }
            step_back(a, block, live);
            for (size_t word = 0; word < words; word++) {
                changed |= sets[b * words + word] != live[word];
                sets[b * words + word] = live[word];
            }
        }
    }
    return sets;
}

static uint32_t new_rows(struct program *p, unsigned bits)
{
    uint32_t row = p->row_count;
    p->row_count += bits > 32 ? 2 : 1;
    return row;
}

static void allocate_lasting(struct allocator *a, struct routine *routine, const uint64_t *unset)
{
    struct program *p = a->d->program;
    for (uint32_t i = 0; i < a->lasting_count; i++) {
        struct virtual_register *r = &a->d->registers[a->lasting[i]];
        r->row = new_rows(p, r->bits);
        for (uint32_t row = r->row; unset[i / 64] >> i % 64 & 1 && row < p->row_count; row++) {
            routine->unset_rows = arena_grow(&a->d->module->arena, routine->unset_rows,
                                             routine->unset_count, sizeof row);
            routine->unset_rows[routine->unset_count++] = row;
        }
    }
}

/** Turns a virtual register into its row, and frees the row if this was its last use. */
static void rewrite(struct allocator *a, struct operand *operand, uint32_t index)
{
    const struct virtual_register *r = &a->d->registers[operand->row];
    struct usage *u = &a->usage[operand->row];
    if (is_allocated_here(a, *operand) && !u->lasting && u->last_use == index) {
        a->free_rows[r->bits > 32][a->free_count[r->bits > 32]++] = r->row;
        u->last_use = UINT32_MAX;
    }
    operand->row = r->row + operand->upper;
}

/** Outputs get their rows before inputs give theirs up, so only a true update works in place. */
static void allocate_instruction(struct allocator *a, uint32_t index)
{
    struct instruction *in = &a->d->program->code[index];
    for (int k = 0; k < in->output_count; k++) {
        struct virtual_register *r = &a->d->registers[in->operands[k].row];
        bool pair = r->bits > 32;
        if (!r->row)
            r->row = a->free_count[pair] ? a->free_rows[pair][--a->free_count[pair]]
                                         : new_rows(a->d->program, r->bits);
    }
    for (int k = 0; k < in->operand_count; k++)
        rewrite(a, &in->operands[k], index);
    rewrite(a, &in->guard, index);
}

void allocate_presets(struct decoder *d)
{
    struct program *p = d->program;
    p->row_count = FIRST_FREE_ROW;
    for (uint32_t i = 0; i < p->preset_count; i++) {
        struct operand *operand = &p->presets[i].operand;
        uint32_t row = new_rows(p, operand->bits);
        d->registers[operand->row].row = row;
        operand->row = row;
    }
}

void allocate_registers(struct decoder *d, struct routine *routine, const struct flow_graph *graph)
{
    struct arena lists = {0};
    size_t list_bytes = d->register_count * sizeof(uint32_t);
    struct allocator a = {
        .d = d,
        .usage = arena_allocate(&lists, d->register_count * sizeof *a.usage),
        .lasting = arena_allocate(&lists, list_bytes),
        .free_rows = {arena_allocate(&lists, list_bytes), arena_allocate(&lists, list_bytes)},
    };
    routine->first_row = d->program->row_count;
    find_usage(&a, graph);
    allocate_lasting(&a, routine, live_at_entry(&a, graph));
    for (uint32_t i = routine->entry; i < routine->end; i++)
        allocate_instruction(&a, i);
    routine->row_count = d->program->row_count - routine->first_row;
    arena_free(&lists);
}
