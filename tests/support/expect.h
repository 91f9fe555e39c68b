/**
 * @file
 * Assertions that several tests share.
 */
#pragma once
#include "../../common/geometry.h"

#include <criterion/criterion.h>
#include <string.h>

/** Expects a position. */
static inline void expect_at(struct coord c, int row, int column)
{
    cr_expect(c.row == row && c.column == column, "(%d, %d), not (%d, %d)", c.row, c.column, row,
              column);
}

/** Expects a text, which may be null, to contain another. */
static inline void expect_text(const char *text, const char *part)
{
    cr_expect(text && strstr(text, part), "no '%s' in:\n%s", part, text ? text : "(nothing)");
}
