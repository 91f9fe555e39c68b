/**
 * @file
 * Makes small wheels, and an index that lists them.
 */
#pragma once

/** A file in a wheel. All are executable. */
struct wheel_member {
    const char *name, *text;
};

/** Writes a zip file. The members end at one with no name; the second, fourth, ... are stored. */
void write_zip(const char *path, const struct wheel_member *members);

/**
 * Writes `files/mock_TOOL-1.0-py3-none-any.whl`, lists it under `simple/`, and pins it as the
 * tool's wheel in the sandbox's `setup/wheels.txt`, in place of the real ones.
 */
void publish_wheel(const char *tool, const struct wheel_member *members);
