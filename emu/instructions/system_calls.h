/**
 * @file
 * The functions that the driver supplies to device code. Each is an instruction whose `details`
 * are a call_site.
 */
#pragma once
#include "../machine/machine.h"

/** The instruction that stands for a function, or NULL if it is not one with these parameters. */
run_function *system_call(struct text name, const struct call_site *site);
