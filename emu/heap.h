/**
 * @file
 * The heap from which a kernel's malloc() and new take memory.
 */
#pragma once
#include "emu.h"

#pragma GCC visibility push(default)

/** The heap's size, until it is set. */
enum { EMU_DEFAULT_HEAP_BYTES = 8 << 20 };

/** Sets its size, unless a kernel has used it. */
bool emu_set_heap_bytes(size_t bytes);

/** Frees all that is in it, and gives it its default size. No launch may be running. */
void emu_reset_heap(void);

#pragma GCC visibility pop
