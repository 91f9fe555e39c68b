/**
 * @file
 * The recording of an H100's results. A line is a spelling, then in hexadecimal a digest of all its
 * results or, if it is approximate, the first SAMPLES results themselves.
 */
#pragma once
#include "subjects.h"

#include <stdio.h>

#define RECORDING "tests/data/scalar.recording" /**< from the repository's root */

enum { SAMPLES = 384 };

/** The digest of a subject's CASES results. */
uint32_t digest_of(const uint64_t *results);

/** Writes a subject's line to a FILE. It is a result_function. */
void write_line(void *file, const struct subject *s, const uint64_t *results);

/** A line that has been read. */
struct line {
    char spelling[48];
    int count;
    uint64_t numbers[SAMPLES];
};

/** Reads the next line that is no comment. False at the end. */
bool read_line(FILE *file, struct line *line);
