/**
 * @file
 * A struct of settings as text.
 */
#include "fields.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const type_choices[] = {"F32", "F64", "F16",  "BF16", "TF32", "S8",
                                    "U8",  "S32", "E4M3", "E5M2", NULL};
const char *const layout_choices[] = {"ROW_MAJOR", "COLUMN_MAJOR", NULL};

/** Words that have been renamed: today's spelling, and the first. */
static const char *const renamed[][2] = {
    {"group_width", "band"},          {"load_path", "feed"},
    {"DOUBLE_BUFFERED", "TWO_STAGE"}, {"NO_LOAD_PATH", "NO_FEED"},
    {"WARP_SPECIALIZED", "PRODUCER"},
};

static const char *first_spelling(const char *word)
{
    for (size_t i = 0; i < sizeof renamed / sizeof *renamed; i++)
        if (strcmp(word, renamed[i][0]) == 0)
            return renamed[i][1];
    return word;
}

/** Adds to a text, as far as there is room. */
__attribute__((format(printf, 2, 3))) static void append(char text[FIELDS_TEXT_BYTES],
                                                         const char *format, ...)
{
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, FIELDS_TEXT_BYTES - used, format, arguments);
    va_end(arguments);
}

/** A field's number, or its shape's m. */
static int field_value(const struct field *f, const void *settings)
{
    const void *place = (const char *)settings + f->offset;
    return f->size == 1 ? *(const uint8_t *)place : *(const int *)place;
}

/** Adds a field's value, as C writes it. */
static void append_value(char text[FIELDS_TEXT_BYTES], const struct field *f, const void *settings,
                         bool as_key)
{
    int value = field_value(f, settings);
    const struct shape *s = (const void *)((const char *)settings + f->offset);
    if (f->kind == SHAPE_FIELD)
        append(text, "{%d, %d, %d}", s->m, s->n, s->k);
    else if (f->kind == CHOICE_FIELD)
        append(text, "%s", as_key ? first_spelling(f->choices[value]) : f->choices[value]);
    else
        append(text, "%d", value);
}

static void print_list(char text[FIELDS_TEXT_BYTES], const struct field *fields,
                       const void *settings, bool as_key)
{
    text[0] = 0;
    for (const struct field *f = fields; f->name; f++) {
        if (field_value(f, settings) == 0)
            continue;
        append(text, ".%s = ", as_key ? first_spelling(f->name) : f->name);
        append_value(text, f, settings, as_key);
        append(text, ", ");
    }
}

void print_fields(char text[FIELDS_TEXT_BYTES], const struct field *fields, const void *settings)
{
    print_list(text, fields, settings, true);
}

void print_settings(char text[FIELDS_TEXT_BYTES], const struct field *fields, const void *settings)
{
    print_list(text, fields, settings, false);
}

void print_definition(char text[FIELDS_TEXT_BYTES], const char *tag, const struct field *fields,
                      const void *settings)
{
    /* Assignments, because C++ wants an initialiser's members in the struct's order. */
    text[0] = 0;
    append(text, "TT_MAP struct %s choose(void)\n{\n    struct %s p = {};\n", tag, tag);
    for (const struct field *f = fields; f->name; f++) {
        if (field_value(f, settings) == 0)
            continue;
        append(text, "    p.%s = ", f->member);
        append_value(text, f, settings, false);
        append(text, ";\n");
    }
    append(text,
           "    return p;\n}\n[[maybe_unused]] TT_CONST struct %s chosen = choose();\n"
           "#define POLICY chosen\n",
           tag);
}

