/**
 * @file
 * The Markdown that makes blocks: headings, fences, tables, lists, quotations and paragraphs.
 *
 * Each function here is given the line at which its block begins, and returns the line after it.
 */
#include "site.h"

#include "../excerpt.h"

#include <string.h>

/** A page, or the inside of a list item or a quotation. */
struct region {
    struct lines lines;
    struct place start;
    struct text *html;
    const char **title;
};

static void render_region(struct region r);

static struct place place_of(struct region r, int i)
{
    return (struct place){r.start.path, r.start.line + i};
}

static bool is_blank(const char *line) { return line[indent_of(line)] == 0; }

static int heading_level(const char *line)
{
    int level = (int)strspn(line, "#");
    return level <= 6 && line[level] == ' ' ? level : 0;
}

/** The column at which a list item's text begins, or 0 if the line does not open one. */
static int item_indent(const char *line)
{
    const char *c = line + indent_of(line);
    size_t digits = strspn(c, "0123456789");
    bool marked = c[digits] && strchr(digits ? ".)" : "-*+", c[digits]) && c[digits + 1] == ' ';
    return marked ? indent_of(line) + (int)digits + 2 : 0;
}

static bool opens_table(struct lines lines, int i)
{
    const char *next = lines.line[i + 1];
    return next && strchr(next, '|') && strchr(next, '-') && !next[strspn(next, "|-: ")];
}

static bool is_html(const char *line)
{
    return starts_with(line, "<details") || starts_with(line, "</details") ||
           starts_with(line, "<summary");
}

/** Whether a paragraph ends before this line. Of numbered items, only the first can end one. */
static bool ends_paragraph(struct lines lines, int i)
{
    struct fence fence;
    if (i >= lines.count || is_blank(lines.line[i]))
        return true;
    const char *line = trimmed(lines.line[i]);
    return heading_level(line) || *line == '>' || starts_with(line, "$$") || is_html(line) ||
           (item_indent(line) && (item_indent(line) == 2 || starts_with(line, "1."))) ||
           starts_with(line, "<!--") || fence_at(lines, i, &fence) || opens_table(lines, i);
}

static const char *joined(struct lines lines, int first, int end, int outdent)
{
    struct text t = {0};
    for (int i = first; i < end; i++)
        add_format(&t, "%s\n", outdented(lines.line[i], outdent));
    return string_of(t);
}

static int render_heading(struct region r, int i)
{
    const char *line = trimmed(r.lines.line[i]);
    int level = heading_level(line);
    const char *html = render_inline(trimmed(line + level), place_of(r, i));
    *r.title = *r.title ? *r.title : html;
    add_format(r.html, "<h%1$d id=\"%2$s\">%3$s</h%1$d>\n", level, heading_id(r.start.path, html),
               html);
    return i + 1;
}

static int render_fence(struct region r, struct fence fence)
{
    struct place place = place_of(r, fence.first - 1);
    const char *code = joined(r.lines, fence.first, fence.end, fence.indent);
    const char *mark = mark_before(r.lines, fence.first - 1, "excerpt");
    struct excerpt e = mark ? excerpt_of(mark, place) : (struct excerpt){0};
    if (!strcmp(fence.language, "math")) {
        add(r.html, render_formula(code, true, place));
    } else if (e.text) {
        const char *url = link_url(formatted("/%s", e.path), place);
        add_format(r.html,
                   "<figure class=\"excerpt\"><figcaption><a href=\"%s%s\">%s:%d</a></figcaption>"
                   "%s</figure>\n",
                   url, listing_url(e.path) ? formatted("#l%05d", e.line) : "", e.path, e.line,
                   render_code(code, fence.language, e.path));
    } else {
        add(r.html, render_code(code, fence.language, NULL));
    }
    return fence.end + 1;
}

static int render_indented_code(struct region r, int i)
{
    int end = i;
    for (int j = i;
         j < r.lines.count && (is_blank(r.lines.line[j]) || indent_of(r.lines.line[j]) >= 4); j++)
        end = is_blank(r.lines.line[j]) ? end : j + 1;
    add(r.html, render_code(joined(r.lines, i, end, 4), "", NULL));
    return end;
}

static int render_display(struct region r, int i)
{
    int end = i + 1;
    const char *text = trimmed(r.lines.line[i]) + 2;
    while (!strstr(text, "$$") && end < r.lines.count)
        text = formatted("%s\n%s", text, r.lines.line[end++]);
    const char *closing = strstr(text, "$$");
    if (!closing || closing[2 + indent_of(closing + 2)])
        complain(place_of(r, i), "this formula must close with $$ at the end of a line");
    else
        add(r.html, render_formula(between(text, closing), true, place_of(r, i)));
    return end;
}

/** The cells of a table's row. A backslash keeps a | within its cell. */
static struct lines cells_of(const char *row)
{
    struct text t = {0};
    row = trimmed(row);
    for (const char *c = row + (*row == '|'); *c; c++) {
        bool kept = starts_with(c, "\\|");
        c += kept;
        add_bytes(&t, *c == '|' && !kept ? "\n" : c, 1);
    }
    return lines_in(string_of(t));
}

