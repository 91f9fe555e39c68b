/**
 * @file
 * The float64 reference, and its error bound.
 */
#include "reference.h"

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

/** Turns one element's sum, and the sum of its terms' magnitudes, into its value and its bound. */
static void finish(const struct reference_problem *q, struct coord c, double *value, double *bound)
{
    double source = q->beta == 0 ? 0 : q->beta * matrix_value(q->c, c);
    double bias = matrix_value(q->bias, at(0, c.column));
    double error = fabs(q->alpha) * rounding_bound(q->acc, q->roundings, *bound);
    double magnitude = fabs(q->alpha * *value) + fabs(source) + fabs(bias) + error;
    error += rounding_bound(q->compute, 3, magnitude); /* conversion, multiply-add, and bias */
    *value = fmin(fmax(q->alpha * *value + source + bias, q->low), q->high);
    *bound = error + (is_integer(q->out) ? 0.5 : rounding_bound(q->out, 1, fabs(*value) + error));
}

bool reference_compute(struct reference *r, struct reference_problem q)
{
    int m = q.a.rows, n = q.b.columns, depth = q.alpha == 0 ? 0 : q.a.columns;
    double *a = widened(q.a), *b = widened(q.b);
    bool ok = a && b && reference_allocate(r, m, n);
#pragma omp parallel for
    for (int i = 0; i < (ok ? m : 0); i++) {
        double *sums = &r->value[(int64_t)i * n], *magnitudes = &r->bound[(int64_t)i * n];
        for (int k = 0; k < depth; k++) {
#pragma omp simd
            for (int j = 0; j < n; j++) {
                double product = a[(int64_t)i * depth + k] * b[(int64_t)k * n + j];
                sums[j] += product;
                magnitudes[j] += fabs(product);
            }
        }
        for (int j = 0; j < n; j++)
            finish(&q, at(i, j), &sums[j], &magnitudes[j]);
    }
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
