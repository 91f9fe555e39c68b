/**
 * @file
 * Finds kernels' rows in what `make record-bench` kept, and sets them as a table.
 */
#include "measured.h"

#include "../../host/csv.h"
#include "page.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RECORDS "docs/plots/h100.csv"

/** A row of the table. */
struct row {
    const char *label, *shape;
    double teraflops, of_cublas;
};

/** Fills in the figures of the first record from `first` on that fits. Returns its index, or -1. */
static int find_row(struct lines records, int first, const char *kernel, struct row *row)
{
    for (int i = first; i < records.count; i++) {
        char name[100], m[12], n[12], k[12], teraflops[20], ratio[20];
        if (sscanf(records.line[i], "\"%99[^\"]\",%11[^,],%11[^,],%11[^,],%19[^,],%*[^,],%19[^,]",
                   name, m, n, k, teraflops, ratio) != 6)
            continue;
        const char *shape = formatted("%sx%sx%s", m, n, k);
        if (!strcmp(name, kernel) && (!row->shape || !strcmp(shape, row->shape))) {
            *row = (struct row){row->label, shape, strtod(teraflops, NULL), strtod(ratio, NULL)};
            return i;
        }
    }
    return -1;
}

static const char *table_of(const struct row *rows, int count, bool gains)
{
    struct text t = {0};
    add_format(&t, "| On an H100, at %s | TFLOP/s | Of cuBLAS's speed |%s\n|---|--:|--:|%s\n",
               rows->shape, gains ? " Gain |" : "", gains ? "--:|" : "");
    for (const struct row *r = rows; r < rows + count; r++) {
        add_format(&t, "| %s%s | %.*f | %.2f |", r->label,
                   strcmp(r->shape, rows->shape) != 0 ? formatted(", at %s", r->shape) : "",
                   r->teraflops < 100, r->teraflops, r->of_cublas);
        if (gains && r > rows && !strcmp(r->shape, r[-1].shape))
            add_format(&t, " %.2f× |", r->teraflops / r[-1].teraflops);
        else if (gains)
            add(&t, " |");
        add(&t, "\n");
    }
    return string_of(t);
}

static const char *speed_text(double teraflops)
{
    return formatted("%.*f", teraflops < 100, teraflops);
}

/** Every row of one part of `make bench`. */
static const char *part_table(const char *part, struct place place)
{
    struct text t = {0};
    struct csv table;
    for (csv_open(&table, RECORDS); csv_next(&table);)
        if (!strcmp(csv_text(&table, "part"), part))
            add_format(&t, "| %s×%s×%s | `%s` | %s | %s | %.3f (%.3f–%.3f) |\n",
                       csv_text(&table, "m"), csv_text(&table, "n"), csv_text(&table, "k"),
                       csv_text(&table, "kernel"), speed_text(csv_real(&table, "teraflops")),
                       speed_text(csv_real(&table, "cublas_teraflops")), csv_real(&table, "ratio"),
                       csv_real(&table, "least_ratio"), csv_real(&table, "greatest_ratio"));
    if (t.length)
        return formatted(
            "| M×N×K | The plan | TFLOP/s | cuBLAS | Ratio |\n|---|---|--:|--:|---|\n%s",
            string_of(t));
    complain(place, RECORDS " has no part '%s'", part);
    return NULL;
}

const char *measured_table(const char *mark, struct place place)
{
    struct lines records = lines_in(contents_of(RECORDS) ? contents_of(RECORDS) : "");
    struct row *rows = allocate(1, (strlen(mark) + 1) * sizeof *rows);
    const char *word = next_word(&mark);
    if (!strcmp(word, "part"))
        return part_table(next_word(&mark), place);
    bool gains = strcmp(word, "no-gain") != 0;
    int count = 0, last = 0;
    word = gains ? word : next_word(&mark);
    do {
        const char *kernel = word;
        struct row *row = &rows[count++];
        row->label = kernel;
        while (word = next_word(&mark), !strcmp(word, "at") || !strcmp(word, "as"))
            *(!strcmp(word, "at") ? &row->shape : &row->label) = next_word(&mark);
        /* Two ladders have a rung "+ padding": a rung belongs to the row that was named before. */
        last = find_row(records, *kernel == '+' ? last : 0, kernel, row);
        if (last < 0) {
            complain(place, RECORDS " has no row '%s'%s%s", kernel,
                     row->shape ? formatted(" at %s", row->shape) : "",
                     *kernel == '+' ? " below the one named before it" : "");
            return NULL;
        }
    } while (*word);
    return table_of(rows, count, gains && count > 1);
}
