/**
 * @file
 * Lists of jobs: the parts of `make bench`, one that the user describes, and those of `make tune`.
 */
#pragma once
#include "../../host/check/options.h"
#include "job.h"

/** The most jobs in a suite. */
enum { MAX_JOBS = 256 };

/** Jobs that share a table, a CSV file and a plot. */
struct suite {
    const char *name, *title;
    struct job jobs[MAX_JOBS];
    int count;
};

/** The parts' names, ending in a null. */
extern const char *const part_names[];

/** Fills a suite with one of the parts, for a GPU of this capability. */
bool suite_part(struct suite *suite, int part, int capability, struct error *error);

/** Adds what some options describe. With no policy, that is the rule's choices for f32 and f16. */
bool suite_add(struct suite *suite, struct options options, int capability, struct error *error);

/** Adds a job for each line of a file, which has the same options as the command line. */
bool suite_read(struct suite *suite, const char *path, int capability, struct error *error);

/** Whether the options pick a part or describe jobs, so that not everything is wanted. */
bool chooses_jobs(struct options options);

/** Fills a suite with what such options ask for. */
bool suite_choose(struct suite *suite, struct options options, int capability, struct error *error);

/** Adds the tilings and splits of the options' policy that are worth trying on their shape. */
bool suite_tune(struct suite *suite, struct options options, const struct device *gpu,
                struct error *error);

/** Adds a job that is labelled by its plan, or returns null if the suite is full. */
struct job *suite_append(struct suite *suite, struct plan plan, struct shape shape,
                         struct error *error);

/** Likewise, with the plan that the library would choose. */
struct job *suite_append_choice(struct suite *suite, struct request request, struct error *error);

/** Reads SHAPE, which is 4096x4096x4096 if it was not given. */
bool shape_option(struct options options, struct shape *shape, struct error *error);
