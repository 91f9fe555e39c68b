/**
 * @file
 * cuBLASLt's epilogues, an element at a time.
 */
#include "epilogue.h"

/** The manual's GELU is x (1 + tanh(u)) / 2, where u = ROOT (x + CUBIC x^3). */
static const double ROOT = 0.7978845608028654 /* of 2 / pi */, CUBIC = 0.044715;

static double gelu_tanh(double x) { return tanh(ROOT * (x + CUBIC * x * x * x)); }

static double gelu(double x) { return x * (1 + gelu_tanh(x)) / 2; }

static double gelu_slope(double x)
{
    double t = gelu_tanh(x);
    return (1 + t + x * (1 - t * t) * ROOT * (1 + 3 * CUBIC * x * x)) / 2;
}

static double rounded(enum type t, double x) { return value_of(t, bits_of(t, x)); }

/** The epilogue's own operands, on the host. */
struct extras {
    struct staged a_scale, b_scale, c_scale, d_scale, aux_scale, bias;
    struct staged aux, bias_gradient, d_amax, aux_amax;
};

/** x. With no scales and no bias, it rounds as cuBLAS's own calls do. */
static double combined(unsigned parts, enum type t, const struct member *m, const struct extras *x,
                       struct coord c)
{
    double alpha = rounded(t, factor_at(&m->alpha, c) * factor_at(&x->a_scale, c));
    double beta = rounded(t, factor_at(&m->beta, c) * factor_at(&x->c_scale, c));
    uint64_t bits = host_multiply_add(t, bits_of(t, alpha * factor_at(&x->b_scale, c)),
                                      bits_of(t, matrix_value(m->sums, c)),
                                      bits_of(t, beta * (beta == 0 ? 0 : staged_value(&m->c, c))));
    double linear = value_of(t, bits);
    /* For an int8 D the library fuses only a bias and a plain ReLU. The rest start from int8. */
    if (m->d.host.type == S8 && parts & (WITH_AUX | WITH_GELU))
        linear = rounded(S8, linear);
    return rounded(t, linear + factor_at(&x->bias, c));
}

/** y. A ReLU's mask has eight rows in each byte, from its low bit up. */
static double activated(unsigned parts, const struct extras *extras, struct coord c, double x)
{
    const struct staged *aux = &extras->aux;
    struct coord byte = at(c.row / 8, c.column);
    uint64_t bit = 1U << c.row % 8;
    if (parts & WITH_RELU_SLOPE)
        return matrix_get(aux->host, byte) & bit ? x : 0;
    if (parts & WITH_GELU_SLOPE)
        return x * gelu_slope(staged_value(aux, c));
    if (parts & WITH_AUX && parts & WITH_GELU)
        set_staged(aux, c, x * factor_at(&extras->aux_scale, c));
    else if (parts & WITH_AUX && x >= 0)
        matrix_set(aux->host, byte, matrix_get(aux->host, byte) | bit);
    return parts & WITH_GELU ? gelu(x) : parts & WITH_RELU && x <= 0 ? 0 : x;
}

static void fill_d(unsigned parts, enum type t, const struct member *m, const struct extras *extras,
                   struct maxima *greatest)
{
    for (struct coord c = {0, 0}; c.row < m->d.host.rows; c.row++) {
        double row_sum = 0;
        for (c.column = 0; c.column < m->d.host.columns; c.column++) {
            double x = combined(parts, t, m, extras, c),
                   y = rounded(t, activated(parts, extras, c, x));
            double d = rounded(t, y * factor_at(&extras->d_scale, c));
            /* The library's last conversion to int8 gives this for a NaN, where a cast gives 0. */
            set_staged(&m->d, c, m->d.host.type == S8 && isnan(d) ? INT8_MIN : d);
            greatest->aux = fmax(greatest->aux, fabs(x));
            greatest->d = fmax(greatest->d, fabs(y));
            row_sum += y;
        }
        if (parts & WITH_ROW_SUMS_OF_D)
            set_staged(&extras->bias_gradient, at(c.row, 0), row_sum);
    }
}

static void sum_rows(const struct staged *sums, struct matrix x)
{
    for (int row = 0; row < x.rows; row++) {
        double sum = 0;
        for (int k = 0; k < x.columns; k++)
            sum += matrix_value(x, at(row, k));
        set_staged(sums, at(row, 0), sum);
    }
}

void apply_epilogue(struct staging *s, const struct epilogue *e, enum type t,
                    const struct member *m, struct maxima *greatest)
{
    bool reads_aux = e->parts & WITH_SLOPE;
    struct extras x = {stage_factor(s, e->a_scale),   stage_factor(s, e->b_scale),
                       stage_factor(s, e->c_scale),   stage_factor(s, e->d_scale),
                       stage_factor(s, e->aux_scale), stage_factor(s, e->bias),
                       stage(s, e->aux, reads_aux),   stage(s, e->bias_gradient, false),
                       stage(s, e->d_amax, false),    stage(s, e->aux_amax, false)};
    if (!has_data(s))
        return;
    fill_d(e->parts, t, m, &x, greatest);
    if (e->parts & WITH_ROW_SUMS_OF_A)
        sum_rows(&x.bias_gradient, m->a.host);
    if (e->parts & WITH_COLUMN_SUMS_OF_B)
        sum_rows(&x.bias_gradient, transposed(m->b.host));
    set_staged(&x.d_amax, at(0, 0), greatest->d);
    set_staged(&x.aux_amax, at(0, 0), greatest->aux);

    if (!reads_aux)
        write_back(s, x.aux);
    write_back(s, x.bias_gradient);
    write_back(s, x.d_amax);
    write_back(s, x.aux_amax);
}
