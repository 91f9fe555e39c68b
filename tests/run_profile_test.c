/**
 * @file
 * --profile and --json, on accesses whose cost was worked out on paper.
 */
#include "run/command.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

TestSuite(profile, .init = require_nvcc, .fini = remove_scratch, .timeout = 300);

static const char SOURCE[] = "tests/run/profile.cu";

/** One count of one marked line, in a kernel's first launch. */
static long count(const char *json, const char *kernel, const char *mark, const char *name)
{
    const char *parts[] = {
        text_of("{\"kernel\": \"%s\"", kernel),
        text_of("{\"file\": \"%s\", \"line\": %d,", SOURCE, marked_line(SOURCE, mark)),
        text_of("\"%s\": ", name),
    };
    const char *at = json;
    for (int i = 0; i < 3; i++) {
        at = strstr(at, parts[i]);
        cr_assert(at, "no %s in:\n%.3000s", parts[i], json);
        at += strlen(parts[i]);
    }
    return strtol(at, NULL, 10);
}

static void check_json(const char *json)
{
    const struct {
        const char *kernel, *mark, *unit;
        long actual, ideal;
    } table[] = {
        {"transposed<128>", "transposed store", "shared_wavefronts", 2, 1},
        {"transposed<132>", "transposed store", "shared_wavefronts", 1, 1},
        {"vectors", "vector store", "shared_wavefronts", 4, 4},
        {"vectors", "vector store", "global_sectors", 16, 16},
        {"piece<32>", "piece load", "shared_wavefronts", 4, 1},
        {"piece<40>", "piece load", "shared_wavefronts", 1, 1},
        {"piece<48>", "piece load", "shared_wavefronts", 2, 1},
        {"column", "column load", "global_sectors", 32, 4},
        {"column", "row store", "global_sectors", 4, 4},
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        long actual = count(json, table[i].kernel, table[i].mark, table[i].unit);
        long ideal =
            count(json, table[i].kernel, table[i].mark, text_of("%s_ideal", table[i].unit));
        cr_expect(actual == table[i].actual && ideal == table[i].ideal, "%s, %s: %ld against %ld",
                  table[i].kernel, table[i].mark, actual, ideal);
    }
    cr_expect(count(json, "column", "row store", "flops") == 64);
    cr_expect(occurrences(json, "{\"kernel\": ") == 8);
    expect_text(json, "{\"findings\": [],");
}

static void check_printed(const char *text)
{
    expect_text(text, "Profile of transposed<128>: 1 launch, grid 1x1x1, block 32x1x1\n");
    expect_text(text,
                text_of("2. %s:%d: *slot = 1;", SOURCE, marked_line(SOURCE, "transposed store")));
    /* Lanes 0 and 1 meet in bank 0, lanes 2 and 3 in bank 1, and so on. */
    expect_text(text, "\n      0  2  4  6  8 10 12 14 16 18 20 22 24 26 28 30  .  .");
    expect_text(text, "\n      1  3  5  7  9 11 13 15 17 19 21 23 25 27 29 31  .  .");
    /* Rows of 32 halves: every second row of the piece starts in bank 0. */
    expect_text(text, "\n      6  -  -  -  .  .  .  .  .  .  .  .  .  .  .  .  7  -  -  -  .");

    /* Two launches, each of 64 FLOPs, 256 bytes asked for and 36 sectors. */
    expect_text(text, "Profile of column: 2 launches");
    expect_text(text, " 0.25 FLOPs per byte of global memory, as asked for (512 bytes)\n");
    expect_text(text, " 0.06 FLOPs per byte of global memory, in whole sectors (2304 bytes)\n");
    expect_text(text, "64 global sectors, 8.00 times the ideal.");
    expect_text(text, "byte        256  ####............................  lane 1\n");
    expect_text(text, "... and 24 more\n");
}

Test(profile, counts_and_pictures_match_the_paper)
{
    struct result result = shell("tiletwin run --profile --json \"$SCRATCH/p.json\" %s", SOURCE);
    expect_status(result, 0);
    cr_expect_str_empty(result.out);
    check_printed(result.err);
    check_json(shell("cat \"$SCRATCH/p.json\"").out);
}
