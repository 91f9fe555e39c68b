/**
 * @file
 * The named policies. They use each feature at least once, not every combination.
 *
 * To add one, write it here and in `all_policies`; `make check-layer 4 POLICY=its_name` then builds
 * and checks it. A name ending in two letters gives the layouts of A and B: r for rows, c for
 * columns. Where there are none, both are row-major.
 */
#pragma once
#include "../06_hopper/hopper_policy.h"

/* clang-format off */

/* ---- SIMT ----
 * A K-contiguous operand is transposed on its way to shared memory, and 16 bytes of padding spread
 * those stores over the banks. A group width of 8 keeps what the resident blocks read within L2. */

/** The lessons' default: CUTLASS's classic shape. Two blocks fit, if each thread keeps to 128
 *  registers. */
TT_CONST struct policy simt_f32 = {
    .name = "simt_f32",
    .block = {.warp = {.tile = {32, 64, 8}, .op = SIMT, .pad_a = 4},
              .tile = {128, 128, 8}, .loop = DOUBLE_BUFFERED, .stages = 2, .vector_a = 4,
              .vector_b = 4, .group_width = 8, .min_blocks = 2},
    .epilogue = {.vector_out = 1}};

/** A 16 x 8 register tile: 128 multiply-adds for every six shared loads. cp.async transposes A
 *  an element at a time; vectors of 2 trade sectors against addresses best. */
TT_CONST struct policy simt_f32_fast = {
    .name = "simt_f32_fast",
    .block = {.warp = {.tile = {64, 64, 8}, .op = SIMT, .pad_a = 4},
              .tile = {128, 256, 8}, .loop = MULTISTAGE, .stages = 4, .vector_a = 2, .vector_b = 4,
              .group_width = 8},
    .epilogue = {.vector_out = 1}};

/** The same, upright. Which of the two is faster depends on wave quantization. */
TT_CONST struct policy simt_f32_tall = {
    .name = "simt_f32_tall",
    .block = {.warp = {.tile = {64, 64, 8}, .op = SIMT, .pad_a = 4},
              .tile = {256, 128, 8}, .loop = MULTISTAGE, .stages = 4, .vector_a = 4, .vector_b = 4,
              .group_width = 8},
    .epilogue = {.vector_out = 1}};

/** A quarter of the tile, for small problems. Sliced-K keeps the block at eight warps. */
TT_CONST struct policy simt_f32_small = {
    .name = "simt_f32_small",
    .block = {.warp = {.tile = {32, 64, 8}, .op = SIMT, .pad_a = 4},
              .tile = {64, 128, 16}, .loop = MULTISTAGE, .stages = 4, .vector_a = 1, .vector_b = 4,
              .group_width = 8},
    .epilogue = {.vector_out = 1}};

/** For an A of a few rows, where a taller tile would multiply mostly zeros. */
TT_CONST struct policy simt_f32_thin = {
    .name = "simt_f32_thin",
    .block = {.warp = {.tile = {16, 64, 8}, .op = SIMT, .pad_a = 4},
              .tile = {16, 128, 16}, .loop = MULTISTAGE, .stages = 4, .vector_a = 1, .vector_b = 4,
              .group_width = 8},
    .epilogue = {.vector_out = 1}};

/** The plainest: one stage, one element at a time, no padding. */
TT_CONST struct policy simt_f32_plain = {
    .name = "simt_f32_plain",
    .block = {.warp = {.tile = {16, 16, 32}, .op = SIMT},
              .tile = {32, 32, 32}, .loop = SINGLE_STAGE, .stages = 1, .vector_a = 1, .vector_b = 1,
              .group_width = 1},
    .epilogue = {.vector_out = 1}};

/** Sliced-K in two, for problems with few tiles; neither operand is transposed on its way. */
TT_CONST struct policy simt_f32_k2_cr = {
    .name = "simt_f32_k2_cr",
    .block = {.warp = {.layout_a = COLUMN_MAJOR, .tile = {32, 32, 8}, .op = SIMT},
              .tile = {64, 64, 16}, .loop = MULTISTAGE, .stages = 3, .vector_a = 4, .vector_b = 4,
              .group_width = 1},
    .epilogue = {.vector_out = 1}};

