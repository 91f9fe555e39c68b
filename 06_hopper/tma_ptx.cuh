/**
 * @file
 * The tensor memory accelerator, and the barriers that it signals.
 *
 * One thread asks for a whole box. The TMA works out the addresses, fills what is outside the
 * matrix with zeros or leaves it unwritten, and swizzles: all that layer 3's thread maps and layer
 * 4's predicates did.
 *
 * An mbarrier is 8 bytes of shared memory. Its phase ends when a set number of threads have arrived
 * and all the bytes that they announced have landed. It then starts over, and its parity flips.
 */
#pragma once
#include "../common/geometry.h"
#include "tensor_maps.h"

/** A pointer to shared memory as the 32 bits that these instructions take. */
TT_DEVICE uint32_t shared_address(const void *pointer)
{
    return (uint32_t)__cvta_generic_to_shared(pointer);
}

/** Sets up a barrier whose phases each take so many arrivals. */
TT_DEVICE void barrier_init(uint64_t *barrier, int arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;"
                 :
                 : "r"(shared_address(barrier)), "r"(arrivals)
                 : "memory");
}

/** Arrives, and announces bytes that the TMA will bring. */
TT_DEVICE void barrier_expect_tx(uint64_t *barrier, int bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                 :
                 : "r"(shared_address(barrier)), "r"(bytes)
                 : "memory");
}

/** Arrives. */
TT_DEVICE void barrier_arrive(uint64_t *barrier)
{
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];"
                 :
                 : "r"(shared_address(barrier))
                 : "memory");
}

/** Arrives at the barrier that lies at the same place in another block of the cluster. */
TT_DEVICE void barrier_arrive_at(uint64_t *barrier, int rank)
{
    uint32_t remote;
    asm("mapa.shared::cluster.u32 %0, %1, %2;"
        : "=r"(remote)
        : "r"(shared_address(barrier)), "r"(rank));
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" : : "r"(remote) : "memory");
}

/** Waits for the end of the phase with this parity. A new barrier is in phase 0, after a 1. */
TT_DEVICE void barrier_wait(uint64_t *barrier, int parity)
{
    int ended;
    do { // NOLINT(bugprone-infinite-loop): the analyser does not see what asm writes
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
                     " selp.b32 %0, 1, 0, p; }"
                     : "=r"(ended)
                     : "r"(shared_address(barrier)), "r"(parity)
                     : "memory");
    } while (!ended);
}

/** Starts reading a map, which the first copy would otherwise have to wait for. */
TT_DEVICE void tma_prefetch(const struct tma_map *map)
{
    asm volatile("prefetch.tensormap [%0];" : : "l"(map) : "memory");
}

/** Starts loading the box whose corner is at this row, and this far along it, in matrix z. */
TT_DEVICE void tma_load(char *to, const struct tma_map *map, struct coord corner, int z,
                        uint64_t *barrier)
{
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3, %4}], [%5];"
                 :
                 : "r"(shared_address(to)), "l"(map), "r"(corner.column), "r"(corner.row), "r"(z),
                   "r"(shared_address(barrier))
                 : "memory");
}

/** The same, to the same place and barrier in each of the cluster's first `blocks` blocks. */
TT_DEVICE void tma_multicast(char *to, const struct tma_map *map, struct coord corner, int z,
                             uint64_t *barrier, int blocks)
{
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;"
                 :
                 : "r"(shared_address(to)), "l"(map), "r"(corner.column), "r"(corner.row), "r"(z),
                   "r"(shared_address(barrier)), "h"((uint16_t)((1 << blocks) - 1))
                 : "memory");
}

/**
 * Either of those, for a box that L2 is to evict before anything else.
 * It is for boxes that are read once: where many blocks read a box, even a hint of evict_normal
 * costs an H100 up to a fifth of its speed.
 */
