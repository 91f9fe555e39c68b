/**
 * @file
 * What takes a real GPU: streams that come and go or are shared, CUDA graphs, and pinned memory.
 *
 * An adder's call adds its product to D, and calls that run side by side have different products.
 * So one that meets another's partial sums, even once, leaves a wrong total.
 */
#include "cases.h"

#include "../../common/host_matrix.h"
#include "../../host/gpu.h"
#include "../../host/random.h"

#include <pthread.h>

/** Calls one of the driver's functions, whose parameters have these types. It must succeed. */
#define DRIVER(name, types, ...) succeeded(#name, ((int(*) types)gpu_function(#name))(__VA_ARGS__))

static void succeeded(const char *name, int status)
{
    require(status == 0, "%s gave CUDA error %d", name, status);
}

enum { K = 1024, CAPTURE_MODES = 3, KERNEL_NODE = 0 };

/** Each way to split K, and whatever the library picks. */
static const struct {
    const char *policy;
    int split, slices;
} splits[] = {{"mma_f16", TT_PARALLEL, 4},
              {"mma_f16", TT_SERIAL, 4},
              {"mma_f16", TT_STREAM_K, 13},
              {NULL, 0, 0}};

enum { SPLITS = sizeof splits / sizeof *splits };

/** D += A * B, where A is all `value`. */
struct adder {
    struct tt_call host, call;
    int value;
};

static struct adder new_adder(int split, int value, void *stream)
{
    struct tt_call call = ones_call(TT_F16, 128, 256, K);
    set_all(call.a, value);
    call.c = call.d = new_matrix(TT_F32, 128, 256, 0);
    call.beta = 1, call.stream = stream, call.policy = splits[split].policy;
    call.split = splits[split].split, call.slices = splits[split].slices;
    return (struct adder){call, on_device(call), value};
}

static void add(const struct adder *a, int times)
{
    for (int i = 0; i < times; i++)
        require(tt_gemm(&a->call) == TT_OK, "%s", tt_message());
}

static void require_added(const struct adder *a, int times)
{
    DRIVER(cuCtxSynchronize, (void), );
    download(a->host.d, NULL);
    require_all(a->host.d, (double)times * a->value * K);
}

static void *add_on_a_thread(void *adder)
{
    struct device gpu;
    struct error error;
    require(gpu_open(&gpu, &error), "%s", error.message);
    add(adder, 200);
    /* The driver can deadlock in threads that end at once, with work in their own streams. */
    DRIVER(cuStreamSynchronize, (void *), ((struct adder *)adder)->call.stream);
    return NULL;
}

static void add_on_threads(void *stream)
{
    for (int split = 0; split < SPLITS; split++) {
        pthread_t threads[4];
        struct adder adders[4];
        for (int t = 0; t < 4; t++)
            adders[t] = new_adder(split, t + 1, stream);
        for (int t = 0; t < 4; t++)
            require(pthread_create(&threads[t], NULL, add_on_a_thread, &adders[t]) == 0, "thread");
        for (int t = 0; t < 4; t++)
            pthread_join(threads[t], NULL);
        for (int t = 0; t < 4; t++)
            require_added(&adders[t], 200);
        free_views();
    }
}

static void threads_share_a_stream(void) { add_on_threads(new_stream()); }

/** CU_STREAM_PER_THREAD is one handle for many streams. */
static void per_thread_streams(void) { add_on_threads((void *)2); }

/** Each is destroyed while its calls still wait, and the next may get its handle. */
static void streams_come_and_go(void)
{
    for (int split = 0; split < SPLITS; split++) {
        struct adder adders[5];
        for (int i = 0; i < 5; i++)
            adders[i] = new_adder(split, i + 1, NULL);
        for (int round = 0; round < 10; round++) {
            for (int i = 0; i < 5; i++) {
                adders[i].call.stream = new_stream();
                add(&adders[i], 20);
                DRIVER(cuStreamDestroy_v2, (void *), adders[i].call.stream);
            }
            DRIVER(cuCtxSynchronize, (void), );
        }
        for (int i = 0; i < 5; i++)
            require_added(&adders[i], 200);
        free_views();
    }
}

static void begin_capture(void *stream, int mode)
{
    DRIVER(cuStreamBeginCapture_v2, (void *, int), stream, mode);
}

