/**
 * @file
 * The suites of docs/speed.md, which time tt_gemm() beside cuBLAS with a cold L2.
 *
 *     suites run JOBS=FILE [ROUNDS=n] [REST=percent] [L2=KiB]    a CSV row for each line (task.h)
 *     suites compile JOBS=FILE                                   fills the cache, with no GPU
 */
#include "../../../host/device_choice.h"
#include "../../../host/fields.h"
#include "../../../host/gpu.h"
#include "../../../host/words.h"
#include "../../../os/files.h"
#include "../cublas.h"
#include "peer.h"
#include "rows.h"

#include <stdlib.h>

struct settings {
    const char *jobs;
    int rounds, rest_percent, l2_kib;
};

static struct device gpu;
static struct pool pool;
static struct meter meter;
static const char *machine;
static int failures;

static bool parse_settings(struct settings *s, int count, char **words, struct error *error)
{
    enum { JOBS, ROUNDS, REST, L2 };
    static const char *const keys[] = {"JOBS", "ROUNDS", "REST", "L2", NULL};
    bool ok = true;
    for (int i = 0, key; ok && i < count; i++) {
        char *value = words[i], *name = strsep(&value, "=");
        if (!parse_choice("an option", name, keys, &key, error))
            return false;
        switch (value ? key : -1) {
        case JOBS: s->jobs = value; break;
        case ROUNDS: ok = parse_number(name, value, 0, MOST_ROUNDS, &s->rounds, error); break;
        case REST: ok = parse_number(name, value, 0, 10000, &s->rest_percent, error); break;
        case L2: ok = parse_number(name, value, 1, 1 << 20, &s->l2_kib, error); break;
        default: return fail(error, "%s has no value: write %s=...", name, name);
        }
    }
    return ok;
}

static bool read_tasks(struct tasks *tasks, const char *path, struct error *error)
{
    struct error why;
    char *text = read_text(path, error);
    bool ok = text && (parse_tasks(tasks, text, &why) || fail(error, "%s, %s", path, why.message));
    free(text);
    return ok && (tasks->count > 0 || fail(error, "%s holds no job", path));
}

static bool start(struct settings s, struct tasks tasks, struct error *error)
{
    enum { L2_BYTES = 38 }; /* a CUdevice_attribute */
    if (!open_usable_gpu(&gpu, error))
        return fail_more(error, ", and these suites need a GPU. docs/speed.md shows an H100's.");
    int (*attribute)(int *, int, int) = gpu_function("cuDeviceGetAttribute");
    int l2_bytes = 1024 * s.l2_kib;
    if (!l2_bytes && !gpu_succeeded(attribute(&l2_bytes, L2_BYTES, 0), "to give L2's size", error))
        return false;
    compile_tasks(tasks, gpu.capability);
    keep_scratch_memory();
    meter = (struct meter){.watch = {.pool = &pool, .rest = s.rest_percent / 100.0},
                           .rounds = s.rounds};
    if (!peer_open(&gpu, error) || !pool_open(&pool, &gpu, l2_bytes, tasks, error))
        return false;
    machine = formatted("%s, cuBLAS %d.%d", gpu.model, cublas_version() / 10000,
                        cublas_version() / 100 % 100);
    return stopwatch_start(&meter.watch, error);
}

/** A task that fails has its row like any other, unless its kernel faults: that ends the context.
 */
static bool run_tasks(FILE *to, struct tasks tasks, struct error *error)
{
    write_header(to);
    for (int i = 0; i < tasks.count; i++) {
        struct measurement m;
        measure_task(&meter, &tasks.items[i], &m);
        write_row(to, &tasks.items[i], &m, machine);
        failures += m.verdict != RIGHT;
        if (m.verdict == FAILED && !gpu.finish(&gpu, error))
            return fail_more(error, ", in job %d of %d. The rest were not run.", i + 1,
                             tasks.count);
    }
    return true;
}

static bool compile(struct tasks tasks, struct error *error)
{
    char *image = compile_pool_kernels(HOPPER_CAPABILITY, error);
    bool ok = image;
    free(image);
    compile_tasks(tasks, HOPPER_CAPABILITY);
    for (int i = 0; ok && i < tasks.count; i++)
        ok = !tasks.items[i].refusal || fail(error, "job %d: %s", i + 1, tasks.items[i].refusal);
    return ok;
}

int main(int count, char **words)
{
    enum { RUN, COMPILE };
    static const char *const commands[] = {"run", "compile", NULL};
    struct settings s = {.rounds = 5, .rest_percent = 100};
    struct tasks tasks = {0};
    struct error error;
    int command;
    bool ok =
        parse_choice("the first word", count > 1 ? words[1] : "", commands, &command, &error) &&
        parse_settings(&s, count - 2, words + 2, &error) &&
        (s.jobs || fail(&error, "name a file of jobs, with JOBS=FILE")) &&
        read_tasks(&tasks, s.jobs, &error) &&
        (command == COMPILE ? compile(tasks, &error)
                            : start(s, tasks, &error) && run_tasks(stdout, tasks, &error));
    if (!ok)
        fprintf(stderr, "suites: %s\n", error.message);
    else if (failures > 0)
        fprintf(stderr, "suites: %d jobs were wrong or failed: see their rows.\n", failures);
    return !ok || failures > 0;
}
