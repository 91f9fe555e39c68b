/**
 * @file
 * The one fact that the emulator takes from machine code. PTX has endless registers, and only ptxas
 * knows how many real ones a kernel needs; that number limits block size and occupancy.
 */
#pragma once
#include <stddef.h>

/** A kernel's registers per thread; 0 if the cubin does not say. Reads only its `size` bytes. */
int cubin_registers(const void *cubin, size_t size, const char *kernel);
