/**
 * @file
 * The layers' device code, which the library carries as text, so that it needs no source tree.
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** 64 bits that stand for some bytes. */
uint64_t digest_bytes(const char *bytes, size_t count);

/** The digest of all the sources. */
uint64_t digest_sources(void);

/** Makes the folders that lead to a path, as far as they are missing. */
void make_parents(const char *path);

/** Writes a text to `folder`/`name`. If that fails, errno says why. */
bool write_text(const char *folder, const char *name, const char *text);

/** Writes every source below a folder, at its path in the repository. */
bool unpack_sources(const char *folder);
