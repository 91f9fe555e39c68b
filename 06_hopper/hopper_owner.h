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
    struct owner o =
        owner_of(cluster_policy(p), multiplied_shape(p, problem), as_stored(product_layout(p), c));
    if (o.block >= 0)
        o = (struct owner){o.block * p.cluster + o.warp / warp_count(p.block),
                           o.warp % warp_count(p.block), o.lane, o.index};
    return o;
}
