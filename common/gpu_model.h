/**
 * @file
 * What a GPU is, in numbers: first what every CUDA GPU shares, then a struct for what differs from
 * card to card. Device code can use `h100_model` in constant expressions. gpu_models.c has the
 * other cards.
 */
#pragma once
#include "geometry.h"
#include "gpu_timing.h"

/** Memory, as every card divides it. */
enum {
    BANK_COUNT = 32,                          /**< of shared memory */
    BANK_BYTES = 4,                           /**< what a bank delivers in one pass */
    BANK_ROW_BYTES = BANK_COUNT * BANK_BYTES, /**< after which the banks repeat */
    CACHE_LINE_BYTES = 128,                   /**< of global memory */
    SECTOR_BYTES = 32,                        /**< the least that moves to or from global memory */
};

/** The limits that CUDA sets on every card. */
enum {
    MAX_BLOCK_THREADS = 1024,         /**< also a block's width and height */
    MAX_BLOCK_DEPTH = 64,             /**< blockDim.z */
    MAX_GRID_WIDTH = INT32_MAX,       /**< gridDim.x */
    MAX_GRID_HEIGHT = 65535,          /**< gridDim.y and gridDim.z */
    BLOCK_BARRIERS = 16,              /**< __syncthreads() uses the first */
    DEFAULT_SHARED_BYTES = 48 * 1024, /**< that a block may have statically, or without asking */
    MAX_LOCAL_BYTES = 512 * 1024,     /**< for a thread */
    MAX_PARAMETER_BYTES = 32764,      /**< for a kernel */
};

/** The compute capability, as 10 * major + minor, that brought each group of instructions. */
enum {
    PASCAL_CAPABILITY = 60, /**< arithmetic on f16 */
    VOLTA_CAPABILITY = 70,  /**< WMMA */
    TURING_CAPABILITY = 75, /**< ldmatrix, and mma.sync on s8 */
    AMPERE_CAPABILITY = 80, /**< cp.async, and the shapes of mma.sync that layer 2 uses */
    HOPPER_CAPABILITY = 90, /**< clusters, the TMA and PDL; and wgmma, which no later card has */
};

/** One streaming multiprocessor (SM): what it holds at once, and the units that it hands out. */
struct sm_model {
    int threads, blocks;
    int schedulers;     /**< each has its own share of the registers */
    int registers;      /**< of 32 bits */
    int register_grain; /**< a thread's count is rounded up to this */
    int shared_bytes;
    int shared_grain;          /**< a block's bytes are rounded up to this */
    int reserved_shared_bytes; /**< that the system takes from each block, at address 0 */
    int l1_and_shared_bytes;   /**< L1 has what shared memory leaves of these */
    int carveouts[10];         /**< the sizes that shared memory can have, in KiB, ascending */
};

/** Global memory and its caches, as cudaGetDeviceProperties() reports them. */
struct memory_model {
    uint64_t bytes; /**< rounded to what the driver leaves */
    int bus_bits, kilohertz;
    int l2_bytes, persisting_l2_bytes, policy_window_bytes;
    int constant_bytes;
    int pitch_alignment; /**< of cudaMallocPitch() */
    int copy_engines;
};

/** How a tensor core adds its products (tensor_core.c). */
struct tensor_core_model {
    int products;  /**< of 16-bit factors, in one fused step; of tf32, half as many */
    int kept_bits; /**< how far below the greatest exponent a term's bits survive */
    int f32_floor; /**< the least that this exponent is taken to be, when the sum is f32 */
    int f16_floor; /**< and when it is f16 */

    int fp8_products;    /**< in one fused step; 0 if the card has no fp8 */
    int fp8_kept_bits;   /**< as `kept_bits` */
    int fp8_result_bits; /**< of the 23 in an f32's fraction, those that such a step fills in */
    bool widens_fp8_mma; /**< only wgmma has those steps, and ptxas makes f16 ones of mma.sync */
};

