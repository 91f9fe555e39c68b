/**
 * @file
 * What of the benchmark needs no GPU: its lists of jobs, and its reports.
 */
#include "../../../host/words.h"
#include "../../../os/files.h"
#include "../../../tests/support/expect.h"
#include "../report.h"

#include <stdlib.h>

static struct suite suite;
static const struct device gpu = {.multiprocessors = 132, .capability = 90};

Test(bench, every_part_is_made_of_legal_plans)
{
    struct error error;
    for (int part = 0; part_names[part]; part++) {
        cr_assert(suite_part(&suite, part, 90, &error), "%s", error.message);
        cr_expect_geq(suite.count, 10);
        for (int i = 0; i < suite.count; i++)
            cr_expect(vary_any_policy(&suite.jobs[i].plan.policy, (struct variation){0}, &error));
    }
}

Test(bench, a_pair_is_timed_in_its_own_types_and_only_at_a_size_that_it_takes)
{
    struct error error;
    const struct options good[] = {{.pair = "mma_warp"},
                                   {.pair = "sgemm_split_k", .shape = "5x7x9"}};
    cr_assert(suite_add(&suite, good[0], 90, &error) && suite_add(&suite, good[1], 90, &error));
    struct policy mma = suite.jobs[0].plan.policy, split = suite.jobs[1].plan.policy;
    cr_expect(suite.count == 2 && mma.block.warp.in == F16 && mma.epilogue.out == F32);
    cr_expect(split.epilogue.bias && split.epilogue.output == RELU);
    cr_expect_eq(job_needs(&suite.jobs[0]).capability, 80);

    const struct {
        struct options options;
        const char *reason;
    } bad[] = {{{.pair = "ring"}, "There are: register_tile simt_warp"},
               {{.pair = "mma_ring", .shape = "256x256x100"}, "and K of 64"},
               {{.pair = "sgemm_split_k", .shape = "4096x4096x4096"}, "workspace"},
               {{.pair = "mma_ring", .policy = "mma_f16"}, "PAIR goes with SHAPE only"}};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        cr_assert_not(suite_add(&suite, bad[i].options, 90, &error));
        expect_text(error.message, bad[i].reason);
    }
}

Test(bench, tuning_tries_small_tiles_and_splits_on_a_small_problem)
{
    struct error error;
    int most_slices = 0, least_rows = 256;
    cr_assert(suite_tune(&suite, (struct options){.shape = "128x128x65536"}, &gpu, &error));
    for (struct job *job = suite.jobs; job < suite.jobs + suite.count - 1; job++) {
        most_slices = max_of(most_slices, job->plan.split.slices);
        least_rows = min_of(least_rows, job->plan.policy.block.tile.m);
        cr_expect_leq(job->plan.policy.block.tile.m, 128);
    }
    cr_expect(most_slices == 128 && least_rows == 32);
    expect_text(suite.jobs[suite.count - 1].label, "the library's choice: simt_f32");
    cr_assert_not(suite_tune(&suite, (struct options){0}, &gpu, &error));
    expect_text(error.message, "make tune SHAPE=");
}

/** What `make bench` makes of a label. */
static struct plan repeated(const struct job *job)
{
    static struct suite again;
    char *words[8], *rest = formatted("%s", job->label);
    struct options options;
    struct error error;
    int count = 0;
    while (rest)
        words[count++] = strsep(&rest, " ");
    cr_assert(parse_options(&options, count, words, &error) &&
                  suite_choose(&again, options, 90, &error),
              "%s: %s", job->label, error.message);
    return again.jobs[0].plan;
}

Test(bench, tuning_tries_stream_k_and_each_label_repeats_its_plan)
{
    const struct options searches[] = {
        {.shape = "1300x1300x4096"},
        {.shape = "170x14336x4096", .policy = "hopper_f16_fast", .variation.with = "swap=1"}};
    for (int i = 0; i < 2; i++) {
        struct error error;
        int streams = 0, odd_widths = 0;
        cr_assert(suite_tune(&suite, searches[i], &gpu, &error), "%s", error.message);
        for (struct job *job = suite.jobs; job < suite.jobs + suite.count - 1; job++) {
            struct job again = {.plan = repeated(job)};
            struct variant x = job_variant(job), y = job_variant(&again);
            cr_expect(digest_variant(&x) == digest_variant(&y) && x.file == y.file &&
                          again.plan.split.slices == job->plan.split.slices,
                      "%s", job->label);
            streams += job->plan.split.kind == STREAM_K;
            odd_widths += job->plan.policy.block.tile.n % 3 == 0;
        }
        cr_expect(streams > 0 && (odd_widths > 0) == (i == 1));
    }
}

Test(bench, a_split_that_cannot_be_had_is_refused)
{
    const struct {
        struct options options;
        const char *reason;
    } bad[] = {
        {{.split = "stream"}, "SPLIT needs SLICES"},
        {{.split = "fast", .slices = "2"}, "stream"},
        {{.policy = "hopper_f16_fast", .split = "serial", .slices = "2"}, "no SPLIT=serial"}};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        struct error error;
        cr_assert_not(suite_choose(&suite, bad[i].options, 90, &error));
        expect_text(error.message, bad[i].reason);
    }
}

Test(bench, a_file_of_jobs_may_have_a_byte_order_mark_but_not_be_utf16)
{
    char folder[PATH_MAX], path[PATH_MAX];
    struct error error;
    cr_assert(make_temporary_folder(folder, NULL) && format_path(path, "%s/jobs", folder));
    write_file(path,
               "\xef\xbb\xbfPOLICY=simt_f32 SHAPE=8x8x8\r\n# a note\r\nSHAPE=8x8x9 POLICY=mma_f16",
               NULL);
    cr_expect(suite_read(&suite, path, 90, &error), "%s", error.message);
    cr_expect_eq(suite.count, 2);
    write_file(path, "\xff\xfeP", NULL);
    cr_expect_not(suite_read(&suite, path, 90, &error));
    expect_text(error.message, "jobs is saved as UTF-16");
    remove_folder(folder);
}

Test(bench, a_spread_is_the_median_and_the_range)
{
    struct spread s = spread_of((double[]){5, 1, 9, 2, 3}, 5);
    cr_expect(s.median == 3 && s.least == 1 && s.greatest == 9);
}

Test(bench, reports_rank_what_ran_and_leave_out_what_did_not)
{
    struct job slow = {
        .label = "slow", .shape = {1000, 1000, 500}, .check = "ok", .has_peer = true};
    slow.rested[OURS] = (struct timing){{1e-3, 1e-3, 1e-3}, {0.5, 0.25, 0.75}};
    slow.rested[CUBLAS].seconds.median = 0.5e-3;
    suite = (struct suite){"x", "A title", {{.label = "failed"}, slow, slow}, 3};
    strcpy(suite.jobs[2].label, "fast");
    suite.jobs[2].rested[OURS].seconds.median = 1e-4;
    rank_jobs(&suite);

    char *text = NULL;
    size_t size = 0;
    FILE *to = open_memstream(&text, &size);
    write_csv(to, &suite, "a GPU");
    write_plot(to, &suite, "a GPU");
    fclose(to);
    expect_text(text, "machine\n\"fast\",1000,1000,500,10.00,");
    expect_text(text, "\"slow\",1000,1000,500,1.00,2.00,0.5000,0.2500,0.7500,,ok,\"a GPU\"\n");
    expect_text(text, "0.50 (1 TFLOP/s)");
    cr_expect_null(strstr(text, "failed"));
    free(text);
}
