/**
 * @file
 * A policy as text, such as "mma_f16,stages=3": a name, and the settings that differ from its own.
 */
#pragma once
#include "choice.h"

/** Finds the policy that a text names, and sees that its settings can be read. */
bool read_policy(const char *text, struct policy *p, struct error *error);

/** Gives that policy the request's types and layouts, and then the text's settings. */
bool fit_policy(struct policy *p, const char *text, struct request request, struct error *error);

/** The text from which those two make this policy. It is never freed. Null if it fails. */
const char *lasting_policy_text(struct policy p, struct request request, struct error *error);
