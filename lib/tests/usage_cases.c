/**
 * @file
 * Overlaps, threads, streams, workspaces and scales, through the public call.
 */
#include "cases.h"

#include "../../common/host_matrix.h"
#include "../../host/gpu.h"
#include "../../host/random.h"

#include <pthread.h>

static bool is_emulated(void) { return used_device() && !on_gpu(); }

/** A worker's A is all `value`, and B all ones. */
struct worker {
    pthread_t thread;
    int value, k, slices, calls;
};

static void *work(void *argument)
{
    const struct worker *w = argument;
    struct device gpu;
    struct error error;
    require(!on_gpu() || gpu_open(&gpu, &error), "%s", error.message);
    struct tt_call call = ones_call(TT_F32, 64, 64, w->k);
    set_all(call.a, w->value);
    call.stream = new_stream();
    call.policy = w->slices ? "simt_f32_plain" : NULL;
    call.split = TT_SERIAL, call.slices = w->slices;
    for (int i = 0; i < w->calls; i++) {
        run(call);
        require_all(call.d, w->k * w->value);
        require_no_stray_write(call.d, 1);
    }
    free_views();
    return NULL;
}

static void run_workers(int count, struct worker model)
{
    struct worker workers[8];
    for (int t = 0; t < count; t++) {
        workers[t] = model;
        workers[t].value = t + 1;
        require(pthread_create(&workers[t].thread, NULL, work, &workers[t]) == 0, "no thread");
    }
    for (int t = 0; t < count; t++)
        pthread_join(workers[t].thread, NULL);
}

static void many_threads(void)
{
    run_workers(8, (struct worker){.k = 64, .calls = is_emulated() ? 3 : 200});
}

/** Nothing waits between the calls, so on a GPU the two streams' kernels run side by side. */
static void two_streams_split_k(void)
{
    struct tt_call calls[2], moved[2];
    for (int i = 0; i < 2; i++) {
        calls[i] = ones_call(TT_F32, 64, 64, 1024);
        set_all(calls[i].a, i + 1);
        calls[i].policy = "simt_f32_plain";
        calls[i].split = TT_SERIAL, calls[i].slices = 4;
        calls[i].stream = new_stream();
        moved[i] = on_device(calls[i]);
    }
    for (int i = 0; i < (on_gpu() ? 400 : 2); i++)
        require(tt_gemm(&moved[i % 2]) == TT_OK, "%s", tt_message());
    for (int i = 0; i < 2; i++) {
        download(calls[i].d, calls[i].stream);
        require_all(calls[i].d, 1024 * (i + 1));
    }
    run_workers(2, (struct worker){.k = 1024, .slices = 4, .calls = on_gpu() ? 50 : 1});
}

static struct tt_matrix block_of(struct tt_matrix whole, int row, int column, int side)
{
    whole.data = address_of(matrix_of(whole, 0), at(row, column));
    whole.rows = whole.columns = side;
    return whole;
}

/** As in an LU factorisation: the last quarter of a matrix, less the product of its neighbours. */
static void blocks_of_one_matrix(void)
{
    struct tt_matrix whole = new_matrix(TT_F32, 80, 80, 2);
    struct tt_call call = tt_default_call();
    struct tt_plan plan;
    call.a = block_of(whole, 40, 0, 40), call.b = block_of(whole, 0, 40, 40);
    call.c = call.d = block_of(whole, 40, 40, 40);
    call.alpha = -1, call.beta = 1, call.policy = "simt_f32_plain";
    run(call);
    for (int i = 0; i < 80 * 80; i++)
        require_at(whole, i / 80, i % 80, i / 80 >= 40 && i % 80 >= 40 ? 2 - 160 : 2);
    call = on_device(call);
    require(tt_describe(&call, &plan) == TT_OK && plan.workspace_bytes == 0,
            "blocks that do not touch were given a buffer");
}

/** Several tiles, so that one block's stores would reach another's loads. */
static void result_may_overlap_an_input(void)
{
    for (int which = 0; which < 3; which++) {
        struct tt_matrix whole = new_matrix(TT_F32, 71, 71, 3);
        struct tt_call call = ones_call(TT_F32, 70, 70, 70);
        call.c = new_matrix(TT_F32, 70, 70, 1);
        *(which == 0 ? &call.a : which == 1 ? &call.b : &call.c) = block_of(whole, 0, 0, 70);
        call.d = block_of(whole, 1, 1, 70);
        call.beta = 1, call.policy = "simt_f32_plain";
        run(call);
        require_all(call.d, which < 2 ? 211 : 73);
        require_at(whole, 0, 70, 3);
    }
}