/** Both operands are transposed on their way. A tall warp tile has 8 x 4 lanes. */
TT_CONST struct policy simt_f32_relu_rc = {
    .name = "simt_f32_relu_rc",
    .block = {.warp = {.layout_b = COLUMN_MAJOR, .tile = {64, 32, 8}, .op = SIMT, .pad_a = 4,
                       .pad_b = 4},
              .tile = {128, 64, 8}, .loop = DOUBLE_BUFFERED, .stages = 2, .vector_a = 1,
              .vector_b = 1, .group_width = 2},
    .epilogue = {.vector_out = 1, .output = RELU, .bias = true}};

/** Doubles: a sum takes two registers, so the tiles are smaller. */
TT_CONST struct policy simt_f64_cc = {
    .name = "simt_f64_cc",
    .block = {.warp = {.in = F64, .acc = F64, .layout_a = COLUMN_MAJOR, .layout_b = COLUMN_MAJOR,
                       .tile = {32, 32, 8}, .op = SIMT, .pad_b = 2},
              .tile = {64, 64, 8}, .loop = MULTISTAGE, .stages = 3, .vector_a = 2, .vector_b = 1,
              .group_width = 8},
    .epilogue = {.out = F64, .compute = F64, .vector_out = 1}};

/** Halves, widened and summed in f32. cp.async cannot move one half, so it is double-buffered. */
TT_CONST struct policy simt_f16 = {
    .name = "simt_f16",
    .block = {.warp = {.in = F16, .tile = {32, 64, 8}, .op = SIMT, .pad_a = 8},
              .tile = {64, 128, 8}, .loop = DOUBLE_BUFFERED, .stages = 2, .vector_a = 1,
              .vector_b = 8, .group_width = 8},
    .epilogue = {.out = F16, .vector_out = 2}};

/* ---- WMMA ----
 * It reads plain rows, so 16 bytes of padding are what keeps eight of them in different banks. */

/** Double-buffered, as CUTLASS runs WMMA. */
TT_CONST struct policy wmma_f16 = {
    .name = "wmma_f16",
    .block = {.warp = {.in = F16, .tile = {64, 64, 32}, .instruction = {16, 16, 16}, .op = WMMA,
                       .pad_a = 8, .pad_b = 8},
              .tile = {128, 128, 32}, .loop = DOUBLE_BUFFERED, .stages = 2, .vector_a = 8,
              .vector_b = 8, .group_width = 8},
    .epilogue = {.out = F16, .vector_out = 8}};

/** The widest tile whose sums fit in the registers; a fourth stage gains nothing. Four sums are the
 *  most that a lane can read from the epilogue's buffer without a bank conflict. */
TT_CONST struct policy wmma_f16_fast = {
    .name = "wmma_f16_fast",
    .block = {.warp = {.in = F16, .tile = {64, 64, 64}, .instruction = {16, 16, 16}, .op = WMMA,
                       .pad_a = 8, .pad_b = 8},
              .tile = {128, 256, 64}, .loop = MULTISTAGE, .stages = 3, .vector_a = 8, .vector_b = 8,
              .group_width = 8},
    .epilogue = {.out = F16, .vector_out = 4}};

/** The tall instruction. With one stage, a tile may hold an odd number of k-steps. */
TT_CONST struct policy wmma_32x8_cc = {
    .name = "wmma_32x8_cc",
    .block = {.warp = {.in = F16, .layout_a = COLUMN_MAJOR, .layout_b = COLUMN_MAJOR,
                       .tile = {32, 32, 16}, .instruction = {32, 8, 16}, .op = WMMA, .pad_a = 8,
                       .pad_b = 8},
              .tile = {64, 64, 16}, .loop = SINGLE_STAGE, .stages = 1, .vector_a = 8, .vector_b = 8,
              .group_width = 1},
    .epilogue = {.vector_out = 4, .output = CONVERT}};

/** The wide instruction, with sliced-K in two. */
TT_CONST struct policy wmma_8x32_k2_rc = {
    .name = "wmma_8x32_k2_rc",
    .block = {.warp = {.in = F16, .layout_b = COLUMN_MAJOR, .tile = {32, 32, 32},
                       .instruction = {8, 32, 16}, .op = WMMA, .pad_a = 8, .pad_b = 8},
              .tile = {64, 64, 64}, .loop = DOUBLE_BUFFERED, .stages = 2, .vector_a = 8,
              .vector_b = 8, .group_width = 4},
    .epilogue = {.vector_out = 4}};