TT_DEVICE void tma_load_once(char *to, const struct tma_map *map, struct coord corner, int z,
                             uint64_t *barrier, int blocks)
{
    uint64_t hint;
    asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(hint));
    if (blocks > 1)
        asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
                     ".multicast::cluster.L2::cache_hint [%0], [%1, {%2, %3, %4}], [%5], %6, %7;"
                     :
                     : "r"(shared_address(to)), "l"(map), "r"(corner.column), "r"(corner.row),
                       "r"(z), "r"(shared_address(barrier)), "h"((uint16_t)((1 << blocks) - 1)),
                       "l"(hint)
                     : "memory");
    else
        asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
                     ".L2::cache_hint [%0], [%1, {%2, %3, %4}], [%5], %6;"
                     :
                     : "r"(shared_address(to)), "l"(map), "r"(corner.column), "r"(corner.row),
                       "r"(z), "r"(shared_address(barrier)), "l"(hint)
                     : "memory");
}

/** Starts storing a box, in matrix z, as a group of its own. */
TT_DEVICE void tma_store(const struct tma_map *map, struct coord corner, int z, const char *from)
{
    asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];"
                 :
                 : "l"(map), "r"(corner.column), "r"(corner.row), "r"(z), "r"(shared_address(from))
                 : "memory");
    asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}

/** Waits until at most `pending` of this thread's stores, 0 to 7, still have to read a box. */
TT_DEVICE void tma_store_wait(int pending)
{
    switch (pending) {
    case 0: asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory"); break;
    case 1: asm volatile("cp.async.bulk.wait_group.read 1;" ::: "memory"); break;
    case 2: asm volatile("cp.async.bulk.wait_group.read 2;" ::: "memory"); break;
    case 3: asm volatile("cp.async.bulk.wait_group.read 3;" ::: "memory"); break;
    case 4: asm volatile("cp.async.bulk.wait_group.read 4;" ::: "memory"); break;
    case 5: asm volatile("cp.async.bulk.wait_group.read 5;" ::: "memory"); break;
    case 6: asm volatile("cp.async.bulk.wait_group.read 6;" ::: "memory"); break;
    default: asm volatile("cp.async.bulk.wait_group.read 7;" ::: "memory");
    }
}

/**
 * The TMA and wgmma reach shared memory by a path of their own, the async proxy, which a barrier
 * does not cover. A thread that has written what they will read passes this before the barrier.
 */
TT_DEVICE void async_proxy_fence(void)
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

/** A barrier for every thread of the cluster. */
TT_DEVICE void cluster_sync(void)
{
    asm volatile("barrier.cluster.arrive;" ::: "memory");
    asm volatile("barrier.cluster.wait;" ::: "memory");
}

/** The same, but it orders no memory, and so does not wait for the block's stores to reach L2. */
TT_DEVICE void cluster_meet(void)
{
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
    asm volatile("barrier.cluster.wait;" ::: "memory");
}

/** True in one lane of the warp. ptxas then knows that the lane is alone, as the TMA's instructions
 *  ask. After `lane == 0` it does not, and wraps each of them in a loop over the lanes. */
TT_DEVICE bool is_elected(void)
{
    int elected;
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p; }"
                 : "=r"(elected));
    return elected;
}

/** ldmatrix backwards: lanes 8i to 8i + 7 give the rows of piece i, or of its transpose, and each
 *  lane its word in r[i]. There are four pieces, or two that are transposed. */
TT_DEVICE void stmatrix(int pieces, char *row, const uint32_t *r, bool transpose)
{
    if (pieces == 2)
        asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1,%2};"
                     :
                     : "r"(shared_address(row)), "r"(r[0]), "r"(r[1])
                     : "memory");
    else if (transpose)
        asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1,%2,%3,%4};"
                     :
                     : "r"(shared_address(row)), "r"(r[0]), "r"(r[1]), "r"(r[2]), "r"(r[3])
                     : "memory");
    else
        asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%2,%3,%4};"
                     :
                     : "r"(shared_address(row)), "r"(r[0]), "r"(r[1]), "r"(r[2]), "r"(r[3])
                     : "memory");
}
