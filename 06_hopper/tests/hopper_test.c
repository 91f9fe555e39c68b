/**
 * @file
 * Layer 6's maps and rules.
 */
#include "../../common/wavefronts.h"
#include "../../policies/rules.h"
#include "../../tests/support/expect.h"
#include "../hopper_policies.h"
#include "../hopper_rules.h"
#include "../hopper_twin.h"

Test(hopper, a_descriptor_has_the_fields_that_the_manual_gives)
{
    struct boxes k_first = boxes_of(F16, ROW_MAJOR, at(64, 64));
    uint64_t descriptor = descriptor_of(k_first, 0x2400);
    cr_expect_eq(descriptor & 0x3fff, 0x240);
    cr_expect_eq(descriptor >> 32 & 0x3fff, 64);
    cr_expect_eq(descriptor >> 62, 1);
    cr_expect_eq(descriptor_of(boxes_of(F16, ROW_MAJOR, at(64, 32)), 0) >> 62, 2);
    cr_expect_eq(descriptor_of(boxes_of(F16, ROW_MAJOR, at(64, 16)), 0) >> 62, 3);
    /* Row 9 is the second of its eight, so its vectors 0 and 1 have changed places. */
    cr_expect_eq(wgmma_address(descriptor, true, F16, at(9, 3)), 0x2400 + 1024 + 128 + 16 + 6);
}

Test(hopper, the_widest_swizzle_is_layer_2s)
{
    struct boxes b = boxes_of(F16, ROW_MAJOR, at(16, 64));
    struct shared_tile t = {F16, ROW_MAJOR, {16, 64}, 1, 0, true};
    for (int e = 0; e < 16 * 64; e++)
        cr_assert_eq(boxed_offset(b, at(e / 64, e % 64)), shared_offset(t, at(e / 64, e % 64)));
}

Test(hopper, every_policy_is_legal_and_each_box_starts_where_its_pattern_does)
{
    for (const struct policy *const *each = hopper_policies; *each; each++) {
        struct policy p = **each;
        cr_assert_null(hopper_refusal(p).why, "%s", p.name);
        cr_expect_not_null(layer4_refusal(p).why, "%s is not for layer 4", p.name);
        for (enum operand x = OPERAND_A; x <= OPERAND_B; x++) {
            struct boxes b = copy_boxes(p, x);
            cr_expect_eq(ring_offset(p, x, 1) % SWIZZLE_PERIOD, 0);
            cr_expect_eq(box_bytes(b) % (SWIZZLE_ROWS * b.width), 0);
            for (int copy = 0; copy < b.count; copy++)
                cr_expect_eq(box_offset(operand_boxes(p, x), copy_corner(p, x, copy)),
                             copy * box_bytes(b));
        }
    }
}

Test(hopper, stmatrix_meets_no_conflict)
{
    int offsets[WARP_SIZE];
    for (int lane = 0; lane < WARP_SIZE; lane++)
        offsets[lane] =
            boxed_offset(output_boxes(hopper_f16_fast), at(lane % 16, 16 + lane / 16 * 8));
    cr_expect_eq(count_wavefronts(SHARED_LDMATRIX, 16, offsets).actual, 4);
}

Test(hopper, a_clusters_blocks_share_their_columns)
{
    struct shape s = {300, 600, 640};
    cr_expect_eq(item_count(hopper_f16_fast, s, 2), 2 * 3 * 2);
    struct work upper = work_of(hopper_f16_fast, s, 2, 10, 0),
                lower = work_of(hopper_f16_fast, s, 2, 10, 1);
    expect_at(upper.origin, 256, 256);
    expect_at(lower.origin, 384, 256);
    cr_expect(lower.z == 1 && lower.k.begin == 320 && lower.k.end == 640);
}

Test(hopper, what_the_hardware_cannot_do_is_refused)
{
    struct policy p = hopper_f16_fast;
    p.block.stages = 5;
    expect_text(hopper_refusal(p).why, "bytes of shared memory");
    p.block.stages = 1;
    expect_text(hopper_refusal(p).why, "stages, not");
    p = hopper_ring, p.cluster = 2;
    expect_text(hopper_refusal(p).why, "load_path=warp_specialized");
    expect_text(hopper_split_refusal(hopper_ring).why, "load_path=warp_specialized");
}
