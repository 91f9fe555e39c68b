/**
 * @file
 * A program in several files: host C++, a kernel, and device code that the kernel borrows.
 */
#pragma once

/** Launches the kernel on one number in device memory. */
void transform(int *value);
