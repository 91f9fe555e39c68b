/**
 * @file
 * How `tiletwin run` and the stand-in, inside the user's program, talk to each other.
 *
 * Options go down in the environment. Findings and profiles come back through a file, the journal,
 * to which each is added as it arises, so that they outlive a program that crashes. Both ends come
 * from one build, so a record is just a struct followed by what it points to.
 */
#pragma once
#include "../emu.h"

/* The environment variables. */
#define JOURNAL_VARIABLE "TILETWIN_JOURNAL"
#define NO_CHECK_VARIABLE "TILETWIN_NO_CHECK"
#define PROFILE_VARIABLE "TILETWIN_PROFILE"
#define TIMEOUT_VARIABLE "TILETWIN_TIMEOUT"

/** The exit statuses that `tiletwin run` keeps for itself. */
enum { EXIT_ERROR_FOUND = 99, EXIT_CANNOT_RUN = 125 };

/** A journal, read back. */
struct journal {
    struct emu_finding *findings;
    struct emu_profile *profiles;
    size_t finding_count, profile_count;
};

/** A path as the user would type it: relative, if it lies below where the program started. */
const char *short_path(const char *path);

/** Adds a finding. */
void journal_add_finding(FILE *to, const struct emu_finding *finding);

/** Adds a launch's profile. */
void journal_add_profile(FILE *to, const struct emu_profile *profile);

/** Reads every whole record. False if one is cut short, or memory runs out. */
bool journal_read(FILE *from, struct journal *journal);

/** Frees what journal_read() allocated. */
void journal_free(struct journal *journal);
