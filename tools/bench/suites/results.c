/**
 * @file
 * Reading what rows.c wrote.
 */
#include "results.h"

#include "../../../host/csv.h"
#include "../../../host/words.h"

#include <math.h>
#include <string.h>

/** A policy's name, and of its settings just the tile and the swap, so that it fits in a table. */
static const char *brief_policy(const char *text)
{
    const char *brief = formatted("%.*s", (int)strcspn(text, ","), text);
    const char *tile = strstr(text, ",tile=");
    if (tile) {
        tile += strlen(",tile=");
        brief = formatted("%s, %.*s", brief, (int)strcspn(tile, ","), tile);
    }
    return strstr(text, ",swap=1") ? formatted("%s, swapped", brief) : brief;
}

static const char *plan_in(const struct csv *table)
{
    const char *policy = brief_policy(csv_text(table, "policy"));
    long long slices = csv_number(table, "slices");
    if (strcmp(csv_text(table, "split"), "stream") == 0)
        return formatted("%s, Stream-K", policy);
    return formatted(slices > 1 ? "%s, %lld slices" : "%s", policy, slices);
}

static struct result result_in(const struct csv *table)
{
    char *name = formatted("%s", csv_text(table, "name"));
    for (char *c = name; (c = strchr(c, '_'));)
        *c = ' ';
    struct result r = {.panel = strsep(&name, "/"),
                       .shape = {(int)csv_number(table, "m"), (int)csv_number(table, "n"),
                                 (int)csv_number(table, "k")},
                       .batch = (int)csv_number(table, "batch"),
                       .plan = plan_in(table),
                       .on_host = strcmp(csv_text(table, "timing"), "host") == 0};
    r.curve = name ? name : "";
    if (strcmp(csv_text(table, "check"), "ok") != 0) {
        r.failure = formatted("%s", csv_text(table, "check"));
        return r;
    }
    r.microseconds = csv_real(table, r.on_host ? "host_us" : "us");
    r.peer_microseconds = csv_real(table, r.on_host ? "cublas_host_us" : "cublas_us");
    r.ratio = csv_real(table, "ratio");
    r.least = csv_real(table, "least");
    r.greatest = csv_real(table, "greatest");
    return r;
}

struct results read_results(const char *path)
{
    struct csv table;
    for (csv_open(&table, path); csv_next(&table);)
        continue;
    struct results all = {allocate(table.rows, sizeof(struct result)), 0, ""};
    for (csv_open(&table, path); csv_next(&table); all.count++) {
        all.rows[all.count] = result_in(&table);
        all.machine = all.count ? all.machine : formatted("%s", csv_text(&table, "machine"));
    }
    return all;
}

struct results group_at(struct results all, int first, bool one_curve)
{
    struct results group = {all.rows + first, 0, all.machine};
    while (first + group.count < all.count &&
           strcmp(group.rows[group.count].panel, group.rows->panel) == 0 &&
           (!one_curve || strcmp(group.rows[group.count].curve, group.rows->curve) == 0))
        group.count++;
    return group;
}

bool is_loss(const struct result *r) { return !r->failure && r->ratio <= 0.995; }

struct summary summary_of(struct results results)
{
    struct summary s = {0};
    double logarithms = 0;
    for (const struct result *r = results.rows; r < results.rows + results.count; r++) {
        if (r->failure)
            continue;
        s.count++;
        s.losses += is_loss(r);
        logarithms += log(r->ratio);
        s.least = s.least && s.least->ratio <= r->ratio ? s.least : r;
        s.greatest = s.greatest && s.greatest->ratio >= r->ratio ? s.greatest : r;
    }
    s.geometric_mean = exp(logarithms / max_of(s.count, 1));
    return s;
}

double teraflops_of(const struct result *r, double microseconds)
{
    return 2e-6 * r->shape.m * r->shape.n * r->shape.k * r->batch / microseconds;
}
