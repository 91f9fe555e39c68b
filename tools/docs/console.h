/**
 * @file
 * Runs the commands that pages quote, in a copy of the repository, and checks their output.
 */
#pragma once
#include "page.h"

/** Complains of a fenced block whose commands could not be run, or would escape the check. */
void check_block_form(struct page page, struct fence fence);

/** Runs the pages' blocks that need a GPU, or else those that do not, and prints their times. */
void run_pages(const struct page *pages, int count, bool gpu);
