/**
 * @file
 * The stand-in's link to `tiletwin run`, if that is what started the program. A program may also be
 * linked to the stand-in and run alone. Use these with the runtime's lock held.
 */
#pragma once
#include <stdbool.h>

/** The first time: takes the options from the environment, and opens the journal. */
void supervisor_connect(void);

/** Whether `tiletwin run` is watching, and will turn findings into an exit status. */
bool supervised(void);

/** Prints the findings that are new, and adds them and the new profiles to the journal. */
void supervisor_update(void);

/** Updates the journal, then empties the core's lists, so that a finding can be made again. */
void supervisor_forget(void);

/** Ends a supervised program that cannot usefully go on. Otherwise it just returns. */
void supervisor_stop_program(void);
