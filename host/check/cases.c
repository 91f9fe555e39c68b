/**
 * @file
 * The problems that `make check-layer` tries. Each is small, and is there to catch one kind of
 * fault. alpha and beta are no short binary fractions, so that multiplying by them rounds.
 */
#include "check.h"

const struct test_case product_cases[] = {
    /* One short of a tile, one over, and a last K tile of one: every edge at once. */
    {.name = "ragged", .shape = {127, 129, 65}},
    /* Nothing is repacked, and there are several blocks each way. */
    {.name = "aligned", .shape = {136, 272, 208}},
    /* Even the longest ring of stages wraps, so each stage is refilled. */
    {.name = "deep", .shape = {16, 16, 1104}},
    {.name = "one", .shape = {1, 1, 1}},
    /* Rows with NaN between them: where vectors still fit, and where no address is aligned. */
    {.name = "padded", .shape = {40, 48, 32}, .gap = 16},
    {.name = "skewed", .shape = {35, 17, 19}, .gap = 3, .skew = 1},
    {.name = "no-m", .shape = {0, 5, 3}, .gap = 1},
    {.name = "no-n", .shape = {5, 0, 3}, .gap = 1},
    {.name = "no-k", .shape = {5, 3, 0}, .gap = 1},
    {0},
};

/* Where beta is 0, C is all NaN; where alpha is 0, A and B are. */
const struct test_case gemm_cases[] = {
    {.name = "ragged", .shape = {127, 129, 65}, .alpha = 0.7, .beta = -1.3, .slices = 2},
    {.name = "aligned", .shape = {136, 272, 208}, .alpha = 1, .slices = 3},
    {.name = "deep", .shape = {16, 16, 1104}, .alpha = 0.3, .slices = 2},
    {.name = "one", .shape = {1, 1, 1}, .alpha = -1.1, .beta = 0.3, .slices = 4},
    {.name = "in-place",
     .shape = {40, 48, 160},
     .alpha = 0.9,
     .beta = 0.6,
     .slices = 5,
     .gap = 16,
     .in_place = true},
    {.name = "skewed",
     .shape = {35, 17, 19},
     .alpha = 1.7,
     .beta = 0.1,
     .slices = 1,
     .gap = 3,
     .skew = 1,
     .by_pointer = true},
    {.name = "alpha-0", .shape = {9, 16, 16}, .beta = 2.1, .slices = 2, .by_pointer = true},
    {.name = "no-m", .shape = {0, 5, 3}, .alpha = 1, .slices = 2, .gap = 1},
    {.name = "no-n", .shape = {5, 0, 3}, .alpha = 1, .slices = 2, .gap = 1},
    {.name = "no-k", .shape = {5, 3, 0}, .alpha = 1, .beta = -0.7, .slices = 2, .gap = 1},
    /* Nothing is repacked. NaN lies between the members, where an overhanging tile would reach. */
    {.name = "batch",
     .shape = {24, 48, 48},
     .alpha = 0.6,
     .beta = -0.9,
     .slices = 2,
     .no_insides = true,
     .members = 2,
     .member_gap = 32,
     .shared = {[SLOT_B] = true}},
    /* Only the stride is misaligned, so all is repacked but the shared A. */
    {.name = "strides",
     .shape = {16, 16, 16},
     .alpha = 1.3,
     .beta = 0.7,
     .slices = 1,
     .in_place = true,
     .no_insides = true,
     .members = 2,
     .member_gap = 1,
     .shared = {[SLOT_A] = true}},
    /* Repacking makes A and B K-major, in tiles that overhang each way. */
    {.name = "flipped",
     .shape = {67, 9, 70},
     .alpha = 0.8,
     .slices = 2,
     .gap = 1,
     .flipped = true,
     .no_insides = true,
     .members = 2,
     .policies = (const char *const[]){"mma_tf32_rc", "mma_s8_rc", "hopper_e4m3_fast", NULL}},
    {0},
};
