/**
 * @file
 * What the diagrams say, against the standalone kernels' text and cases worked by hand.
 */
#include "../../../os/files.h"
#include "../diagram.h"
#include "../diagrams/kernels.h"
#include "../show.h"
#include "shown.h"

#include <criterion/criterion.h>
#include <string.h>

/** Expects a kernel to define each of these constants, which are given as for printf(). */
__attribute__((format(printf, 2, 3))) static void expect_constants(const char *path,
                                                                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *constants = formatted_list(format, arguments);
    va_end(arguments);
    struct error error;
    char *source = read_text(path, &error);
    cr_assert(source, "%s", error.message);
    kept(source);
    while (constants) {
        const char *one = strsep(&constants, ",");
        cr_expect(strstr(source, formatted("\n    %s,", one)), "%s does not have %s", path, one);
    }
}

static const char *tile_constants(struct shape s)
{
    return formatted("BM = %d,BN = %d,BK = %d", s.m, s.n, s.k);
}

Test(diagrams, have_the_constants_of_the_standalone_kernels)
{
    struct block_policy p = sgemm_shared_policy();
    struct shape thread = simt_thread_policy(p.warp).tile;
    const char *registers = formatted("TM = %d,TN = %d", thread.m, thread.n);
    const char *block = formatted("%s,WM = %d,WN = %d,%s,THREADS = %d", tile_constants(p.tile),
                                  p.warp.tile.m, p.warp.tile.n, registers, thread_count(p));
    expect_constants("01_thread/standalone/register_tile.cu", "%s", registers);
    expect_constants("02_warp/standalone/simt_warp.cu", "%s,%s,PAD = %d",
                     tile_constants(p.warp.tile), registers, p.warp.pad_a);
    expect_constants("03_threadblock/standalone/sgemm_shared.cu", "%s", block);
    expect_constants("04_epilogue/standalone/sgemm_epilogue.cu", "%s", block);
    expect_constants("05_reduction/standalone/sgemm_split_k.cu", "%s,SLICES = %d", block,
                     DRAWN_SLICES);
    expect_constants("03_threadblock/standalone/mma_ring.cu", "%s,STAGES = %d",
                     tile_constants(mma_ring_policy().tile), mma_ring_policy().stages);
    expect_constants("06_hopper/standalone/wgmma_tma.cu", "%s",
                     tile_constants(wgmma_tma_policy().block.tile));
    expect_constants("06_hopper/standalone/wgmma_persistent.cu", "%s,STAGES = %d",
                     tile_constants(hopper_persistent.block.tile), hopper_persistent.block.stages);
}

Test(diagrams, come_as_words_as_an_image_and_in_every_state)
{
    for (const struct diagram *const *d = all_diagrams; *d; d++) {
        expect_part(show("--help"), (*d)->title);
        expect_part(show("%s", (*d)->name), (*d)->title);
        expect_part(show("%s --svg -", (*d)->name),
                    formatted("<title>%s</title><desc>", (*d)->title));
        const char *text = show((*d)->hint ? "%s --states -" : "%s --svg -", (*d)->name);
        cr_expect(!strstr(text, "(null)") && !strstr(text, "nan") && !strstr(text, "\"-"), "%s",
                  (*d)->name);
    }
}

Test(diagrams, say_what_is_worked_by_hand)
{
    static const char *const cases[][2] = {
        {"tiles --trip 6 --block 5",
         "rows 128 to 255 of A and columns 256 to 383 of B, for k from 40 to 47"},
        /* simt_warp.cu's first_row() and first_column(): (1 * 2 + 1) * 4, and 9 % 8 * 4. */
        {"warp-tile --lane 19", "rows 12 and 28, and columns 4 and 36"},
        /* The PTX manual: group 22 / 4 = 5, and 22 % 4 * 2 = 4 along it. */
        {"fragment --lane 22",
         "As[6][8]. Its a[0] begins at A[5][4], its b[0] at B[4][5], and its acc[0] is D[5][4]"},
        /* Rows that are v vectors further on each time meet in gcd(v, 8) of them. */
        {"bank-conflicts --layout pad0 --vector 3", "banks 12 to 15, and take 8 wavefronts"},
        {"bank-conflicts --layout pad16", "(PAD = 4) they take 1."},
        {"bank-conflicts --layout pad32", "(PAD = 8) they take 2."},
        {"bank-conflicts --layout pad48 --access ldmatrix", "(PAD = 24) they take 1."},
        {"bank-conflicts --layout pad64 --access ldmatrix", "(PAD = 32) they take 4."},
        {"bank-conflicts --layout SWIZZLE --vector 7", "memory, they take 1."},
        {"stage-ring --tile 4", "tile 4 in stage 1, tile 5 is on its way to stage 2, and the "
                                "copies of tile 6 start into stage 0"},
        /* 512 mma.sync of 6 cycles, on four tensor cores. 673 cycles, and 1024 sectors of 0.26. */
        {"stages", "939 cycles to come from DRAM, and 768 to multiply"},
        {"stages --stages 1", "busy for 48%"}, /* 8 * 768 / (8 * 768 + 7 * 939) */
        {"stages --stages 2", "busy for 84%"}, /* 8 * 768 / (768 + 7 * 939) */
        {"stages --stages 2 --from L2", "busy for 100%"},
        {"stages --stages 3", "busy for 100% of the time after its first tile lands. It needs 96 "
                              "KiB, so shared memory has room for 2 blocks"},
        /* 24 * 24 tiles, on 2 * 132 places. */
        {"occupancy", "limited by its registers: 25% occupancy. The card runs 264 at once, so 576 "
                      "blocks are 2.18 waves, and the last is 18% full"},
        /* 66 KiB, and 1 that the system takes, go into 228 three times. */
        {"occupancy --tile 64x64 --bk 64", "3 blocks of 256 threads, limited by its shared memory"},
        {"occupancy --tile 128x256 --threads 128", "would spill"},
        /* sgemm_double.cu's shape, of which two share an SM. */
        {"occupancy --threads 128", "2 blocks of 128 threads, limited by its registers: 12%"},
        {"exchange", "would lie in 16 sectors"},
        {"exchange", "then fills 4 sectors"},
        {"slices", "keep 8 of 132 SMs busy. With K in 32 slices, 132 are busy"},
        /* Two waves of 5. And one wave, after which four SMs share 10 K tiles. */
        {"stream-k", "as long as 10 K tiles, and with Stream-K as long as 8"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_part(show("%s --svg -", cases[i][0]), cases[i][1]);
}

Test(diagrams, name_the_cause_of_each_refusal)
{
    static const char *const cases[][2] = {
        {"tile", " tiles "},
        {"fragment --lane 32", "from 0 to 31"},
        {"fragment --lane", "--lane needs a value"},
        {"fragment --policy mma_f16", "'--policy' is not an option. They are: --lane"},
        {"occupancy --tile 16x16", "64x64 64x128"},
        {"sm --states -", "'--states' is not an option"},
        {"tiles --svg - --states -", "keep one"},
        {"tiles --svg no/such/folder.svg", "cannot write no/such/folder.svg"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_refusal(cases[i][0], cases[i][1]);
    expect_part(show("stages --help"), "--from L2|DRAM");
}
