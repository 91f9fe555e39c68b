/**
 * @file
 * A real GPU, through NVIDIA's driver. The driver is opened at run time, so a program that can use
 * a GPU still builds and loads on a machine that has none.
 */
#pragma once
#include "device.h"

/** Describes the calling thread's current GPU; if it has none, makes GPU 0 current. */
bool gpu_open(struct device *gpu, struct error *error);

/** The address of one of the driver's functions, or null. Call gpu_open() first. */
void *gpu_function(const char *name);

/** The same for a function that the caller cannot do without. */
void *gpu_required(const char *name);

/** Whether gpu_required() has found all that it was asked for. The message names one that is not.
 */
bool gpu_has_required(struct error *error);

/** True if a driver call's status is success. Otherwise the message says what it was `doing`. */
bool gpu_succeeded(int status, const char *doing, struct error *error);
