/**
 * @file
 * The values of SPLIT.
 */
#pragma once
#include <stddef.h>

/** In the order of enum split_kind, which is also that of enum tt_split. */
static const char *const split_names[] = {"parallel", "serial", "stream", NULL};
