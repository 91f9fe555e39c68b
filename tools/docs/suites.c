/**
 * @file
 * Sums up a suite's recorded rows, or lists them.
 */
#include "suites.h"

#include "../bench/suites/results.h"
#include "page.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/** A suite's rows. There are none if it was not recorded, which has had a complaint. */
static struct results recorded(const char *suite, struct place place)
{
    const char *path = formatted("docs/plots/%s.csv", suite);
    if (contents_of(path))
        return read_results(path);
    complain(place, "there is no %s: `make record-suites` writes the suites", path);
    return (struct results){0};
}

static const char *shape_text(const struct result *r)
{
    const char *shape = formatted("%d×%d×%d", r->shape.m, r->shape.n, r->shape.k);
    return r->batch > 1 ? formatted("%d of %s", r->batch, shape) : shape;
}

/** A line for each curve that has a loss, or a row with no time. */
static const char *losses_table(struct results all)
{
    struct text t = {0};
    for (int first = 0; first < all.count;) {
        struct results curve = group_at(all, first, true);
        struct text losses = {0};
        for (const struct result *r = curve.rows; r < curve.rows + curve.count; r++)
            if (r->failure || is_loss(r))
                add_format(&losses, "%s%d: %s", losses.length ? ", " : "", r->shape.m,
                           r->failure ? "not timed" : formatted("%.2f", r->ratio));
        if (losses.length)
            add_format(&t, "| %s, %s | %s |\n", curve.rows->panel, curve.rows->curve,
                       string_of(losses));
        first += curve.count;
    }
    return formatted("| Curve | M, and the ratio there |\n|---|---|\n%s",
                     t.length ? string_of(t) : "| all | no loss |\n");
}

static const char *speed_text(const struct result *r, double microseconds)
{
    double figure = r->on_host ? microseconds : teraflops_of(r, microseconds);
    return formatted("%.*f", figure < 100, figure);
}

static const char *rows_table(struct results all)
{
    struct text t = {0};
    add_format(&t,
               "| Problem | M×N×K | The plan | %s | cuBLAS | Ratio |\n|---|---|---|--:|--:|---|\n",
               all.rows->on_host ? "µs" : "TFLOP/s");
    for (const struct result *r = all.rows; r < all.rows + all.count; r++) {
        add_format(&t, "| %s, %s | %s | ", r->panel, r->curve, shape_text(r));
        if (r->failure)
            add(&t, "| | | not timed |\n");
        else
            add_format(&t, "`%s` | %s | %s | %.3f (%.3f–%.3f) |\n", r->plan,
                       speed_text(r, r->microseconds), speed_text(r, r->peer_microseconds),
                       r->ratio, r->least, r->greatest);
    }
    return string_of(t);
}

/** Which of a suite's rows a line of a summary is about. */
struct selection {
    const char *panel, *label;
    long from, to;
};

/** Reads what follows a suite's name, up to its label. */
static struct selection selection_in(const char **mark)
{
    struct selection s = {.to = LONG_MAX};
    while (!s.label) {
        const char *word = next_word(mark), *value = next_word(mark);
        if (!strcmp(word, "of"))
            s.panel = value;
        else if (!strcmp(word, "from") || !strcmp(word, "to"))
            *(!strcmp(word, "to") ? &s.to : &s.from) = strtol(value, NULL, 10);
        else
            s.label = !strcmp(word, "as") ? value : "";
    }
    return s;
}

static bool is_selected(struct selection s, const struct result *r)
{
    return r->shape.m >= s.from && r->shape.m <= s.to &&
           (!s.panel || !strcmp(s.panel, r->panel) ||
            !strcmp(s.panel, formatted("%s/%s", r->panel, r->curve)));
}

static const char *summary_table(const char *mark, struct place place)
{
    struct text t = {0};
    add(&t,
        "| On an H100, over cuBLAS's speed | Problems | Losses | Geometric mean | Least | At |\n"
        "|---|--:|--:|--:|--:|---|\n");
    for (const char *suite; *(suite = next_word(&mark));) {
        struct results all = recorded(suite, place), chosen = {all.rows, 0, all.machine};
        struct selection s = selection_in(&mark);
        for (const struct result *r = all.rows; r && r < all.rows + all.count; r++)
            if (is_selected(s, r))
                chosen.rows[chosen.count++] = *r;
        if (chosen.count == 0 || !*s.label) {
            complain(place,
                     "each line is SUITE [of PANEL] [from M] [to M] as \"TEXT\", and must "
                     "pick some rows; that of '%s' does not",
                     suite);
            return NULL;
        }
        struct summary sum = summary_of(chosen);
        add_format(&t, "| %s | %d%s | ", s.label, sum.count,
                   sum.count < chosen.count
                       ? formatted(", and %d not timed", chosen.count - sum.count)
                       : "");
        if (sum.least)
            add_format(&t, "%d | %.2f | %.2f | %s |\n", sum.losses, sum.geometric_mean,
                       sum.least->ratio, shape_text(sum.least));
        else
            add(&t, "| | | |\n");
    }
    return string_of(t);
}

const char *suites_table(const char *mark, struct place place)
{
    const char *rest = mark, *word = next_word(&rest);
    bool losses = !strcmp(word, "losses");
    if (!losses && strcmp(word, "rows") != 0)
        return summary_table(mark, place);
    struct results all = recorded(next_word(&rest), place);
    return all.count == 0 ? NULL : losses ? losses_table(all) : rows_table(all);
}
