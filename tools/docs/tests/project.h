/**
 * @file
 * Runs the pages tool, on this repository or on a tiny one that a test writes.
 */
#pragma once
#include "../text.h"

/** The output of the last command, with its standard error. */
extern const char *printed;

/**
 * Runs a shell command, and returns its status. In it `pages` and `tiletwin` are those just built,
 * and $SOURCE is this repository.
 */
int run(const char *command);

/** Moves to a new folder, which has only docs/figures/. Give it to Criterion as `init`. */
void enter_project(void);

/** Removes that folder. */
void leave_project(void);

/** Fails the test, but goes on, unless the command ends with this status and prints `part`. */
void expect_run(const char *command, int status, const char *part);