/** Everything in f16: half the registers, and far less range and precision. */
TT_CONST struct policy wmma_half_cr = {
    .name = "wmma_half_cr",
    .block = {.warp = {.in = F16, .acc = F16, .layout_a = COLUMN_MAJOR, .tile = {32, 32, 32},
                       .instruction = {16, 16, 16}, .op = WMMA, .pad_a = 8, .pad_b = 8},
              .tile = {64, 64, 32}, .loop = DOUBLE_BUFFERED, .stages = 2, .vector_a = 8,
              .vector_b = 8, .group_width = 1},
    .epilogue = {.out = F16, .compute = F16, .vector_out = 8}};

/* ---- mma.sync ---- */

/** K tiles of 64 bytes: two rows share each 128 bytes of the swizzle. */
TT_CONST struct policy mma_f16 = {
    .name = "mma_f16",
    .block = {.warp = {.in = F16, .tile = {64, 64, 32}, .op = MMA, .swizzle = true},
              .tile = {128, 128, 32}, .loop = MULTISTAGE, .stages = 4, .vector_a = 8, .vector_b = 8,
              .group_width = 8, .min_blocks = 2},
    .epilogue = {.out = F16, .vector_out = 8}};

/** As wmma_f16_fast, but swizzled. */
TT_CONST struct policy mma_f16_fast = {
    .name = "mma_f16_fast",
    .block = {.warp = {.in = F16, .tile = {64, 64, 64}, .op = MMA, .swizzle = true},
              .tile = {128, 256, 64}, .loop = MULTISTAGE, .stages = 3, .vector_a = 8, .vector_b = 8,
              .group_width = 8},
    .epilogue = {.out = F16, .vector_out = 4}};

/** The same, upright. */
TT_CONST struct policy mma_f16_tall = {
    .name = "mma_f16_tall",
    .block = {.warp = {.in = F16, .tile = {64, 64, 64}, .op = MMA, .swizzle = true},
              .tile = {256, 128, 64}, .loop = MULTISTAGE, .stages = 3, .vector_a = 8, .vector_b = 8,
              .group_width = 8},
    .epilogue = {.out = F16, .vector_out = 4}};

/** Padding in the swizzle's place, for comparison. */
TT_CONST struct policy mma_f16_padded_rc = {
    .name = "mma_f16_padded_rc",
    .block = {.warp = {.in = F16, .layout_b = COLUMN_MAJOR, .tile = {32, 64, 32}, .op = MMA,
                       .pad_a = 8, .pad_b = 8},
              .tile = {64, 128, 32}, .loop = DOUBLE_BUFFERED, .stages = 2, .vector_a = 8,
              .vector_b = 8, .group_width = 8},
    .epilogue = {.out = F16, .vector_out = 8}};

/** A layer of a neural network. ldmatrix transposes both operands. */
TT_CONST struct policy mma_f16_relu_cr = {
    .name = "mma_f16_relu_cr",
    .block = {.warp = {.in = F16, .layout_a = COLUMN_MAJOR, .tile = {64, 32, 32}, .op = MMA,
                       .swizzle = true},
              .tile = {128, 64, 32}, .loop = MULTISTAGE, .stages = 3, .vector_a = 8, .vector_b = 8,
              .group_width = 8},
    .epilogue = {.out = F16, .vector_out = 8, .output = RELU, .bias = true}};

/** Sliced-K in four: four warps on one small tile. */
TT_CONST struct policy mma_f16_k4_cc = {
    .name = "mma_f16_k4_cc",
    .block = {.warp = {.in = F16, .layout_a = COLUMN_MAJOR, .layout_b = COLUMN_MAJOR,
                       .tile = {32, 64, 32}, .op = MMA, .swizzle = true},
              .tile = {32, 64, 128}, .loop = MULTISTAGE, .stages = 2, .vector_a = 8, .vector_b = 8,
              .group_width = 1},
    .epilogue = {.out = F16, .vector_out = 4}};

/** mma.sync with f16 sums. */
TT_CONST struct policy mma_half = {
    .name = "mma_half",
    .block = {.warp = {.in = F16, .acc = F16, .tile = {32, 64, 16}, .op = MMA, .swizzle = true},
              .tile = {64, 64, 16}, .loop = SINGLE_STAGE, .stages = 1, .vector_a = 8, .vector_b = 8,
              .group_width = 1},
    .epilogue = {.out = F16, .vector_out = 8}};

