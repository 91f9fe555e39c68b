/**
 * @file
 * The H100's recorded figures: each job finds its own, and docs/speed.md quotes them.
 */
#include "../../../host/words.h"
#include "../../../os/files.h"
#include "../../../tests/support/expect.h"
#include "../recorded.h"

#include <stdlib.h>

static struct records records;
static struct suite suite;

static double recorded_for(struct options options)
{
    struct error error;
    cr_assert(suite_choose(&suite, options, 90, &error), "%s", error.message);
    const struct record *r = find_record(&records, suite.jobs, suite.name);
    return r ? r->teraflops : 0;
}

Test(recorded, a_job_finds_the_row_of_its_kernel_and_shape_whatever_its_label)
{
    char folder[PATH_MAX];
    cr_assert(make_temporary_folder(folder, NULL));
    const char *path = formatted("%s/h100.csv", folder);
    write_file(path,
               "kernel,m,n,k,teraflops\r\n"
               "\"simt_f32_fast\",4096,4096,4096,1\r\n"
               "\"f32: a thread for each element\",4096,4096,4096,2\r\n"
               "\"+ double buffering\",4096,4096,4096,3\r\n"
               "\"+ 16 x 8 register tile, cp.async\",4096,4096,4096,4\r\n"
               "\"+ double buffering\",4096,4096,4096,5\r\n"
               "\"mma_ring\",4096,4096,4096,6\r\n",
               NULL);
    struct error error;
    cr_assert(read_records(&records, path, &error), "%s", error.message);
    remove_folder(folder);
    cr_expect_eq(recorded_for((struct options){.policy = "simt_f32_fast"}), 1);
    cr_expect_eq(recorded_for((struct options){.part = "ladder"}), 2);
    cr_expect_eq(find_record(&records, &suite.jobs[6], "ladder")->teraflops, 4);
    cr_expect_eq(recorded_for((struct options){.policy = "simt_f32"}), 3);
    cr_expect_eq(recorded_for((struct options){.policy = "wmma_f16"}), 5);
    cr_expect_eq(recorded_for((struct options){.pair = "mma_ring"}), 6);

    const struct options others[] = {{.policy = "simt_f32", .shape = "4096x4096x2048"},
                                     {.policy = "simt_f32", .variation.stages = "1"},
                                     {.policy = "simt_f32", .slices = "2"},
                                     {.policy = "mma_f16_fast"},
                                     {.pair = "sgemm_double"}};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        cr_expect_eq(recorded_for(others[i]), 0, "case %zu", i);
}

Test(recorded, every_job_of_every_part_has_its_own_row)
{
    struct error error;
    cr_assert(read_records(&records, RECORDED_BENCH, &error), "%s", error.message);
    for (int part = 0; part_names[part]; part++) {
        cr_assert(suite_part(&suite, part, 90, &error));
        for (const struct job *job = suite.jobs; job < suite.jobs + suite.count; job++) {
            const struct record *r = find_record(&records, job, suite.name);
            cr_expect(r && r->teraflops > 0 && strcmp(r->job.label, job->label) == 0,
                      "%s has no row for '%s': run `make record-bench` on an H100", RECORDED_BENCH,
                      job->label);
        }
    }
}

/** A cell of TFLOP/s has three figures, or one decimal. */
static const char *speed_cell(double teraflops)
{
    return formatted(teraflops < 99.95 ? "| %.1f |" : "| %.0f |", teraflops);
}

Test(recorded, the_tables_of_the_speed_page_quote_every_row)
{
    struct words table = {0};
    char *page = kept(read_file("docs/speed.md", NULL, NULL));
    char *rows = kept(read_file(RECORDED_BENCH, NULL, NULL));
    for (const char *line; (line = strsep(&page, "\n"));)
        if (*line == '|' || starts_with(line, "<!-- measured:"))
            add_word(&table, line);
    strsep(&rows, "\n");
    cr_assert(rows && *rows);
    for (char *row; (row = strsep(&rows, "\n")) && *row;) {
        enum { M, N, K, OURS_SPEED, CUBLAS_SPEED, RATIO, FIGURES };
        const char *label = row + 1;
        char *rest = strchr(row + 1, '"');
        double figure[FIGURES];
        cr_expect(strstr(rest, h100_model.product), "%s", row);
        *rest++ = '\0';
        for (int i = 0; i < FIGURES; i++)
            figure[i] = strtod(rest + 1, &rest);
        /* The other layouts, and the larger square, are given by their ratios alone. */
        const char *fast = strstr(label, "_fast, ");
        bool brief = figure[M] == 8192 || (fast && !strstr(label, "slices"));
        const char *name = formatted("%.*s", (int)strcspn(label, ","), label);
        bool found = false;
        for (const char **line = table.items; *line; line++)
            found |= strstr(*line, name) && strstr(*line, formatted("| %.3f ", figure[RATIO])) &&
                     (brief || strstr(*line, speed_cell(figure[OURS_SPEED])));
        /* `make check-docs` holds the figures of a row that a mark names. */
        for (const char **line = table.items; *line; line++)
            found |=
                **line == '<' && (strstr(*line, formatted("\"%s\"", label)) ||
                                  strstr(*line, formatted(" part %s ", strrchr(rest, ',') + 1)));
        cr_expect(found, "docs/speed.md lacks %s: %s %.3f", label, speed_cell(figure[OURS_SPEED]),
                  figure[RATIO]);
    }
}
