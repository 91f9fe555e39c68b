/**
 * @file
 * POLICY: the one policy that a kernel file is compiled for. Choose it with -DPOLICY=name.
 */
#pragma once
#include "policies.h"

#ifndef POLICY
/** The policy, if the command line names none. */
#define POLICY simt_f32
#endif