/** The nominal peaks, for dense matrices. */
struct peak_rates {
    int f32, f64;      /**< GFLOP/s without tensor cores */
    int tf32, f16, s8; /**< GFLOP/s with them */
    int f16_sums;      /**< likewise, if the sums are f16 too: a GeForce is then twice as fast */
    int f64_mma;       /**< and on f64 */
    int dram;          /**< GB/s */
    int l2;            /**< GB/s, as measured on an H100 */
    int pcie;          /**< GB/s, each way */
};

/** What a GEMM pays beside its arithmetic, in round figures (lib/plan_time.c). */
struct overheads {
    double kernel_microseconds; /**< for a kernel that does next to nothing */
    double pdl_microseconds;    /**< likewise, if it is launched with PDL */
    double wave_microseconds;   /**< for a wave of blocks to start, and fill their pipelines */
    double fixup_microseconds;  /**< for Stream-K's blocks to meet */
    double memory_rate;         /**< bytes a microsecond, for the whole card */
    double sm_memory_rate;      /**< and for one SM alone */
};

/** What a model rests on. */
enum evidence {
    MEASURED,          /**< recordings and timings that were made for this project */
    PUBLISHED_RESULTS, /**< published figures, and others' recordings of such tensor cores */
    PUBLISHED_MODEL,   /**< published figures, and a description of its tensor cores */
};

/** A card. */
struct gpu_model {
    const char *name;    /**< short: H100 */
    const char *a_name;  /**< that, with its article, for a message */
    const char *product; /**< as the driver gives it */
    enum evidence evidence;
    int capability; /**< which decides its instructions */
    int sm_count, kilohertz;
    int gpc_sms[12];        /**< the SMs of each group that a cluster must fit in, and then zeros */
    int block_shared_bytes; /**< the most that a block can ask for */
    int portable_cluster_blocks, cluster_blocks;
    int clustered_blocks_per_sm; /**< the most that an SM holds of a launch in clusters */
    struct sm_model sm;
    struct memory_model memory;
    struct tensor_core_model tensor_core;
    struct peak_rates peak;
    struct overheads overheads;
    struct timing_model timing;
};

/** Two of the H100's numbers, for where C takes no member of a struct as a constant. */
enum { H100_SM_COUNT = 132, H100_BLOCK_SHARED_BYTES = 227 * 1024 };

