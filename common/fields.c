/**
 * @file
 * A struct of settings as text.
 */
#include "fields.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const type_choices[] = {"F32", "F64", "F16", "BF16", "TF32", "S8", "U8", "S32", NULL};
const char *const layout_choices[] = {"ROW_MAJOR", "COLUMN_MAJOR", NULL};

void print_fields(char text[FIELDS_TEXT_BYTES], const struct field *fields, const void *settings)
{
    int used = 0;
    text[0] = 0;
    for (const struct field *f = fields; f->name && used < FIELDS_TEXT_BYTES; f++) {
        const void *place = (const char *)settings + f->offset;
        const struct shape *s = place;
        bool narrow = f->kind == FLAG_FIELD || f->kind == BYTE_FIELD;
        int value = narrow ? *(const uint8_t *)place : *(const int *)place;
        size_t room = (size_t)(FIELDS_TEXT_BYTES - used);
        if (value == 0)
            continue;
        if (f->kind == SHAPE_FIELD)
            used += snprintf(text + used, room, ".%s = {%d, %d, %d}, ", f->name, s->m, s->n, s->k);
        else if (f->kind == CHOICE_FIELD)
            used += snprintf(text + used, room, ".%s = %s, ", f->name, f->choices[value]);
        else
            used += snprintf(text + used, room, ".%s = %d, ", f->name, value);
    }
}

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
        if (strcasecmp(text, choices[i]) == 0) {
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
    int small = 0;
    switch (f->kind) {
    case NUMBER_FIELD: return parse_number(f->name, value, 0, INT_MAX, place, error);
    case CHOICE_FIELD: return parse_choice(f->name, value, f->choices, place, error);
    case SHAPE_FIELD: return parse_shape(f->name, value, place, error);
    default:
        if (!parse_number(f->name, value, 0, f->kind == FLAG_FIELD ? 1 : UINT8_MAX, &small, error))
            return false;
        *(uint8_t *)place = (uint8_t)small;
        return true;
    }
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
        while (f->name && strcmp(f->name, name) != 0)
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
