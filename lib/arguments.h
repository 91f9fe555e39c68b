/**
 * @file
 * Checking what the caller gave. Each message names the field, its value and what is allowed.
 */
#pragma once
#include "../common/error.h"
#include "tiletwin.h"

/**
 * Copies a call and checks it, all but its pointers. In the copy, each `ld` and `batch` is spelt
 * out, and C is D if beta is 0.
 */
bool read_call(struct tt_call *call, const struct tt_call *given, struct error *error);

/** Checks a view that must have `like`'s size and type, and spells out its `ld`. */
bool read_view_like(const char *name, struct tt_matrix *view, struct tt_matrix like, int64_t batch,
                    struct error *error);

/** Whether a view that has elements has an address, aligned for them. */
bool check_pointer(const char *name, struct tt_matrix view, struct error *error);

/** A test of one view, such as check_pointer(). */
typedef bool view_test(const char *name, struct tt_matrix view, struct error *error);

/** Applies a test to each view that the call reads or writes. */
bool check_used_views(const struct tt_call *call, view_test *test, struct error *error);
