/**
 * @file
 * Compiled kernels on disk, shared by all of a user's threads and processes.
 *
 * A file's name holds digests of the library's sources and of the unit, so an entry is never stale.
 * It does not name the compiler, so a cache can be copied to a machine that has none.
 */
#pragma once
#include "compiler.h"

/**
 * A unit's image: from the cache, or else compiled and put there. A cache that cannot be written
 * is an error only if `must_keep`.
 */
enum tt_status obtain_image(struct image *image, const struct unit *unit, bool must_keep,
                            struct error *error);
