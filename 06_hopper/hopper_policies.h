/**
 * @file
 * This layer's named policies. The first seven are the lesson's steps, each with one idea more.
 */
#pragma once
#include "../common/gpu_model.h"
#include "hopper_policy.h"

/* clang-format off */

/** Step 1: wgmma alone. The threads fill one stage, and layer 4's epilogue stores the tile. */
TT_CONST struct policy hopper_wgmma = {
    .name = "hopper_wgmma",
    .block = {.warp = {.in = F16, .tile = {16, 128, 64}, .op = MMA, .swizzle = true},
              .tile = {128, 128, 64}, .stages = 1, .vector_a = 8, .vector_b = 8, .group_width = 8},
    .epilogue = {.out = F16, .vector_out = 8},
    .load_path = THREAD_COPY, .cluster = 1};

/** Step 2: the TMA loads and stores. */
TT_CONST struct policy hopper_tma = {
    .name = "hopper_tma",
    .block = {.warp = {.in = F16, .tile = {16, 256, 64}, .op = MMA, .swizzle = true},
              .tile = {128, 256, 64}, .stages = 1, .vector_a = 8, .vector_b = 8, .group_width = 8},
    .epilogue = {.out = F16, .vector_out = 2},
    .load_path = TMA_RING, .cluster = 1, .store_buffers = 2};

/** Step 3: a ring. Four stages and two store buffers a warp are all that shared memory holds. */
TT_CONST struct policy hopper_ring = {
    .name = "hopper_ring",
    .block = {.warp = {.in = F16, .tile = {16, 256, 64}, .op = MMA, .swizzle = true},
              .tile = {128, 256, 64}, .stages = 4, .vector_a = 8, .vector_b = 8, .group_width = 8},
    .epilogue = {.out = F16, .vector_out = 2},
    .load_path = TMA_RING, .cluster = 1, .store_buffers = 2};

/** Step 4: a producer, and two consumer warpgroups that never wait for each other. */
TT_CONST struct policy hopper_producer = {
    .name = "hopper_producer",
    .block = {.warp = {.in = F16, .tile = {16, 256, 64}, .op = MMA, .swizzle = true},
              .tile = {128, 256, 64}, .stages = 4, .vector_a = 8, .vector_b = 8, .group_width = 8},
    .epilogue = {.out = F16, .vector_out = 2},
    .load_path = WARP_SPECIALIZED, .cluster = 1, .store_buffers = 2};

/** Step 5: persistent blocks, one for each of an H100's multiprocessors. */
TT_CONST struct policy hopper_persistent = {
    .name = "hopper_persistent",
    .block = {.warp = {.in = F16, .tile = {16, 256, 64}, .op = MMA, .swizzle = true},
              .tile = {128, 256, 64}, .stages = 4, .vector_a = 8, .vector_b = 8, .group_width = 8},
    .epilogue = {.out = F16, .vector_out = 2},
    .load_path = WARP_SPECIALIZED, .cluster = 1, .max_blocks = H100_SM_COUNT, .store_buffers = 2};

/** Step 6: clusters of two, which read each tile of B once between them. */
TT_CONST struct policy hopper_cluster = {
    .name = "hopper_cluster",
    .block = {.warp = {.in = F16, .tile = {16, 256, 64}, .op = MMA, .swizzle = true},
              .tile = {128, 256, 64}, .stages = 4, .vector_a = 8, .vector_b = 8, .group_width = 8},
    .epilogue = {.out = F16, .vector_out = 2},
    .load_path = WARP_SPECIALIZED, .cluster = 2, .max_blocks = H100_SM_COUNT, .store_buffers = 2};