static int render_table(struct region r, int first)
{
    struct lines rules = cells_of(r.lines.line[first + 1]);
    int i = first;
    add(r.html, "<div class=\"scroll\" tabindex=\"0\"><table>\n");
    for (; i == first || !ends_paragraph(r.lines, i); i += i == first ? 2 : 1) {
        struct lines cells = cells_of(r.lines.line[i]);
        if (cells.count > rules.count)
            complain(place_of(r, i), "this row has too many cells: write a | within one as \\|");
        add(r.html, "<tr>");
        for (int j = 0; j < rules.count; j++) {
            const char *rule = trimmed(rules.line[j]);
            const char *side = !ends_with(rule, ":") ? "left" : *rule == ':' ? "center" : "right";
            add_format(r.html, "<t%1$c class=\"%2$s\">%3$s</t%1$c>\n", i == first ? 'h' : 'd', side,
                       j < cells.count ? render_inline(trimmed(cells.line[j]), place_of(r, i))
                                       : "");
        }
        add(r.html, "</tr>\n");
    }
    add(r.html, "</table></div>\n");
    return i;
}

static void render_within(struct region r, int i, const char *element, const char *markdown)
{
    add_format(r.html, "<%s>", element);
    render_region((struct region){lines_in(markdown), place_of(r, i), r.html, r.title});
    add_format(r.html, "</%s>\n", element);
}

static int render_quotation(struct region r, int first)
{
    struct text inside = {0};
    int i = first;
    for (; i < r.lines.count && *trimmed(r.lines.line[i]) == '>'; i++)
        add_format(&inside, "%s\n", outdented(strchr(r.lines.line[i], '>') + 1, 1));
    render_within(r, first, "blockquote", string_of(inside));
    return i;
}

/** An item goes on while lines are indented under it, or merely continue its paragraph. */
static int item_end(struct lines lines, int i)
{
    int indent = item_indent(lines.line[i]);
    while (++i < lines.count) {
        const char *line = lines.line[i];
        bool lazy = !is_blank(lines.line[i - 1]) && !item_indent(line) && !ends_paragraph(lines, i);
        if (!is_blank(line) && indent_of(line) < indent && !lazy)
            break;
    }
    return i;
}

static bool is_numbered(const char *line) { return item_indent(line) > indent_of(line) + 2; }

static int render_list(struct region r, int i)
{
    const char *first = trimmed(r.lines.line[i]);
    bool numbered = is_numbered(first);
    add(r.html,
        numbered ? formatted("<ol start=\"%.*s\">\n", item_indent(first) - 2, first) : "<ul>\n");
    do {
        int end = item_end(r.lines, i), indent = item_indent(r.lines.line[i]);
        render_within(
            r, i, "li",
            formatted("%s\n%s", r.lines.line[i] + indent, joined(r.lines, i + 1, end, indent)));
        i = end;
    } while (i < r.lines.count && item_indent(r.lines.line[i]) &&
             is_numbered(r.lines.line[i]) == numbered);
    add(r.html, numbered ? "</ol>\n" : "</ul>\n");
    return i;
}

static int render_paragraph(struct region r, int i)
{
    const char *command = mark_before(r.lines, i, "figure");
    int end = i + 1;
    while (!command && !is_html(trimmed(r.lines.line[i])) && !ends_paragraph(r.lines, end))
        end++;
    const char *text = trimmed(joined(r.lines, i, end, 0));
    const char *html = render_inline(text, place_of(r, i));
    if (starts_with(text, "![") && ends_with(text, ")"))
        add_format(
            r.html, "<figure><div class=\"scroll\" tabindex=\"0\">%s</div>%s</figure>\n", html,
            command ? formatted("<figcaption><code>%s</code></figcaption>", escaped(command)) : "");
    else
        add_format(r.html, is_html(text) ? "%s\n" : "<p>%s</p>\n", html);
    return end;
}

static int render_block(struct region r, int i)
{
    const char *line = trimmed(r.lines.line[i]);
    struct fence fence;
    if (!*line)
        return i + 1;
    if (starts_with(line, "<!--")) {
        while (i < r.lines.count - 1 && !strstr(r.lines.line[i], "-->"))
            i++;
        return i + 1;
    }
    if (fence_at(r.lines, i, &fence))
        return render_fence(r, fence);
    if (indent_of(r.lines.line[i]) >= 4)
        return render_indented_code(r, i);
    if (starts_with(line, "---") && !line[strspn(line, "-")]) {
        add(r.html, "<hr>\n");
        return i + 1;
    }
    return heading_level(line)       ? render_heading(r, i)
           : starts_with(line, "$$") ? render_display(r, i)
           : *line == '>'            ? render_quotation(r, i)
           : item_indent(line)       ? render_list(r, i)
           : opens_table(r.lines, i) ? render_table(r, i)
                                     : render_paragraph(r, i);
}

static void render_region(struct region r)
{
    for (int i = 0; i < r.lines.count;)
        i = render_block(r, i);
}

struct rendering render_page(struct page page)
{
    struct text html = {0};
    const char *title = NULL;
    render_region((struct region){page.lines, {page.path, 1}, &html, &title});
    return (struct rendering){title ? title : page.path, string_of(html)};
}
