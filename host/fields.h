/**
 * @file
 * A struct of settings as text. A table of its fields lets one piece of code print any such struct
 * as a C initialiser, and change it from the command line.
 */
#pragma once
#include "../common/error.h"
#include "../common/geometry.h"

/** What a field holds. A number or a choice takes one byte, or an int's four. */
enum field_kind { NUMBER_FIELD, FLAG_FIELD, CHOICE_FIELD, SHAPE_FIELD };

/** One field. A table's order is part of each recording's key. It ends with a nameless field. */
struct field {
    const char *name;
    const char *member; /**< the way to it in C, such as block.warp.in */
    size_t offset, size;
    enum field_kind kind;
    const char *const *choices; /**< an enum's names, in order, ending in a null */
};

/** A row of such a table, for a member of `struct tag`. */
#define FIELD(name, tag, member, kind, choices)                                                    \
    {                                                                                              \
        name, #member, offsetof(struct tag, member), sizeof(((struct tag *)0)->member), kind,      \
            choices                                                                                \
    }

/** The names of enum type and of enum layout. */
extern const char *const type_choices[], *const layout_choices[];

/** Room for any struct's fields as text. */
enum { FIELDS_TEXT_BYTES = 1536 };

/**
 * Writes `.name = value, ` for each field that is not zero, so a new field changes no old text.
 * Recordings are keyed by this text, so it keeps each word's first spelling.
 */
void print_fields(char text[FIELDS_TEXT_BYTES], const struct field *fields, const void *settings);

/** The same for people to read, in today's spelling. */
void print_settings(char text[FIELDS_TEXT_BYTES], const struct field *fields, const void *settings);

/** Writes CUDA source that defines POLICY as a constant `struct tag` with these settings. */
void print_definition(char text[FIELDS_TEXT_BYTES], const char *tag, const struct field *fields,
                      const void *settings);

/** Applies assignments such as `pad_a=0,loop=multistage`. Earlier spellings are accepted. */
bool set_fields(const struct field *fields, void *settings, const char *assignments,
                struct error *error);

/** Writes `,name=value` for each field that differs, so that set_fields() turns `from` into `to`.
 */
void print_changes(char text[FIELDS_TEXT_BYTES], const struct field *fields, const void *from,
                   const void *to);

/** The text of TILE, WARP, STAGES and WITH. Each is null if it was not given. */
struct variation {
    const char *tile, *warp, *stages, *with;
};

/** Whether any was given. */
bool is_varied(struct variation v);

/** Reads a whole number from `low` to `high`. `what` names it in the message. */
bool parse_number(const char *what, const char *text, int low, int high, int *number,
                  struct error *error);

/** Reads a shape such as 128x128x32. */
bool parse_shape(const char *what, const char *text, struct shape *shape, struct error *error);

/** Reads one of a list of names, in either case. */
bool parse_choice(const char *what, const char *text, const char *const *choices, int *index,
                  struct error *error);
