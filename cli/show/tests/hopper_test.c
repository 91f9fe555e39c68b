/**
 * @file
 * What layer 6's pictures say, against cases worked by hand.
 */
#include "../show.h"
#include "shown.h"

#include <criterion/criterion.h>

Test(hopper, the_swizzle_flips_vectors_by_their_row)
{
    expect_part(show("swizzle --csv"), "\n0,3,1,400,416\n"); /* 3 * 128 + (1 ^ 3) * 16 */
    expect_part(show("swizzle --csv"), "\n0,8,1,1040,1040\n");
    expect_part(show("swizzle --tile 128x256x32 --csv"), "\n0,3,0,192,208\n");
    expect_part(show("swizzle --operand b"), "4 boxes of 64 rows, each of 128 bytes");
}

Test(hopper, a_descriptor_leads_to_the_swizzled_element)
{
    expect_part(show("descriptor --step 1"), "0x4000004004000002");
    expect_part(show("descriptor --step 1 --csv"), "\n11,21,1434\n"); /* 1408 + (2 ^ 3) * 16 + 10 */
    /* B follows A's 16384 bytes, and n = 64 is in its second box. */
    expect_part(show("descriptor --operand b --csv"), "\n64,9,25744\n");
}

Test(hopper, stages_and_persistence_fill_the_ring_s_gaps)
{
    expect_part(show("ring --policy hopper_tma"), "12 of 40 ticks");
    expect_part(show("ring --policy hopper_ring"), "12 of 20 ticks");
    expect_part(show("ring --policy hopper_persistent"), "12 of 18 ticks");
    expect_part(show("ring --policy hopper_f16_fast"), "12 of 16 ticks");
    expect_part(show("ring --with out=f32"), "12 of 17 ticks"); /* only half can be held */
    /* The second tile of D begins in stage 2 of the second trip, or else in a new ring. */
    expect_part(show("ring --policy hopper_persistent --csv"), "\n1,0,2,1,5,10,11\n");
    expect_part(show("ring --policy hopper_producer --csv"), "\n1,0,0,0,10,12,13\n");
}

Test(hopper, names_the_cause_of_each_refusal)
{
    static const char *const cases[][2] = {
        {"ring --policy hopper_wgmma", "there is no ring"},
        {"ring --stages 5", "bytes of shared memory"},
        {"ring --shape 8x8x4096", "at most 1024"},
        {"descriptor --step 4", "0 to 3"},
        {"descriptor --op mma", "--with"},
        {"swizzle --policy mma_f16", "hopper_wgmma"},
        {"swizzle --tile 96x256x64", "high, in steps of 64"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_refusal(cases[i][0], cases[i][1]);
}
