/**
 * @file
 * The fp8, f64 and sparse products and the asynchronous writes, through the command: against what a
 * card printed, and as the estimate times them.
 */
#include "run/command.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

TestSuite(run_instructions, .init = require_nvcc, .fini = remove_scratch, .timeout = 600);

Test(run_instructions, every_form_gives_the_cards_bits)
{
    struct result result =
        shell("tiletwin run tests/run/instructions.cu -arch=sm_90a -- \"$SCRATCH\"");
    expect_status(result, 0);
    cr_expect(occurrences(result.err, ": warning: ") == 1, "it said:\n%s", result.err);
    expect_text(result.err, "writes 8 bytes past the end of its tensor's row");
    const char *card = shell("cat tests/data/instructions.recording").out;
    cr_expect_eq(occurrences(card, "\n"), 642);
    cr_expect_eq(occurrences(result.out, "\n"), 642);
    for (const char *line = result.out, *end; (end = strchr(line, '\n')); line = end + 1) {
        const char *text = text_of("%.*s", (int)(end + 1 - line), line);
        cr_expect(strstr(card, text), "the card has another digest for %s", text);
        /* A form that did nothing would leave its inputs, or zeros, as another does. */
        cr_expect_eq(occurrences(result.out, text_of("%.17s", end - 16)), 1, "%s", text);
    }
    cr_expect_str_eq(
        shell("ls \"$SCRATCH\" | grep -c '[.]bin$'; find \"$SCRATCH\" -name '*.bin' -size +16384k")
            .out,
        "13\n");
}

/** The estimate of each of tests/run/product_rates.cu's launches, in microseconds. */
static void estimate_rates(const char *gpu, int count, double *times)
{
    struct result result = shell("tiletwin estimate --gpu %s --json \"$SCRATCH/e.json\" "
                                 "tests/run/product_rates.cu && cat \"$SCRATCH/e.json\"",
                                 gpu);
    expect_status(result, 0);
    cr_expect(!strstr(result.out, "unknown-instruction") && !strstr(result.out, "unmatched-code"),
              "%s", result.err);
    const char *at = result.out, label[] = "\"estimate\": {\"microseconds\": ";
    for (int i = 0; i < count; i++) {
        cr_assert((at = strstr(at, label)), "launch %d has no estimate", i);
        times[i] = strtod(at += strlen(label), NULL);
    }
}

static void expect_ratio(double time, double other, double least, double most)
{
    cr_expect(time > least * other && time < most * other, "%.2f us against %.2f", time, other);
}

/** Each of these instructions does twice the FLOPs of the one before, or four times. */
Test(run_instructions, fp8_and_sparsity_each_double_an_h100s_rate)
{
    enum { DENSE, SPARSE, F64, WGMMA, WGMMA_FP8, WGMMA_SPARSE_FP8, WRITES, COUNT };
    double times[COUNT];
    estimate_rates("h100", COUNT, times);
    expect_ratio(times[SPARSE], times[DENSE], 0.9, 1.1);
    expect_ratio(times[WGMMA_FP8], times[WGMMA], 0.9, 1.1);
    expect_ratio(times[WGMMA_SPARSE_FP8], times[WGMMA], 0.9, 1.1);
    /* 2048 of m16n8k8 on an SM, at a 132nd of 67 TFLOP/s; and then the launch, and a lower clock.
     */
    expect_ratio(times[F64], 2048 * 2048 * 132 / 67e6, 1, 1.5);
    expect_ratio(times[WRITES], 1, 1, 5);
}

Test(run_instructions, an_rtx_4090_has_its_published_rates)
{
    enum { DENSE, SPARSE, F64, FP8, COUNT };
    double times[COUNT];
    estimate_rates("rtx4090", COUNT, times);
    expect_ratio(times[SPARSE], times[DENSE], 0.9, 1.1);
    expect_ratio(times[FP8], times[DENSE], 0.9, 1.1);
    expect_ratio(times[F64], 2048 * 512 * 128 / 1.29e6, 1, 1.1);
}
