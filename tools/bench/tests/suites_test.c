/**
 * @file
 * What of the suites needs no device: their jobs, their pool's rings, their rows and their plots.
 */
#include "../../../common/gpu_model.h"
#include "../../../host/words.h"
#include "../../../os/files.h"
#include "../../../tests/support/expect.h"
#include "../suites/curves.h"
#include "../suites/rows.h"

#include <math.h>

static struct tasks tasks_in(const char *text)
{
    struct tasks tasks = {0};
    struct error error;
    cr_assert(parse_tasks(&tasks, text, &error), "%s", error.message);
    return tasks;
}

Test(suites, a_line_becomes_a_call)
{
    struct tasks tasks = tasks_in("# a note\r\n\r\nbf16 f32 rc 3x5x7 BATCH=2 "
                                  "POLICY=mma_bf16,stages=3 SPLIT=serial SLICES=4\r\n");
    cr_assert_eq(tasks.count, 1);
    struct tt_call call = task_call(tasks.items, product_problem(tasks.items->product));
    cr_expect(call.a.type == TT_BF16 && call.a.layout == TT_ROW_MAJOR && call.a.batch_stride == 21);
    cr_expect(call.b.layout == TT_COLUMN_MAJOR && call.b.ld == 7 && call.b.batch_stride == 35);
    cr_expect(call.d.type == TT_F32 && call.d.rows == 3 && call.d.columns == 5 && call.batch == 2);
    cr_expect(call.split == TT_SERIAL && call.slices == 4 && call.device == TT_GPU);
    cr_expect_str_eq(call.policy, "mma_bf16,stages=3");
}

Test(suites, a_bad_line_is_refused_by_its_number)
{
    const char *table[][2] = {{"f16 f16 rr", "line 2: a job starts with"},
                              {"half f16 rr 1x1x1", "IN is 'half'"},
                              {"s8 s8 rc 1x1x1", "OUT is s8"},
                              {"f16 f16 nt 1x1x1", "LAYOUTS"},
                              {"f16 f16 rr 1x0x1", "nothing to time"},
                              {"f16 f16 rr 2000000x2000000x1 BATCH=2000000000", "2^36 elements"},
                              {"f16 f16 rr 1x1x1 BATCH", "BATCH has no value"},
                              {"f16 f16 rr 1x1x1 TILE=8x8x8", "'TILE'"}};
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        struct error error;
        cr_assert_not(parse_tasks(&(struct tasks){0}, formatted("\n%s", table[i][0]), &error));
        expect_text(error.message, table[i][1]);
    }
}

Test(suites, four_times_l2_goes_by_before_a_byte_is_used_again)
{
    enum { L2 = 4096, LARGEST = 64 * 1024, BYTES = 2 * LARGEST + 8 * L2 };
    static char memory[BYTES];
    for (int k = 16; k <= LARGEST / 32; k += 80) {
        struct region ring = {memory, LARGEST, LARGEST, BYTES};
        struct pool pool = {.inputs = ring, .results = ring};
        struct product p = tasks_in(formatted("f16 f16 rr 8x8x%d", k)).items->product;
        const char *first = cold_problem(&pool, p).a.data;
        int64_t used = 32 * k;
        for (struct problem q; (q = cold_problem(&pool, p)).a.data != first; used += 32 * k)
            cr_assert(q.a.data >= first + 32 * k && q.b.data + 16 * k <= memory + BYTES);
        cr_expect(first >= memory + LARGEST && used >= 4 * L2, "K is %d", k);
    }
}

static const char *plot_of(const struct part *part, struct results results)
{
    char *text = NULL;
    size_t bytes;
    FILE *to = open_memstream(&text, &bytes);
    draw_results(to, part, results);
    fclose(to);
    return kept(text);
}

