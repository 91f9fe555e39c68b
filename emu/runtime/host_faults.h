/**
 * @file
 * Explains a crash that comes from host code touching CUDA's memory where it may not.
 */
#pragma once

/** Watches for one, unless the program has a handler of its own. The program still dies of it. */
void explain_host_faults(void);
