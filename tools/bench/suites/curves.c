/**
 * @file
 * Ratios against a size. Both axes are logarithmic, so half the speed is as far from 1 as twice it.
 */
#include "curves.h"

#include "../../../host/markup.h"
#include "../../../host/words.h"
#include "../plot.h"

#include <math.h>

/** In pixels. A panel has its title and legend above its frame, and its axes' labels around it. */
enum {
    WIDTH = 840,
    TOP = 50,
    MARGIN = 12,
    LETTER = 7,
    LEFT = 52,
    ABOVE = 26,
    BELOW = 34,
    FRAME = 190,
    INSET = 10
};

/** Okabe and Ito's colours, which colour-blind readers can tell apart. */
static const char *const colours[] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7"};

/** From values to pixels. */
struct axis {
    double low, high, from, to;
};

static double place_on(struct axis a, double value)
{
    return a.from + (a.to - a.from) * log(value / a.low) / log(a.high / a.low);
}

/** Marks round ratios, from 1 outwards, as closely as their labels allow. */
static void draw_ratios(FILE *to, struct axis y)
{
    static const double ratios[][12] = {
        {1, 1.05, 1.1, 1.2, 1.3, 1.5, 2, 3, 4, 6, 10, 20},
        {1, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.3, 0.2, 0.1, 0.05, 0.01}};
    for (int side = 0; side < 2; side++) {
        double last = place_on(y, 1);
        for (int i = side; i < 12; i++) {
            double ratio = ratios[side][i], at = place_on(y, ratio);
            if (ratio < y.low || ratio > y.high || (i > 0 && fabs(at - last) < 13))
                continue;
            fprintf(to, "<path d=\"M%d %.1fH%d\" stroke=\"%s\"/>", LEFT, at, WIDTH - MARGIN,
                    i ? "#ddd" : "#c33");
            put_svg_text(to, "text", formatted("%g", ratio),
                         " x=\"%d\" y=\"%.1f\" text-anchor=\"end\"", LEFT - 6, at + 4);
            last = at;
        }
    }
}

static void draw_frame(FILE *to, struct axis x, struct axis y, int top)
{
    double one = place_on(y, 1);
    int width = WIDTH - MARGIN - LEFT;
    fprintf(to, "\n<rect x=\"%d\" y=\"%.1f\" width=\"%d\" height=\"%.1f\" fill=\"#fdeeee\"/>", LEFT,
            one, width, top + FRAME - one);
    for (int64_t size = 1; (double)size <= x.high; size *= 2) {
        if ((double)size < x.low)
            continue;
        double at = place_on(x, (double)size);
        fprintf(to, "<path d=\"M%.1f %dv%d\" stroke=\"#ddd\"/>", at, top, FRAME);
        put_svg_text(to, "text", formatted("%d", (int)size),
                     " x=\"%.1f\" y=\"%d\" text-anchor=\"middle\"", at, top + FRAME + 15);
    }
    draw_ratios(to, y);
    fprintf(to,
            "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"none\" stroke=\"#999\"/>",
            LEFT, top, width, FRAME);
}

/** A loss is a hollow point. A row that has no time is a cross, at the frame's foot. */
static void draw_curve(FILE *to, struct results curve, struct axis x, struct axis y,
                       const char *colour)
{
    const struct result *end = curve.rows + curve.count;
    fprintf(to, "\n<g stroke=\"%s\" fill=\"%s\"><polyline fill=\"none\" points=\"", colour, colour);
    for (const struct result *r = curve.rows; r < end; r++)
        if (!r->failure)
            fprintf(to, "%.1f,%.1f ", place_on(x, r->shape.m), place_on(y, r->ratio));
    fputs("\"/>", to);
    for (const struct result *r = curve.rows; r < end; r++) {
        if (r->failure)
            fprintf(to, "<path d=\"M%.1f %.1fl8 8m0-8l-8 8\"/>", place_on(x, r->shape.m) - 4,
                    y.from - 4);
        else
            fprintf(to, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\"%s/>", place_on(x, r->shape.m),
                    place_on(y, r->ratio), is_loss(r) ? " fill=\"#fff\"" : "");
    }
    fputs("</g>", to);
}

