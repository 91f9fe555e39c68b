/**
 * @file
 * Tells a loop that waits from a loop that counts.
 *
 * Reading the same value again and again is a deadlock only if nothing else can end the loop. A
 * benchmark's volatile loads, and a wait that gives up after some tries, end by a count or a clock.
 */
#include "decoding.h"

#include <string.h>

struct loop {
    struct decoder *d;
    const struct flow_graph *graph;
    const uint32_t *members;
    uint32_t member_count;
    bool *in_loop;          /* for each block */
    uint32_t *last_written; /* for each register: 1 + the loop's last instruction to write it */
    bool *counts;           /* for each register: whether it changes with the iterations alone */
};

typedef bool visitor(struct loop *loop, struct instruction *in, uint32_t index);

/** Calls a function on each of a loop's instructions. True if it ever returns true. */
static bool visit_all(struct loop *loop, visitor *visit)
{
    bool any = false;
    for (uint32_t m = loop->member_count; m-- > 0;) {
        const struct basic_block *block = &loop->graph->blocks[loop->members[m]];
        for (uint32_t i = block->start; i < block->end; i++)
            any |= visit(loop, &loop->d->program->code[i], i);
    }
    return any;
}

static bool note_writes(struct loop *loop, struct instruction *in, uint32_t index)
{
    for (int k = 0; k < in->output_count; k++)
        if (loop->last_written[in->operands[k].row] <= index)
            loop->last_written[in->operands[k].row] = index + 1;
    return true;
}

/** A count is a sum with a term from the last iteration, a clock, or anything made from one. */
static bool find_counts(struct loop *loop, struct instruction *in, uint32_t index)
{
    if (in->output_count != 1 || in->flags & READS_MEMORY || loop->counts[in->operands[0].row])
        return false;
    bool sums = !strcmp(in->opcode, "add") || !strcmp(in->opcode, "sub");
    bool counts = in->flags & READS_CLOCK;
    for (int k = 1; k < in->operand_count; k++) {
        uint32_t input = in->operands[k].row;
        counts |= loop->counts[input] || (sums && loop->last_written[input] > index);
    }
    return loop->counts[in->operands[0].row] = counts;
}

static bool ends_by_a_count(const struct loop *loop)
{
    for (uint32_t m = 0; m < loop->member_count; m++) {
        const struct basic_block *block = &loop->graph->blocks[loop->members[m]];
        const struct instruction *last = &loop->d->program->code[block->end - 1];
        bool leaves = last->flags & LEAVES && !(last->flags & BRANCHES);
        for (uint32_t s = 0; s < block->successor_count; s++)
            leaves |= !loop->in_loop[block->successors[s]];
        if (leaves && loop->counts[last->guard.row])
            return true;
    }
    return false;
}

static bool mark_endless(struct loop *loop, struct instruction *in, uint32_t index)
{
    (void)loop, (void)index;
    in->flags |= MAY_REPEAT_FOR_EVER;
    return true;
}

void classify_loop(struct decoder *d, const struct flow_graph *graph, const uint32_t *members,
                   uint32_t member_count)
{
    struct arena lists = {0};
    struct loop loop = {d,
                        graph,
                        members,
                        member_count,
                        arena_allocate(&lists, graph->count),
                        arena_allocate(&lists, d->register_count * sizeof(uint32_t)),
                        arena_allocate(&lists, d->register_count)};
    for (uint32_t m = 0; m < member_count; m++)
        loop.in_loop[members[m]] = true;
    visit_all(&loop, note_writes);
    while (visit_all(&loop, find_counts))
        continue;
    if (!ends_by_a_count(&loop))
        visit_all(&loop, mark_endless);
    arena_free(&lists);
}
