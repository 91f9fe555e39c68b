/**
 * @file
 * Reads the tables in tests/data/.
 */
#include "csv.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

/** Cuts a line at its commas, and returns the number of fields. */
static int split(char *line, const char **fields)
{
    int count = 0;
    line[strcspn(line, "\r\n")] = '\0';
    while (line && count < CSV_MAX_COLUMNS)
        fields[count++] = strsep(&line, ",");
    return count;
}

void csv_open(struct csv *table, const char *path)
{
    *table = (struct csv){.stream = fopen(path, "r")};
    cr_assert_not_null(table->stream, "cannot open %s: run the tests from the repository's root",
                       path);
    cr_assert_not_null(fgets(table->header, CSV_MAX_LINE, table->stream), "%s is empty", path);
    table->columns = split(table->header, table->names);
}

bool csv_next(struct csv *table)
{
    if (!fgets(table->line, CSV_MAX_LINE, table->stream)) {
        fclose(table->stream);
        return false;
    }
    table->rows++;
    if (split(table->line, table->fields) != table->columns)
        cr_assert_fail("row %d does not have %d fields", table->rows, table->columns);
    return true;
}

const char *csv_text(const struct csv *table, const char *column)
{
    for (int i = 0; i < table->columns; i++)
        if (strcmp(table->names[i], column) == 0)
            return table->fields[i];
    cr_assert_fail("the table has no column %s", column);
    return "";
}

long long csv_number(const struct csv *table, const char *column)
{
    const char *text = csv_text(table, column);
    char *end;
    long long number = strtoll(text, &end, 10);
    if (end == text || *end)
        cr_assert_fail("row %d: %s is \"%s\", not a number", table->rows, column, text);
    return number;
}