/** The H100 SXM, which made the recordings. */
TT_CONST struct gpu_model h100_model = {
    .name = "H100",
    .a_name = "an H100",
    .product = "NVIDIA H100 80GB HBM3",
    .evidence = MEASURED,
    .capability = HOPPER_CAPABILITY,
    .sm_count = H100_SM_COUNT,
    .kilohertz = 1980000,
    .gpc_sms = {18, 18, 16, 16, 16, 16, 16, 8, 2, 2, 2, 2}, /* from its occupancy of clusters */
    .block_shared_bytes = H100_BLOCK_SHARED_BYTES,
    .portable_cluster_blocks = 8,
    .cluster_blocks = 16,
    .clustered_blocks_per_sm = 8,
    .sm = {.threads = 2048,
           .blocks = 32,
           .schedulers = 4,
           .registers = 65536,
           .register_grain = 8,
           .shared_bytes = 228 * 1024,
           .shared_grain = 128,
           .reserved_shared_bytes = 1024,
           .l1_and_shared_bytes = 256 * 1024,
           .carveouts = {0, 8, 16, 32, 64, 100, 132, 164, 196, 228}},
    .memory = {.bytes = UINT64_C(79) << 30,
               .bus_bits = 5120,
               .kilohertz = 2619000,
               .l2_bytes = 50 << 20,
               .persisting_l2_bytes = 32768000,
               .policy_window_bytes = 128 << 20,
               .constant_bytes = 64 << 10,
               .pitch_alignment = 512,
               .copy_engines = 3},
    /* The floor for f32 is measured. That for f16 fits the records, which do not single it out. */
    .tensor_core = {.products = 16,
                    .kept_bits = 25,
                    .f32_floor = -133,
                    .f16_floor = -21,
                    .fp8_products = 32,
                    .fp8_kept_bits = 13,
                    .fp8_result_bits = 13,
                    .widens_fp8_mma = true},
    .peak = {.f32 = 67000,
             .f64 = 33500,
             .tf32 = 494500,
             .f16 = 989000,
             .s8 = 1979000,
             .f16_sums = 989000,
             .f64_mma = 67000,
             .dram = 3350,
             .l2 = 7600,
             .pcie = 64},
    .overheads = {.kernel_microseconds = 4,
                  .pdl_microseconds = 2,
                  .wave_microseconds = 1,
                  .fixup_microseconds = 2.7,
                  .memory_rate = 3e6,
                  .sm_memory_rate = 6e4},
    .timing =
        {
            .launch = {.microseconds = 1.85,
                       .pdl_microseconds = 0.95,
                       .block_cycles = 157,
                       .gap_cycles = 350,
                       .gap_warp_cycles = 2.5,
                       .gap_store_cycles = 130},
            .pipes = {.fma = 1,
                      .imad = 2,
                      .alu = 2,
                      .fp64 = 2,
                      .sfu = 8,
                      .mma = 6,
                      .short_mma = 4,
                      .f64_mma = 16,
                      .wgmma = 0.5,
                      .memory = 2,
                      .wavefront = 2,
                      .writeback = 0.4,
                      .constant = 8,
                      .shuffle = 1,
                      .barrier = 0.5,
                      .idle = 1,
                      .fill = 0.15,
                      .tag = 0.25,
                      .retry = 4},
            .latencies = {.branch = 7,
                          .operands = 10,
                          .sfu = 17,
                          .constant = 28,
                          .shared = 21,
                          .l1 = 31,
                          .l2 = 277,
                          .dram = 673,
                          .l2_spread = 60,
                          .dram_spread = 100,
                          .retry = 94,
                          .barrier = 12,
                          .barrier_warp = 2,
                          .mbarrier = 100,
                          .fence = 680,
                          .wgmma = 65,
                          .bulk_copy = 110},
            .l2 = {.read_port_cycles = 0.26,
                   .write_port_cycles = 1,
                   .request_cycles = 1,
                   .most_in_flight = 670,
                   .l1_in_flight = 0.78,
                   .l1_kept = 0.6,
                   .least_read = 1.6,
                   .least_written = 1.4,
                   .write_factor = 1.93,
                   .partial_factor = 1.27,
                   .lone_partial_factor = 1.44,
                   .shared_factor = 0.82,
                   .shared_copy_factor = 0.62,
                   .all_hit_bytes = 35e6,
                   .all_miss_bytes = 46e6},
            .atomics = {.anywhere = 0.0125, .same_slice = 0.68, .same_real = 1.76},
            .dram = {.gigabytes = 3170,
                     .mixed_gigabytes = 3010,
                     .least_sectors = 3.15,
                     .in_step = 0.15,
                     .queueing = 55},
            .clock = {.tensor_megahertz = 1825,
                      .free_load = 0.5,
                      .megahertz_lost = 400,
                      .mma_load = 0.85},
        },
};

/** The shared memory that a block can count on, given only its card's capability. */
TT_MAP int least_shared_bytes(int capability)
{
    if (capability == HOPPER_CAPABILITY)
        return H100_BLOCK_SHARED_BYTES;
    /* Not every newer card has more of it: those made for graphics have less than an A100. */
    bool data_centre = capability % 10 == 0 && capability < 120;
    return 1024 * (capability < AMPERE_CAPABILITY ? 64 : data_centre ? 163 : 99);
}

/** How many warps an SM has registers for, if each thread needs so many. */
TT_MAP int warps_with_registers(const struct sm_model *sm, int registers)
{
    int for_a_warp = WARP_SIZE * (int)round_up(max_of(registers, 1), sm->register_grain);
    return sm->registers / sm->schedulers / for_a_warp * sm->schedulers;
}

/** The shared memory that a block takes, if it asks for so much. */
TT_MAP int shared_bytes_taken(const struct sm_model *sm, int bytes)
{
    return (int)round_up(max_of(bytes + sm->reserved_shared_bytes, 1), sm->shared_grain);
}

/** The least size of shared memory that holds so many bytes. */
TT_MAP int carveout_for(const struct sm_model *sm, int bytes)
{
    int i = 0;
    while (sm->carveouts[i] * 1024 < min_of(bytes, sm->shared_bytes))
        i++;
    return sm->carveouts[i] * 1024;
}
