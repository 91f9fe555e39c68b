/**
 * @file
 * A problem as repacking sees it: five operands, each of which stands for all of a batch's members.
 */
#pragma once
#include "../03_threadblock/repack.h"

/** A problem's matrices, with their strides. */
struct operands {
    struct matrices a, b, c, d, bias;
};

/** Takes them out of a problem. */
static inline struct operands operands_of(struct problem q)
{
    int members = member_count(q);
    return (struct operands){
        matrices_of(q.a, q.batch.a, members), matrices_of(q.b, q.batch.b, members),
        matrices_of(q.c, q.batch.c, members), matrices_of(q.d, q.batch.d, members),
        matrices_of(q.bias, q.batch.bias, members)};
}

/** The same problem on other matrices. */
static inline struct problem with_operands(struct problem q, struct operands o)
{
    q.a = o.a.first, q.b = o.b.first, q.c = o.c.first, q.d = o.d.first, q.bias = o.bias.first;
    q.batch = (struct strided_batch){q.batch.count, o.a.stride, o.b.stride,
                                     o.c.stride,    o.d.stride, o.bias.stride};
    return q;
}