static void draw_panel(FILE *to, struct results panel, int top)
{
    struct axis x = {INFINITY, 0, LEFT + 2 * INSET, WIDTH - MARGIN - 2 * INSET};
    struct axis y = {0.9, 1.1, top + FRAME - INSET, top + INSET};
    for (const struct result *r = panel.rows; r < panel.rows + panel.count; r++) {
        x.low = fmin(x.low, r->shape.m);
        x.high = fmax(x.high, r->shape.m);
        y.low = r->failure ? y.low : fmin(y.low, r->ratio);
        y.high = r->failure ? y.high : fmax(y.high, r->ratio);
    }
    draw_frame(to, x, y, top);
    put_svg_text(to, "text", panel.rows->panel, " x=\"%d\" y=\"%d\" font-weight=\"bold\"", LEFT,
                 top - 7);
    for (int first = 0, i = 0; first < panel.count; i++) {
        struct results curve = group_at(panel, first, true);
        const char *colour = colours[i % 4];
        draw_curve(to, curve, x, y, colour);
        put_svg_text(to, "text", formatted("● %s", curve.rows->curve),
                     " x=\"%d\" y=\"%d\" fill=\"%s\"", LEFT + LETTER * (24 + 17 * i), top - 7,
                     colour);
        first += curve.count;
    }
}

static void draw_bars(FILE *to, const struct part *part, struct results all, const char *subtitle)
{
    struct bar *bars = allocate(all.count, sizeof *bars);
    for (int i = 0; i < all.count; i++) {
        const struct result *r = &all.rows[i];
        bars[i] = (struct bar){"", "not timed", r->ratio, r->least, r->greatest, false};
        snprintf(bars[i].label, sizeof bars[i].label, "%s, %s, %dx%dx%d", r->panel, r->curve,
                 r->shape.m, r->shape.n, r->shape.k);
        if (!r->failure)
            snprintf(bars[i].figure, sizeof bars[i].figure,
                     r->on_host ? "%.2f (%.1f µs)" : "%.2f (%.0f TFLOP/s)", r->ratio,
                     r->on_host ? r->microseconds : teraflops_of(r, r->microseconds));
    }
    draw_plot(to, (struct plot){part->title, subtitle, "cuBLAS", bars, all.count});
}

void draw_results(FILE *to, const struct part *part, struct results results)
{
    const char *subtitle = formatted("Speed over cuBLAS's; %s", results.machine);
    if (!part->axis) {
        draw_bars(to, part, results, subtitle);
        return;
    }
    int height = TOP, top = TOP + ABOVE;
    for (int first = 0; first < results.count; first += group_at(results, first, false).count)
        height += ABOVE + FRAME + BELOW;
    begin_svg(to, "", WIDTH, height + 6, " font-family=\"monospace\" font-size=\"12\"");
    fputs("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n", to);
    put_svg_text(to, "text", part->title, " x=\"%d\" y=\"20\" font-weight=\"bold\"", MARGIN);
    put_svg_text(to, "text", formatted("%s. Hollow points are losses.", subtitle),
                 " x=\"%d\" y=\"38\" fill=\"#555\"", MARGIN);
    for (int first = 0; first < results.count; top += ABOVE + FRAME + BELOW) {
        struct results panel = group_at(results, first, false);
        draw_panel(to, panel, top);
        first += panel.count;
    }
    put_svg_text(to, "text", part->axis, " x=\"%d\" y=\"%d\" text-anchor=\"middle\"",
                 (LEFT + WIDTH) / 2, height - 2);
    fputc('\n', to);
    end_svg(to);
}
