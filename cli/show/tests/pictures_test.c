/**
 * @file
 * What the pictures say, against independent tables and cases worked by hand.
 */
#include "../../../03_threadblock/mma_policy.h"
#include "../../../host/csv.h"
#include "../../../policies/policies.h"
#include "../accesses.h"
#include "shown.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

/** Column number `column` of a CSV line. */
static double field(const char *line, int column)
{
    for (; column > 0; column--)
        line = strchr(line, ',') + 1;
    return strtod(line, NULL);
}

/** Adds a little-endian 16-bit number to zlib's CRC-32. */
static uint32_t crc_add(uint32_t crc, uint32_t number)
{
    crc = ~crc ^ number;
    for (int bit = 0; bit < 16; bit++)
        crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    return ~crc;
}

Test(pictures, the_output_map_is_that_of_cutlass)
{
    struct csv t;
    csv_open(&t, "tests/data/threadmaps/output_thread_maps.csv");
    while (csv_next(&t)) {
        const char *kind = csv_text(&t, "kind");
        long long m = csv_number(&t, "inst_m");
        char instruction[64] = "";
        if (m > 0)
            snprintf(instruction, sizeof instruction, "--instruction %lldx%lldx16", m, 256 / m);
        struct shown result = try_show(
            "output-map --op %s --tile %sx%sx%lld --warp %sx%sx16 --out f%s --vector %s %s --csv",
            strcmp(kind, "tensorop") == 0 ? "mma" : kind, csv_text(&t, "tb_m"),
            csv_text(&t, "tb_n"), 16 * csv_number(&t, "partitions_k"), csv_text(&t, "warp_m"),
            csv_text(&t, "warp_n"), csv_text(&t, "element_bits"),
            csv_text(&t, "elements_per_access"), instruction);
        cr_assert_eq(result.status == 0, csv_number(&t, "exact_cover"), "map %s: %s",
                     csv_text(&t, "id"), result.err);
        if (result.status != 0)
            continue;
        cr_expect(strncmp(result.out, "thread,step,row,column\n", 23) == 0);
        uint32_t crc = 0;
        for (const char *line = next_line(result.out); line; line = next_line(line))
            crc = crc_add(crc_add(crc, (uint32_t)field(line, 2)), (uint32_t)field(line, 3));
        cr_expect_eq(crc, csv_number(&t, "walk_crc"), "map %s", csv_text(&t, "id"));
    }
    cr_expect_eq(t.rows, 30);
}

Test(pictures, a_predicate_is_on_exactly_inside_the_last_tile)
{
    static const char *const ops[] = {"simt", "wmma", "mma"};
    for (int i = 0; i < 3; i++) {
        const char *text = show("output-map --op %s --shape 229x200x8 --csv", ops[i]);
        int wrong = 0, on = 0;
        for (const char *line = next_line(text); line; line = next_line(line)) {
            wrong += field(line, 4) != (field(line, 2) < 101 && field(line, 3) < 72);
            on += (int)field(line, 4);
        }
        cr_expect(wrong == 0 && on == 101 * 72, "%s: %d wrong, %d on", ops[i], wrong, on);
    }
}

Test(pictures, the_serpentine_turns_at_the_bottom)
{
    cr_expect_str_eq(show("serpentine --shape 3x2x1 --csv"),
                     "step,row,column\n0,0,0\n1,1,0\n2,2,0\n3,2,1\n4,1,1\n5,0,1\n");
    expect_part(show("serpentine --shape 3x2x1"), "only 7 of them");
}

Test(pictures, lanes_hold_what_the_ptx_manual_says)
{
    const char *text = show("lanes --op mma --warp 16x8x16 --csv");
    expect_part(text, "sums,5,0,1,2\nsums,5,1,1,3\nsums,5,2,9,2\nsums,5,3,9,3\n");
    expect_part(text, "b,5,0,2,1\nb,5,1,3,1\nb,5,2,10,1\nb,5,3,11,1\n");
}

