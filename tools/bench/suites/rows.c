/**
 * @file
 * The suites' CSV files, and what is printed of them.
 */
#include "rows.h"

#include "../../../common/formats.h"
#include "../../../host/words.h"
#include "../split_names.h"

void write_header(FILE *to)
{
    fputs(
        "name,in,out,layouts,m,n,k,batch,fp8,timing,asked,policy,split,slices,us,cublas_us,host_us,"
        "cublas_host_us,ratio,least,greatest,check,machine\n",
        to);
}

/** Writes a text as one field of one line, and a comma. */
static void write_quoted(FILE *to, const char *text)
{
    enum { LONGEST = 400 };
    fputc('"', to);
    for (int i = 0; i < LONGEST && text[i]; i++)
        fputc(text[i] == '"' ? '\'' : text[i] == '\n' ? ' ' : text[i], to);
    fputs("\",", to);
}

void write_row(FILE *to, const struct task *task, const struct measurement *m, const char *machine)
{
    struct product p = task->product;
    bool planned = m->plan.policy[0];
    write_quoted(to, task->name);
    fprintf(to, "%s,%s,%c%c,%d,%d,%d,%d,%s,%s,", type_name(p.in), type_name(p.out),
            "rc"[p.layout_a], "rc"[p.layout_b], p.shape.m, p.shape.n, p.shape.k, p.batch,
            is_fp8(p.in) ? fp8_names[p.fp8] : "", method_names[p.method]);
    write_quoted(to, task->policy ? task->policy : "");
    write_quoted(to, m->plan.policy);
    fprintf(to, "%s,%d,", split_names[planned ? m->plan.split : task->split],
            planned ? m->plan.slices : task->slices);
    if (m->verdict == RIGHT) {
        fprintf(to, "%.2f,%.2f,%.2f,%.2f,%.4f,%.4f,%.4f,ok,", 1e6 * m->laps[OUR_SIDE].device,
                1e6 * m->laps[PEER_SIDE].device, 1e6 * m->laps[OUR_SIDE].host,
                1e6 * m->laps[PEER_SIDE].host, m->ratio.median, m->ratio.least, m->ratio.greatest);
    } else {
        struct error check;
        fail(&check, "%s: %s", m->verdict == WRONG ? "wrong" : "failed", m->why.message);
        fputs(",,,,,,,", to);
        write_quoted(to, check.message);
    }
    fprintf(to, "\"%s\"\n", machine);
    fflush(to);
}

void print_results(const char *title, struct results all, bool by_curve)
{
    printf("\n%s: speed over cuBLAS's\n%-24s %5s %6s %9s %6s  %s\n", title, "", "timed", "losses",
           "geo. mean", "least", "at");
    for (int first = 0; first < all.count;) {
        struct results group = group_at(all, first, by_curve);
        struct summary s = summary_of(group);
        const char *name =
            formatted(by_curve ? "%s, %s" : "%s", group.rows->panel, group.rows->curve);
        if (s.least)
            printf("%-24s %5d %6d %9.3f %6.3f  %dx%dx%d, %s\n", name, s.count, s.losses,
                   s.geometric_mean, s.least->ratio, s.least->shape.m, s.least->shape.n,
                   s.least->shape.k, s.least->plan);
        for (const struct result *r = group.rows; r < group.rows + group.count; r++)
            if (r->failure)
                printf("%-24s %dx%dx%d %s\n", name, r->shape.m, r->shape.n, r->shape.k, r->failure);
        first += group.count;
    }
}
