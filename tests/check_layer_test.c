/**
 * @file
 * `make check-layer` as a learner types it: its options, its refusals, and its recordings.
 */
#include "../host/check/options.h"
#include "../host/check/recording.h"
#include "../host/check/trial.h"
#include "run/command.h"

#include <criterion/criterion.h>

TestSuite(check_layer, .fini = remove_scratch);

static void expect_refusal(const char *arguments, const char *reason)
{
    struct result r = shell("make check-layer %s", arguments);
    cr_expect_neq(r.status, 0, "%s", arguments);
    expect_text(r.err, reason);
}

Test(check_layer, a_bad_option_is_told_what_is_allowed)
{
    expect_refusal("9", "Give one of 1 2 3 4 5 6");
    expect_refusal("", "which layer?");
    expect_refusal("3 POLICY=fastest", "has no policy 'fastest'. It has: simt_f32 simt_f32_fast");
    expect_refusal("3 TILE=128x128", "three whole numbers");
    expect_refusal("3 TILE=100x128x8", "32 does not divide 100");
    expect_refusal("3 TILE=0x0x0", "must be from 1 to");
    expect_refusal("N=3 STAGES=30", "2 to 8");
    expect_refusal("3 WITH=colour=red", "field is one of: op in acc");
    expect_refusal("3 DEVICE=tpu", "must be gpu or emu");
    expect_refusal("1 TILE=32x32x8", "registers");
    expect_refusal("5 SLICES=0", "SLICES is '0'");
    expect_refusal("6 TILE=96x128x64", "high, in steps of 64");
}

Test(check_layer, options_in_the_environment_change_nothing)
{
    require_nvcc();
    struct result r =
        shell("N=9 POLICY=x TILE=1 DEVICE=tpu SEED=z make -C 01_thread POLICY=f64 CASE=one");
    expect_status(r, 0);
    expect_text(r.out, "1 passed, 0 failed");
    expect_text(r.out, "same bits");
}

Test(check_layer, without_nvcc_the_twin_still_meets_the_reference_and_the_recording)
{
    struct result r = shell("NVCC= \"$BUILD/check/layer4\" POLICY=mma_f16 CASE=ragged OFFLINE=1");
    expect_status(r, 0);
    expect_text(r.out, "of bound");
    expect_text(r.out, "kernel: not run      same bits");
    expect_text(r.out, "No kernel ran");
    expect_text(shell("NVCC= \"$BUILD/check/layer4\" POLICY=mma_f16 CASE=one SEED=2 OFFLINE=1").out,
                "not recorded");
}

Test(check_layer, a_check_that_can_run_no_kernel_fails_unless_that_was_asked_for)
{
    const char *const options[] = {"", "OFFLINE=0", "OFFLINE=1 DEVICE=emu"};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        struct result r = shell("NVCC= \"$BUILD/check/layer1\" %s", options[i]);
        expect_status(r, 2);
        expect_text(r.err, "kernels need nvcc, and there is none");
        cr_expect_eq(occurrences(r.out, "passed"), 0, "%s", r.out);
    }
    struct result r = shell("NVCC=/no/such/nvcc make check-layer 1 POLICY=f64 CASE=one");
    cr_expect_neq(r.status, 0);
    expect_text(r.err, "NVCC=/no/such/nvcc");
}

/* A layer's twin is there for whoever has matrices of their own, as the standalone pairs have. */
Test(check_layer, any_layer_s_twin_multiplies_given_matrices)
{
    const struct layer *layers[] = {&layer1, &layer2, &layer3, &layer4, &layer5, &layer6};
    for (int n = 0; n < 6; n++) {
        static struct variant variants[MAX_VARIANTS];
        double a[] = {1, 2, 3, -4}, b[] = {5, 6}, d[] = {0, 0};
        struct given given = {.a = dense_matrix((char *)a, F64, ROW_MAJOR, 2, 2),
                              .b = dense_matrix((char *)b, F64, COLUMN_MAJOR, 2, 1),
                              .d = dense_matrix((char *)d, F64, ROW_MAJOR, 2, 1),
                              .alpha = 1,
                              .slices = 2};
        struct error error;
        layers[n]->variants(variants);
        cr_assert(run_twin_on(&variants[0], given, &error), "%s", error.message);
        cr_expect(d[0] == 17 && d[1] == -9, "layer %d: %g %g", n + 1, d[0], d[1]);
    }
}

Test(check_layer, a_recording_with_crlf_line_ends_reads_the_same)
{
    struct recording clean = {0}, crlf = {0};
    struct error error;
    const char *path =
        shell(
            "f=\"$SCRATCH/r\"; sed 's/$/\\r/' 01_thread/h100.recording >\"$f\"; printf %%s \"$f\"")
            .out;
    cr_assert(recording_read(&clean, "01_thread/h100.recording", &error));
    cr_assert(recording_read(&crlf, path, &error), "%s", error.message);
    cr_assert(crlf.count == clean.count && clean.count > 0);
    cr_expect_str_eq(crlf.gpu, clean.gpu);
    for (int i = 0; i < clean.count; i++) {
        cr_expect_eq(crlf.records[i].key, clean.records[i].key);
        cr_expect_arr_eq(crlf.records[i].digests, clean.records[i].digests,
                         sizeof clean.records[i].digests);
        cr_expect_str_eq(crlf.records[i].label, clean.records[i].label);
    }
    recording_free(&clean);
    recording_free(&crlf);
}

/* "Not recorded" passes, so a change to a policy or a case could leave the H100 out unnoticed. */
Test(check_layer, every_default_case_has_a_recording)
{
    const struct layer *layers[] = {&layer1, &layer2, &layer3, &layer4, &layer5, &layer6};
    for (int n = 0; n < 6; n++) {
        static struct selection s;
        struct options none = {0};
        struct recording recording = {0};
        struct error error;
        cr_assert(recording_read_layer(&recording, layers[n], &error));
        cr_assert(select_work(&s, layers[n], none, &error));
        expect_text(recording.gpu, "H100");
        for (const struct variant *v = s.variants; v < s.variants + s.variant_count; v++) {
            for (const struct test_case *c = s.cases; c < s.cases + s.case_count; c++) {
                struct trial t;
                if (!runs_case(none, v, c))
                    continue;
                cr_assert(trial_open(&t, v, *c, &error));
                cr_assert_not_null(recording_find(&recording, record_key(&t)),
                                   "layer %d, %s, %s: run make record-new on an H100", n + 1,
                                   v->name, c->name);
                trial_close(&t);
            }
        }
        recording_free(&recording);
    }
}

Test(check_layer, a_damaged_recording_is_named_with_its_line)
{
    struct recording recording = {0};
    struct error error;
    const char *path = shell("f=\"$SCRATCH/r\"; head -3 01_thread/h100.recording >\"$f\"; echo 12 "
                             "zz >>\"$f\"; printf %%s \"$f\"")
                           .out;
    cr_assert_not(recording_read(&recording, path, &error));
    expect_text(error.message, ":4 is damaged");
}