Test(suites, rows_are_read_back_summed_up_and_drawn)
{
    char folder[PATH_MAX];
    cr_assert(make_temporary_folder(folder, NULL));
    const char *path = formatted("%s/rows.csv", folder);
    struct tasks tasks =
        tasks_in("f16 f16 rr 1x100x100 NAME=a_b/c\nf16 f16 rr 100x100x100 BATCH=3 NAME=a_b/c\n"
                 "f16 f16 rr 200x100x100 NAME=a_b/d");
    const struct measurement measured[] = {
        {.plan = {"thin,tile=8x4x2,stages=3,swap=1", TT_PARALLEL, 2},
         .laps = {{4e-6, 0}, {2e-6, 0}},
         .ratio = {0.5, 0.4, 0.6}},
        {.plan = {"fast", TT_PARALLEL, 1}, .laps = {{2e-6, 0}, {16e-6, 0}}, .ratio = {8, 8, 8}},
        {.verdict = WRONG, .why.message = "a \"b\",\nc", .plan.policy = ""}};
    FILE *to = create_file(path, "w", NULL);
    write_header(to);
    for (int i = 0; i < 3; i++)
        write_row(to, &tasks.items[i], &measured[i], "a GPU, a peer");
    fclose(to);
    struct results all = read_results(path);
    remove_folder(folder);

    struct summary s = summary_of(all);
    cr_assert(all.count == 3 && s.count == 2 && s.losses == 1 && s.least == all.rows);
    cr_expect_float_eq(s.geometric_mean, 2, 1e-9);
    cr_expect_float_eq(teraflops_of(&all.rows[1], all.rows[1].microseconds), 3, 1e-9);
    cr_expect_str_eq(all.rows[0].plan, "thin, 8x4x2, swapped, 2 slices");
    cr_expect_str_eq(all.rows[2].failure, "wrong: a 'b', c");
    cr_expect(group_at(all, 0, false).count == 3 && group_at(all, 0, true).count == 2);

    const char *plot = plot_of(&(struct part){.title = "", .axis = "M"}, all);
    expect_text(plot, ">a b<");
    expect_text(
        plot,
        "cx=\"72.0\" cy=\"256.0\" r=\"2.5\" fill=\"#fff\"/>"); /* the loss, at the lower left */
    expect_text(plot, "cy=\"86.0\" r=\"2.5\"/>");
    expect_text(plot, "l8 8m0-8l-8 8"); /* the cross */
    expect_text(plot_of(&(struct part){.title = ""}, all), "not timed");
}

Test(suites, every_job_was_right_on_an_h100_and_is_in_its_plot)
{
    const char *names = "SUITE_NAMES :=";
    for (const struct part *part = suite_parts; part->name; part++) {
        struct tasks tasks = {0};
        struct error error;
        struct results all = read_results(formatted("docs/plots/%s.csv", part->name));
        cr_assert(add_part_tasks(&tasks, part, &error), "%s", error.message);
        cr_assert_eq(all.count, tasks.count, "%s: run `make record-suites` on an H100", part->name);
        for (int i = 0; i < all.count; i++) {
            struct product p = tasks.items[i].product;
            cr_expect(memcmp(&p.shape, &all.rows[i].shape, sizeof p.shape) == 0 &&
                          p.batch == all.rows[i].batch,
                      "row %d of %s is another job's", i + 1, part->name);
            cr_expect_null(all.rows[i].failure, "%s, row %d: %s", part->name, i + 1,
                           all.rows[i].failure);
        }
        expect_text(all.machine, formatted("%s, cuBLAS", h100_model.product));
        const char *drawn = kept(read_file(formatted("docs/plots/%s.svg", part->name), NULL, NULL));
        cr_expect(strcmp(drawn, plot_of(part, all)) == 0, "%s: run `make plot-suites`", part->name);
        names = formatted("%s %s", names, part->name);
    }
    expect_text(kept(read_file("tools/make/measure.mk", NULL, NULL)), formatted("%s\n", names));
}
