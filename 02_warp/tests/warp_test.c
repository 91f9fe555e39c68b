/**
 * @file
 * Layer 2's maps. Kernel and twin share them, so they are held to other things here: CUTLASS's
 * formulas, the PTX manual's tables, and the cost that they are meant to have.
 */
#include "../../common/wavefronts.h"
#include "../../policies/policies.h"
#include "../../policies/rules.h"
#include "../../tests/support/expect.h"
#include "../warp_rules.h"

Test(warp, the_lanes_own_each_element_of_the_tile_once)
{
    for (const struct policy *const *p = all_policies; *p; p++) {
        static char owners[256][256];
        memset(owners, 0, sizeof owners);
        for (int lane = 0; lane < WARP_SIZE; lane++) {
            for (int i = 0; i < accumulator_count((*p)->block.warp); i++) {
                struct coord c = accumulator_coord((*p)->block.warp, lane, i);
                if (c.row >= (*p)->block.warp.tile.m || c.column >= (*p)->block.warp.tile.n ||
                    owners[c.row][c.column]++)
                    cr_assert_fail("%s: lane %d, accumulator %d", (*p)->name, lane, i);
            }
        }
    }
}

Test(warp, simt_ownership_is_interleaved)
{
    /* 32 x 64 on 4 x 8 lanes: lane 5 is at (1, 2), and owns four squares of 4 x 4. */
    expect_at(accumulator_coord(simt_f32.block.warp, 5, 0), 4, 8);
    expect_at(accumulator_coord(simt_f32.block.warp, 5, 4), 4, 40);
    expect_at(accumulator_coord(simt_f32.block.warp, 5, 63), 23, 43);
    expect_at(accumulator_coord(simt_f32.block.warp, 16, 0), 8, 0);
    /* A tall tile has 8 x 4 lanes, and a small one no zigzag. */
    expect_at(accumulator_coord(simt_f32_relu_rc.block.warp, 31, 0), 28, 12);
    expect_at(accumulator_coord(simt_f32_plain.block.warp, 9, 0), 4, 2);
}

Test(warp, mma_fragments_are_those_of_the_ptx_manual)
{
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        int group = lane >> 2, member = lane % 4;
        for (int i = 0; i < 8; i++) {
            expect_at(fragment_coord(mma_f16.block.warp, OPERAND_A, lane, i),
                      group + (i & 2 ? 8 : 0), member * 2 + (i & 1) + (i >= 4 ? 8 : 0));
            expect_at(fragment_coord(mma_s8_rc.block.warp, OPERAND_B, lane, i), group,
                      member * 4 + (i & 3) + (i >= 4 ? 16 : 0));
        }
        for (int i = 0; i < 4; i++) {
            expect_at(fragment_coord(mma_f16.block.warp, OPERAND_B, lane, i), group,
                      member * 2 + (i & 1) + (i >= 2 ? 8 : 0));
            expect_at(fragment_coord(mma_tf32_rc.block.warp, OPERAND_A, lane, i),
                      group + (i & 1 ? 8 : 0), member + (i >= 2 ? 4 : 0));
            expect_at(accumulator_coord(mma_f16.block.warp, lane, i), group + (i >= 2 ? 8 : 0),
                      member * 2 + (i & 1));
        }
        expect_at(fragment_coord(mma_f64.block.warp, OPERAND_A, lane, 0), group, member);
        expect_at(fragment_coord(mma_f64.block.warp, OPERAND_A, lane, 1), group + 8, member);
        expect_at(fragment_coord(mma_f64.block.warp, OPERAND_B, lane, 0), group, member);
    }
}

/** CUTLASS's permutation of halves, in elements, as a formula of its own. */
static int permuted(int c, int s, int ld, int crosswise)
{
    int e = 8, f = 8 * e / crosswise, g = 8 / f, v = c / e, u = v % g + s % f * g;
    return s / f * f * ld + (v / g * 8 + (u ^ s / f % max_of(g, 4))) * e + c % e;
}

Test(warp, the_swizzle_is_cutlasss_in_every_stage)
{
    for (int depth = 16; depth <= 64; depth *= 2) {
        struct shared_tile k_first = {F16, ROW_MAJOR, {128, depth}, 3, 0, true};
        struct shared_tile m_first = {F16, COLUMN_MAJOR, {128, depth}, 3, 0, true};
        int wrong = 0;
        for (int k = 0; k < 3 * depth; k++) {
            for (int row = 0; row < 128; row++) {
                struct coord c = at(row, k % depth);
                wrong += k / depth * stage_bytes(k_first) + shared_offset(k_first, c) !=
                         2 * permuted(k, row, 3 * depth, depth);
                wrong += k / depth * stage_bytes(m_first) + shared_offset(m_first, c) !=
                         2 * permuted(row, k, 128, 64);
            }
        }
        cr_expect_eq(wrong, 0, "K tile %d", depth);
    }
}

