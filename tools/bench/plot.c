/**
 * @file
 * A bar chart, as SVG.
 */
#include "plot.h"

#include "../../common/geometry.h"

#include <math.h>
#include <string.h>

/** In pixels. The text is monospaced, so a label's width is known. */
enum { ROW = 20, TOP = 52, LETTER = 7, BARS = 360, FIGURES = 150, MARGIN = 12 };

void draw_plot(FILE *to, struct plot plot)
{
    int letters = 24;
    double longest = 1.05;
    for (const struct bar *b = plot.bars; b < plot.bars + plot.count; b++) {
        letters = max_of(letters, (int)strlen(b->label));
        longest = fmax(longest, b->greatest);
    }
    int left = 2 * MARGIN + letters * LETTER + letters / 4, bottom = TOP + plot.count * ROW;
    int width = left + BARS + FIGURES + MARGIN, y = TOP;
    double scale = BARS / longest;
    fprintf(to,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d "
            "%d\" font-family=\"monospace\" font-size=\"12\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
            "<text x=\"%d\" y=\"20\" font-weight=\"bold\">%s</text>\n"
            "<text x=\"%d\" y=\"38\" fill=\"#555\">%s</text>\n",
            width, bottom + 24, width, bottom + 24, MARGIN, plot.title, MARGIN, plot.subtitle);
    for (const struct bar *b = plot.bars; b < plot.bars + plot.count; b++, y += ROW)
        fprintf(to,
                "<text x=\"%d\" y=\"%d\">%s</text>"
                "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"14\" fill=\"%s\"/>"
                "<path d=\"M%.1f %dH%.1f\" stroke=\"#000\"/>"
                "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n",
                MARGIN, y + 14, b->label, left, y + 3, b->ratio * scale,
                b->grey ? "#bbb" : "#6baed6", left + b->least * scale, y + 10,
                left + b->greatest * scale, width - MARGIN, y + 14, b->figure);
    fprintf(to,
            "<path d=\"M%.1f %dV%d\" stroke=\"#c33\" stroke-dasharray=\"3 3\"/>"
            "<text x=\"%.1f\" y=\"%d\" fill=\"#c33\" text-anchor=\"middle\">%s</text>\n</svg>\n",
            left + scale, TOP, bottom, left + scale, bottom + 14, plot.peer);
}
