/**
 * @file
 * The helpers of the tests of `tiletwin run`.
 */
#include "command.h"

#include <criterion/criterion.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/** Strings are chained here, and go when the test's process does. */
static struct kept {
    struct kept *previous;
    char *text;
} * kept;

static char scratch[] = "/tmp/tiletwin test XXXXXX";
static bool has_scratch;

static const char *keep(char *text)
{
    struct kept *link = malloc(sizeof *link);
    cr_assert(link && text);
    *link = (struct kept){kept, text};
    kept = link;
    return text;
}

static const char *text_of_list(const char *format, va_list arguments)
{
    char *text;
    cr_assert(vasprintf(&text, format, arguments) >= 0);
    return keep(text);
}

const char *text_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_of_list(format, arguments);
    va_end(arguments);
    return text;
}

static const char *contents(const char *path)
{
    FILE *file = fopen(path, "r");
    cr_assert(file, "cannot read %s", path);
    char *text = NULL;
    size_t capacity = 0;
    bool empty = getdelim(&text, &capacity, '\0', file) < 0;
    fclose(file);
    keep(text);
    return empty ? "" : text;
}

static void prepare(void)
{
    char build[PATH_MAX];
    cr_assert(realpath(getenv("BUILD") ? getenv("BUILD") : "build", build), "run `make` first");
    cr_assert(mkdtemp(scratch));
    has_scratch = true;
    setenv("BUILD", build, 1);
    setenv("SCRATCH", scratch, 1);
    setenv("PATH", text_of("%s/bin:%s", build, getenv("PATH")), 1);
}

struct result shell(const char *format, ...)
{
    if (!has_scratch)
        prepare();
    va_list arguments;
    va_start(arguments, format);
    const char *command = text_of_list(format, arguments);
    va_end(arguments);

    int status = system(text_of("(%s\n) >\"$SCRATCH/.out\" 2>\"$SCRATCH/.err\"", command));
    cr_assert(WIFEXITED(status), "the shell died running: %s", command);
    return (struct result){WEXITSTATUS(status), contents(text_of("%s/.out", scratch)),
                           contents(text_of("%s/.err", scratch))};
}

void remove_scratch(void)
{
    if (has_scratch && system("rm -rf \"$SCRATCH\"") != 0)
        cr_log_warn("could not remove %s", scratch);
}

void require_nvcc(void)
{
    const char *nvcc = getenv("NVCC");
    cr_assert(nvcc && *nvcc, "this test needs nvcc: run it with `make test`, or set NVCC");
}

int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (const char *at = strstr(text, part); at; at = strstr(at + 1, part))
        count++;
    return count;
}

int marked_line(const char *path, const char *mark)
{
    const char *text = contents(path), *comment = text_of("// %s\n", mark);
    cr_assert(occurrences(text, comment) == 1, "%s should mark one line with // %s", path, mark);
    int line = 1;
    for (const char *at = strstr(text, comment); at > text; at--)
        line += at[-1] == '\n';
    return line;
}

void expect_text(const char *text, const char *part)
{
    cr_expect(strstr(text, part), "expected \"%s\" in:\n%.3000s", part, text);
}

void expect_status(struct result result, int status)
{
    cr_expect(result.status == status, "the status is %d, not %d:\n%s%s", result.status, status,
              result.out, result.err);
}
