/**
 * @file
 * Looks for nvcc where tools/setup/nvcc.sh does, but never downloads it: an installed command has
 * no source tree to take that script from.
 */
#include "toolchain.h"

#include "words.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/** An environment variable; NULL if it is unset or empty. */
static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/** The path to call a candidate by, or NULL if it is not a program. */
static const char *usable(const char *path)
{
    char real[PATH_MAX];
    struct stat status;
    if (!realpath(path, real) || stat(real, &status) != 0 || !S_ISREG(status.st_mode) ||
        access(real, X_OK) != 0)
        return NULL;
    /* nvcc seeks its parts beside the name it was called by; ccache goes by that name instead. */
    return strcmp(strrchr(real, '/'), "/nvcc") == 0 ? formatted("%s", real) : path;
}

static const char *on_path(const char *name)
{
    const char *found = NULL;
    for (const char *folder = variable("PATH"); folder && *folder && !found;) {
        size_t length = strcspn(folder, ":");
        if (length)
            found = usable(formatted("%.*s/%s", (int)length, folder, name));
        folder += length + (folder[length] == ':');
    }
    return found;
}

static const char *in_toolkit(void)
{
    const char *root = variable("CUDA_HOME") ? variable("CUDA_HOME") : variable("CUDA_PATH");
    return usable(formatted("%s/bin/nvcc", root ? root : "/usr/local/cuda"));
}

static const char *cache_folder(void)
{
    if (variable("TILETWIN_CACHE"))
        return variable("TILETWIN_CACHE");
    if (variable("XDG_CACHE_HOME"))
        return formatted("%s/tiletwin", variable("XDG_CACHE_HOME"));
    return formatted("%s/.cache/tiletwin", variable("HOME") ? variable("HOME") : "");
}

/** The latest download. Its folder is nvcc-NUMBER; a name with a dot is an unfinished one's. */
static const char *in_cache(void)
{
    const char *cache = cache_folder(), *best = NULL;
    time_t best_time = 0;
    DIR *listing = opendir(cache);
    if (!listing)
        return NULL;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        if (!starts_with(entry->d_name, "nvcc-") || strchr(entry->d_name, '.'))
            continue;
        const char *nvcc = usable(formatted("%s/%s/bin/nvcc", cache, entry->d_name));
        struct stat status;
        if (nvcc && stat(nvcc, &status) == 0 && status.st_ctime >= best_time) {
            best = nvcc;
            best_time = status.st_ctime;
        }
    }
    closedir(listing);
    return best;
}

static const char *find_nvcc(void)
{
    const char *named = variable("NVCC"), *nvcc;
    if (named) {
        nvcc = strchr(named, '/') ? usable(named) : on_path(named);
        if (!nvcc)
            complain("NVCC=%s does not name a program. Correct it, or unset it.", named);
        return nvcc;
    }
    if ((nvcc = on_path("nvcc")) || (nvcc = in_toolkit()) || (nvcc = in_cache()))
        return nvcc;
    complain("cannot find nvcc. Install CUDA Toolkit 12 or 13 and set NVCC or PATH, or download it "
             "by running tools/setup/nvcc.sh in TileTwin's source tree.");
    return NULL;
}

static const char *find_libraries(void)
{
    char path[PATH_MAX];
    if (!realpath("/proc/self/exe", path)) {
        complain("cannot tell where this command is installed. Is /proc mounted?");
        return NULL;
    }
    *strrchr(path, '/') = '\0';
    const char *folder = formatted("%s/../lib", path);
    if (access(formatted("%s/libtiletwin_emu.so", folder), R_OK) == 0)
        return folder;
    complain("%s/libtiletwin_emu.so is missing. Run 'make' or 'make install', and keep bin/ and "
             "lib/ side by side.",
             folder);
    return NULL;
}

static bool has_cublas_header(const char *nvcc)
{
    /* NVIDIA's layout, a distribution's and the wheels' have the first; conda's has the others. */
    const char *folders[] = {"include", "targets/x86_64-linux/include",
                             "targets/sbsa-linux/include"};
    int bin_length = (int)(strrchr(nvcc, '/') - nvcc);
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        if (access(formatted("%.*s/../%s/cublas_v2.h", bin_length, nvcc, folders[i]), R_OK) == 0)
            return true;
    return false;
}

bool find_toolchain(struct toolchain *toolchain)
{
    const char *libraries = find_libraries(), *nvcc = libraries ? find_nvcc() : NULL;
    if (!nvcc)
        return false;
    *toolchain = (struct toolchain){
        nvcc, libraries, has_cublas_header(nvcc) ? NULL : formatted("%s/tiletwin", libraries)};
    return true;
}
