/**
 * @file
 * What a suite measured.
 */
#include "report.h"

#include <math.h>
#include <stdlib.h>

/** The plot, in pixels. Its text is monospaced, so a label's width is known. */
enum { ROW = 20, TOP = 52, LETTER = 7, BARS = 360, FIGURES = 150, MARGIN = 12 };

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

/** A bar's label: the job's, and its shape unless every job has the same. Returns its length. */
static int bar_label(char text[192], const struct suite *suite, const struct job *job)
{
    struct shape s = job->shape;
    bool mixed = false;
    for (const struct job *other = suite->jobs; other < suite->jobs + suite->count; other++)
        mixed = mixed || other->shape.m != s.m || other->shape.n != s.n || other->shape.k != s.k;
    return snprintf(text, 192, mixed ? "%s, %dx%dx%d" : "%s", job->label, s.m, s.n, s.k);
}

/** With no cuBLAS to compare with, bars are measured against the first. */
static struct spread bar_of(const struct suite *suite, const struct job *job)
{
    double share =
        teraflops(job, job->rested[OURS]) / teraflops(suite->jobs, suite->jobs->rested[OURS]);
    return job->has_peer ? job->rested[OURS].ratio : (struct spread){share, share, share};
}

void write_plot(FILE *to, const struct suite *suite, const char *machine)
{
    char label[192];
    int rows = 0, letters = 24;
    double longest = 1.05;
    for (const struct job *job = suite->jobs; job < suite->jobs + suite->count; job++) {
        if (job->check) {
            rows++;
            letters = max_of(letters, bar_label(label, suite, job));
            longest = fmax(longest, bar_of(suite, job).greatest);
        }
    }
    int left = 2 * MARGIN + letters * LETTER + letters / 4, bottom = TOP + rows * ROW;
    int width = left + BARS + FIGURES + MARGIN, y = TOP;
    double scale = BARS / longest;
    fprintf(to,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d "
            "%d\" font-family=\"monospace\" font-size=\"12\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
            "<text x=\"%d\" y=\"20\" font-weight=\"bold\">%s</text>\n"
            "<text x=\"%d\" y=\"38\" fill=\"#555\">Speed over cuBLAS's, rested; %s</text>\n",
            width, bottom + 24, width, bottom + 24, MARGIN, suite->title, MARGIN, machine);
    for (const struct job *job = suite->jobs; job < suite->jobs + suite->count; job++) {
        if (!job->check)
            continue;
        struct spread r = bar_of(suite, job);
        bar_label(label, suite, job);
        fprintf(to,
                "<text x=\"%d\" y=\"%d\">%s</text>"
                "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"14\" fill=\"%s\"/>"
                "<path d=\"M%.1f %dH%.1f\" stroke=\"#000\"/>"
                "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%.2f (%.0f TFLOP/s)</text>\n",
                MARGIN, y + 14, label, left, y + 3, r.median * scale,
                job->kind == CUTLASS_JOB ? "#bbb" : "#6baed6", left + r.least * scale, y + 10,
                left + r.greatest * scale, width - MARGIN, y + 14, r.median,
                teraflops(job, job->rested[OURS]));
        y += ROW;
    }
    fprintf(to,
            "<path d=\"M%.1f %dV%d\" stroke=\"#c33\" stroke-dasharray=\"3 3\"/>"
            "<text x=\"%.1f\" y=\"%d\" fill=\"#c33\" text-anchor=\"middle\">%s</text>\n</svg>\n",
            left + scale, TOP, bottom, left + scale, bottom + 14,
            suite->jobs->has_peer ? "cuBLAS" : "the first");
}
