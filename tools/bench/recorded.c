/**
 * @file
 * Reading the H100's figures back.
 */
#include "recorded.h"

#include "../../host/words.h"
#include "../../os/files.h"

#include <stdlib.h>
#include <string.h>

/** What follows a job's shape in its row. Two rungs may have one label, so a row is taken once. */
static const char *take_row(struct words rows, const struct job *job)
{
    const char *start =
        formatted("\"%s\",%d,%d,%d,", job->label, job->shape.m, job->shape.n, job->shape.k);
    for (size_t i = 0; i < rows.count; i++) {
        const char *row = rows.items[i];
        if (starts_with(row, start)) {
            rows.items[i] = "";
            return row + strlen(start);
        }
    }
    return NULL;
}

bool read_records(struct records *records, const char *path, struct error *error)
{
    struct suite *suite = allocate(1, sizeof *suite);
    struct words rows = {0};
    char *rest = read_text(path, error);
    if (!rest)
        return false;
    for (kept(rest); rest;)
        add_word(&rows, strsep(&rest, "\n"));
    records->count = 0;
    for (int part = 0; part_names[part]; part++) {
        if (!suite_part(suite, part, h100_model.capability, error))
            return false;
        for (int i = 0; i < suite->count && records->count < MAX_JOBS; i++) {
            const char *figures = take_row(rows, &suite->jobs[i]);
            if (figures)
                records->rows[records->count++] =
                    (struct record){suite->name, suite->jobs[i], strtod(figures, NULL)};
        }
    }
    return true;
}

static bool same_work(const struct job *a, const struct job *b)
{
    if (a->kind != b->kind || memcmp(&a->shape, &b->shape, sizeof a->shape) != 0)
        return false;
    if (a->kind == PAIR_JOB)
        return a->pair.pair == b->pair.pair;
    struct variant x = job_variant(a), y = job_variant(b);
    return digest_variant(&x) == digest_variant(&y) && plan_kind(a->plan) == plan_kind(b->plan) &&
           a->plan.split.slices == b->plan.split.slices;
}

const struct record *find_record(const struct records *records, const struct job *job,
                                 const char *part)
{
    const struct record *found = NULL;
    for (const struct record *r = records->rows; r < records->rows + records->count; r++)
        if (same_work(&r->job, job) && (!found || strcmp(r->part, part) == 0))
            found = r;
    return found;
}
