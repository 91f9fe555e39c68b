/**
 * @file
 * The roofline: how fast a kernel could be, given the arithmetic that it does for each byte.
 */
#include "../../../03_threadblock/threadblock_rules.h"
#include "../../../common/formats.h"
#include "../../../policies/rules.h"
#include "../picture.h"

#include <math.h>
#include <string.h>

/** The plot's size and left margin, in characters. */
enum { PLOT_WIDTH = 76, PLOT_HEIGHT = 16, PLOT_LEFT = 9 };

/** A way to multiply: it loads m rows and n columns of k elements for each m x n sums. */
struct point {
    const char *name;
    int m, n;
    double intensity; /**< flops for each byte */
    double ceiling;   /**< GFLOP/s */
};

enum { POINTS = 5 };

/** An H100 SXM's nominal peak for dense matrices, in GFLOP/s. */
static int h100_peak(struct policy p)
{
    struct peak_rates peak = h100_model.peak;
    if (p.block.warp.in == F64)
        return p.block.warp.op == SIMT ? peak.f64 : peak.f64_mma;
    if (p.block.warp.op == SIMT)
        return peak.f32;
    return p.block.warp.in == TF32 ? peak.tf32 : p.block.warp.in == S8 ? peak.s8 : peak.f16;
}

static bool prepare(struct request *r, struct error *error)
{
    (void)error;
    default_shape(r, (struct shape){4096, 4096, 4096});
    r->peak = r->given & TAKES_PEAK ? r->peak : h100_peak(r->policy);
    r->bandwidth = r->given & TAKES_BANDWIDTH ? r->bandwidth : h100_model.peak.dram;
    return true;
}

static void find_points(const struct request *r, struct point points[POINTS])
{
    struct policy p = r->policy;
    struct shape s = r->shape;
    struct shape least = p.block.warp.op == SIMT ? simt_thread_policy(p.block.warp).tile
                                                 : instruction_shape(p.block.warp);
    points[0] = (struct point){"three loops", 1, 1, 0, 0};
    points[1] = (struct point){p.block.warp.op == SIMT ? "thread tile" : "instruction", least.m,
                               least.n, 0, 0};
    points[2] = (struct point){"warp tile", p.block.warp.tile.m, p.block.warp.tile.n, 0, 0};
    points[3] = (struct point){"block tile", p.block.tile.m, p.block.tile.n, 0, 0};
    points[4] = (struct point){"whole problem", s.m, s.n, 0, 0};
    for (struct point *q = points; q < points + POINTS; q++) {
        q->m = min_of(q->m, s.m);
        q->n = min_of(q->n, s.n);
        double sums = (double)q->m * q->n;
        double bytes =
            (double)(q->m + q->n) * s.k * size_of(p.block.warp.in) + sums * size_of(p.epilogue.out);
        q->intensity = 2 * sums * s.k / bytes;
        q->ceiling = fmin(r->peak, q->intensity * r->bandwidth);
    }
}

/** Both axes are logarithmic. These are the powers of ten at their ends. */
struct axes {
    double left, right, bottom, top;
    int first_line;
};

static double x_of(struct axes a, double intensity)
{
    return PLOT_LEFT + PLOT_WIDTH * (log10(intensity) - a.left) / (a.right - a.left);
}

static double y_of(struct axes a, double speed)
{
    return a.first_line + PLOT_HEIGHT * (a.top - log10(speed)) / (a.top - a.bottom);
}

static void add_line(struct figure *f, double x, double y, double to_x, double to_y,
                     const char *pen)
{
    add_mark(f, (struct mark){LINE_MARK, x, y, to_x - x, to_y - y, {.label = pen}});
}

