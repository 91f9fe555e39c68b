/**
 * @file
 * What a call asks of the driver: memory, for streams and for graphs, and where pointers lie. A
 * mock keeps the accounts. gpu_cases.c has the same situations on a GPU, with results.
 */
#include "../../common/gpu_model.h"
#include "../../tests/mock/streams.h"
#include "../../tests/run/command.h"
#include "../stream_scratch.h"
#include "rig.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <stdlib.h>

/** Two launches, whose second argument is the workspace. */
static struct tt_call call;

static void set_up(void)
{
    expect_status(shell("cd \"$SCRATCH\" && cat >nvcc <<'END' && chmod +x nvcc\n#!/bin/sh\n"
                        "case $* in --version | *trial.cu*) echo 'release 13.0'; exit; esac\n"
                        "for output; do :; done; echo code >\"$output\"\nEND"),
                  0);
    setenv("NVCC", text_of("%s/nvcc", getenv("SCRATCH")), 1);
    setenv("TILETWIN_CACHE", text_of("%s/cache", getenv("SCRATCH")), 1);
    call = tt_default_call();
    call.a = call.b = call.d = (struct tt_matrix){.rows = 256, .columns = 256};
    call.a.data = mock_address(0), call.b.data = mock_address(0), call.d.data = mock_address(0);
    call.device = TT_GPU, call.policy = "simt_f32", call.slices = 2;
}

TestSuite(scratch, .init = set_up, .fini = remove_scratch);

/** Makes the call on a stream, and returns its workspace. */
static char *workspace_on(struct mock_stream *stream)
{
    struct tt_call mine = call;
    mine.stream = stream;
    require(tt_gemm(&mine) == TT_OK, "%s", tt_message());
    return mock
        .launches[(__atomic_load_n(&mock.launch_count, __ATOMIC_SEQ_CST) - 1) % MOCK_LAUNCHES]
        .memory;
}

static int allocated(void) { return mock.allocations - mock.frees; }

Test(scratch, a_repeated_call_only_launches)
{
    char *first = workspace_on(NULL);
    int attributes_set = mock.attributes_set;
    cr_expect_eq(workspace_on(NULL), first);
    cr_expect(mock.allocations == 1 && mock.clears == 1 && mock.launch_count == 4);
    cr_expect(mock.attributes_set == attributes_set && mock.events_recorded == 0);
}

Test(scratch, all_inputs_are_packed_by_one_launch)
{
    call.a.rows = call.a.columns = 255;
    call.b = call.c = call.a, call.c.data = call.d.data;
    call.d = call.c, call.beta = 1;
    call.policy = "simt_f32,vector_out=2", call.slices = 1;
    workspace_on(NULL);
    cr_expect_eq(mock.launch_count, 3, "pack, multiply and unpack");
    cr_expect_eq(mock.launches[0].blocks, 3 * 32, "a warp for each row of A, B and C");
}

Test(scratch, an_sm_has_room_for_just_its_part_of_a_small_grid)
{
    const struct sm_model sm = h100_model.sm;
    for (call.slices = 2; call.slices <= 8 * 33; call.slices++) { /* 4 blocks each */
        workspace_on(NULL);
        struct mock_launch gemm = mock.launches[mock.launch_count - 2];
        int64_t each = round_up(gemm.shared_bytes + sm.reserved_shared_bytes, sm.shared_grain);
        cr_assert_eq(sm.shared_bytes / each, ceil_div(gemm.blocks, 132), "%d blocks", gemm.blocks);
    }
}

Test(scratch, memory_grows_and_a_very_large_workspace_is_not_kept)
{
    for (call.slices = 2; call.slices < 500; call.slices++) /* 256 KiB each */
        workspace_on(NULL);
    cr_expect_eq(mock.allocations, 7, "from 2 MiB to 128");
    char *kept = workspace_on(NULL);
    call.slices = 1000;
    cr_expect_neq(workspace_on(NULL), kept);
    cr_expect_eq(allocated(), 1);
    call.slices = 2;
    cr_expect_eq(workspace_on(NULL), kept);
}

