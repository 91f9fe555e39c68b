/**
 * @file
 * What the whole process shares: the options, and the lock that every function of emu.h takes.
 */
#pragma once
#include "emu.h"

/** The options. They do not change while a kernel runs. */
extern struct emu_options emu_current_options;

/** Takes the core's lock. A thread may take it again while it holds it. */
void core_lock(void);

/** Gives the lock back. */
void core_unlock(void);

/** Copies a profile into the list. The caller holds the lock. */
void keep_profile(const struct emu_profile *profile);
