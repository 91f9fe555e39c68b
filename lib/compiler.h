/**
 * @file
 * Running nvcc on one kernel file, for one policy.
 */
#pragma once
#include "../common/fields.h"
#include "tiletwin.h"

/** What to compile. The library's own sources are the only other input. */
struct unit {
    const char *kernel; /**< the name of its first kernel, to name files by */
    char text[2 * FIELDS_TEXT_BYTES];
    char architecture[16]; /**< such as sm_90 */
    bool ptx;              /**< or else a cubin */
};

/** A file's bytes, from malloc(), with a NUL after them. */
struct image {
    char *bytes;
    size_t count;
};

/** Reads a whole file. If that fails, errno says why, and the image is empty. */
bool read_image(struct image *image, const char *path);

/** Compiles a unit in a temporary folder. What nvcc prints goes to the message, if it fails. */
enum tt_status compile_unit(struct image *image, const struct unit *unit, struct error *error);
