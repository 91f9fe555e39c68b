/**
 * @file
 * A struct of settings as text. A table of its fields lets one piece of code print any such struct
 * as a C initialiser, and change it from the command line.
 */
#pragma once
#include "error.h"
#include "geometry.h"

/** What a field holds. */
enum field_kind {
    NUMBER_FIELD, /**< an int */
    BYTE_FIELD,   /**< a uint8_t */
    FLAG_FIELD,   /**< a bool */
    CHOICE_FIELD, /**< an enum */
    SHAPE_FIELD,  /**< a struct shape */
};

/** One field. A table lists them in the struct's order, and ends with one that has no name. */
struct field {
    const char *name;
    size_t offset;
    enum field_kind kind;
    const char *const *choices; /**< an enum's names, in order, ending in a null */
};

/** The names of enum type and of enum layout. */
extern const char *const type_choices[], *const layout_choices[];

/** Room for any struct's fields as text. */
enum { FIELDS_TEXT_BYTES = 768 };

/** Writes `.name = value, ` for each field that is not zero, so a new field changes no old text. */
void print_fields(char text[FIELDS_TEXT_BYTES], const struct field *fields, const void *settings);

/** Applies assignments such as `pad_a=0,loop=multistage`. */
bool set_fields(const struct field *fields, void *settings, const char *assignments,
                struct error *error);

/** Reads a whole number from `low` to `high`. `what` names it in the message. */
bool parse_number(const char *what, const char *text, int low, int high, int *number,
                  struct error *error);

/** Reads a shape such as 128x128x32. */
bool parse_shape(const char *what, const char *text, struct shape *shape, struct error *error);

/** Reads one of a list of names, in either case. */
bool parse_choice(const char *what, const char *text, const char *const *choices, int *index,
                  struct error *error);
