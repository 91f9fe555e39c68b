/**
 * @file
 * The cards beside the H100. None was measured: each figure is a published one, from
 *
 * - the card's architecture whitepaper, named above it: SMs, boost clock, memory, L2 and peaks;
 * - the CUDA C++ Programming Guide's "Compute Capabilities", and the toolkit's cuda_occupancy.h:
 *   what an SM and a block can hold;
 * - Khattak and Mikaitis's MATLAB tensor-core models, or else MMA-Sim: the arithmetic.
 *
 * The rest is taken to be the H100's: see complete().
 */
#include "gpu_models.h"

#include <ctype.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

/* clang-format off */
static struct gpu_model others[GPU_MODEL_COUNT - 1] = {
    /* "NVIDIA A100 Tensor Core GPU Architecture"; the memory is from the 80 GB card's datasheet. */
    {.name = "A100", .a_name = "an A100", .product = "NVIDIA A100-SXM4-80GB",
     .evidence = PUBLISHED_RESULTS, .capability = 80, .sm_count = 108, .kilohertz = 1410000,
     .sm = {.threads = 2048, .blocks = 32, .shared_bytes = 164 * 1024, .shared_grain = 128,
            .reserved_shared_bytes = 1024, .l1_and_shared_bytes = 192 * 1024,
            .carveouts = {0, 8, 16, 32, 64, 100, 132, 164}},
     .memory = {.bytes = UINT64_C(80) << 30, .bus_bits = 5120, .l2_bytes = 40 << 20},
     .tensor_core = {.products = 8, .kept_bits = 24, .f32_floor = -132, .f16_floor = -20},
     .peak = {.f32 = 19500, .f64 = 9700, .tf32 = 156000, .f16 = 312000, .f16_sums = 312000,
              .s8 = 624000, .f64_mma = 19500, .dram = 2039, .pcie = 32}},

    /* "NVIDIA Ampere GA102 GPU Architecture". The results are an A2's, which is sm_86 too. */
    {.name = "RTX 3090", .a_name = "an RTX 3090", .product = "NVIDIA GeForce RTX 3090",
     .evidence = PUBLISHED_RESULTS, .capability = 86, .sm_count = 82, .kilohertz = 1695000,
     .sm = {.threads = 1536, .blocks = 16, .shared_bytes = 100 * 1024, .shared_grain = 128,
            .reserved_shared_bytes = 1024, .l1_and_shared_bytes = 128 * 1024,
            .carveouts = {0, 8, 16, 32, 64, 100}},
     .memory = {.bytes = UINT64_C(24) << 30, .bus_bits = 384, .l2_bytes = 6 << 20},
     .tensor_core = {.products = 8, .kept_bits = 24, .f32_floor = -132, .f16_floor = -20},
     .peak = {.f32 = 35600, .f64 = 35600 / 64, .tf32 = 35600, .f16 = 71000, .f16_sums = 142000,
              .s8 = 284000, .dram = 936, .pcie = 32}},

    /* "NVIDIA Ada GPU Architecture". The results are those of an Ada card, sm_89. */
    {.name = "RTX 4090", .a_name = "an RTX 4090", .product = "NVIDIA GeForce RTX 4090",
     .evidence = PUBLISHED_RESULTS, .capability = 89, .sm_count = 128, .kilohertz = 2520000,
     .sm = {.threads = 1536, .blocks = 24, .shared_bytes = 100 * 1024, .shared_grain = 128,
            .reserved_shared_bytes = 1024, .l1_and_shared_bytes = 128 * 1024,
            .carveouts = {0, 8, 16, 32, 64, 100}},
     .memory = {.bytes = UINT64_C(24) << 30, .bus_bits = 384, .l2_bytes = 72 << 20},
     .tensor_core = {.products = 8, .kept_bits = 24, .f32_floor = -132, .f16_floor = -20,
                     .fp8_products = 16, .fp8_kept_bits = 13, .fp8_result_bits = 13},
     .peak = {.f32 = 82600, .f64 = 82600 / 64, .tf32 = 82600, .f16 = 165200, .f16_sums = 330300,
              .s8 = 660600, .dram = 1008, .pcie = 32}},

    /* "NVIDIA Turing GPU Architecture". It has no tf32, so that rate is f32's. The floors are
     * taken to be the A100's. */
    {.name = "T4", .a_name = "a T4", .product = "Tesla T4",
     .evidence = PUBLISHED_MODEL, .capability = 75, .sm_count = 40, .kilohertz = 1590000,
     .sm = {.threads = 1024, .blocks = 16, .shared_bytes = 64 * 1024, .shared_grain = 256,
            .l1_and_shared_bytes = 96 * 1024, .carveouts = {32, 64}},
     .memory = {.bytes = UINT64_C(16) << 30, .bus_bits = 256, .l2_bytes = 4 << 20},
     .tensor_core = {.products = 8, .kept_bits = 24, .f32_floor = -132, .f16_floor = -20},
     .peak = {.f32 = 8100, .f64 = 8100 / 32, .tf32 = 8100, .f16 = 65000, .f16_sums = 65000,
              .s8 = 130000, .dram = 320, .pcie = 16}},

