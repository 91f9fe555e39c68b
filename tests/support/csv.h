/**
 * @file
 * Reads the tables in tests/data/: comma-separated, with a header and no quoting.
 */
#pragma once
#include <stdbool.h>
#include <stdio.h>

enum { CSV_MAX_LINE = 1024, CSV_MAX_COLUMNS = 64 };

/** An open table, at one of its rows. Whatever is wrong with it fails the running test. */
struct csv {
    FILE *stream;
    int rows; /**< read so far, not counting the header */
    int columns;
    char header[CSV_MAX_LINE], line[CSV_MAX_LINE];
    const char *names[CSV_MAX_COLUMNS], *fields[CSV_MAX_COLUMNS];
};

/** Opens a table, before its first row. The path is from the repository's root. */
void csv_open(struct csv *table, const char *path);

/** Moves to the next row. After the last, it closes the table and returns false. */
bool csv_next(struct csv *table);

/** This row's field in the named column. */
const char *csv_text(const struct csv *table, const char *column);

/** This row's field in the named column, as a number. */
long long csv_number(const struct csv *table, const char *column);