/** Step 7: a tile is stored while the next is multiplied. */
TT_CONST struct policy hopper_f16_fast = {
    .name = "hopper_f16_fast",
    .block = {.warp = {.in = F16, .tile = {16, 256, 64}, .op = MMA, .swizzle = true},
              .tile = {128, 256, 64}, .stages = 4, .vector_a = 8, .vector_b = 8, .group_width = 8},
    .epilogue = {.out = F16, .vector_out = 2},
    .load_path = WARP_SPECIALIZED, .cluster = 2, .max_blocks = H100_SM_COUNT, .store_buffers = 2,
    .late_stores = true};

/** Half the tile, for problems where large ones would lose much to wave quantization. */
TT_CONST struct policy hopper_f16_square = {
    .name = "hopper_f16_square",
    .block = {.warp = {.in = F16, .tile = {16, 128, 64}, .op = MMA, .swizzle = true},
              .tile = {128, 128, 64}, .stages = 6, .vector_a = 8, .vector_b = 8, .group_width = 8},
    .epilogue = {.out = F16, .vector_out = 2},
    .load_path = WARP_SPECIALIZED, .cluster = 1, .max_blocks = H100_SM_COUNT, .store_buffers = 2};

/** For small problems. With four stages, the next kernel's block fits beside this one's. */
TT_CONST struct policy hopper_f16_small = {
    .name = "hopper_f16_small",
    .block = {.warp = {.in = F16, .tile = {16, 128, 64}, .op = MMA, .swizzle = true},
              .tile = {64, 128, 64}, .stages = 4, .vector_a = 8, .vector_b = 8, .group_width = 8},
    .epilogue = {.out = F16, .vector_out = 2},
    .load_path = WARP_SPECIALIZED, .cluster = 1, .max_blocks = H100_SM_COUNT, .store_buffers = 2};

/** For an A of a few rows, where reading B is all the work. This is the narrowest tile that reads
 *  whole cache lines of a row-major B. */
TT_CONST struct policy hopper_f16_thin = {
    .name = "hopper_f16_thin",
    .block = {.warp = {.in = F16, .tile = {16, 64, 128}, .op = MMA, .swizzle = true},
              .tile = {64, 64, 128}, .stages = 5, .vector_a = 8, .vector_b = 8, .group_width = 8},
    .epilogue = {.out = F16, .vector_out = 2},
    .load_path = WARP_SPECIALIZED, .cluster = 1, .max_blocks = H100_SM_COUNT, .store_buffers = 2,
    .edge_boxes = true};

/** The narrowest wgmma here, and a K tile that takes two boxes. */
TT_CONST struct policy hopper_f16_deep = {
    .name = "hopper_f16_deep",
    .block = {.warp = {.in = F16, .tile = {16, 32, 128}, .op = MMA, .swizzle = true},
              .tile = {64, 32, 128}, .stages = 8, .vector_a = 8, .vector_b = 8, .group_width = 8},
    .epilogue = {.out = F16, .vector_out = 2},
    .load_path = WARP_SPECIALIZED, .cluster = 1, .max_blocks = H100_SM_COUNT, .store_buffers = 2};

/** bf16 and the 64-byte swizzle. One cluster takes every tile, so small checks go round its loop. */
TT_CONST struct policy hopper_bf16_relu_rc = {
    .name = "hopper_bf16_relu_rc",
    .block = {.warp = {.in = BF16, .layout_b = COLUMN_MAJOR, .tile = {16, 64, 32}, .op = MMA,
                       .swizzle = true},
              .tile = {64, 64, 32}, .stages = 3, .vector_a = 8, .vector_b = 8, .group_width = 2},
    .epilogue = {.out = BF16, .vector_out = 2, .output = RELU, .bias = true},
    .load_path = WARP_SPECIALIZED, .cluster = 2, .max_blocks = 2, .store_buffers = 1};

