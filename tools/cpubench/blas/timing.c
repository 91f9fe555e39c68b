/**
 * @file
 * The entrants take turns, so a slow spell of the machine falls on all. A turn is many short
 * samples. Other work can only add time, so the best sample is the turn's figure.
 */
#include "timing.h"

#include "../../../common/formats.h"
#include "../../../lib/blas/blas.h"
#include "../../../lib/tiletwin.h"
#include "../clock.h"
#include "../workload.h"

#include <omp.h>
#include <stdlib.h>

/** A sample has at least these multiply-adds: some 50 microseconds, so the clock's cost is lost. */
static const double least_sample = 2e6;

/**
 * A virtual machine takes stolen time off a thread's CPU time, and not always off the sample that
 * lost it. A short sample can then seem to beat the processor's peak. So up to these multiply-adds
 * the wall times it, which is safe, as most such samples are not interrupted.
 */
static const double short_product = 2e7;

static double seconds_for(struct method method, struct shape s)
{
    return (double)s.m * s.n * s.k <= short_product ? seconds_by(CLOCK_MONOTONIC)
                                                    : seconds_on(method.threads);
}

static struct tt_matrix view_of(struct matrix m)
{
    return (struct tt_matrix){m.data, (int)m.type, (int)m.layout, m.rows, m.columns, m.ld, 0};
}

/** Leaves the seconds for one call. */
static bool sample(struct method method, enum entry entry, const struct problem *q, double *seconds,
                   struct error *error)
{
    static const struct cblas ours = {cblas_sgemm, cblas_dgemm};
    struct shape s = shape_of(*q);
    int calls = 1 + (int)(least_sample / s.m / s.n / s.k);
    struct tt_call call = tt_default_call();
    call.a = view_of(q->a), call.b = view_of(q->b), call.d = view_of(q->d);
    call.device = TT_TWIN;
    double start = seconds_for(method, s);
    for (int i = 0; i < calls; i++) {
        if (entry != TT_GEMM)
            cblas_multiply(entry == OUR_CBLAS ? &ours : &method.blas->cblas, q);
        else if (tt_gemm(&call) != TT_OK)
            return fail(error, "%s", tt_message());
    }
    *seconds = (seconds_for(method, s) - start) / calls;
    return true;
}

static bool take_turn(struct method method, struct entrant *e, const struct problem *q,
                      struct error *error)
{
    if (e->form)
        use_form(e->form);
    let_threads_sleep(method.threads);
    memset(q->d.data, 0xff, matrix_bytes(q->d)); /* NaNs */
    double best = INFINITY, seconds = 0, start = seconds_for(method, shape_of(*q));
    do {
        if (!sample(method, e->entry, q, &seconds, error))
            return false;
        best = fmin(best, seconds);
    } while (seconds_for(method, shape_of(*q)) - start < method.turn);
    e->best = fmin(e->best, best), e->worst = fmax(e->worst, best);
    return true;
}

/**
 * The factors are below 1, and of either sign, so a sum is of the order of the root of k, and k
 * roundings of it add up to some k units of roundoff. Sixteen times that is ample. A NaN fails.
 */
static bool is_close(struct matrix ours, struct matrix theirs, int k, struct error *error)
{
    enum type t = ours.type;
    double bound = 16.0 * k * (t == F64 ? 0x1p-53 : 0x1p-24);
    for (int64_t e = 0; e < (int64_t)ours.rows * ours.columns; e++) {
        double x = value_of(t, element_get(t, ours.data, e));
        double y = value_of(t, element_get(t, theirs.data, e));
        if (!(fabs(x - y) <= bound))
            return fail(error, "element %lld of a %dx%dx%d product is %g, and OpenBLAS's is %g",
                        (long long)e, ours.rows, ours.columns, k, x, y);
    }
    return true;
}

bool time_entrants(struct method method, struct product p, struct entrant *entrants, int count,
                   struct error *error)
{
    struct shape s = p.shape;
    struct matrix theirs = random_matrix(p.type, ROW_MAJOR, s.m, s.n, 3);
    struct matrix ours = random_matrix(p.type, ROW_MAJOR, s.m, s.n, 4);
    struct problem q = {.a = random_matrix(p.type, p.layout, s.m, s.k, 1),
                        .b = random_matrix(p.type, p.layout, s.k, s.n, 2)};
    bool ok = (q.a.data && q.b.data && theirs.data && ours.data) || out_of_memory(error);
    omp_set_num_threads(method.threads);
    method.blas->set_threads(method.threads);
    for (int i = 0; i < count; i++)
        entrants[i].best = INFINITY, entrants[i].worst = 0;
    for (int round = 0; ok && round < method.rounds; round++) {
        for (int i = 0; ok && i < count; i++) {
            q.d = i == 0 ? theirs : ours;
            ok = take_turn(method, &entrants[i], &q, error) &&
                 (i == 0 || is_close(ours, theirs, s.k, error));
        }
    }
    free(q.a.data), free(q.b.data), free(theirs.data), free(ours.data);
    return ok;
}
