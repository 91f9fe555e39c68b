/**
 * @file
 * Unpacks a wheel into the current folder, on a machine that has neither Python nor unzip.
 *
 * Zip and gzip compress in the same way and use the same checksum. So each member is given a gzip
 * header and trailer, and gzip does the rest. There is no zip64: a wheel is far under 4 GB.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/** The records of a zip file: each one's fixed size, then the offsets of its fields. */
enum { END_SIZE = 22, END_MEMBERS = 10, END_DIRECTORY = 16 };
enum { LOCAL_SIZE = 30, LOCAL_NAME_BYTES = 26, LOCAL_EXTRA_BYTES = 28 };
enum {
    ENTRY_SIZE = 46,
    ENTRY_METHOD = 10,
    ENTRY_CRC = 16,
    ENTRY_PACKED_BYTES = 20,
    ENTRY_BYTES = 24,
    ENTRY_NAME_BYTES = 28,
    ENTRY_EXTRA_BYTES = 30,
    ENTRY_COMMENT_BYTES = 32,
    ENTRY_MODE = 40,
    ENTRY_LOCAL = 42
};

/** The ways in which a member may be packed. */
enum { STORED = 0, DEFLATED = 8 };

static const unsigned char *zip;
static size_t zip_size;

static _Noreturn void fail(const char *what, const char *why)
{
    fprintf(stderr, "unzip: %s: %s\n", what, why);
    exit(1);
}

/** A part of the file, which must lie inside it. */
static const unsigned char *part(size_t offset, size_t bytes)
{
    if (offset > zip_size || bytes > zip_size - offset)
        fail("the archive", "it is cut short, or is not a zip file");
    return zip + offset;
}

/** A little-endian field. */
static size_t field(size_t offset, size_t bytes)
{
    const unsigned char *from = part(offset, bytes);
    size_t value = 0;
    while (bytes--)
        value = value << 8 | from[bytes];
    return value;
}

static void write_all(int file, const unsigned char *from, size_t bytes, const char *name)
{
    while (bytes > 0) {
        ssize_t written = write(file, from, bytes);
        if (written <= 0)
            fail(name, "cannot write it");
        from += written;
        bytes -= (size_t)written;
    }
}

static void inflate(int file, size_t entry, const unsigned char *data, const char *name)
{
    static const unsigned char header[10] = {0x1f, 0x8b, DEFLATED};
    int ends[2], status;
    pid_t gzip = pipe(ends) == 0 ? fork() : -1;
    if (gzip < 0)
        fail(name, "cannot start gzip");
    if (gzip == 0) {
        close(ends[1]);
        if (dup2(ends[0], STDIN_FILENO) >= 0 && dup2(file, STDOUT_FILENO) >= 0)
            execlp("gzip", "gzip", "-d", (char *)NULL);
        _exit(1);
    }
    close(ends[0]);
    write_all(ends[1], header, sizeof header, name);
    write_all(ends[1], data, field(entry + ENTRY_PACKED_BYTES, 4), name);
    write_all(ends[1], part(entry + ENTRY_CRC, 4), 4, name);
    write_all(ends[1], part(entry + ENTRY_BYTES, 4), 4, name);
    close(ends[1]);
    if (waitpid(gzip, &status, 0) < 0 || status != 0)
        fail(name, "gzip could not unpack it");
}

/** Makes each folder that a path passes through. */
static void make_folders(char *name)
{
    for (char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(name, 0777);
        *slash = '/';
    }
}

/** Unpacks the member that an entry of the directory describes. */
static void unpack(size_t entry)
{
    char name[4096] = "";
    size_t length = field(entry + ENTRY_NAME_BYTES, 2);
    if (length == 0 || length >= sizeof name)
        fail("the archive", "a member has no usable name");
    memcpy(name, part(entry + ENTRY_SIZE, length), length);
    if (name[0] == '/' || strstr(name, "../"))
        fail(name, "it lies outside the folder");
    make_folders(name);
    if (name[length - 1] == '/')
        return;

    size_t local = field(entry + ENTRY_LOCAL, 4), bytes = field(entry + ENTRY_PACKED_BYTES, 4);
    size_t skipped = field(local + LOCAL_NAME_BYTES, 2) + field(local + LOCAL_EXTRA_BYTES, 2);
    const unsigned char *data = part(local + LOCAL_SIZE + skipped, bytes);
    mode_t mode = field(entry + ENTRY_MODE, 2) & S_IXUSR ? 0777 : 0666;
    int file = open(name, O_WRONLY | O_CREAT | O_TRUNC, mode);
    if (file < 0)
        fail(name, "cannot create it");
    switch (field(entry + ENTRY_METHOD, 2)) {
    case STORED: write_all(file, data, bytes, name); break;
    case DEFLATED: inflate(file, entry, data, name); break;
    default: fail(name, "it is neither stored nor deflated");
    }
    if (close(file) != 0)
        fail(name, "cannot write it");
}

/** Unpacks the one file named. */
int main(int argc, char **argv)
{
    if (argc != 2)
        fail("usage", "unzip FILE");
    struct stat status;
    int file = open(argv[1], O_RDONLY);
    if (file < 0 || fstat(file, &status) != 0)
        fail(argv[1], "cannot open it");
    zip_size = (size_t)status.st_size;
    zip = mmap(NULL, zip_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (zip == MAP_FAILED)
        fail(argv[1], "cannot read it");
    signal(SIGPIPE, SIG_IGN);

    size_t end = zip_size - END_SIZE; /* a comment may follow the last record */
    while (memcmp(part(end, END_SIZE), "PK\5\6", 4) != 0)
        end--;
    size_t entry = field(end + END_DIRECTORY, 4);
    for (size_t left = field(end + END_MEMBERS, 2); left > 0; left--) {
        unpack(entry);
        entry += ENTRY_SIZE + field(entry + ENTRY_NAME_BYTES, 2) +
                 field(entry + ENTRY_EXTRA_BYTES, 2) + field(entry + ENTRY_COMMENT_BYTES, 2);
    }
    return 0;
}
