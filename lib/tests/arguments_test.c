/**
 * @file
 * What the public functions refuse, and in what words.
 */
#include "rig.h"

#include "../../host/random.h"
#include "../overlap.h"

#include <criterion/criterion.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static struct tt_call good, call;

static void make_good_call(void)
{
    good = ones_call(TT_F32, 4, 8, 2);
    good.c = new_matrix(TT_F32, 4, 8, 1), good.beta = 1;
    good.bias = new_matrix(TT_F32, 1, 8, 1);
    call = good;
}

TestSuite(arguments, .init = make_good_call);

/** Expects `call` to be refused, and makes it good again. */
static void refused_as(enum tt_status status, const char *words)
{
    require_refusal(tt_gemm(&call), status, words);
    require_untouched(good.d);
    call = good;
}

static void refused(const char *words) { refused_as(TT_INVALID_ARGUMENT, words); }

Test(arguments, each_bad_field_is_named_with_its_value_and_what_is_allowed)
{
    call.size = 0, refused("size is 0, and must be sizeof(struct tt_call)");
    call.a.type = 10, refused("a.type is 10, and must be from TT_F32");
    call.b.type = TT_F16, refused("b.type is f16, and must be f32");
    call.c.type = TT_F16, refused("c.type is f16, and must be f32");
    call.bias.type = TT_F16, refused("bias.type is f16, and must be f32");
    call.b.layout = 2, refused("b.layout is 2, and must be TT_ROW_MAJOR or TT_COLUMN_MAJOR");
    call.c.layout = TT_COLUMN_MAJOR, refused("c.layout is 1, and must be 0");
    call.a.rows = -1, refused("a.rows is -1, and must be from 0 to 2147483647");
    call.d.columns = 1LL << 31, refused("d.columns is 2147483648");
    call.b.rows = 3, refused("b is 3 x 8, and must be 2 x 8");
    call.d.rows = 3, refused("d is 3 x 8, and must be 4 x 8");
    call.c = (struct tt_matrix){0}, refused("c is 0 x 0, and must be 4 x 8");
    call.bias.columns = 4, refused("bias is 1 x 4, and must be 1 x 8");
    call.bias.layout = TT_COLUMN_MAJOR, refused("bias.ld is 8, and must be 1");
    call.c.layout = call.d.layout = TT_COLUMN_MAJOR, refused("bias is 1 x 8, and must be 4 x 1");
    call.a.ld = -2, refused("a.ld is -2, and must be at least 2");
    call.a.ld = INT64_MAX, refused("must fit in 2^57 bytes");
    call.b.batch_stride = -1, refused("b.batch_stride is -1, and must be at least 0");
    call.a.data = NULL, refused("a.data is null");
    call.c.data = (char *)call.c.data + 2, refused("must be a multiple of 4");
    call.batch = -1, refused("batch is -1");
    call.batch = 2, refused("d.batch_stride is 0, so the results overlap");
    call.batch = 2, call.d.batch_stride = 31, refused("as 32 does");
    call.output = 2, refused("output is 2, and must be TT_LINEAR or TT_RELU");
    call.device = 2, refused("device is 2, and must be TT_TWIN or TT_GPU");
    call.split = 3, refused("split is 3");
    call.slices = 65536, refused("slices is 65536, and must be from 0 to 65535");
    call.policy = "fastest", refused("there is no policy 'fastest'. The policies are: simt_f32");
    call.policy = "simt_f32,tiles=1", refused("cannot set 'tiles'");
    call.policy = "mma_f16", refused_as(TT_UNSUPPORTED, "a.type is f32, and must be f16");
    call.policy = "simt_f32,warp=0x0x0", refused_as(TT_UNSUPPORTED, "warp=0x0x0");
    call.policy = "simt_f32,bias=0", refused_as(TT_UNSUPPORTED, "come from the call");
    call.a.type = call.b.type = TT_U8, refused_as(TT_UNSUPPORTED, "a.type is u8");

    require_refusal(tt_gemm(NULL), TT_INVALID_ARGUMENT, "the call is null");
    require_refusal(tt_describe(&call, NULL), TT_INVALID_ARGUMENT, "plan is null");
    require_refusal(tt_diff(&call, NULL, NULL), TT_INVALID_ARGUMENT, "other is null");
    require_refusal(tt_diff(&call, &call.a, NULL), TT_INVALID_ARGUMENT, "other is 4 x 2");
    require_refusal(tt_compile(&call, 9), TT_INVALID_ARGUMENT, "capability is 9");
    run(call);
    require_all(call.d, 4);
}