Test(pictures, padding_and_the_swizzle_remove_conflicts)
{
    /* Rows of 256 or 128 bytes put all eight rows of each piece in the same four banks. */
    expect_part(show("banks --op mma --with swizzle=0"), "32 wavefronts, and at best 4");
    expect_part(show("banks --op mma"), "4 wavefronts, and at best 4");
    expect_part(show("banks --op wmma --with pad_a=0"), "32 wavefronts, and at best 4");
    expect_part(show("banks --op wmma"), "4 wavefronts, and at best 4");
    /* Lanes 0 and 1 store k = 0 and k = 4 of one row, 4 x 512 bytes apart. */
    expect_part(show("banks --access write --with pad_a=0"), "2 wavefronts, and at best 1");
    expect_part(show("banks --access write"), "1 wavefront, and at best 1");
}

Test(pictures, the_drawn_wavefronts_are_those_that_an_h100_counted)
{
    struct csv t;
    csv_open(&t, "tests/data/bank_wavefronts.csv");
    while (csv_next(&t)) {
        const char *op = csv_text(&t, "op");
        struct access a = {.kind = !strcmp(op, "load")    ? SHARED_LOAD
                                   : !strcmp(op, "store") ? SHARED_STORE
                                                          : SHARED_LDMATRIX,
                           .bytes = (int)csv_number(&t, "bytes")};
        char *rest = (char *)csv_text(&t, "lane_offsets");
        if (strchr(rest, '-'))
            continue; /* the layers idle no lanes but ldmatrix's last */
        for (int lane = 0; lane < WARP_SIZE; lane++)
            a.offsets[lane] = (int)strtol(rest, &rest, 10);

        struct figure f = {0};
        add_wavefronts(&f, &a, NULL);
        uint32_t served = 0;
        int rows = 0;
        double last_y = -1;
        for (struct mark *m = f.marks; m < f.marks + f.count; m++) {
            served |= m->cell.owners.bits;
            rows += m->cell.owners.bits && m->y != last_y;
            last_y = m->cell.owners.bits ? m->y : last_y;
        }
        cr_expect(served == UINT32_MAX && rows == csv_number(&t, "wavefronts"), "row %d", t.rows);
    }
}

Test(pictures, fragment_reads_touch_each_byte_of_the_fragments_and_no_other)
{
    for (const struct policy *const *p = all_policies; *p; p++) {
        for (enum operand x = OPERAND_A; x <= OPERAND_B; x++) {
            char *marks = allocate(mainloop_bytes((*p)->block), 1);
            struct accesses all = fragment_reads(**p, x, 0, 0);
            for (struct access *a = all.list; a < all.list + all.count; a++)
                for (int lane = 0; lane < WARP_SIZE && a->offsets[lane] != IDLE_LANE; lane++)
                    memset(marks + a->offsets[lane], 1, (size_t)a->bytes);
            for (int i = 0;
                 i < WARP_SIZE * fragment_count((*p)->block.warp, x) * size_of((*p)->block.warp.in);
                 i++) {
                int element = i / size_of((*p)->block.warp.in);
                struct coord c =
                    fragment_coord((*p)->block.warp, x, element % WARP_SIZE, element / WARP_SIZE);
                marks[stage_offset((*p)->block, x, 0) +
                      shared_offset(shared_tile_of((*p)->block, x), c) +
                      i % size_of((*p)->block.warp.in)] |= 2;
            }
            size_t bytes = (size_t)mainloop_bytes((*p)->block);
            cr_expect(!memchr(marks, 1, bytes) && !memchr(marks, 2, bytes), "%s", (*p)->name);
        }
    }
}

