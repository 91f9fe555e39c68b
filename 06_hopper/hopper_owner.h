/**
 * @file
 * Who holds an element of D, in a Hopper kernel.
 */
#pragma once
#include "../03_threadblock/owner.h"
#include "hopper_map.h"

/** As owner_of(). Blocks are numbered as if each took one tile. */
static inline struct owner hopper_owner_of(struct policy p, struct shape problem, struct coord c)
{
    struct coord product = as_stored(product_layout(p), c);
    struct shape s = multiplied_shape(p, problem);
    struct owner o = owner_of(p.block, s, product);
    int place = p.share_a ? product.column / p.block.tile.n : product.row / p.block.tile.m;
    if (o.block >= 0)
        o.block = owner_of(cluster_policy(p), s, product).block * p.cluster + place % p.cluster;
    return o;
}