/** Each member's result lands on the next one's A. */
static void batch_may_overwrite_its_inputs(void)
{
    struct tt_matrix whole = new_matrix(TT_F32, 16, 4, 1);
    struct tt_call call = ones_call(TT_F32, 4, 4, 4);
    call.a = block_of(whole, 0, 0, 4), call.d = block_of(whole, 4, 0, 4);
    call.a.batch_stride = call.d.batch_stride = 16;
    call.batch = 3, call.policy = "simt_f32_plain";
    run(call);
    for (int i = 0; i < 16 * 4; i++)
        require_at(whole, i / 4, i % 4, i < 16 ? 1 : 4);
}

static void workspace_may_be_the_callers(void)
{
    struct tt_call call = ones_call(TT_F16, 9, 11, 131);
    struct tt_plan plan;
    call.policy = "mma_f16", call.slices = 2;
    struct tt_call moved = on_device(call);
    require(tt_describe(&moved, &plan) == TT_OK, "%s", tt_message());
    require((plan.workspace_bytes > 0) == (used_device() != NULL), "%zu", plan.workspace_bytes);

    struct tt_matrix memory = {.type = TT_U8, .rows = 1, .columns = (int64_t)plan.workspace_bytes};
    memory = new_view(memory, 1, true);
    call.workspace = upload(memory).data;
    if (used_device()) {
        call.workspace_bytes = plan.workspace_bytes - 1;
        require_refusal(run_call(call), TT_INVALID_ARGUMENT, "workspace_bytes is");
        call.workspace = (char *)call.workspace + 8;
        require_refusal(run_call(call), TT_INVALID_ARGUMENT, "must be a multiple of 256");
        call.workspace = (char *)call.workspace - 8;
        require_untouched(call.d);
    }
    call.workspace_bytes = plan.workspace_bytes;
    run(call);
    require_all(call.d, 131);
    download(memory, NULL);
    require_no_stray_write(memory, 1);
}

/**
 * Each call reads what the last two wrote: x[i + 1] = 2 x[i] I - x[i - 1], which counts upwards.
 * The kernels are small and are launched with PDL, so on a GPU each is resident before the last has
 * ended.
 */
static void a_chain_of_calls_keeps_its_order(void)
{
    int side = on_gpu() ? 512 : 16, calls = on_gpu() ? 200 : 2;
    for (int i = 0; i < 2; i++) {
        struct tt_call call = ones_call(i == 0 ? TT_F32 : TT_F16, side, side, side);
        set_all(call.b, 0), set_all(call.d, 0);
        for (int j = 0; j < side; j++)
            set_at(call.b, j, j, 1);
        call.alpha = 2, call.beta = -1, call.slices = 1, call.stream = new_stream();
        struct tt_call next = on_device(call);
        next.c = next.d;
        require(!on_gpu() || tt_compile(&next, 0) == TT_OK, "%s", tt_message());
        delay_stream(call.stream);
        for (int j = 0; j < calls; j++) {
            require(tt_gemm(&next) == TT_OK, "%s", tt_message());
            next.d = next.a, next.a = next.c, next.c = next.d;
        }
        download(call.a, call.stream);
        require_all(call.a, calls + 1);
    }
}

/** Shapes for which the library picks other tiles, and splits k. */
static void chosen_plans_give_the_twins_bits(void)
{
    const int problems[][4] = {{TT_F32, 300, 200, 500},
                               {TT_F32, 40, 24, 20000},
                               {TT_F16, 520, 392, 264},
                               {TT_BF16, 64, 64, 8192}};
    for (int i = 0; i < 4 && (!on_gpu() || used_device()->capability == 90); i++) {
        const int *p = problems[i];
        struct tt_call call = ones_call(p[0], p[1], p[2], p[3]), twin = call;
        fill_matrix(matrix_of(call.a, 0), RANDOM_DATA, 1);
        fill_matrix(matrix_of(call.b, 0), RANDOM_DATA, 2);
        twin.d = new_matrix(p[0], p[1], p[2], 0);
        run(call);
        require(tt_gemm(&twin) == TT_OK && tt_diff(&twin, &call.d, NULL) == TT_OK, "%s",
                tt_message());
    }
}

/** Each differs from its neighbours. They are few and whole, so nothing rounds. */
static struct tt_matrix new_scales(int rows, int columns, int first)
{
    struct tt_matrix scales = new_matrix(TT_F32, rows, columns, 0);
    for (int i = 0; i < rows * columns; i++)
        set_at(scales, i / columns, i % columns, first + i % 7);
    return scales;
}

static double scale_at(struct tt_matrix scales, int row, int column)
{
    return matrix_value(matrix_of(scales, 0), at(row, column));
}