/** As mma_f16_fast, in bf16. */
TT_CONST struct policy mma_bf16_fast = {
    .name = "mma_bf16_fast",
    .block = {.warp = {.in = BF16, .tile = {64, 64, 64}, .op = MMA, .swizzle = true},
              .tile = {128, 256, 64}, .loop = MULTISTAGE, .stages = 3, .vector_a = 8, .vector_b = 8,
              .group_width = 8},
    .epilogue = {.out = BF16, .vector_out = 4}};

/** f32 in memory, ten bits of fraction in the products. */
TT_CONST struct policy mma_tf32_rc = {
    .name = "mma_tf32_rc",
    .block = {.warp = {.in = TF32, .layout_b = COLUMN_MAJOR, .tile = {64, 64, 16}, .op = MMA,
                       .swizzle = true},
              .tile = {128, 128, 16}, .loop = MULTISTAGE, .stages = 4, .vector_a = 4, .vector_b = 4,
              .group_width = 8},
    .epilogue = {.vector_out = 4}};

/** Doubles. 64 x 32 is the largest warp tile whose sums fit in the registers. Two blocks of half
 *  the tile take as few cycles, but read more from L2, and the H100 then lowers its clock. */
TT_CONST struct policy mma_f64 = {
    .name = "mma_f64",
    .block = {.warp = {.in = F64, .acc = F64, .tile = {64, 32, 16}, .op = MMA, .swizzle = true},
              .tile = {128, 128, 16}, .loop = MULTISTAGE, .stages = 4, .vector_a = 2, .vector_b = 2,
              .group_width = 8},
    .epilogue = {.out = F64, .compute = F64, .vector_out = 2}};

/** An eighth of the tile, for small and thin problems. Four blocks fit on a multiprocessor. */
TT_CONST struct policy mma_f64_small = {
    .name = "mma_f64_small",
    .block = {.warp = {.in = F64, .acc = F64, .tile = {16, 32, 16}, .op = MMA, .swizzle = true},
              .tile = {32, 64, 16}, .loop = MULTISTAGE, .stages = 4, .vector_a = 2, .vector_b = 2,
              .group_width = 8, .min_blocks = 4},
    .epilogue = {.out = F64, .compute = F64, .vector_out = 2}};

/** Exact integers. A double holds every s32, so the scaling loses nothing. */
TT_CONST struct policy mma_s8_rc = {
    .name = "mma_s8_rc",
    .block = {.warp = {.in = S8, .acc = S32, .layout_b = COLUMN_MAJOR, .tile = {64, 64, 64},
                       .op = MMA, .swizzle = true},
              .tile = {128, 128, 64}, .loop = MULTISTAGE, .stages = 3, .vector_a = 16,
              .vector_b = 16, .group_width = 8},
    .epilogue = {.out = S32, .compute = F64, .vector_out = 4, .output = CLAMP}};

/** Quantised inference: scaled in f32, then rounded to a byte. */
TT_CONST struct policy mma_s8_u8_rc = {
    .name = "mma_s8_u8_rc",
    .block = {.warp = {.in = S8, .acc = S32, .layout_b = COLUMN_MAJOR, .tile = {32, 64, 64},
                       .op = MMA, .swizzle = true},
              .tile = {64, 128, 64}, .loop = DOUBLE_BUFFERED, .stages = 2, .vector_a = 16,
              .vector_b = 16, .group_width = 8},
    .epilogue = {.out = U8, .vector_out = 8, .output = CLAMP, .bias = true}};

/** The table, ending in a null. A layer's check runs it in this order. */
static const struct policy *const all_policies[] __attribute__((unused)) = {
    &simt_f32, &simt_f32_fast, &simt_f32_tall, &simt_f32_small, &simt_f32_thin, &simt_f32_plain,
    &simt_f32_k2_cr, &simt_f32_relu_rc, &simt_f64_cc, &simt_f16,
    &wmma_f16, &wmma_f16_fast, &wmma_32x8_cc, &wmma_8x32_k2_rc, &wmma_half_cr,
    &mma_f16, &mma_f16_fast, &mma_f16_tall, &mma_f16_padded_rc, &mma_f16_relu_cr, &mma_f16_k4_cc,
    &mma_half, &mma_bf16_fast, &mma_tf32_rc, &mma_f64, &mma_f64_small, &mma_s8_rc, &mma_s8_u8_rc,
    NULL};

/* clang-format on */
