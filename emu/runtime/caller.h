/**
 * @file
 * Which line of the user's host code made a call. Use these with the runtime's lock held.
 *
 * The answer comes from the program's debug information, through addr2line. Where either is
 * missing, the location's file is NULL.
 */
#pragma once
#include "../emu.h"

/** The line of the call that will return to this address. */
struct emu_location line_of_call(const void *return_address);

/** The innermost line on this thread's stack that is the user's. */
struct emu_location line_of_caller(void);