static struct tt_call fp8_call(int type, int m, int n, int k, int layout)
{
    struct tt_call call = ones_call(type, m, n, k);
    call.b.layout = TT_COLUMN_MAJOR, call.b.ld = k;
    call.d = new_view((struct tt_matrix){NULL, TT_F32, layout, m, n, 0, 0}, 1, true);
    return call;
}

static bool lacks_fp8(void) { return used_device() && used_device()->capability != 90; }

static void fp8_has_a_scale_for_each_tensor(void)
{
    for (int given = 0; given < 4 && !lacks_fp8(); given++) {
        struct tt_call call = fp8_call(TT_E5M2, 5, 9, 131, given % 2);
        if (given & 1)
            call.scale_a = new_scales(1, 1, 3);
        if (given & 2)
            call.scale_b = new_scales(1, 1, 5);
        call.alpha = 0.5, call.policy = "hopper_e4m3_promoted";
        run(call);
        require_all(call.d, 0.5 * 131 * (given & 1 ? 3 : 1) * (given & 2 ? 5 : 1));
    }
}

/** A column-major D exchanges the operands, and with them the shapes of their blocks. */
static void fp8_has_a_scale_for_each_block(void)
{
    enum { M = 130, N = 132, K = 128 + 16 };
    for (int layout = 0; layout < 2 && !lacks_fp8(); layout++) {
        int rows = layout == TT_ROW_MAJOR ? 1 : 128, columns = 128 / rows; /* that share a scale */
        struct tt_call call = fp8_call(TT_E4M3, M, N, K, layout);
        call.scale_a = new_scales(ceil_div(M, rows), 2, 1);
        call.scale_b = new_scales(2, ceil_div(N, columns), 2);
        call.scaling = TT_PER_BLOCK, call.policy = "hopper_e4m3_blocks";
        run(call);
        for (int i = 0; i < M * N; i++) {
            int row = i / N / rows, column = i % N / columns;
            require_at(call.d, i / N, i % N,
                       128 * scale_at(call.scale_a, row, 0) * scale_at(call.scale_b, 0, column) +
                           16 * scale_at(call.scale_a, row, 1) * scale_at(call.scale_b, 1, column));
        }
        call.policy = "hopper_e4m3_fast";
        require_refusal(run_call(call), TT_UNSUPPORTED,
                        "it takes TT_PER_TENSOR scales, and the call has TT_PER_BLOCK");
    }
}

/** Operands are transposed, in several tiles and members. The data shows a misplaced element. */
static void operands_are_made_k_major(void)
{
    enum { M = 70, N = 9, K = 131, MEMBERS = 2 };
    for (int i = 0; i < 2 && !lacks_fp8(); i++) {
        int type = i ? TT_TF32 : TT_E4M3;
        struct tt_call call = fp8_call(type, M, N, K, TT_ROW_MAJOR);
        call.a = new_view((struct tt_matrix){NULL, type, TT_COLUMN_MAJOR, M, K, M, M * K + 3},
                          MEMBERS, false);
        call.b = new_matrix(type, K, N, 0);
        call.d =
            new_view((struct tt_matrix){NULL, TT_F32, TT_ROW_MAJOR, M, N, N, M * N}, MEMBERS, true);
        call.batch = MEMBERS, call.policy = i ? "hopper_tf32_rr" : "hopper_e4m3_promoted";
        fill_matrix(matrix_of(call.b, 0), RANDOM_DATA, MEMBERS);
        for (int member = 0; member < MEMBERS; member++)
            fill_matrix(matrix_of(call.a, member), RANDOM_DATA, (uint64_t)member);
        struct tt_call twin = call;
        twin.d = new_view(call.d, MEMBERS, true);
        run(call);
        require(tt_gemm(&twin) == TT_OK && tt_diff(&twin, &call.d, NULL) == TT_OK, "%s",
                tt_message());
    }
}

const struct library_case usage_cases[] = {
    {"many_threads", many_threads, false},
    {"two_streams_split_k", two_streams_split_k, false},
    {"a_chain_of_calls_keeps_its_order", a_chain_of_calls_keeps_its_order, false},
    {"blocks_of_one_matrix", blocks_of_one_matrix, false},
    {"result_may_overlap_an_input", result_may_overlap_an_input, false},
    {"batch_may_overwrite_its_inputs", batch_may_overwrite_its_inputs, false},
    {"workspace_may_be_the_callers", workspace_may_be_the_callers, false},
    {"chosen_plans_give_the_twins_bits", chosen_plans_give_the_twins_bits, true},
    {"fp8_has_a_scale_for_each_tensor", fp8_has_a_scale_for_each_tensor, false},
    {"fp8_has_a_scale_for_each_block", fp8_has_a_scale_for_each_block, false},
    {"operands_are_made_k_major", operands_are_made_k_major, false},
    {0},
};