Test(arguments, the_layout_of_a_call_is_that_of_the_first_release)
{
    cr_expect_eq(sizeof(struct tt_matrix), 48);
    cr_expect_eq(offsetof(struct tt_call, alpha), 248);
    cr_expect_eq(offsetof(struct tt_call, workspace_bytes), 320);
    cr_expect_eq(offsetof(struct tt_call, scale_a), 328);
    cr_expect_eq(sizeof(struct tt_plan), 24);
    cr_expect_str_eq(tt_version(), TT_VERSION);
}

/* The bytes after the first release's call are not the caller's, and may hold anything. */
Test(arguments, the_first_releases_call_works)
{
    call.size = offsetof(struct tt_call, scale_a);
    memset(&call.scale_a, 0xff, sizeof call - call.size);
    run(call);
    require_all(call.d, 4);
}

Test(arguments, each_bad_scale_is_named)
{
    struct tt_matrix one = new_matrix(TT_F32, 1, 1, 1);
    call.scale_b = one, refused("scale_b is set, and must be all zeros: a.type is f32");
    call.scaling = TT_PER_BLOCK, refused("scaling is set");
    call.scaling = 2, refused("scaling is 2, and must be TT_PER_TENSOR or TT_PER_BLOCK");
    call.fast_accumulation = 2, refused("fast_accumulation is 2, and must be 0 or 1");

    good = ones_call(TT_E4M3, 3, 130, 257);
    good.d = new_matrix(TT_F32, 3, 130, NAN), good.scale_a = good.scale_b = one;
    call = good;
    call.b.type = TT_E5M2, refused("b.type is e5m2, and must be e4m3");
    call.scale_a.type = TT_F16, refused("scale_a.type is f16, and must be f32");
    call.scale_a.rows = 3, refused("scale_a is 3 x 1, and must be 1 x 1: scaling is TT_PER_TENSOR");
    call.scale_b.data = NULL, refused("scale_b.data is null");
    call.batch = 2, call.scale_b.batch_stride = 1, refused("a batch shares its scales");

    call.scaling = good.scaling = TT_PER_BLOCK;
    call.fast_accumulation = 1, refused("fast_accumulation is 1, and must be 0 with TT_PER_BLOCK");
    call.scale_a = (struct tt_matrix){0}, refused("scale_a is 0 x 0, and must be 3 x 3");
    call.scale_a = new_matrix(TT_F32, 3, 3, 1), refused("scale_b is 1 x 1, and must be 3 x 2");
    call.d.layout = TT_COLUMN_MAJOR, refused("must be 1 x 3: one for each 128 x 128 of a");
}

Test(arguments, a_later_releases_call_works_unless_it_uses_a_later_field)
{
    struct {
        struct tt_call call;
        int64_t added;
    } later = {good, 1};
    later.call.size = sizeof later;
    require_refusal(tt_gemm(&later.call), TT_INVALID_ARGUMENT, "knows only the first");
    later.added = 0;
    cr_expect_eq(tt_gemm(&later.call), TT_OK);
}

Test(arguments, without_a_gpu_the_status_says_so)
{
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    call.device = TT_GPU;
    refused_as(TT_NO_GPU, "");
    cr_expect(*tt_message());
}

static void *fail_elsewhere(void *status)
{
    *(enum tt_status *)status = tt_gemm(NULL);
    return NULL;
}

Test(arguments, each_thread_has_its_own_message)
{
    pthread_t thread;
    enum tt_status status = TT_OK;
    call.batch = -1, refused("batch is -1");
    cr_assert_eq(pthread_create(&thread, NULL, fail_elsewhere, &status), 0);
    pthread_join(thread, NULL);
    require_refusal(status, TT_INVALID_ARGUMENT, "batch is -1");
}

Test(arguments, a_plan_is_described_without_any_data)
{
    struct tt_plan plan;
    call = tt_default_call();
    call.a = (struct tt_matrix){.rows = 64, .columns = 1 << 16};
    call.b = (struct tt_matrix){.rows = 1 << 16, .columns = 64};
    call.d = (struct tt_matrix){.rows = 64, .columns = 64};
    cr_assert_eq(tt_describe(&call, &plan), TT_OK, "%s", tt_message());
    cr_expect(plan.slices > 1 && strstr(plan.policy, "f32"));
    call.policy = "simt_f32,group_width=1";
    cr_assert_eq(tt_describe(&call, &plan), TT_OK, "%s", tt_message());
    cr_expect(plan.slices == 1 && strcmp(plan.policy, "simt_f32") == 0);
}

