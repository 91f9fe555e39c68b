/**
 * @file
 * Keeps pages' excerpts and figures the same as what they were made from.
 */
#pragma once
#include "page.h"

/** Rewrites whatever is stale in a page, or if `only_check` is set, complains of it. */
void refresh_page(struct page page, bool only_check);

/** Complains of each figure that none of the pages refreshed so far has a command for. */
void find_stray_figures(void);
