/**
 * @file
 * The float64 reference, and its error bound.
 */
#include "reference.h"

#include "../common/gpu_model.h"
#include "../common/host_matrix.h"

#include <math.h>
#include <stdlib.h>

double rounding_bound(enum type t, int roundings, double magnitude)
{
    if (is_integer(t))
        return 0;
    double twice_u = t == F64 ? 0x1p-52 : t == F16 ? 0x1p-10 : t == BF16 ? 0x1p-7 : 0x1p-23;
    double least_subnormal = value_of(t, 1); /* near zero, the error is absolute */
    return expm1(twice_u * roundings) * magnitude + least_subnormal * roundings;
}

static double *allocate_doubles(int rows, int columns)
{
    return calloc((size_t)rows * (size_t)columns + 1, sizeof(double));
}

bool reference_allocate(struct reference *r, int rows, int columns)
{
    *r = (struct reference){allocate_doubles(rows, columns), allocate_doubles(rows, columns)};
    if (!r->value || !r->bound)
        reference_free(r);
    return r->value != NULL;
}

void reference_free(struct reference *r)
{
    free(r->value);
    free(r->bound);
    *r = (struct reference){0};
}

/** An operand's values, row-major. A tensor core ignores the low 13 bits of a tf32. */
static double *widened(struct matrix m)
{
    uint64_t used = m.type == TF32 ? ~0x1fffULL : ~0ULL;
    double *values = allocate_doubles(m.rows, m.columns);
    for (int i = 0; values && i < m.rows; i++)
        for (int j = 0; j < m.columns; j++)
            values[(int64_t)i * m.columns + j] = value_of(m.type, matrix_get(m, at(i, j)) & used);
    return values;
}

/** Products of which the tensor cores make one sum. */
struct run {
    double sum, magnitude;
    double lost; /**< the most that the short accumulator can lose */
};

/** fmax() minds NaNs, and so is a call. A NaN here stays in the sum. */
static double greater(double x, double y) { return x > y ? x : y; }

/**
 * An fp8 step cuts each of its products, the sum so far and its result, by under 2^-13 of the
 * greatest of them. However k is split, no sum exceeds the range that the running sum covers. A
 * subnormal factor counts as the least normal one, whose exponent it has.
 */
static struct run fp8_run(enum type t, const double *a, const double *b, int count)
{
    struct tensor_core_model model = h100_model.tensor_core;
    double least_normal = t == E4M3 ? 0x1p-6 : 0x1p-14, low = 0, high = 0, greatest = 0;
    struct run run = {0};
    for (int k = 0; k < count; k++) {
        run.sum += a[k] * b[k];
        run.magnitude += fabs(a[k] * b[k]);
        low = -greater(-low, -run.sum), high = greater(high, run.sum);
        greatest = greater(greatest,
                           greater(fabs(a[k]), least_normal) * greater(fabs(b[k]), least_normal));
    }
    int cuts = count + 2 * ceil_div(count, model.fp8_products);
    run.lost = expm1(ldexp(cuts, -model.fp8_kept_bits)) * fmax(high - low, greatest);
    return run;
}

/** One element's runs, scaled and added. `a` is its row of A, and `b` its column of B. */
static struct run fp8_sum(const struct reference_problem *q, struct coord c, const double *a,
                          const double *b, int depth)
{
    struct run all = {0};
    for (int k = 0, each = q->promoted_k ? q->promoted_k : depth; k < depth; k += each) {
        struct run run = fp8_run(q->a.type, &a[k], &b[k], min_of(each, depth - k));
        double scale = !q->scale_a.data
                           ? 1
                           : matrix_value(q->scale_a, at(c.row, k / each)) *
                                 matrix_value(q->scale_b, at(k / each, c.column / each));
        all.sum += scale * run.sum;
        all.magnitude += fabs(scale) * run.magnitude;
        all.lost += fabs(scale) * run.lost;
    }
    return all;
}

/** Turns one element's sum, and the sum of its terms' magnitudes, into its value and its bound. */
static void finish(const struct reference_problem *q, struct coord c, double lost, double *value,
                   double *bound)
{
    double source = q->beta == 0 ? 0 : q->beta * matrix_value(q->c, c);
    double bias = matrix_value(q->bias, at(0, c.column));
    double error = fabs(q->alpha) * (lost + rounding_bound(q->acc, q->roundings, *bound + lost));
    double magnitude = fabs(q->alpha * *value) + fabs(source) + fabs(bias) + error;
    error += rounding_bound(q->compute, 3, magnitude); /* conversion, multiply-add, and bias */
    *value = fmin(fmax(q->alpha * *value + source + bias, q->low), q->high);
    *bound = error + (is_integer(q->out) ? 0.5 : rounding_bound(q->out, 1, fabs(*value) + error));
}

/** Row i of the reference. `a` is that row of A. */
static void compute_row(const struct reference_problem *q, int i, const double *a, const double *b,
                        double *sums, double *magnitudes)
{
    int n = q->b.columns, depth = q->alpha == 0 ? 0 : q->a.columns;
    if (is_fp8(q->a.type)) {
        for (int j = 0; j < n; j++) {
            struct run all = fp8_sum(q, at(i, j), a, &b[(int64_t)j * depth], depth);
            sums[j] = all.sum, magnitudes[j] = all.magnitude;
            finish(q, at(i, j), all.lost, &sums[j], &magnitudes[j]);
        }
        return;
    }
    for (int k = 0; k < depth; k++) {
#pragma omp simd
        for (int j = 0; j < n; j++) {
            double product = a[k] * b[(int64_t)k * n + j];
            sums[j] += product;
            magnitudes[j] += fabs(product);
        }
    }
    for (int j = 0; j < n; j++)
        finish(q, at(i, j), 0, &sums[j], &magnitudes[j]);
}

bool reference_compute(struct reference *r, struct reference_problem q)
{
    int m = q.a.rows, n = q.b.columns;
    double *a = widened(q.a), *b = widened(is_fp8(q.a.type) ? transposed(q.b) : q.b);
    bool ok = a && b && reference_allocate(r, m, n);
#pragma omp parallel for
    for (int i = 0; i < (ok ? m : 0); i++)
        compute_row(&q, i, &a[(int64_t)i * q.a.columns], b, &r->value[(int64_t)i * n],
                    &r->bound[(int64_t)i * n]);
    free(a);
    free(b);
    return ok;
}

struct accuracy reference_check(struct reference r, struct matrix d)
{
    struct accuracy result = {0};
    for (int i = 0; i < d.rows; i++) {
        for (int j = 0; j < d.columns; j++) {
            int64_t e = (int64_t)i * d.columns + j;
            double error = fabs(matrix_value(d, at(i, j)) - r.value[e]);
            /* Every comparison with a NaN is false, so the test must be for being right. */
            if (error <= r.bound[e])
                result.worst = error > 0 ? fmax(result.worst, error / r.bound[e]) : result.worst;
            else if (result.wrong++ == 0)
                result.first = at(i, j);
        }
    }
    return result;
}
