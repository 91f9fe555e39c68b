/**
 * @file
 * What libtiletwin_emu.so offers, beside CUDA's own names, to stand-ins for other libraries.
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/** Reports, at the user's line, that `what` is missing. Under `tiletwin run` it ends the program.
 */
void tiletwin_emu_unsupported(const char *what);

/**
 * Whether a range lies in one live allocation that a kernel could reach. If not, it reports an
 * out-of-bounds access at the user's line, and calls the range `what`.
 */
bool tiletwin_emu_check_range(const char *what, const void *pointer, size_t bytes);
