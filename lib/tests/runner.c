/**
 * @file
 * The library's cases without Criterion: on a GPU, or on the twin for a build with sanitizers.
 * Each runs in a process of its own, all at once, so that their kernels compile side by side.
 */
#include "cases.h"

#include "../../host/gpu.h"
#include "../../host/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RANDOM_GROUPS = 14, SEEDS_IN_GROUP = 3 };

static bool wants_gpu;
static const char *running;
static char **names; /**< of the cases to run, ending in a null; if there are none, all run */
static int group, passed, failed;

void test_failed(const char *why)
{
    fprintf(stderr, "%s failed: %s\n", running, why);
    _exit(1);
}

static void random_calls(void)
{
    check_random_calls(group * SEEDS_IN_GROUP, SEEDS_IN_GROUP, wants_gpu ? 12 : 2);
}

/** 65535 slices of 8 MB of sums. The failure must not spoil the next call. */
static void memory_runs_out(void)
{
    struct tt_call call = ones_call(TT_F32, 1024, 2048, 8);
    call.policy = "simt_f32_plain", call.slices = 65535;
    require_refusal(run_call(call), TT_OUT_OF_MEMORY, "needs a workspace of");
    require_untouched(call.d);
    call.slices = 2;
    run(call);
    require_all(call.d, 8);
}

/** Some systems let a GPU read any host memory. On the others, the call must be refused. */
static void host_pointer(void)
{
    struct tt_call call = ones_call(TT_F32, 4, 4, 4), moved = on_device(call);
    moved.b = call.b;
    enum tt_status status = tt_gemm(&moved);
    if (status != TT_OK) {
        require_refusal(status, TT_INVALID_ARGUMENT, "b.data is");
        run(call);
    }
    download(call.d, NULL);
    require_all(call.d, 4);
}

/** The copy waits only for the caller's stream, and would overtake a long product on any other. */
static void callers_stream(void)
{
    struct tt_call call = ones_call(TT_F32, 32, 32, 1 << 18);
    call.policy = "simt_f32_plain", call.stream = new_stream();
    run(call);
    require_all(call.d, 1 << 18);
}

/** What cudaDeviceReset() does unloads every kernel. */
static void after_a_reset(void)
{
    int (*reset)(int) = gpu_function("cuDevicePrimaryCtxReset_v2");
    int (*retain)(void **, int) = gpu_function("cuDevicePrimaryCtxRetain");
    int (*make_current)(void *) = gpu_function("cuCtxSetCurrent");
    for (int round = 0; round < 2; round++) {
        void *context;
        struct tt_call call = ones_call(TT_F32, 4, 4, 4);
        require(tt_compile(&call, 0) == TT_OK, "%s", tt_message());
        run(call);
        require_all(call.d, 4);
        free_views();
        require(reset(0) == 0 && retain(&context, 0) == 0 && make_current(context) == 0, "reset");
    }
}

static void start(const char *name, void (*test)(void))
{
    if (*names && !is_one_of(name, (const char *const *)names))
        return;
    pid_t child = fork();
    failed += child < 0;
    if (child != 0)
        return;
    static struct device gpu;
    struct error error;
    running = name;
    alarm(600); /* a kernel that hangs is a failure too */
    require(!wants_gpu || gpu_open(&gpu, &error), "%s", error.message);
    use_device(wants_gpu ? &gpu : NULL);
    test();
    free_views();
    exit(0);
}

static void wait_for_all(void)
{
    for (int status; wait(&status) > 0; *(status == 0 ? &passed : &failed) += 1)
        if (WIFSIGNALED(status))
            fprintf(stderr, "a case ended with: %s\n", strsignal(WTERMSIG(status)));
}

int main(int argc, char **argv)
{
    wants_gpu = argc >= 2 && strcmp(argv[1], "gpu") == 0;
    if (!wants_gpu && (argc < 2 || strcmp(argv[1], "twin") != 0)) {
        fprintf(stderr, "Usage: %s gpu|twin [CASE...]\n", argv[0]);
        return 2;
    }
    names = argv + 2;
    cache_in_build_folder();
    for (group = 0; group < RANDOM_GROUPS; group++)
        start("random_calls", random_calls);
    for (const struct library_case *c = known_cases; c->name; c++)
        start(c->name, c->run);
    for (const struct library_case *c = usage_cases; c->name; c++)
        start(c->name, c->run);
    if (wants_gpu) {
        for (const struct library_case *c = gpu_cases; c->name; c++)
            start(c->name, c->run);
        start("host_pointer", host_pointer);
        start("callers_stream", callers_stream);
        start("after_a_reset", after_a_reset);
        wait_for_all();
        /* Alone, as it may take all there is for a while. */
        start("out_of_memory", memory_runs_out);
    }
    wait_for_all();
    printf("library, %s: %d passed, %d failed\n", argv[1], passed, failed);
    return failed > 0 || passed == 0;
}
