/**
 * @file
 * Tables of what an H100 measured, so that no page types such a figure.
 */
#pragma once
#include "text.h"

/**
 * The table for a mark: `KERNEL [at MxNxK] [as "TEXT"]...`, or `part NAME`. It is whole lines of
 * Markdown, or null if the mark is wrong, which has had a complaint.
 */
const char *measured_table(const char *mark, struct place place);