/** Returns what can be launched, and destroys the graph that it was made from. */
static void *end_capture(void *stream, bool kernels_alone)
{
    void *graph, *executable, *nodes[64];
    size_t count = 64;
    DRIVER(cuStreamEndCapture, (void *, void **), stream, &graph);
    DRIVER(cuGraphGetNodes, (void *, void **, size_t *), graph, nodes, &count);
    for (size_t i = 0; kernels_alone && i < count; i++) {
        int type;
        DRIVER(cuGraphNodeGetType, (void *, int *), nodes[i], &type);
        require(type == KERNEL_NODE, "the graph has a node of type %d", type);
    }
    DRIVER(cuGraphInstantiateWithFlags, (void **, void *, uint64_t), &executable, graph, 0);
    DRIVER(cuGraphDestroy, (void *), graph);
    return executable;
}

static void replay(void *executable, void *stream)
{
    DRIVER(cuGraphLaunch, (void *, void *), executable, stream);
}

/** One stream captures them all, and then makes calls of its own. Kernels load in a capture. */
static void graphs_run_beside_each_other(void)
{
    void *stream = new_stream();
    for (int split = 0; split < SPLITS; split++) {
        struct adder captured[CAPTURE_MODES], eager = new_adder(split, 4, stream);
        void *graphs[CAPTURE_MODES], *streams[CAPTURE_MODES];
        for (int mode = 0; mode < CAPTURE_MODES; mode++) {
            captured[mode] = new_adder(split, mode + 1, stream), streams[mode] = new_stream();
            begin_capture(stream, mode);
            add(&captured[mode], 3);
            graphs[mode] = end_capture(stream, splits[split].split != TT_SERIAL);
            require_added(&captured[mode], 0);
        }
        for (int i = 0; i < 100; i++) {
            for (int mode = 0; mode < CAPTURE_MODES; mode++)
                replay(graphs[mode], streams[mode]);
            add(&eager, 1);
        }
        for (int mode = 0; mode < CAPTURE_MODES; mode++) {
            DRIVER(cuGraphExecDestroy, (void *), graphs[mode]);
            require_added(&captured[mode], 300);
        }
        require_added(&eager, 100);
        free_views();
    }
}

static void make_wait(void *waiter, void *other)
{
    void *event;
    DRIVER(cuEventCreate, (void **, unsigned), &event, 0);
    DRIVER(cuEventRecord, (void *, void *), event, other);
    DRIVER(cuStreamWaitEvent, (void *, void *, unsigned), waiter, event, 0);
    DRIVER(cuEventDestroy_v2, (void *), event);
}

/** A third stream makes its first call in the meantime, outside the capture. */
static void a_graph_forks_and_joins(void)
{
    for (int split = 0; split < SPLITS; split++) {
        void *main = new_stream(), *side = new_stream();
        struct adder left = new_adder(split, 1, main), right = new_adder(split, 2, side);
        struct adder outside = new_adder(split, 3, new_stream());
        begin_capture(main, 0);
        add(&left, 1);
        make_wait(side, main);
        add(&left, 4), add(&right, 4), add(&outside, 1);
        make_wait(main, side);
        add(&left, 1);
        void *graph = end_capture(main, false);
        for (int i = 0; i < 100; i++)
            replay(graph, main);
        require_added(&left, 600), require_added(&right, 400), require_added(&outside, 1);
        DRIVER(cuGraphExecDestroy, (void *), graph);
        free_views();
    }
}

/** One call for each thing that a launch can involve. An odd N has B and D repacked. */
static const struct captured_call {
    const char *policy;
    int split, slices, n, batch;
} captured_calls[] = {
    {"mma_f16", TT_PARALLEL, 4, 255, 2},
    {"mma_f16", TT_SERIAL, 4, 256, 2},
    {"mma_f16", TT_STREAM_K, 13, 255, 2},
    {"hopper_f16_small", TT_PARALLEL, 1, 256, 3},
    {"hopper_f16_small", TT_PARALLEL, 1, 255, 3},
    {"hopper_f16_small", TT_PARALLEL, 4, 256, 1},
    {"hopper_f16_small", TT_STREAM_K, 13, 255, 2},
    {"hopper_f16_small,swap=1,cluster=2", TT_STREAM_K, 7, 256, 1},
};

static struct tt_matrix new_batch(int type, int rows, int columns, int batch)
{
    return new_view((struct tt_matrix){.type = type,
                                       .rows = rows,
                                       .columns = columns,
                                       .batch_stride = (int64_t)rows * columns},
                    batch, false);
}