static int ldmatrix_wavefronts(struct policy p, enum operand x, struct coord origin)
{
    int offsets[WARP_SIZE];
    for (int lane = 0; lane < WARP_SIZE; lane++)
        offsets[lane] = shared_offset(shared_tile_of(p.block, x),
                                      plus(origin, ldmatrix_coord(p.block.warp, x, lane)));
    return count_wavefronts(SHARED_LDMATRIX, 16, offsets).actual;
}

Test(warp, ldmatrix_has_no_conflict_in_any_policy)
{
    for (const struct policy *const *p = all_policies; *p; p++)
        for (enum operand x = OPERAND_A; x <= OPERAND_B && uses_ldmatrix((*p)->block.warp); x++)
            for (int row = 0; row < rows_of(x, (*p)->block.tile); row += 16)
                for (int k = 0; k < (*p)->block.tile.k; k += instruction_shape((*p)->block.warp).k)
                    cr_expect_eq(ldmatrix_wavefronts(**p, x, at(row, k)), 4, "%s", (*p)->name);
}

Test(warp, without_swizzle_or_padding_it_conflicts_eight_ways)
{
    struct policy p = mma_f16_fast;
    p.block.warp.swizzle = false;
    cr_expect_eq(ldmatrix_wavefronts(p, OPERAND_A, at(0, 0)), 32);
}

/** The most wavefronts that any load of A's doubles takes. */
static int f64_wavefronts(struct block_policy p)
{
    int most = 0, offsets[WARP_SIZE];
    for (int row = 0; row < p.tile.m; row += PIECE_ROWS) {
        for (int k = 0; k < p.tile.k; k += instruction_shape(p.warp).k) {
            for (int lane = 0; lane < WARP_SIZE; lane++)
                offsets[lane] =
                    shared_offset(shared_tile_of(p, OPERAND_A),
                                  plus(at(row, k), fragment_coord(p.warp, OPERAND_A, lane, 0)));
            most = max_of(most, count_wavefronts(SHARED_LOAD, 8, offsets).actual);
        }
    }
    return most;
}

Test(warp, the_swizzle_or_32_bytes_of_padding_frees_doubles_of_conflicts)
{
    for (enum layout layout = ROW_MAJOR; layout <= COLUMN_MAJOR; layout++) {
        struct block_policy p = mma_f64.block;
        p.warp.layout_a = layout;
        for (p.tile.k = 4; p.tile.k <= 32; p.tile.k *= 2)
            cr_expect_eq(f64_wavefronts(p), 2, "K tile %d", p.tile.k);
        p.tile.k = 16, p.warp.swizzle = false;
        cr_expect_eq(f64_wavefronts(p), 8);
        p.warp.pad_a = 4;
        cr_expect_eq(f64_wavefronts(p), 2);
    }
}

Test(warp, the_zigzag_halves_the_wavefronts_of_a_simt_load)
{
    for (enum operand x = OPERAND_A; x <= OPERAND_B; x++) {
        int offsets[WARP_SIZE];
        for (int lane = 0; lane < WARP_SIZE; lane++)
            offsets[lane] = shared_offset(shared_tile_of(simt_f32_fast.block, x),
                                          fragment_coord(simt_f32_fast.block.warp, x, lane, 0));
        cr_expect_eq(count_wavefronts(SHARED_LOAD, 16, offsets).actual, 2);
    }
}

Test(warp, what_the_hardware_cannot_do_is_refused)
{
    struct policy p = simt_f32;
    p.block.warp.pad_a = 2; /* what CUTLASS picks for a K tile of 16 */
    expect_text(layer2_refusal(p).why, "padding must be a multiple");
    p = mma_tf32_rc;
    p.block.warp.layout_b = ROW_MAJOR;
    expect_text(layer2_refusal(p).why, "ldmatrix transposes");
    p = wmma_f16;
    p.block.warp.swizzle = true;
    expect_text(layer2_refusal(p).why, "swizzle is for mma.sync");
    p = mma_f16;
    p.block.warp.tile.m = 24;
    expect_text(layer2_refusal(p).why, "must be a multiple of");
}
