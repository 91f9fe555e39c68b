/**
 * @file
 * Layer 6's late stores and short boxes, in the corners that the default checks do not reach.
 */
#include "../06_hopper/hopper_map.h"
#include "../06_hopper/hopper_policies.h"
#include "support/known_answer.h"

#include <criterion/criterion.h>

enum { DEPTH = 40 };

/* Small integers, so that every sum is exact in f16. Neighbouring boxes and tiles all differ. */
static double a_value(int row, int k) { return (row + k) % 3 - 1; }
static double b_value(int k, int column) { return (k * k + column) % 7 - 3; }
static double c_value(int row, int column) { return (5 * row + column) % 11; }

static double product(int row, int column)
{
    double sum = 0;
    for (int k = 0; k < DEPTH; k++)
        sum += a_value(row, k) * b_value(k, column);
    return sum;
}

static double product_plus_c(int row, int column)
{
    return product(row, column) + c_value(row, column);
}

/** One cluster takes all four items. Three K tiles see two of a warp's four boxes out. */
Test(hopper_shortcuts, held_boxes_are_stored_when_k_is_too_short_for_them)
{
    struct test_case c = {.shape = {300, 264, DEPTH}, .alpha = 1, .beta = 1};
    struct variation how = {.tile = "128x256x16", .with = "max_blocks=2"};
    expect_answer(&hopper_driver, varied_policy("hopper_f16_fast", how),
                  (struct known_answer){c, a_value, b_value, c_value, product_plus_c});
}

Test(hopper_shortcuts, a_held_box_goes_to_its_own_slice)
{
    struct test_case c = {.shape = {70, 72, DEPTH}, .alpha = 1, .slices = 2};
    struct variation how = {.tile = "64x64x16", .with = "cluster=1,max_blocks=1"};
    expect_answer(&hopper_split_driver, varied_policy("hopper_f16_fast", how),
                  (struct known_answer){c, a_value, b_value, NULL, product});
}

Test(hopper_shortcuts, a_box_is_cut_to_an_operand_s_rows_if_they_are_its_lines)
{
    struct policy p = hopper_f16_thin;
    struct shape thin = {5, 9, DEPTH};
    cr_expect_eq(edge_box(p, OPERAND_A, thin).rows, 5);
    cr_expect_eq(edge_box(p, OPERAND_A, (struct shape){67, 9, DEPTH}).rows, 3);
    cr_expect_eq(edge_box(p, OPERAND_A, (struct shape){128, 9, DEPTH}).rows, 0);
    cr_expect_eq(edge_box(p, OPERAND_B, thin).rows, 0);
    p.block.warp.layout_b = COLUMN_MAJOR;
    cr_expect_eq(edge_box(p, OPERAND_B, thin).rows, 9);
    expect_answer(
        &hopper_driver, p,
        (struct known_answer){{.shape = thin, .alpha = 1}, a_value, b_value, NULL, product});
}

/** At the edges, one block of a pair has a part of a copy to make, and the other has none. */
Test(hopper_shortcuts, a_pair_shares_either_operand_up_to_its_edge)
{
    struct test_case c = {.shape = {150, 72, DEPTH}, .alpha = 1, .beta = 1};
    for (int share_a = 0; share_a < 2; share_a++) {
        struct policy p = varied_policy(
            "hopper_f16_fast",
            (struct variation){.tile = "64x32x16",
                               .with = "layout_b=column_major,max_blocks=2,edge_boxes=1"});
        p.share_a = share_a;
        expect_answer(&hopper_driver, p,
                      (struct known_answer){c, a_value, b_value, c_value, product_plus_c});
    }
}