/* Each would be refused for want of room, if it were given the size that was kept for another. */
Test(scratch, a_call_that_is_nearly_the_same_gets_its_own_size)
{
    call.slices = 1, call.batch = 2, call.d.batch_stride = 1 << 20, call.alpha = 0;
    call.a.data = (char *)call.a.data + 4;
    call.c = call.d, call.c.data = mock_address(0) + 4;
    for (int change = 0; change < 8; change++) { /* each adds a copy */
        switch (change) {
        case 1: call.alpha = 1; break;
        case 2: call.beta = 1; break;
        case 3: call.b.ld = 257; break;
        case 4: call.b.batch_stride = 1 << 20; break;
        case 5: call.d.batch_stride++; break;
        case 6: call.batch = 3; break;
        case 7: call.slices = 2; break;
        default: break;
        }
        workspace_on(NULL), workspace_on(NULL);
    }
}

Test(scratch, a_stride_that_no_tensor_map_holds_is_repacked)
{
    call.a.type = call.b.type = call.d.type = TT_F16;
    call.policy = "hopper_f16_small", call.slices = 1, call.batch = 2;
    call.a.data = mock_address(MOCK_MANAGED_ON_GPU_1); /* so far from D that they never meet */
    call.b.data = mock_address(MOCK_PINNED_FOR_GPU_1);
    call.d.batch_stride = 1 << 16, call.a.rows = call.d.rows = 1;
    int64_t *strides[] = {&call.a.ld,           &call.b.ld,           &call.d.ld,
                          &call.a.batch_stride, &call.b.batch_stride, &call.d.batch_stride};
    for (int i = 0; i < 6; i++) {
        int64_t usual = *strides[i];
        for (int beyond = 0; beyond < 2; beyond++) {
            *strides[i] = (INT64_C(1) << 39) - (beyond ? 0 : 8);
            mock.launch_count = 0;
            workspace_on(NULL);
            cr_expect_eq(mock.launch_count, 1 + beyond, "stride %d", i);
        }
        *strides[i] = usual;
    }
}

Test(scratch, running_out_of_memory_launches_nothing_and_spoils_nothing)
{
    workspace_on(NULL);
    mock.room = 25 << 20, call.slices = 100;
    require_refusal(tt_gemm(&call), TT_OUT_OF_MEMORY, "needs a workspace of 26214400 bytes");
    cr_expect_eq(mock.launch_count, 2);
    mock.room = 26 << 20; /* enough, but for rounding up */
    workspace_on(NULL);
    cr_expect_eq(allocated(), 1);
}

/* One handle serves them all, as when streams are destroyed and made again. */
Test(scratch, busy_streams_never_share_and_what_is_kept_is_bounded)
{
    enum { STREAMS = 100 };
    char *used[STREAMS];
    struct mock_stream stream = {0};
    mock.busy = true;
    for (int i = 0; i < STREAMS; i++) {
        stream.id++;
        used[i] = workspace_on(&stream);
        for (int j = 0; j < i; j++)
            cr_assert_neq(used[i], used[j]);
    }
    cr_expect_eq(allocated(), KEPT_STREAMS);

    int allocations = mock.allocations;
    mock.busy = false;
    for (int i = 0; i < STREAMS; i++) {
        stream.id++;
        char *memory = workspace_on(&stream);
        for (int j = 0; j < LASTING_STREAMS; j++)
            cr_assert_neq(memory, used[j], "no event says that this stream is idle");
    }
    cr_expect_eq(mock.allocations, allocations, "an idle stream's memory is taken over");
}

enum { THREADS = 4, CALLS = 200 };

/** Its launches are told apart by their workspace, which follows a buffer of its own size. */
static void *call_often(void *rows)
{
    struct tt_call mine = call;
    mine.a.rows = mine.d.rows = (intptr_t)rows;
    mine.d.data = mine.a.data;
    for (int i = 0; i < CALLS; i++)
        require(tt_gemm(&mine) == TT_OK, "%s", tt_message());
    return NULL;
}

Test(scratch, threads_that_share_a_stream_keep_each_calls_launches_together)
{
    pthread_t threads[THREADS];
    for (intptr_t t = 0; t < THREADS; t++)
        cr_assert_eq(pthread_create(&threads[t], NULL, call_often, (void *)(t + 1)), 0);
    for (int t = 0; t < THREADS; t++)
        pthread_join(threads[t], NULL);
    cr_assert_eq(mock.launch_count, THREADS * CALLS * 3, "slices, their sum, and a copy to D");
    for (const struct mock_launch *l = mock.launches; l < mock.launches + mock.launch_count; l += 3)
        cr_assert(l[0].memory == l[1].memory && l[2].memory == call.a.data);
}

