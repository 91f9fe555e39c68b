/**
 * @file
 * Keeps pages' excerpts and figures the same as what they were made from.
 */
#include "refresh.h"

#include "console.h"
#include "excerpt.h"
#include "measured.h"
#include "suites.h"
#include "supported.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

#define FIGURES "docs/figures/"

/** A line for each figure that has a command: a space, its path, a space, and the command. */
static struct text listed;

static void report_stale(struct place place, const char *what, bool only_check)
{
    if (only_check)
        complain(place, "%s is stale: run 'make refresh-docs', and read the prose around it", what);
    else
        printf("%s:%d: refreshed %s\n", place.path, place.line, what);
}

static void refresh_figure(struct page page, int index, const char *command, bool only_check)
{
    struct place place = place_in(page, index);
    const char *image = trimmed(page.lines.line[index]), *link = strstr(image, "](");
    const char *path = link ? resolve_path(page.path, between(link + 2, strchrnul(link, ')'))) : "";
    if (!starts_with(image, "![") || !starts_with(path, FIGURES) || !ends_with(path, ".svg") ||
        !starts_with(command, "tiletwin show ")) {
        complain(place, "a figure is <!-- figure: tiletwin show ... -->, and on the next line "
                        "![what it shows](the way to " FIGURES "NAME.svg)");
        return;
    }
    const char *entry = formatted(" %s %s\n", path, command);
    if (strstr(string_of(listed), formatted(" %s ", path)) && !strstr(string_of(listed), entry)) {
        complain(place, "another command already makes %s: choose another name", path);
        return;
    }
    add(&listed, entry);

    int status;
    const char *svg = output_of(formatted("%s --svg -", command), &status);
    const char *old = contents_of(path);
    if (status != 0) {
        complain(place, "%s", trimmed(svg));
    } else if (!old || strcmp(old, svg) != 0) {
        report_stale(place, path, only_check);
        if (!only_check)
            replace_file(path, svg);
    }
}

/** What a fenced block should hold: its excerpt, or what it holds now if it is not one. */
static const char *fresh_block(struct page page, struct fence fence, bool only_check)
{
    struct text old = {0}, fresh = {0};
    for (int i = fence.first; i < fence.end; i++)
        add_format(&old, "%s\n", page.lines.line[i]);
    struct place place = place_in(page, fence.first - 1);
    const char *mark = mark_before(page.lines, fence.first - 1, "excerpt");
    const char *excerpt = mark ? excerpt_of(mark, place).text : NULL;
    if (!excerpt)
        return string_of(old);

    for (const char **line = lines_in(excerpt).line; *line; line++)
        add_format(&fresh, "%*s%s\n", **line ? fence.indent : 0, "", *line);
    if (strcmp(string_of(old), string_of(fresh)) != 0)
        report_stale(place, formatted("the excerpt of %s", mark), only_check);
    return string_of(fresh);
}

/** What should follow the mark of a table at `*index`, which moves to the old table's last line. */
static const char *fresh_table(struct page page, int *index, bool only_check)
{
    struct place place = place_in(page, *index);
    const char *mark = mark_in(page.lines.line[*index], "measured");
    const char *support_mark = mark_in(page.lines.line[*index], "supported");
    const char *suites_mark = mark_in(page.lines.line[*index], "suites");
    int indent = indent_of(page.lines.line[*index]);
    struct text old = {0}, fresh = {0};
    while (*index + 1 < page.lines.count && *trimmed(page.lines.line[*index + 1]) == '|')
        add_format(&old, "%s\n", page.lines.line[++*index]);
    const char *table = mark          ? measured_table(mark, place)
                        : suites_mark ? suites_table(suites_mark, place)
                                      : supported_table(support_mark, place);
    if (!table)
        return string_of(old);

    for (const char **line = lines_in(table).line; *line; line++)
        add_format(&fresh, "%*s%s\n", indent, "", *line);
    if (strcmp(string_of(old), string_of(fresh)) != 0)
        report_stale(place,
                     support_mark ? "the table of what is supported"
                                  : "the table of measured figures",
                     only_check);
    return string_of(fresh);
}

void refresh_page(struct page page, bool only_check)
{
    struct text fresh = {0};
    struct lines lines = page.lines;
    for (int i = 0; i < lines.count; i++) {
        struct fence fence;
        add_format(&fresh, "%s\n", lines.line[i]);
        if (fence_at(lines, i, &fence)) {
            if (fence.end == lines.count) {
                complain(place_in(page, i), "this fenced block never closes");
                return;
            }
            check_block_form(page, fence);
            add_format(&fresh, "%s%s\n", fresh_block(page, fence, only_check),
                       lines.line[fence.end]);
            i = fence.end;
        } else if (mark_in(lines.line[i], "measured") || mark_in(lines.line[i], "suites") ||
                   mark_in(lines.line[i], "supported")) {
            add(&fresh, fresh_table(page, &i, only_check));
        } else if (*trimmed(lines.line[i])) {
            if (mark_before(lines, i, "figure"))
                refresh_figure(page, i, mark_before(lines, i, "figure"), only_check);
            if (mark_before(lines, i, "excerpt") || mark_before(lines, i, "console"))
                complain(place_in(page, i), "a fenced block must follow the mark above this line");
        }
    }
    const char *old = contents_of(page.path);
    if (!only_check && old && strcmp(old, string_of(fresh)) != 0)
        replace_file(page.path, string_of(fresh));
}

void find_stray_figures(void)
{
    glob_t found = {0};
    glob(FIGURES "*.svg", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (!strstr(string_of(listed), formatted(" %s ", found.gl_pathv[i])))
            complain((struct place){found.gl_pathv[i], 1},
                     "no page has a command for this figure: add one, or remove the file");
    globfree(&found);
}
