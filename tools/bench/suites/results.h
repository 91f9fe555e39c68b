/**
 * @file
 * A suite's CSV file, read back for its plot and for the tables of docs/speed.md.
 */
#pragma once
#include "../../../common/geometry.h"

/** One row. If it was wrong or failed, it has a `failure`, and no times. */
struct result {
    const char *panel, *curve; /**< the halves of its name, with spaces for underscores */
    struct shape shape;
    int batch;
    const char *plan, *failure;
    bool on_host;                           /**< whether the times are the host's */
    double microseconds, peer_microseconds; /**< for one call */
    double ratio, least, greatest;
};

/** A file's rows, or some of them. They last until the program ends. */
struct results {
    struct result *rows;
    int count;
    const char *machine;
};

/** Reads a file. As for any table, whatever is wrong with it ends the program. */
struct results read_results(const char *path);

/** The rows from `first` on that share its panel, and if that is asked for, its curve. */
struct results group_at(struct results all, int first, bool one_curve);

/** The ratios of the rows that were timed. */
struct summary {
    int count, losses; /**< a loss is a ratio that rounds to less than 1.00 */
    double geometric_mean;
    const struct result *least, *greatest; /**< null if the count is 0 */
};

/** Whether a row was timed, and is such a loss. */
bool is_loss(const struct result *r);

/** Sums some rows up. */
struct summary summary_of(struct results results);

/** A row's TFLOP/s, if a call takes so long. */
double teraflops_of(const struct result *r, double microseconds);