Test(pictures, the_copy_map_s_short_rows_waste_sectors)
{
    expect_part(show("copy-map --csv"), "\n1,0,0,4\n1,0,0,5\n1,0,0,6\n1,0,0,7\n2,0,1,0\n");
    expect_part(show("copy-map"), "512 bytes, from 16 sectors");
    expect_part(show("copy-map --tile 128x128x4 --with vector_b=1"), "256 bytes, from 16 sectors");
}

Test(pictures, the_pipeline_multiplies_each_step_once_and_only_what_has_landed)
{
    for (int stages = 1; stages <= 5; stages++) {
        const char *text = show("pipeline --op mma --stages %d --shape 8x8x200 --csv", stages);
        int multiplied = 0, landed = -1, visible = -1;
        for (const char *line = next_line(text); line; line = next_line(line)) {
            int tile = (int)field(line, 1);
            landed = !strncmp(line, "store", 5) || !strncmp(line, "wait", 4) ? tile : landed;
            visible = !strncmp(line, "barrier", 7) ? landed : visible;
            if (!strncmp(line, "read", 4))
                cr_expect(tile <= visible && field(line, 3) == tile % stages);
            if (!strncmp(line, "multiply", 8))
                cr_expect_eq(2 * tile + field(line, 2), multiplied++);
        }
        cr_expect_eq(multiplied, 7 * 2);
    }
}

Test(pictures, a_wider_group_shrinks_what_a_wave_reads)
{
    const char *problem = "rasterization --shape 2048x2048x64 --resident 16";
    expect_part(show("%s --with group_width=1", problem), "2048 rows of A and 128 columns of B");
    expect_part(show("%s --with group_width=4", problem), "512 rows of A and 512 columns of B");
}

Test(pictures, parallel_slices_round_down_and_serial_ones_up)
{
    cr_expect_str_eq(show("split-k --shape 8x8x43 --slices 4 --csv"),
                     "kind,slice,begin,end\n"
                     "parallel,0,0,8\nparallel,1,8,16\nparallel,2,16,24\nparallel,3,24,43\n"
                     "serial,0,0,16\nserial,1,16,32\nserial,2,32,43\nserial,3,43,43\n");
}

Test(pictures, the_roofline_counts_flops_and_bytes)
{
    const char *text = show("roofline --shape 8x8x4 --peak 100 --bandwidth 90 --csv");
    expect_part(text, "three loops,1,1,0.2222,20.0\n");   /* 8 flops, 9 floats */
    expect_part(text, "whole problem,8,8,1.0000,90.0\n"); /* 512 flops, 128 floats */
    expect_part(show("roofline --policy simt_f64_cc"), " 33.5 TFLOP/s");
    expect_part(show("roofline --policy mma_f64"), " 67 TFLOP/s");
}

Test(pictures, a_trace_s_sums_are_those_of_its_products)
{
    for (const struct policy *const *p = all_policies; *p; p++) {
        const char *text =
            show("trace --policy %s --shape 300x300x100 --element 299,171 --csv", (*p)->name);
        double sums[WARP_SIZE] = {0};
        int products = 0;
        for (const char *line = next_line(text); line; line = next_line(line)) {
            double *sum = &sums[(int)field(line, 1)], product = field(line, 3) * field(line, 5);
            *sum += product;
            products += product != 0;
            cr_expect(field(line, 0) < 100 || product == 0);
            if (strchr(line, '\n')[-1] != ',')
                cr_expect_eq(field(line, 7), *sum, "%s, k = %g", (*p)->name, field(line, 0));
        }
        cr_expect_gt(products, 20, "%s", (*p)->name);
    }
}

Test(pictures, a_trace_names_the_holder_and_the_storer)
{
    /* Row 9 and column 3 are lane 5's last sum, in the second strip. A row takes 8 lanes. */
    const char *text = show("trace --op mma --element 9,3");
    expect_part(text, "thread 5 keeps it, in register 3");
    expect_part(text, "In step 1 of the epilogue it goes to row 1, column 3");
    expect_part(text, "Thread 8 (warp 0, lane 8) takes it from there, and stores it as element 3");
}
