/**
 * @file
 * Strings, lines and files.
 */
#include "text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/** Every allocation stays on this chain, so a leak checker finds none lost. */
static struct allocation {
    struct allocation *previous;
    max_align_t data[];
} * allocations;

static int complaint_count;

void *allocate(size_t bytes)
{
    struct allocation *a = calloc(1, sizeof *a + bytes);
    if (!a) {
        fputs("out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    a->previous = allocations;
    allocations = a;
    return a->data;
}

/** Makes room for so many more bytes and a final zero, and returns where they go. */
static char *extend(struct text *t, size_t count)
{
    if (!t->data || t->length + count >= t->capacity) {
        t->capacity = 2 * t->length + count + 1;
        t->data = memcpy(allocate(t->capacity), string_of(*t), t->length);
    }
    t->length += count;
    return t->data + t->length - count;
}

void add_bytes(struct text *t, const char *bytes, size_t count)
{
    memcpy(extend(t, count), bytes, count);
}

void add(struct text *t, const char *string) { add_bytes(t, string, strlen(string)); }

static void add_list(struct text *t, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t count = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    vsnprintf(extend(t, count), count + 1, format, arguments);
}

void add_format(struct text *t, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_list(t, format, arguments);
    va_end(arguments);
}

const char *string_of(struct text t) { return t.data ? t.data : ""; }

const char *formatted(const char *format, ...)
{
    struct text t = {0};
    va_list arguments;
    va_start(arguments, format);
    add_list(&t, format, arguments);
    va_end(arguments);
    return t.data;
}

const char *between(const char *begin, const char *end)
{
    return formatted("%.*s", (int)(end - begin), begin);
}

bool starts_with(const char *string, const char *start)
{
    return strncmp(string, start, strlen(start)) == 0;
}

bool ends_with(const char *string, const char *end)
{
    return strlen(string) >= strlen(end) && strcmp(string + strlen(string) - strlen(end), end) == 0;
}

const char *trimmed(const char *string)
{
    const char *begin = string + strspn(string, " \n"), *end = begin + strlen(begin);
    while (end > begin && isspace((unsigned char)end[-1]))
        end--;
    return between(begin, end);
}

int indent_of(const char *line) { return (int)strspn(line, " "); }

const char *outdented(const char *line, int spaces)
{
    return line + (indent_of(line) < spaces ? indent_of(line) : spaces);
}

size_t name_length(const char *at)
{
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    return length;
}

struct lines lines_in(const char *string)
{
    size_t most = 2;
    for (const char *c = string; *c; c++)
        most += *c == '\n';
    struct lines all = {allocate(most * sizeof(char *)), 0};
    while (*string) {
        const char *end = strchrnul(string, '\n');
        all.line[all.count++] = between(string, end);
        string = end + (*end == '\n');
    }
    return all;
}

static const char *read_stream(FILE *stream)
{
    struct text t = {0};
    char chunk[4096];
    while (!feof(stream) && !ferror(stream))
        add_bytes(&t, chunk, fread(chunk, 1, sizeof chunk, stream));
    return ferror(stream) ? NULL : string_of(t);
}

const char *read_file(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return NULL;
    const char *contents = read_stream(file);
    fclose(file);
    return contents;
}

void write_file(const char *path, const char *contents)
{
    FILE *file = fopen(path, "w");
    bool written = file && fputs(contents, file) >= 0;
    if ((file && fclose(file) != 0) || !written)
        complain((struct place){path, 1}, "cannot write this file: %s", strerror(errno));
}

const char *shell_quoted(const char *string)
{
    struct text t = {0};
    for (; *string; string++)
        add(&t, *string == '\'' ? "'\\''" : between(string, string + 1));
    return formatted("'%s'", string_of(t));
}

const char *output_of(const char *command, int *status)
{
    fflush(NULL);
    FILE *pipe = popen(command, "r");
    const char *output = pipe ? read_stream(pipe) : NULL;
    int ending = pipe ? pclose(pipe) : -1;
    *status = WIFEXITED(ending) ? WEXITSTATUS(ending) : -1;
    return output ? output : "";
}

void complain(struct place place, const char *format, ...)
{
    struct text t = {0};
    va_list arguments;
    va_start(arguments, format);
    add_list(&t, format, arguments);
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "%s:%d: %s\n", place.path, place.line, t.data);
    complaint_count++;
}

int complaints(void) { return complaint_count; }
