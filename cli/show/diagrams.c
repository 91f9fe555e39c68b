/**
 * @file
 * The table of diagrams, and their command line.
 */
#include "diagram.h"

#include "../../host/fields.h"
#include "../../os/files.h"

#include <stdlib.h>
#include <string.h>

extern const struct diagram launch_diagram, sm_diagram, memory_diagram, occupancy_diagram,
    tiles_diagram, outer_product_diagram, warp_tile_diagram, bank_conflicts_diagram,
    fragment_diagram, hiding_diagram, stage_ring_diagram, stages_diagram, exchange_diagram,
    slices_diagram, stream_k_diagram, tma_diagram, roles_diagram;

const struct diagram *const all_diagrams[] = {
    &launch_diagram,         /* the machine */
    &sm_diagram,             /* the machine */
    &memory_diagram,         /* the machine */
    &occupancy_diagram,      /* the machine */
    &tiles_diagram,          /* the whole */
    &outer_product_diagram,  /* layer 1 */
    &warp_tile_diagram,      /* layer 2 */
    &bank_conflicts_diagram, /* layers 2 and 3 */
    &fragment_diagram,       /* layer 2 */
    &hiding_diagram,         /* layer 3 */
    &stage_ring_diagram,     /* layer 3 */
    &stages_diagram,         /* layer 3 */
    &exchange_diagram,       /* layer 4 */
    &slices_diagram,         /* layer 5 */
    &stream_k_diagram,       /* layer 5 */
    &tma_diagram,            /* layer 6 */
    &roles_diagram,          /* layer 6 */
    NULL,
};

struct words words_of(const struct knob *k)
{
    struct words all = {0};
    add_words(&all, k->words);
    for (int n = k->first; !k->words && n <= k->last; n++)
        add_word(&all, formatted("%d", n));
    return all;
}

char *diagram_svg(const struct diagram *d, const char *const *words, const char **said)
{
    struct setting settings[MAX_KNOBS] = {{0}};
    const char *state = NULL;
    for (int i = 0; d->knobs[i].name; i++) {
        const char *digits = words[i] + strcspn(words[i], "0123456789");
        settings[i] = (struct setting){words[i], (int)strtol(digits, NULL, 10)};
        state = formatted("%s %s", state ? state : d->name, words[i]);
    }
    struct canvas c = {0};
    *said = d->draw(&c, settings);

    char *svg;
    size_t bytes;
    FILE *to = open_memstream(&svg, &bytes);
    paint_canvas(&c, d->title, *said, state, to);
    fclose(to);
    return kept(svg);
}

/** The text of each option, or null. */
struct diagram_arguments {
    const char *svg, *states, *knobs[MAX_KNOBS];
};

static const struct option *options_of(const struct diagram *d)
{
    struct option *options = allocate(MAX_KNOBS + 3, sizeof *options), *o = options;
    size_t place = offsetof(struct diagram_arguments, knobs);
    for (const struct knob *k = d->knobs; k->name; k++, place += sizeof(char *)) {
        const char *value = k->words ? k->words[0] : formatted("%d..%d", k->first, k->last);
        for (int i = 1; k->words && k->words[i]; i++)
            value = formatted("%s|%s", value, k->words[i]);
        *o++ = (struct option){formatted("--%s", k->name), value, place, 0,
                               formatted("%s (%s)", k->label, k->initial)};
    }
    *o++ = (struct option){"--svg", "FILE", offsetof(struct diagram_arguments, svg), 0,
                           "write the image; - is standard output"};
    if (d->knobs[0].name)
        *o = (struct option){"--states", "FILE", offsetof(struct diagram_arguments, states), 0,
                             "write the image for every choice, as a script for the site"};
    return options;
}

void print_diagram_help(const struct diagram *d, FILE *to)
{
    fprintf(to, "Usage: tiletwin show %s [OPTIONS]\n\n  %s\n\nOptions:\n", d->name, d->title);
    for (const struct option *o = options_of(d); o->name; o++)
        fprintf(to, "  %s %s\n      %s\n", o->name, o->value, o->help);
}

/** Reads the options, and leaves one of its words for each knob. */
static bool read_knobs(const struct diagram *d, struct cursor words, struct diagram_arguments *a,
                       struct error *error)
{
    const struct option *options = options_of(d);
    if (!read_options(options, words, a, error))
        return false;
    for (int i = 0; d->knobs[i].name; i++) {
        const struct knob *k = &d->knobs[i];
        const char *text = a->knobs[i] ? a->knobs[i] : k->initial;
        int n;
        if (k->words ? !parse_choice(options[i].name, text, k->words, &n, error)
                     : !parse_number(options[i].name, text, k->first, k->last, &n, error))
            return false;
        a->knobs[i] = k->words ? k->words[n] : formatted("%d", n);
    }
    return !(a->svg && a->states) || fail(error, "--svg and --states do not go together: keep one");
}

bool show_diagram(const struct diagram *d, struct cursor words, FILE *out, struct error *error)
{
    struct diagram_arguments a = {0};
    if (!read_knobs(d, words, &a, error))
        return false;
    const char *said, *svg = diagram_svg(d, a.knobs, &said), *path = a.svg ? a.svg : a.states;
    FILE *to = path && strcmp(path, "-") != 0 ? create_file(path, "w", error) : out;
    if (!to)
        return false;
    if (a.states) {
        write_states(d, to);
    } else if (a.svg) {
        fputs(svg, to);
    } else {
        struct figure f = {0};
        add_heading(&f, d->title);
        add_prose(&f, "%s", said);
        add_prose(&f, "For the drawing, add --svg FILE.");
        paint_terminal(&f, false, to);
    }
    return to == out || close_file(to, path, error);
}