static void add_axes(struct figure *f, struct axes a)
{
    int base = a.first_line + PLOT_HEIGHT;
    add_mark(f, (struct mark){TITLE_MARK, 0, a.first_line - 1, 7, 0, {.label = "TFLOP/s"}});
    add_line(f, PLOT_LEFT, a.first_line, PLOT_LEFT, base, "|");
    add_line(f, PLOT_LEFT, base, PLOT_LEFT + PLOT_WIDTH, base, "-");
    for (int power = (int)a.bottom; power <= a.top; power++) {
        const char *label = formatted("%g", pow(10, power - 3));
        double width = (double)strlen(label), y = y_of(a, pow(10, power));
        add_mark(f, (struct mark){AXIS_MARK, PLOT_LEFT - 1 - width, y, width, 0, {.label = label}});
    }
    for (int power = (int)a.left; power <= a.right; power++) {
        const char *label = formatted("%g", pow(10, power));
        double width = (double)strlen(label), x = x_of(a, pow(10, power)) - (width - 1) / 2;
        add_mark(f, (struct mark){LABEL_MARK, x, base + 1, width, 0, {.label = label}});
    }
    add_mark(f, (struct mark){TITLE_MARK,
                              PLOT_LEFT + PLOT_WIDTH / 2 - 6,
                              base + 2,
                              12,
                              0,
                              {.label = "flops a byte"}});
}

static void draw(struct figure *f, const struct request *r)
{
    struct point points[POINTS];
    find_points(r, points);
    double ridge = (double)r->peak / r->bandwidth, most = ridge;
    for (int i = 0; i < POINTS; i++)
        most = fmax(most, points[i].intensity);

    add_subject(f, "Roofline", r->policy);
    add_prose(f,
              "%s in %s, on a machine with %g TFLOP/s and %g GB/s. Below %.3g flops a byte, memory "
              "is the limit. Each point is a kernel that reuses operands within so large a tile, "
              "and no further: no cache helps it.",
              shape_text(r->shape), type_name(r->policy.block.warp.in), r->peak / 1e3,
              (double)r->bandwidth, ridge);

    struct axes a = {.left = floor(log10(fmin(points[0].intensity, ridge) / 1.5)),
                     .right = ceil(log10(most * 1.5)),
                     .top = ceil(log10(r->peak * 1.2)),
                     .first_line = f->next_line + 2};
    double slowest = pow(10, a.left) * r->bandwidth;
    a.bottom = floor(log10(slowest));
    add_axes(f, a);
    add_line(f, PLOT_LEFT, y_of(a, slowest), x_of(a, ridge), y_of(a, r->peak), ".");
    add_line(f, x_of(a, ridge), y_of(a, r->peak), PLOT_LEFT + PLOT_WIDTH, y_of(a, r->peak), "=");

    f->owner_noun = "point";
    struct grid g = new_grid(at(POINTS, 4), NULL);
    memcpy(g.column_labels, (const char *[]){"point", "sums", "flops a byte", "TFLOP/s"},
           4 * sizeof(char *));
    for (int i = 0; i < POINTS; i++) {
        struct point q = points[i];
        struct cell dot = owned_cell(i + 1, i, i + 1);
        add_mark(
            f, (struct mark){CELL_MARK, x_of(a, q.intensity) - 0.5, y_of(a, q.ceiling), 2, 0, dot});
        g.row_labels[i] = q.name;
        *cell_at(g, at(i, 0)) = dot;
        cell_at(g, at(i, 1))->label = formatted("%dx%d", q.m, q.n);
        cell_at(g, at(i, 2))->label = formatted("%.2f", q.intensity);
        cell_at(g, at(i, 3))->label = formatted("%.2f", q.ceiling / 1e3);
    }
    add_grid(f, g);
}

static void tabulate(const struct request *r, FILE *to)
{
    struct point points[POINTS];
    find_points(r, points);
    fputs("level,m,n,flops_per_byte,gflops\n", to);
    for (struct point *q = points; q < points + POINTS; q++)
        fprintf(to, "%s,%d,%d,%.4f,%.1f\n", q->name, q->m, q->n, q->intensity, q->ceiling);
}

/** `tiletwin show roofline` */
const struct picture roofline_picture = {
    .name = "roofline",
    .summary = "the speed that each level's reuse of operands allows",
    .options = TAKES_SHAPE | TAKES_PEAK | TAKES_BANDWIDTH,
    .rules = layer3_refusal,
    .prepare = prepare,
    .draw = draw,
    .tabulate = tabulate,
};
