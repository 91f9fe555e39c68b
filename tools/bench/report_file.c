/**
 * @file
 * The files in build/bench/.
 */
#include "report_file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

FILE *open_report(char path[PATH_BYTES], const char *name, const char *suffix, struct error *error)
{
    snprintf(path, PATH_BYTES, "%s/bench", build_folder());
    mkdir(path, 0777);
    snprintf(path, PATH_BYTES, "%s/bench/%s.%s", build_folder(), name, suffix);
    FILE *file = fopen(path, "w");
    if (!file)
        fail(error, "cannot write %s: %s", path, strerror(errno));
    return file;
}

bool close_report(FILE *file, const char *path, struct error *error)
{
    bool written = !ferror(file);
    return (fclose(file) == 0 && written) ||
           fail(error, "cannot write %s: %s", path, strerror(errno));
}
