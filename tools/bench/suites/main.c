/**
 * @file
 * `make bench-suites`, which times tt_gemm() beside cuBLAS with a cold L2. The first word is
 *
 *     run      to time the suites, into the CSV file and the plot of each, in FOLDER
 *     compile  to put their kernels in the library's cache, for an H100, with no GPU
 *     plot     to draw the plots in FOLDER again, from the CSV files there
 *
 * and the rest are options. PART=name takes one suite. JOBS=file takes that file's lines (task.h)
 * in their place, and writes the rows to standard output. ROUNDS is as in measure.h; REST is the
 * percentage of each burst's time for which the GPU then idles; L2 overrides its size, in KiB.
 */
#include "../../../host/device_choice.h"
#include "../../../host/fields.h"
#include "../../../host/gpu.h"
#include "../../../host/toolkit.h"
#include "../../../host/words.h"
#include "../../../os/process.h"
#include "../cublas.h"
#include "curves.h"
#include "peer.h"
#include "rows.h"

#include <stdlib.h>

struct settings {
    const char *jobs, *part, *folder;
    int rounds, rest_percent, l2_kib;
};

static struct device gpu;
static struct pool pool;
static struct meter meter;
static const char *machine;
static int failures;

static bool parse_settings(struct settings *s, int count, char **words, struct error *error)
{
    enum { JOBS, PART, FOLDER, ROUNDS, REST, L2 };
    static const char *const keys[] = {"JOBS", "PART", "FOLDER", "ROUNDS", "REST", "L2", NULL};
    bool ok = true;
    for (int i = 0, key; ok && i < count; i++) {
        char *value = words[i], *name = strsep(&value, "=");
        if (!parse_choice("an option", name, keys, &key, error))
            return false;
        switch (value ? key : -1) {
        case JOBS: s->jobs = value; break;
        case PART: s->part = value; break;
        case FOLDER: s->folder = value; break;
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

static bool is_chosen(struct settings s, const struct part *part)
{
    return !s.part || strcmp(s.part, "suites") == 0 || strcmp(s.part, part->name) == 0;
}

/** All that the options ask for, in one list. */
static bool choose_tasks(struct tasks *tasks, struct settings s, struct error *error)
{
    const char *names = "";
    if (s.jobs)
        return s.part ? fail(error, "give PART or JOBS, and not both")
                      : read_tasks(tasks, s.jobs, error);
    for (const struct part *part = suite_parts; part->name; part++) {
        names = formatted("%s %s", names, part->name);
        if (is_chosen(s, part) && !add_part_tasks(tasks, part, error))
            return false;
    }
    return tasks->count > 0 || fail(error, "there is no suite '%s'. There are:%s", s.part, names);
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
    fprintf(stderr, "Compiling the kernels of %d jobs, then timing each on the %s.\n", tasks.count,
            gpu.model);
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

static const char *path_of(struct settings s, const struct part *part, const char *suffix)
{
    return formatted("%s/%s.%s", s.folder, part->name, suffix);
}

/** Draws a suite's plot from its CSV file, and prints a line for each panel. */
static bool report(struct settings s, const struct part *part, struct error *error)
{
    const char *path = path_of(s, part, "svg");
    struct results all = read_results(path_of(s, part, "csv"));
    FILE *file = create_file(path, "w", error);
    if (!file)
        return false;
    draw_results(file, part, all);
    print_results(part->title, all, !part->axis);
    printf("Wrote %s, from the CSV file beside it\n", path);
    return close_file(file, path, error);
}

static bool run_part(struct settings s, const struct part *part, struct error *error)
{
    const char *path = path_of(s, part, "csv");
    struct tasks tasks = {0};
    make_parents(path);
    FILE *file = add_part_tasks(&tasks, part, error) ? create_file(path, "w", error) : NULL;
    if (!file)
        return false;
    bool ok = run_tasks(file, tasks, error);
    return close_file(file, path, error) && ok && report(s, part, error);
}

static bool for_each_part(bool (*act)(struct settings, const struct part *, struct error *),
                          struct settings s, struct error *error)
{
    for (const struct part *part = suite_parts; part->name; part++)
        if (is_chosen(s, part) && !act(s, part, error))
            return false;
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

static bool obey(const char *word, struct settings s, struct error *error)
{
    enum { RUN, COMPILE, PLOT };
    struct tasks tasks = {0};
    int command;
    if (!parse_choice("the first word", word, LIST("run", "compile", "plot"), &command, error) ||
        !choose_tasks(&tasks, s, error))
        return false;
    if (command == COMPILE)
        return compile(tasks, error);
    if (command == PLOT)
        return s.jobs ? fail(error, "only the suites have plots, so JOBS has no use here")
                      : for_each_part(report, s, error);
    return start(s, tasks, error) &&
           (s.jobs ? run_tasks(stdout, tasks, error) : for_each_part(run_part, s, error));
}

int main(int count, char **words)
{
    struct settings s = {
        .folder = formatted("%s/bench", build_folder()), .rounds = 5, .rest_percent = 100};
    struct error error;
    bool ok = parse_settings(&s, count - 2, words + 2, &error) &&
              obey(count > 1 ? words[1] : "", s, &error);
    if (!ok)
        fprintf(stderr, "suites: %s\n", error.message);
    else if (failures > 0)
        fprintf(stderr, "suites: %d jobs were wrong or failed: see their rows.\n", failures);
    return !ok || failures > 0;
}