Test(scratch, a_new_context_gets_new_memory)
{
    char *old = workspace_on(NULL);
    mock.context++;
    cr_expect_neq(workspace_on(NULL), old);
    cr_expect_eq(mock.frees, 0, "the old context may have ended, and freed it");
}

Test(scratch, a_graph_has_memory_of_its_own_until_it_is_destroyed)
{
    struct mock_graph graphs[] = {{.id = 1}, {.id = 2}};
    struct mock_stream stream = {1, &graphs[0], NULL};
    mock.capturing = true; /* so the kernels are loaded during the capture */
    char *first = workspace_on(&stream), *eager = workspace_on(NULL);
    stream = (struct mock_stream){1, &graphs[1], NULL};
    char *second = workspace_on(&stream);
    cr_expect(first != second && first != eager && second != eager);
    cr_expect(graphs[0].other_nodes == 0 && graphs[1].other_nodes == 0 && mock.clears == 3);

    stream.capture = NULL;
    char *afterwards = workspace_on(&stream);
    cr_expect(afterwards != first && afterwards != second && allocated() == 4);
    mock_destroy_graph(&graphs[0]);
    workspace_on(NULL);
    cr_expect_eq(allocated(), 3);
}

Test(scratch, captured_calls_share_memory_only_if_one_follows_the_other)
{
    struct mock_graph graph = {.id = 1};
    struct mock_stream stream = {1, &graph, NULL};
    char *first = workspace_on(&stream);
    call.slices = 1; /* a node between them, which needs none */
    workspace_on(&stream);
    call.slices = 2;
    struct mock_stream fork = stream;
    cr_expect_eq(workspace_on(&stream), first);
    stream = fork; /* the same handle, on another branch */
    cr_expect_neq(workspace_on(&stream), first);
    call.slices = 1000;
    workspace_on(&stream);
    cr_expect(allocated() == 3 && graph.other_nodes == 0, "none is freed under an earlier node");
}

Test(scratch, a_pointer_on_another_gpu_is_refused_by_name)
{
    call.c = call.d, call.beta = 1;
    call.bias = (struct tt_matrix){mock_address(0), .rows = 1, .columns = 256};
    call.workspace = mock_address(0), call.workspace_bytes = 1 << 20;
    void **pointers[] = {&call.a.data, &call.b.data,    &call.c.data,
                         &call.d.data, &call.bias.data, &call.workspace};
    const char *names[] = {"a.data", "b.data", "c.data", "d.data", "bias.data", "workspace"};
    for (int i = 0; i < 6; i++) {
        int launches = mock.launch_count;
        *pointers[i] = mock_address(1);
        require_refusal(tt_gemm(&call), TT_INVALID_ARGUMENT,
                        text_of("%s is %p, on GPU 1, and must be on this thread's current GPU, "
                                "which is 0",
                                names[i], *pointers[i]));
        *pointers[i] = mock_address(MOCK_PAGEABLE);
        require_refusal(tt_gemm(&call), TT_INVALID_ARGUMENT, "device, managed or pinned memory");
        cr_expect_eq(mock.launch_count, launches);
        *pointers[i] = mock_address(i % 2 ? MOCK_MANAGED_ON_GPU_1 : MOCK_PINNED_FOR_GPU_1);
        workspace_on(NULL);
    }
    call.a.data = mock_address(1);
    mock.context++, mock.gpu = 1;
    workspace_on(NULL);
}

Test(scratch, a_scale_on_another_gpu_is_refused_too)
{
    call.a.type = call.b.type = TT_E4M3, call.b.layout = TT_COLUMN_MAJOR;
    call.policy = "hopper_e4m3_promoted", call.slices = 1;
    call.scale_b = (struct tt_matrix){mock_address(1), .rows = 1, .columns = 1};
    require_refusal(tt_gemm(&call), TT_INVALID_ARGUMENT,
                    text_of("scale_b.data is %p, on GPU 1", call.scale_b.data));
}
