/**
 * @file
 * One bulk copy of each form, with the whole of shared memory on show before or after it.
 */
#pragma once
#include "../../emu/tests/kernels/hopper.cuh"

#include <cuda.h>

enum { TILE_BYTES = 8192, TILE_WORDS = TILE_BYTES / 4, RELAY_BYTES = 272 };

/** What a kernel must know of a box beside its map. */
struct box {
    uint32_t rank, bytes;
    int corner[5];
};

#define LOAD(rank)                                                                                 \
    "cp.async.bulk.tensor." rank ".shared::cluster.global.tile.mbarrier::complete_tx::bytes"
#define STORE(rank) "cp.async.bulk.tensor." rank ".global.shared::cta.tile.bulk_group"
#define BOX                                                                                        \
    ::"r"(shared_address(tile)), "l"(&map), "r"(box.corner[0]), "r"(box.corner[1]),                \
        "r"(box.corner[2]), "r"(box.corner[3]), "r"(box.corner[4])

__global__ void load(const __grid_constant__ CUtensorMap map, struct box box, uint32_t *out)
{
    __shared__ __align__(1024) uint32_t tile[TILE_WORDS];
    __shared__ uint64_t barrier;
    for (int i = threadIdx.x; i < TILE_WORDS; i += blockDim.x)
        tile[i] = 0xabababab;
    if (threadIdx.x == 0)
        barrier_init(&barrier, 1);
    proxy_fence();
    __syncthreads();
    if (elected()) {
        uint32_t full = shared_address(&barrier);
        uint64_t policy;
        asm volatile("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
        asm volatile("prefetch.tensormap [%0];" ::"l"(&map));
        barrier_expect(&barrier, box.bytes);
        if (box.rank == 1)
            asm volatile(LOAD("1d") " [%0], [%1, {%2}], [%7];" BOX, "r"(full));
        else if (box.rank == 2)
            asm volatile(LOAD("2d") ".L2::cache_hint [%0], [%1, {%2,%3}], [%7], %8;" BOX, "r"(full),
                         "l"(policy));
        else if (box.rank == 3)
            asm volatile(LOAD("3d") " [%0], [%1, {%2,%3,%4}], [%7];" BOX, "r"(full));
        else if (box.rank == 4)
            asm volatile(LOAD("4d") " [%0], [%1, {%2,%3,%4,%5}], [%7];" BOX, "r"(full));
        else
            asm volatile(LOAD("5d") " [%0], [%1, {%2,%3,%4,%5,%6}], [%7];" BOX, "r"(full));
    }
    barrier_wait(&barrier, 0);
    for (int i = threadIdx.x; i < TILE_WORDS; i += blockDim.x)
        out[i] = tile[i];
}

__global__ void store(const __grid_constant__ CUtensorMap map, struct box box, const uint32_t *in)
{
    __shared__ __align__(1024) uint32_t tile[TILE_WORDS];
    for (int i = threadIdx.x; i < TILE_WORDS; i += blockDim.x)
        tile[i] = in[i];
    proxy_fence();
    __syncthreads();
    if (!elected())
        return;
    if (box.rank == 1)
        asm volatile(STORE("1d") " [%1, {%2}], [%0];" BOX);
    else if (box.rank == 2)
        asm volatile(STORE("2d") " [%1, {%2,%3}], [%0];" BOX);
    else if (box.rank == 3)
        asm volatile(STORE("3d") " [%1, {%2,%3,%4}], [%0];" BOX);
    else if (box.rank == 4)
        asm volatile(STORE("4d") " [%1, {%2,%3,%4,%5}], [%0];" BOX);
    else
        asm volatile(STORE("5d") " [%1, {%2,%3,%4,%5,%6}], [%0];" BOX);
    wait_for_stores();
}

/** Each block fetches some bytes, passes them to the other, and writes out those that it gets. */
__global__ void __cluster_dims__(2, 1, 1) relay(const uint32_t *in, uint32_t *out)
{
    __shared__ __align__(16) uint8_t mine[RELAY_BYTES], theirs[RELAY_BYTES];
    __shared__ uint64_t fetched, passed;
    if (threadIdx.x == 0) {
        barrier_init(&fetched, 1);
        barrier_init(&passed, 1);
        asm volatile("fence.mbarrier_init.release.cluster;");
    }
    cluster_barrier();
    if (threadIdx.x == 0) {
        int first = blockIdx.x * RELAY_BYTES / 4;
        barrier_expect(&fetched, RELAY_BYTES);
        barrier_expect(&passed, RELAY_BYTES);
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                     "[%0], [%1], %2, [%3];" ::"r"(shared_address(mine)),
                     "l"(in + first), "n"((int)RELAY_BYTES), "r"(shared_address(&fetched)));
        barrier_wait(&fetched, 0);
        asm volatile("{ .reg .b32 to, full; mapa.shared::cluster.u32 to, %0, %4;"
                     "mapa.shared::cluster.u32 full, %3, %4;"
                     "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes "
                     "[to], [%1], %2, [full]; }" ::"r"(shared_address(theirs)),
                     "r"(shared_address(mine)), "n"((int)RELAY_BYTES), "r"(shared_address(&passed)),
                     "r"(blockIdx.x ^ 1));
        barrier_wait(&passed, 0);
        asm volatile(
            "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(out + first),
            "r"(shared_address(theirs)), "n"((int)RELAY_BYTES));
        wait_for_stores();
    }
    cluster_barrier();
}
