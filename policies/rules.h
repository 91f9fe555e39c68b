/**
 * @file
 * Each layer's rules, asked of a whole policy. Layer 6's take one as they are.
 */
#pragma once
#include "../05_reduction/split_map.h"
#include "../06_hopper/hopper_policy.h"

/** Why layer 2 cannot run a policy, if it cannot. It has no use for the block's tile. */
TT_MAP struct refusal layer2_refusal(struct policy p)
{
    return is_tile(p.block.tile) ? warp_refusal(p.block.warp) : side_refusal();
}

/** Likewise for layer 3. */
TT_MAP struct refusal layer3_refusal(struct policy p)
{
    if (p.load_path != NO_LOAD_PATH)
        return refuse("a policy with a load_path is for layer 6", 0, 0, 0);
    if (p.promote || p.scales != NO_SCALES)
        return refuse("promote and scales are for fp8, in layer 6", 0, 0, 0);
    return threadblock_refusal(p.block);
}

/** Likewise for layer 4. */
TT_MAP struct refusal layer4_refusal(struct policy p)
{
    return layer3_refusal(p).why ? layer3_refusal(p) : gemm_refusal(gemm_policy_of(p));
}

/** Likewise for one of layer 5's splits. */
TT_MAP struct refusal layer5_refusal(struct policy p, enum split_kind kind)
{
    return layer3_refusal(p).why ? layer3_refusal(p) : split_refusal(gemm_policy_of(p), kind);
}
