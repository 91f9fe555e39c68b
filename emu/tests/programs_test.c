/**
 * @file
 * Correct kernels give the right results, and no findings.
 */
#include "rig.h"

#include <criterion/criterion.h>
#include <string.h>

static void load_programs(void) { use_kernels("programs"); }

static void run(const char *kernel, unsigned blocks, unsigned threads)
{
    run_clean((struct trial){.kernel = kernel, .blocks = blocks, .threads = threads});
}

Test(programs, lanes_meet_again_after_a_divergent_loop)
{
    load_programs();
    run("collatz", 1, 40);
    for (int t = 0; t < 40; t++) {
        int steps = 0;
        for (int n = t + 1; n != 1; steps++)
            n = n % 2 ? 3 * n + 1 : n / 2;
        cr_expect_eq(out[2 * t], steps);
        cr_expect_eq(out[2 * t + 1], t < 32 ? -1 : 0xff);
    }
}

Test(programs, calls_recursion_pointers_and_constants)
{
    static const int fibonacci[] = {0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 377, 610};
    static const int primes[] = {2, 3, 5, -7};
    load_programs();
    run("calls", 1, 32);
    for (int t = 0; t < 32; t++) {
        cr_expect_eq(out[t], t % 2 ? -(t / 2) : fibonacci[t / 2]);
        cr_expect_eq(out[32 + t], 2 * t);
        cr_expect_eq(out[64 + t], t % 3 * 100 + t);
        cr_expect_eq(out[96 + t], primes[t % 4]);
    }
}

Test(programs, shuffles_votes_and_reductions)
{
    load_programs();
    run("exchanges", 1, 32);
    for (int t = 0; t < 32; t++) {
        int expected[] = {t % 8 < 3 ? t : t - 3,
                          t % 8 > 4 ? t : t + 3,
                          t ^ 5,
                          t / 16 * 16 + 3,
                          0x49249249,
                          1,
                          (int)(0xfU << t / 4 * 4),
                          -9,
                          t / 4 * 16 + 6,
                          t % 2 ? 1 - t : t + 1,
                          7,
                          2};
        for (int i = 0; i < 12; i++)
            cr_expect_eq(out[12 * t + i], expected[i], "lane %d, result %d", t, i);
    }
}

Test(programs, groups_wider_than_a_warp_use_reserved_shared_memory)
{
    load_programs();
    run("tiles_of_two_warps", 5, 128);
    for (int t = 0; t < 5 * 128; t++)
        cr_expect_eq(out[t], 63 * 32 + t / 64 % 2 * 64 * 64);
}

Test(programs, atomics_and_a_lock_that_lanes_contend_for)
{
    load_programs();
    run("atomics", 8, 64);
    cr_expect_arr_eq(out, ((int[]){511 * 256, 506, 256, 1024}), 4 * sizeof(int));
}

Test(programs, blocks_take_turns_in_either_order)
{
    load_programs();
    for (int i = 0; i < 6; i++) {
        emu_configure(&(struct emu_options){.threads = 1 + i / 2});
        run_clean((struct trial){"chain", 20, 64, .option = i % 2});
        for (int t = 0; t < 64; t++) {
            int expected = t;
            for (int place = 1; place < 20; place++)
                expected = expected * 3 % 1009 + place;
            cr_expect_eq(out[t], expected);
        }
    }
}

Test(programs, a_counted_loop_of_polls_is_no_deadlock)
{
    load_programs();
    for (int shared = 0; shared < 2; shared++) {
        run_clean((struct trial){"long_volatile_loop", 1, 1, .option = shared});
        cr_expect_eq(out[0], 1 << 19);
    }
}

Test(programs, the_last_block_may_read_what_all_wrote)
{
    load_programs();
    run("last_block_sums", 5000, 64);
    cr_expect_eq(out[0], 4999 * 2500);
}

Test(programs, a_pipeline_of_mbarriers)
{
    load_programs();
    run("pipelined_sum", 3, 128);
    for (int t = 0; t < 3 * 128; t++)
        cr_expect_eq(out[t], 8 * (127 - t % 128) + 128 * 28);
}

Test(programs, a_short_copy_is_filled_with_zeros)
{
    static const int32_t source[4] = {0x404, 0x405, 0x406, 0x407};
    load_programs();
    run("partial_copies", 1, 17);
    for (size_t bytes = 0; bytes <= 16; bytes++) {
        char expected[16] = {0};
        memcpy(expected, source, bytes);
        cr_expect_arr_eq(&out[4 * bytes], expected, sizeof expected, "%zu bytes", bytes);
    }
}

Test(programs, blocks_print_in_their_order)
{
    char *text, expected[1024] = "";
    size_t bytes;
    FILE *stream = open_memstream(&text, &bytes);
    emu_configure(&(struct emu_options){.threads = 3, .output = stream});
    load_programs();
    run("printing", 6, 2);
    fclose(stream);
    for (int i = 0; i < 12; i++)
        sprintf(expected + strlen(expected), "%d:%d  |001.5|ab|z|-1099511627776| ff%%\n", i / 2,
                i % 2);
    cr_expect_str_eq(text, expected);
}

Test(programs, many_tiny_blocks)
{
    load_programs();
    run("numbering", OUT_WORDS, 1);
    for (int i = 0; i < OUT_WORDS; i++)
        cr_assert_eq(out[i], i + 1);
}

Test(programs, clusters_know_their_places)
{
    load_programs();
    run_clean((struct trial){"cluster_places", 6, 1, .cluster = 3});
    cr_expect_arr_eq(out, ((int[]){30, 31, 32, 130, 131, 132}), 6 * sizeof(int));
}

Test(programs, offsets_pass_4_gib)
{
    load_programs();
    char *huge = emu_allocate(EMU_DEVICE, (4ULL << 30) + 16);
    cr_assert_eq(launch(&(struct trial){"far_apart", 1, .threads = 8}, (void *[]){&huge, out, out}),
                 EMU_OK);
    for (size_t row = 0; row < 3; row++) {
        int16_t last;
        cr_assert(emu_copy(&last, huge + (row << 31) + 14, sizeof last));
        cr_expect_eq(last, (int)row + 1);
    }
    cr_assert_eq(launch(&(struct trial){"far_apart", 1, .threads = 9}, (void *[]){&huge, out, out}),
                 EMU_ILLEGAL_ADDRESS);
}

Test(programs, tiles_of_several_warps_share_the_reserved_memory)
{
    load_programs();
    run("tiles_of_several_warps", 5, 128);
    for (int t = 0; t < 5 * 128; t++) {
        int first = t / 64 * 64;
        cr_assert_eq(out[t], 64 * (64 * first + 63 * 32) + first + 40, "thread %d", t);
    }
}