Test(arguments, a_hopper_policy_may_be_named_for_what_it_can_do)
{
    call = ones_call(TT_F16, 9, 10, 200);
    call.policy = "hopper_f16_small", call.slices = 2;
    run(call);
    require_all(call.d, 200);
    require_refusal(tt_compile(&call, 80), TT_UNSUPPORTED, "capability is 80, and must be 90");
    call.split = TT_SERIAL;
    require_refusal(tt_gemm(&call), TT_UNSUPPORTED, "split is TT_SERIAL, and must be TT_PARALLEL");
    call.policy = NULL;
    run(call);
}

Test(arguments, a_difference_is_placed_in_the_callers_terms)
{
    struct tt_difference found;
    call = ones_call(TT_F32, 40, 3, 2);
    call.policy = "simt_f32_plain", call.batch = 2;
    call.d = (struct tt_matrix){NULL, TT_F32, TT_COLUMN_MAJOR, 40, 3, 0, 120};
    call.d = new_view(call.d, 2, true);
    run(call);
    float rows[2][40][3];
    struct tt_matrix other = {rows, TT_F32, TT_ROW_MAJOR, 40, 3, 0, 120};
    for (int i = 0; i < 240; i++)
        rows[i / 120][i / 3 % 40][i % 3] = 2;
    cr_expect(tt_diff(&call, &other, &found) == TT_OK && found.count == 0);
    rows[1][32][0] = 3;
    require_refusal(tt_diff(&call, &other, &found), TT_DIFFERENT,
                    "D(32, 0) of product 1 is 2 (0x40000000), and the other has 3 (0x40400000). "
                    "1 of 240 elements differ. In simt_f32_plain, that one belongs to block 1, "
                    "warp 0, lane 0, accumulator 0.");
    cr_expect(found.count == 1 && found.batch == 1 && found.row == 32 && found.column == 0);
}

Test(arguments, the_twin_works_in_the_child_of_a_fork)
{
    int status = -1;
    omp_set_num_threads(2);
    call = ones_call(TT_F32, 100, 100, 8);
    call.policy = "simt_f32_plain";
    run(call);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(tt_gemm(&call));
    }
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_expect_eq(status, 0);
}

enum { ARENA_BYTES = 1024 };
static char arena[ARENA_BYTES];

/** A small random view of the arena. Adds 1 to `uses` for each byte of each element. */
static struct tt_matrix mark_random_view(uint64_t bits, int batch, int uses[ARENA_BYTES])
{
    int64_t r[7];
    for (int i = 0; i < 7; i++)
        r[i] = (int64_t)((bits = mix(bits + 1)) >> 40);
    struct tt_matrix v = {arena + r[0] % 40, r[1] % 2 ? TT_F16 : TT_S8,
                          (int)(r[2] % 2),   1 + r[3] % 3,
                          1 + r[4] % 3,      3 + r[5] % 20,
                          r[6] % 30};
    for (int member = 0; member < batch; member++)
        for (int i = 0; i < v.rows * v.columns; i++)
            for (int byte = 0; byte < size_of((enum type)v.type); byte++)
                uses[address_of(matrix_of(v, member), at(i % (int)v.rows, i / (int)v.rows)) + byte -
                     arena]++;
    return v;
}

Test(arguments, overlap_agrees_with_marking_every_byte)
{
    int overlaps = 0, trials = 20000;
    for (int trial = 0; trial < trials; trial++) {
        int batch = 1 + trial % 3, x_uses[ARENA_BYTES] = {0}, y_uses[ARENA_BYTES] = {0};
        struct tt_matrix x = mark_random_view(2 * (uint64_t)trial, batch, x_uses);
        struct tt_matrix y = mark_random_view(2 * (uint64_t)trial + 1, batch, y_uses);
        bool shared = false, twice = false;
        for (int i = 0; i < ARENA_BYTES; i++)
            shared |= x_uses[i] && y_uses[i], twice |= x_uses[i] > 1;
        require(views_overlap(x, y, batch) == shared && overlaps_itself(x, batch) == twice,
                "trial %d", trial);
        overlaps += shared;
    }
    cr_expect(overlaps > trials / 5 && overlaps < trials * 4 / 5, "%d", overlaps);
}