/** The inputs change between replays, so one that used an earlier one's sums would differ. */
static void require_replays_to_match(struct captured_call c)
{
    struct tt_call call = tt_default_call();
    call.a = new_batch(TT_F16, 128, K, c.batch), call.b = new_batch(TT_F16, K, c.n, c.batch);
    call.d = new_batch(TT_F32, 128, c.n, c.batch);
    call.policy = c.policy, call.split = c.split, call.slices = c.slices;
    call.batch = c.batch, call.stream = new_stream();
    struct tt_call captured = call;
    struct tt_matrix replayed = captured.d = new_batch(TT_F32, 128, c.n, c.batch);
    captured = on_device(captured);
    begin_capture(call.stream, 0);
    require(tt_gemm(&captured) == TT_OK, "%s", tt_message());
    void *graph = end_capture(call.stream, c.split != TT_SERIAL);
    for (uint64_t seed = 0; seed < 3; seed++) {
        for (int member = 0; member < c.batch; member++) {
            fill_matrix(matrix_of(call.a, member), RANDOM_DATA, mix(seed) + (uint64_t)member);
            fill_matrix(matrix_of(call.b, member), RANDOM_DATA, mix(~seed) + (uint64_t)member);
        }
        run(call);
        replay(graph, call.stream);
        download(replayed, call.stream);
        require(tt_diff(&call, &replayed, NULL) == TT_OK, "a replay: %s", tt_message());
    }
    if (used_device()->capability == 90)
        require(tt_gemm(&call) == TT_OK && tt_diff(&call, &replayed, NULL) == TT_OK, "the twin: %s",
                tt_message());
    DRIVER(cuGraphExecDestroy, (void *), graph);
    free_views();
}

static void replays_give_a_plain_calls_bits(void)
{
    for (size_t i = 0; i < sizeof captured_calls / sizeof *captured_calls; i++)
        if (used_device()->capability == 90 || !strstr(captured_calls[i].policy, "hopper"))
            require_replays_to_match(captured_calls[i]);
}

/** Two 16 x 16 matrices, of `value` and of twice that, in pinned memory 2^40 bytes apart. */
static struct tt_matrix far_apart(int value)
{
    struct tt_matrix both = {.type = TT_F16, .rows = 2, .columns = 256, .ld = INT64_C(1) << 39};
    both = new_view(both, 1, false);
    struct tt_matrix batch = {both.data, TT_F16, TT_ROW_MAJOR, 16, 16, 16, both.ld};
    for (int member = 0; member < 2; member++) {
        for (int i = 0; i < both.columns; i++)
            set_at(both, member, i, value << member);
        DRIVER(cuMemHostRegister_v2, (void *, size_t, unsigned), matrix_of(batch, member).data,
               (size_t)both.columns * 2, 0);
    }
    return batch;
}

/** That is further than a tensor map reaches. */
static void members_may_lie_a_terabyte_apart(void)
{
    struct tt_call call = tt_default_call();
    call.a = far_apart(1), call.b = far_apart(3), call.d = far_apart(0);
    call.batch = 2, call.device = TT_GPU;
    call.policy = used_device()->capability == 90 ? "hopper_f16_small" : "mma_f16";
    require(tt_gemm(&call) == TT_OK, "%s", tt_message());
    DRIVER(cuCtxSynchronize, (void), );
    require_all(call.d, 16 * 3);
    call.d.data = matrix_of(call.d, 1).data;
    require_all(call.d, 16 * 2 * 6);
}

/** Their workspaces add up to more than the GPU has. */
static void destroyed_graphs_give_their_memory_back(void)
{
    size_t total, each = (size_t)8192 * 128 * 256 * sizeof(float);
    struct adder a = new_adder(0, 1, new_stream());
    a.call.slices = 8192;
    DRIVER(cuDeviceTotalMem_v2, (size_t *, int), &total, 0);
    for (size_t used = 0; used <= total; used += each) {
        begin_capture(a.call.stream, 0);
        add(&a, 1);
        DRIVER(cuGraphExecDestroy, (void *), end_capture(a.call.stream, true));
    }
}

const struct library_case gpu_cases[] = {
    {"threads_share_a_stream", threads_share_a_stream, true},
    {"per_thread_streams", per_thread_streams, true},
    {"streams_come_and_go", streams_come_and_go, true},
    {"graphs_run_beside_each_other", graphs_run_beside_each_other, true},
    {"a_graph_forks_and_joins", a_graph_forks_and_joins, true},
    {"replays_give_a_plain_calls_bits", replays_give_a_plain_calls_bits, true},
    {"members_may_lie_a_terabyte_apart", members_may_lie_a_terabyte_apart, true},
    {"destroyed_graphs_give_their_memory_back", destroyed_graphs_give_their_memory_back, true},
    {0},
};