/** The 32-byte swizzle, a transposed A, and an f32 result. Three blocks take every tile. */
TT_CONST struct policy hopper_f32_out_cc = {
    .name = "hopper_f32_out_cc",
    .block = {.warp = {.in = F16, .layout_a = COLUMN_MAJOR, .layout_b = COLUMN_MAJOR,
                       .tile = {16, 128, 16}, .op = MMA, .swizzle = true},
              .tile = {128, 128, 16}, .stages = 5, .vector_a = 8, .vector_b = 8, .group_width = 1},
    .epilogue = {.vector_out = 2},
    .load_path = WARP_SPECIALIZED, .cluster = 1, .max_blocks = 3, .store_buffers = 2,
    .late_stores = true};

/** wgmma transposes both operands. */
TT_CONST struct policy hopper_bf16_cr = {
    .name = "hopper_bf16_cr",
    .block = {.warp = {.in = BF16, .layout_a = COLUMN_MAJOR, .tile = {16, 64, 64}, .op = MMA,
                       .swizzle = true},
              .tile = {64, 64, 64}, .stages = 2, .vector_a = 8, .vector_b = 8, .group_width = 8},
    .epilogue = {.out = BF16, .vector_out = 2},
    .load_path = WARP_SPECIALIZED, .cluster = 2, .store_buffers = 1};

/** The transpose of D, from three consumer warpgroups, in a tile whose width is no power of two.
 *  The pair of blocks shares B, which after the swap is the operand whose rows go down the tile. */
TT_CONST struct policy hopper_bf16_swapped = {
    .name = "hopper_bf16_swapped",
    .block = {.warp = {.in = BF16, .layout_b = COLUMN_MAJOR, .tile = {16, 104, 64}, .op = MMA,
                       .swizzle = true},
              .tile = {192, 104, 64}, .stages = 4, .vector_a = 8, .vector_b = 8, .group_width = 8},
    .epilogue = {.out = BF16, .vector_out = 2, .bias = true},
    .load_path = WARP_SPECIALIZED, .cluster = 2, .share_a = true, .max_blocks = H100_SM_COUNT,
    .store_buffers = 1, .late_stores = true, .swap = true, .edge_boxes = true, .evict_b = true};

/** tf32, in hopper_f16_fast's bytes. Half of a tile's results are stored late. */
TT_CONST struct policy hopper_tf32_fast = {
    .name = "hopper_tf32_fast",
    .block = {.warp = {.in = TF32, .layout_b = COLUMN_MAJOR, .tile = {16, 256, 32},
                       .op = MMA, .swizzle = true},
              .tile = {128, 256, 32}, .stages = 4, .vector_a = 4, .vector_b = 4,
              .group_width = 8},
    .epilogue = {.vector_out = 2},
    .load_path = WARP_SPECIALIZED, .cluster = 2, .max_blocks = H100_SM_COUNT, .store_buffers = 2,
    .late_stores = true};

/** For a row-major B. The swap makes it wgmma's A, which lanes can load into registers. */
TT_CONST struct policy hopper_tf32_rr = {
    .name = "hopper_tf32_rr",
    .block = {.warp = {.in = TF32, .tile = {16, 256, 32}, .op = MMA, .swizzle = true},
              .tile = {128, 256, 32}, .stages = 4, .vector_a = 4, .vector_b = 4,
              .group_width = 8},
    .epilogue = {.vector_out = 2},
    .load_path = WARP_SPECIALIZED, .cluster = 2, .max_blocks = H100_SM_COUNT, .store_buffers = 2,
    .swap = true};

/** For a column-major A, with no swap. */
TT_CONST struct policy hopper_tf32_cc = {
    .name = "hopper_tf32_cc",
    .block = {.warp = {.in = TF32, .layout_a = COLUMN_MAJOR, .layout_b = COLUMN_MAJOR,
                       .tile = {16, 256, 32}, .op = MMA, .swizzle = true},
              .tile = {128, 256, 32}, .stages = 4, .vector_a = 4, .vector_b = 4,
              .group_width = 8},
    .epilogue = {.vector_out = 2},
    .load_path = WARP_SPECIALIZED, .cluster = 2, .max_blocks = H100_SM_COUNT, .store_buffers = 2};

