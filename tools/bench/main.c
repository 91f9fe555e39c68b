/**
 * @file
 * `make bench` and `make tune`. The first word is `bench` or `tune`, on a GPU; `estimate`, without
 * one; or `probe` to ask whether there is a GPU to use; the rest are make's options.
 */
#include "../../host/device_choice.h"
#include "cublas.h"
#include "estimate.h"
#include "report.h"
#include "report_file.h"

#include <stdlib.h>
#include <string.h>

static struct device gpu;
static char machine[160];
static struct suite suite;
static int failures;

static bool start(struct error *error)
{
    if (!open_usable_gpu(&gpu, error))
        return fail_more(error, ", and this needs a GPU. `make bench-cpu` needs none.");
    if (!cublas_open(error))
        return false;
    keep_scratch_memory();
    snprintf(machine, sizeof machine, "%s, cuBLAS %d.%d", gpu.model, cublas_version() / 10000,
             cublas_version() / 100 % 100);
    printf("Timing on the GPU: %s.\n", machine);
    return true;
}

static bool save(const char *suffix, void (*write)(FILE *, const struct suite *, const char *),
                 struct error *error)
{
    char path[PATH_MAX];
    FILE *file = open_report(path, suite.name, suffix, error);
    if (!file)
        return false;
    write(file, &suite, machine);
    if (!close_file(file, path, error))
        return false;
    printf("Wrote %s\n", path);
    return true;
}

/** Drops the jobs that this GPU cannot run, and says so. */
static void drop_unfit(void)
{
    int kept = 0;
    for (struct job *job = suite.jobs; job < suite.jobs + suite.count; job++) {
        struct error why;
        if (meets_needs(&gpu, "it", job_needs(job), &why))
            suite.jobs[kept++] = *job;
        else
            printf("Left out: %s, as %s.\n", job->label, why.message);
    }
    suite.count = kept;
}

static bool build(void *jobs, int i, struct error *error)
{
    return build_job((struct job *)jobs + i, &gpu, error);
}

static bool run_suite(bool ranked, struct error *error)
{
    drop_unfit();
    if (suite.count == 0)
        return fail(error, "this GPU can run none of the kernels, so nothing was timed");
    printf("\n%s: compiling %d kernels, then timing each.\n", suite.title, suite.count);
    if (!build_each(build, suite.jobs, suite.count, error))
        return false;

    if (!ranked)
        print_headings();
    for (int i = 0; i < suite.count; i++) {
        struct error why;
        if (ranked)
            fprintf(stderr, "[%d/%d] %s\n", i + 1, suite.count, suite.jobs[i].label);
        if (!run_job(&suite.jobs[i], &why))
            failures += printf("FAILED: %s: %s\n", suite.jobs[i].label, why.message) > 0;
        else if (!ranked)
            print_job(&suite.jobs[i]);
    }
    if (ranked) {
        rank_jobs(&suite);
        print_headings();
        for (int i = 0; i < suite.count && suite.jobs[i].check; i++)
            print_job(&suite.jobs[i]);
    }
    return save("csv", write_csv, error) && save("svg", write_plot, error);
}

static bool bench(struct options options, struct error *error)
{
    if (!start(error))
        return false;
    bool everything = !chooses_jobs(options);
    if ((everything || (options.part && strcmp(options.part, "headline") == 0)) && !have_cutlass())
        printf("CUTLASS's kernels were not built, so they are not timed: see docs/speed.md.\n");
    if (!everything)
        return suite_choose(&suite, options, gpu.capability, error) && run_suite(false, error);
    for (int part = 0; part_names[part]; part++)
        if (!suite_part(&suite, part, gpu.capability, error) || !run_suite(false, error))
            return false;
    return true;
}

static int estimate(struct options options)
{
    struct error error;
    enum estimate_status status = estimate_bench(options, &error);
    fflush(stdout);
    if (status != ESTIMATED)
        fprintf(stderr, "bench: %s\n", error.message);
    return (int)status;
}

/** Prints the GPU's capability. If there is a driver but no GPU that can be used, says why. */
static int probe(void)
{
    struct devices devices;
    struct error why;
    open_devices(&devices, NULL, 0, &why);
    if (why.message[0])
        fprintf(stderr, "%s\n", why.message);
    return !devices.have_gpu || printf("%d\n", devices.gpu.capability) < 0;
}

int main(int count, char **words)
{
    struct options options;
    struct error error;
    const char *command = count > 1 ? words[1] : "bench";
    if (strcmp(command, "probe") == 0)
        return probe();
    bool ok = parse_options(&options, max_of(count - 2, 0), words + 2, &error);
    if (ok && strcmp(command, "estimate") == 0)
        return estimate(options);
    ok = ok && (strcmp(command, "tune") == 0
                    ? start(&error) && suite_tune(&suite, options, &gpu, &error) &&
                          run_suite(true, &error)
                    : bench(options, &error));
    if (!ok)
        fprintf(stderr, "%s: %s\n", command, error.message);
    return !ok || failures > 0;
}
