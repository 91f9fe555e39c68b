/**
 * @file
 * What a suite measured.
 */
#include "report.h"

#include "plot.h"

#include <stdlib.h>

static double teraflops(const struct job *job, struct timing t)
{
    struct shape s = job->shape;
    return t.seconds.median > 0 ? 2e-12 * s.m * s.n * s.k / t.seconds.median : 0;
}

void print_headings(void)
{
    printf("%-16s %7s %7s %6s %-13s %9s  %-13s  %s\n", "MxNxK", "TFLOP/s", "cuBLAS", "ratio",
           " range", "sustained", "result", "kernel");
}

void print_job(const struct job *job)
{
    struct spread r = job->rested[OURS].ratio;
    char shape[40], peer[64] = "      -      -", sustained[16] = "-";
    snprintf(shape, sizeof shape, "%dx%dx%d", job->shape.m, job->shape.n, job->shape.k);
    if (job->has_peer)
        snprintf(peer, sizeof peer, "%7.1f %6.3f  %.3f-%.3f", teraflops(job, job->rested[CUBLAS]),
                 r.median, r.least, r.greatest);
    if (job->has_peer && job->with_sustained)
        snprintf(sustained, sizeof sustained, "%.3f", job->sustained[OURS].ratio.median);
    printf("%-16s %7.1f %-28s %9s  %-13s  %s\n", shape, teraflops(job, job->rested[OURS]), peer,
           sustained, job->check, job->label);
    fflush(stdout);
}

static int faster_first(const void *a, const void *b)
{
    const struct job *x = a, *y = b;
    double p = x->check ? teraflops(x, x->rested[OURS]) : 0;
    double q = y->check ? teraflops(y, y->rested[OURS]) : 0;
    return (p < q) - (p > q);
}

void rank_jobs(struct suite *suite)
{
    qsort(suite->jobs, (size_t)suite->count, sizeof *suite->jobs, faster_first);
}

void write_csv(FILE *to, const struct suite *suite, const char *machine)
{
    fprintf(to, "kernel,m,n,k,teraflops,cublas_teraflops,ratio,least_ratio,greatest_ratio,"
                "sustained_ratio,result,machine\n");
    for (const struct job *job = suite->jobs; job < suite->jobs + suite->count; job++) {
        struct spread r = job->rested[OURS].ratio;
        if (!job->check)
            continue;
        fprintf(to, "\"%s\",%d,%d,%d,%.2f,", job->label, job->shape.m, job->shape.n, job->shape.k,
                teraflops(job, job->rested[OURS]));
        fprintf(to, job->has_peer ? "%.2f,%.4f,%.4f,%.4f," : ",,,,",
                teraflops(job, job->rested[CUBLAS]), r.median, r.least, r.greatest);
        if (job->has_peer && job->with_sustained)
            fprintf(to, "%.4f", job->sustained[OURS].ratio.median);
        fprintf(to, ",%s,\"%s\"\n", job->check, machine);
    }
}

/**
 * A job's bar. Its label has the shape, unless every job has the same. With no cuBLAS to compare
 * with, it is measured against the first job.
 */
static struct bar bar_of(const struct suite *suite, const struct job *job)
{
    struct shape s = job->shape;
    bool mixed = false;
    for (const struct job *other = suite->jobs; other < suite->jobs + suite->count; other++)
        mixed = mixed || other->shape.m != s.m || other->shape.n != s.n || other->shape.k != s.k;
    double speed = teraflops(job, job->rested[OURS]);
    double share = speed / teraflops(suite->jobs, suite->jobs->rested[OURS]);
    struct spread r =
        job->has_peer ? job->rested[OURS].ratio : (struct spread){share, share, share};
    struct bar bar = {"", "", r.median, r.least, r.greatest, job->kind == CUTLASS_JOB};
    snprintf(bar.label, sizeof bar.label, mixed ? "%s, %dx%dx%d" : "%s", job->label, s.m, s.n, s.k);
    snprintf(bar.figure, sizeof bar.figure, "%.2f (%.0f TFLOP/s)", r.median, speed);
    return bar;
}

void write_plot(FILE *to, const struct suite *suite, const char *machine)
{
    struct bar bars[MAX_JOBS];
    char subtitle[256];
    int count = 0;
    for (const struct job *job = suite->jobs; job < suite->jobs + suite->count; job++)
        if (job->check)
            bars[count++] = bar_of(suite, job);
    snprintf(subtitle, sizeof subtitle, "Speed over cuBLAS's, rested; %s", machine);
    draw_plot(to, (struct plot){suite->title, subtitle,
                                suite->jobs->has_peer ? "cuBLAS" : "the first", bars, count});
}