/** s8, in hopper_f16_fast's bytes too. */
TT_CONST struct policy hopper_s8_fast = {
    .name = "hopper_s8_fast",
    .block = {.warp = {.in = S8, .acc = S32, .layout_b = COLUMN_MAJOR, .tile = {16, 256, 128},
                       .op = MMA, .swizzle = true},
              .tile = {128, 256, 128}, .stages = 4, .vector_a = 16, .vector_b = 16,
              .group_width = 8},
    .epilogue = {.out = S32, .compute = F64, .vector_out = 2, .output = CLAMP},
    .load_path = WARP_SPECIALIZED, .cluster = 2, .max_blocks = H100_SM_COUNT, .store_buffers = 2,
    .late_stores = true};

/** fp8, with all of k in the tensor cores: hopper_f16_fast's bytes, and so twice its k. */
TT_CONST struct policy hopper_e4m3_fast = {
    .name = "hopper_e4m3_fast",
    .block = {.warp = {.in = E4M3, .layout_b = COLUMN_MAJOR, .tile = {16, 256, 128}, .op = MMA,
                       .swizzle = true},
              .tile = {128, 256, 128}, .stages = 4, .vector_a = 16, .vector_b = 16,
              .group_width = 8},
    .epilogue = {.out = BF16, .vector_out = 2},
    .load_path = WARP_SPECIALIZED, .cluster = 2, .max_blocks = H100_SM_COUNT, .store_buffers = 2,
    .late_stores = true, .scales = TENSOR_SCALES};

/** Promotion's sums take the registers that late stores had. A cluster is 3% slower on an H100. */
TT_CONST struct policy hopper_e4m3_promoted = {
    .name = "hopper_e4m3_promoted",
    .block = {.warp = {.in = E4M3, .layout_b = COLUMN_MAJOR, .tile = {16, 256, 128}, .op = MMA,
                       .swizzle = true},
              .tile = {128, 256, 128}, .stages = 4, .vector_a = 16, .vector_b = 16,
              .group_width = 8},
    .epilogue = {.out = BF16, .vector_out = 2},
    .load_path = WARP_SPECIALIZED, .cluster = 1, .max_blocks = H100_SM_COUNT, .store_buffers = 2,
    .promote = true, .scales = TENSOR_SCALES};

/** With block scales. */
TT_CONST struct policy hopper_e4m3_blocks = {
    .name = "hopper_e4m3_blocks",
    .block = {.warp = {.in = E4M3, .layout_b = COLUMN_MAJOR, .tile = {16, 256, 128}, .op = MMA,
                       .swizzle = true},
              .tile = {128, 256, 128}, .stages = 4, .vector_a = 16, .vector_b = 16,
              .group_width = 8},
    .epilogue = {.out = BF16, .vector_out = 2},
    .load_path = WARP_SPECIALIZED, .cluster = 2, .max_blocks = H100_SM_COUNT, .store_buffers = 2,
    .promote = true, .scales = BLOCK_SCALES};

/** The table, ending in a null. */
static const struct policy *const hopper_policies[] __attribute__((unused)) = {
    &hopper_wgmma, &hopper_tma, &hopper_ring, &hopper_producer, &hopper_persistent,
    &hopper_cluster, &hopper_f16_fast, &hopper_f16_square, &hopper_f16_small, &hopper_f16_thin,
    &hopper_f16_deep, &hopper_bf16_relu_rc, &hopper_f32_out_cc, &hopper_bf16_cr,
    &hopper_bf16_swapped, &hopper_tf32_fast, &hopper_tf32_rr, &hopper_tf32_cc, &hopper_s8_fast,
    &hopper_e4m3_fast, &hopper_e4m3_promoted, &hopper_e4m3_blocks, NULL};

/* clang-format on */