    /* "NVIDIA RTX Blackwell GPU Architecture". The floors are taken to be the H100's. */
    {.name = "RTX 5090", .a_name = "an RTX 5090", .product = "NVIDIA GeForce RTX 5090",
     .evidence = PUBLISHED_MODEL, .capability = 120, .sm_count = 170, .kilohertz = 2407000,
     .gpc_sms = {16, 16, 16, 16, 16, 16, 16, 16, 14, 14, 14}, /* 11 GPCs, taken to be even */
     .sm = {.threads = 1536, .blocks = 24, .shared_bytes = 100 * 1024, .shared_grain = 128,
            .reserved_shared_bytes = 1024, .l1_and_shared_bytes = 128 * 1024,
            .carveouts = {0, 8, 16, 32, 64, 100}},
     .memory = {.bytes = UINT64_C(32) << 30, .bus_bits = 512, .l2_bytes = 96 << 20},
     .tensor_core = {.products = 16, .kept_bits = 25, .f32_floor = -133, .f16_floor = -21,
                     .fp8_products = 32, .fp8_kept_bits = 25, .fp8_result_bits = 23},
     .peak = {.f32 = 104800, .f64 = 104800 / 64, .tf32 = 104800, .f16 = 209500, .f16_sums = 419000,
              .s8 = 838000, .dram = 1792, .pcie = 64}},
};
/* clang-format on */

/** The pipes, DRAM and the clock follow the card's peaks. The rest stays the H100's, in cycles. */
static void derive_timing(struct gpu_model *gpu)
{
    const struct gpu_model *h100 = &h100_model;
    struct timing_model *t = &gpu->timing;
    *t = h100->timing;
    t->pipes.fma = round(cycles_at_peak(gpu, 2 * WARP_SIZE, gpu->peak.f32));
    t->pipes.fp64 = round(cycles_at_peak(gpu, 2 * WARP_SIZE, gpu->peak.f64));
    t->pipes.mma = round(cycles_at_peak(gpu, 2 * 16 * 8 * 16, gpu->peak.f16));
    t->pipes.short_mma = t->pipes.mma / 2;
    t->clock = (struct clock_timing){.tensor_megahertz = gpu->kilohertz * 1e-3, .mma_load = 1};

    double dram = (double)gpu->peak.dram / h100->peak.dram;
    t->dram.gigabytes *= dram, t->dram.mixed_gigabytes *= dram;
    double l2 = (double)gpu->memory.l2_bytes / h100->memory.l2_bytes;
    t->l2.all_hit_bytes *= l2, t->l2.all_miss_bytes *= l2;
    /* As many bytes as an H100's L2 gives each SM in a cycle. */
    gpu->peak.l2 = (int)((double)h100->peak.l2 * gpu->sm_count / h100->sm_count * gpu->kilohertz /
                         h100->kilohertz);
}

/** Fills in what follows from a card's figures, and what it shares with the H100. */
static void complete(struct gpu_model *gpu)
{
    const struct gpu_model *h100 = &h100_model;
    gpu->sm.schedulers = h100->sm.schedulers;
    gpu->sm.registers = h100->sm.registers;
    gpu->sm.register_grain = h100->sm.register_grain;
    gpu->block_shared_bytes = gpu->sm.shared_bytes - gpu->sm.reserved_shared_bytes;
    gpu->cluster_blocks = gpu->portable_cluster_blocks =
        gpu->capability >= HOPPER_CAPABILITY ? h100->portable_cluster_blocks : 1;
    gpu->clustered_blocks_per_sm = h100->clustered_blocks_per_sm;
    /* The clock that CUDA reports moves two bits on each line of the bus. */
    gpu->memory.kilohertz = (int)(gpu->peak.dram * 8e6 / 2 / gpu->memory.bus_bits);
    gpu->memory.constant_bytes = h100->memory.constant_bytes;
    gpu->memory.pitch_alignment = h100->memory.pitch_alignment;
    gpu->memory.copy_engines = h100->memory.copy_engines;
    if (!gpu->peak.f64_mma) /* a GeForce's tensor cores are no faster on f64 than its other units */
        gpu->peak.f64_mma = gpu->peak.f64;
    gpu->overheads = h100->overheads;
    derive_timing(gpu);
}

static void complete_all(void)
{
    for (int i = 0; i < GPU_MODEL_COUNT - 1; i++)
        complete(&others[i]);
}

const struct gpu_model *gpu_model_at(int i)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, complete_all);
    return i == 0 ? &h100_model : &others[i - 1];
}

/** A name's letters and digits, in lower case, less the words that go before a model's own. */
static const char *bare_name(const char *name, char *letters, size_t bytes)
{
    size_t length = 0;
    for (; *name && length + 1 < bytes; name++)
        if (isalnum((unsigned char)*name))
            letters[length++] = (char)tolower((unsigned char)*name);
    letters[length] = '\0';
    const char *const prefixes[] = {"nvidia", "geforce", "tesla", "rtx"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(letters, prefixes[i], strlen(prefixes[i])) == 0)
            letters += strlen(prefixes[i]);
    return letters;
}

const struct gpu_model *find_gpu_model(const char *name)
{
    char typed[64], known[64];
    const char *wanted = bare_name(name, typed, sizeof typed);
    for (int i = 0; i < GPU_MODEL_COUNT; i++) {
        const struct gpu_model *gpu = gpu_model_at(i);
        if (strcmp(wanted, bare_name(gpu->name, known, sizeof known)) == 0 ||
            strcmp(wanted, bare_name(gpu->product, known, sizeof known)) == 0)
            return gpu;
    }
    return NULL;
}

const struct gpu_model *gpu_model_like(int capability)
{
    for (int i = 0; i < GPU_MODEL_COUNT; i++)
        if (gpu_model_at(i)->capability == capability)
            return gpu_model_at(i);
    return NULL;
}

static const struct gpu_model *current = &h100_model;

const struct gpu_model *current_gpu(void) { return current; }

const struct gpu_model *use_gpu(const struct gpu_model *gpu)
{
    const struct gpu_model *before = current;
    current = gpu ? gpu : &h100_model;
    return before;
}
