/**
 * @file
 * Tables of the suites that `make record-suites` kept in docs/plots/.
 */
#pragma once
#include "text.h"

/**
 * The table for a mark: `losses SUITE`, `rows SUITE`, or a summary, with a line for each
 * `SUITE [of PANEL] [from M] [to M] as "TEXT"`. It is null if the mark is wrong, as for a measured
 * one.
 */
const char *suites_table(const char *mark, struct place place);