void print_changes(char text[FIELDS_TEXT_BYTES], const struct field *fields, const void *from,
                   const void *to)
{
    text[0] = 0;
    for (const struct field *f = fields; f->name; f++) {
        const void *place = (const char *)to + f->offset;
        const struct shape *s = place;
        if (memcmp((const char *)from + f->offset, place, f->size) == 0)
            continue;
        append(text, ",%s=", f->name);
        if (f->kind == SHAPE_FIELD)
            append(text, "%dx%dx%d", s->m, s->n, s->k);
        else
            append_value(text, f, to, false);
    }
    for (char *c = text; *c; c++)
        *c = (char)tolower((unsigned char)*c);
}

bool is_varied(struct variation v) { return v.tile || v.warp || v.stages || v.with; }

/** Reads digits, and moves `text` past them. Returns -1 if there are none, or too many. */
static long read_digits(const char **text)
{
    char *end;
    if (!isdigit((unsigned char)**text))
        return -1;
    long value = strtol(*text, &end, 10);
    *text = end;
    return value > INT_MAX ? -1 : value;
}

bool parse_number(const char *what, const char *text, int low, int high, int *number,
                  struct error *error)
{
    const char *rest = text;
    long value = read_digits(&rest);
    if (*rest || value < low || value > high)
        return fail(error, "%s is '%s', and must be a whole number from %d to %d", what, text, low,
                    high);
    *number = (int)value;
    return true;
}

bool parse_shape(const char *what, const char *text, struct shape *shape, struct error *error)
{
    const char *rest = text;
    long sides[3];
    for (int i = 0; i < 3; i++) {
        sides[i] = read_digits(&rest);
        if (sides[i] < 0 || tolower((unsigned char)*rest++) != (i < 2 ? 'x' : 0))
            return fail(error,
                        "%s is '%s', and must be three whole numbers, MxNxK, as in 128x64x32", what,
                        text);
    }
    *shape = (struct shape){(int)sides[0], (int)sides[1], (int)sides[2]};
    return true;
}

bool parse_choice(const char *what, const char *text, const char *const *choices, int *index,
                  struct error *error)
{
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(text, choices[i]) == 0 ||
            strcasecmp(text, first_spelling(choices[i])) == 0) {
            *index = i;
            return true;
        }
    }
    fail(error, "%s is '%s', and must be one of:", what, text);
    for (int i = 0; choices[i]; i++) {
        fail_more(error, " ");
        for (const char *c = choices[i]; *c; c++)
            fail_more(error, "%c", tolower((unsigned char)*c));
    }
    return false;
}

static bool set_field(const struct field *f, void *place, const char *value, struct error *error)
{
    if (f->kind == SHAPE_FIELD)
        return parse_shape(f->name, value, place, error);
    int number = 0, most = f->kind == FLAG_FIELD ? 1 : f->size == 1 ? UINT8_MAX : INT_MAX;
    if (!(f->kind == CHOICE_FIELD ? parse_choice(f->name, value, f->choices, &number, error)
                                  : parse_number(f->name, value, 0, most, &number, error)))
        return false;
    if (f->size == 1)
        *(uint8_t *)place = (uint8_t)number;
    else
        *(int *)place = number;
    return true;
}

bool set_fields(const struct field *fields, void *settings, const char *assignments,
                struct error *error)
{
    char copy[FIELDS_TEXT_BYTES], *rest = NULL;
    if (snprintf(copy, sizeof copy, "%s", assignments) >= (int)sizeof copy)
        return fail(error, "the list of settings is over %d characters", FIELDS_TEXT_BYTES - 1);
    for (char *name = strtok_r(copy, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest)) {
        char *value = strchr(name, '=');
        const struct field *f = fields;
        if (value)
            *value++ = 0;
        while (f->name && strcmp(f->name, name) != 0 && strcmp(first_spelling(f->name), name) != 0)
            f++;
        if (!value || !f->name) {
            fail(error, "cannot set '%s': write field=value, where field is one of:", name);
            for (f = fields; f->name; f++)
                fail_more(error, " %s", f->name);
            return false;
        }
        if (!set_field(f, (char *)settings + f->offset, value, error))
            return false;
    }
    return true;
}
