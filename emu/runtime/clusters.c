/**
 * @file
 * The occupancy of clusters.
 */
#include "../../common/gpu_model.h"
#include "calls.h"
#include "kernels.h"
#include "work.h"

#include <string.h>

/** A cluster's blocks run in one graphics processing cluster (GPC), each on an SM of its own. */
static int resident_clusters(int blocks_per_sm, int cluster_blocks)
{
    const struct gpu_model *gpu = emu_gpu();
    blocks_per_sm = min_of(blocks_per_sm, gpu->clustered_blocks_per_sm);
    if (cluster_blocks == 1)
        return blocks_per_sm * gpu->sm_count;
    int clusters = 0;
    for (size_t i = 0; i < sizeof gpu->gpc_sms / sizeof *gpu->gpc_sms; i++)
        if (gpu->gpc_sms[i] >= cluster_blocks)
            clusters += gpu->gpc_sms[i] * blocks_per_sm / cluster_blocks;
    return clusters;
}

/** Too many for any card is as good as the true product, which could wrap. */
static int volume(unsigned x, unsigned y, unsigned z)
{
    double product = (double)x * y * z;
    return product > INT16_MAX ? INT16_MAX : (int)product;
}

/** What a launch would ask of the card. */
struct demand {
    struct kernel *kernel;
    int blocks_per_sm;
    int cluster_blocks; /**< 0 if neither the launch nor the kernel gives a size */
};

static enum cuda_error find_cluster(const struct configuration *c, struct demand *d)
{
    struct kernel_work work = {0};
    for (unsigned i = 0; i < c->attribute_count; i++) {
        enum cuda_error error = apply_attribute(&c->attributes[i], &work);
        if (error)
            return error;
    }
    const unsigned *required = required_cluster(d->kernel), *asked = work.launch.cluster;
    const unsigned *size = asked[0] ? asked : required;
    d->cluster_blocks = volume(size[0], size[1], size[2]);
    if (!size[0])
        return CUDA_SUCCESS;
    bool is_legal = d->cluster_blocks && d->cluster_blocks <= largest_cluster(d->kernel) &&
                    (!required[0] || memcmp(size, required, sizeof work.launch.cluster) == 0) &&
                    c->grid.x % size[0] == 0 && c->grid.y % size[1] == 0 &&
                    c->grid.z % size[2] == 0;
    return is_legal ? CUDA_SUCCESS : CUDA_INVALID_CLUSTER_SIZE;
}

/** enter(), for a question about a launch, which must be one that could be made. */
static enum cuda_error enter_to_ask(const int *to, const void *stub, const struct configuration *c,
                                    struct demand *d)
{
    enum cuda_error error = ENTER_IF(to && c && (c->attributes || !c->attribute_count));
    if (!error)
        error = find_kernel(stub, &d->kernel);
    if (error)
        return error;
    int threads = volume(c->block.x, c->block.y, c->block.z);
    if (threads == 0 || volume(c->grid.x, c->grid.y, c->grid.z) == 0)
        return CUDA_INVALID_VALUE;
    d->blocks_per_sm = threads > d->kernel->info.max_threads
                           ? 0
                           : resident_blocks(d->kernel, threads, c->dynamic_shared_bytes);
    return find_cluster(c, d);
}

enum cuda_error cudaOccupancyMaxActiveClusters(int *clusters, const void *stub,
                                               const struct configuration *configuration)
{
    struct demand d;
    enum cuda_error error = enter_to_ask(clusters, stub, configuration, &d);
    if (!error)
        *clusters = d.cluster_blocks ? resident_clusters(d.blocks_per_sm, d.cluster_blocks) : 0;
    return leave(error);
}

/** A size that the kernel requires does not lower the answer. */
enum cuda_error cudaOccupancyMaxPotentialClusterSize(int *blocks, const void *stub,
                                                     const struct configuration *configuration)
{
    struct demand d;
    enum cuda_error error = enter_to_ask(blocks, stub, configuration, &d);
    if (!error)
        *blocks = d.blocks_per_sm ? largest_cluster(d.kernel) : 0;
    return leave(error);
}
