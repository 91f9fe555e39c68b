/**
 * @file
 * Reading and writing a policy's text.
 */
#include "policy_text.h"

#include "../common/formats.h"
#include "cpu_plan.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *settings_in(const char *text) { return text + strcspn(text, ","); }

bool read_policy(const char *text, struct policy *p, struct error *error)
{
    char name[64];
    struct policy scratch = {0};
    snprintf(name, sizeof name, "%s", text);
    name[strcspn(name, ",")] = 0;
    if (strcmp(name, cpu_f32.name) == 0)
        *p = cpu_f32;
    else if (!find_any_policy(name, p, error))
        return false;
    return set_fields(policy_fields, &scratch, settings_in(text), error);
}

/** Types that take the same instructions and tiles have one kind, and one policy serves them. */
static enum type kind_of(enum type t) { return t == BF16 ? F16 : t == E5M2 ? E4M3 : t; }

/* A named policy keeps its operator, its sums and its tiles. The rest follows the call. */
bool fit_policy(struct policy *p, const char *text, struct request r, struct error *error)
{
    struct policy named = *p;
    if (!set_fields(policy_fields, &named, settings_in(text), error))
        return false;
    if (kind_of(named.block.warp.in) != kind_of(r.in))
        return fail(error, "a.type is %s, and must be %s", type_name(r.in),
                    type_name(named.block.warp.in));
    /* If the result is illegal, the settings may still mend it. They are judged together. */
    adapt_policy(p, r, error);
    struct policy fitted = *p;
    if (!vary_any_policy(p, (struct variation){.with = settings_in(text)}, error))
        return false;
    return (p->block.warp.in == r.in && p->epilogue.out == r.out &&
            p->block.warp.layout_a == fitted.block.warp.layout_a &&
            p->block.warp.layout_b == fitted.block.warp.layout_b && p->epilogue.bias == r.bias &&
            p->epilogue.output == fitted.epilogue.output) ||
           fail(error, "in, out, the layouts, bias and output come from the call");
}

/** The texts that have been given out. The list only grows, so reading it needs no lock. */
static const struct lasting_text {
    const struct lasting_text *older;
    char text[];
} * _Atomic newest;

static const char *lasting(const char *name, const char *settings, struct error *error)
{
    size_t length = strlen(name), bytes = length + strlen(settings) + 1;
    for (const struct lasting_text *t = newest; t; t = t->older)
        if (strncmp(t->text, name, length) == 0 && strcmp(t->text + length, settings) == 0)
            return t->text;
    struct lasting_text *t = malloc(sizeof *t + bytes);
    if (!t) {
        out_of_memory(error);
        return NULL;
    }
    snprintf(t->text, bytes, "%s%s", name, settings);
    t->older = newest;
    while (!atomic_compare_exchange_weak(&newest, &t->older, t))
        continue;
    return t->text;
}

const char *lasting_policy_text(struct policy p, struct request r, struct error *error)
{
    char settings[FIELDS_TEXT_BYTES];
    struct policy named;
    if (!read_policy(p.name, &named, error))
        return NULL;
    enum type in = named.block.warp.in;
    adapt_policy(&named, r, error); /* as in fit_policy() */
    if (kind_of(in) != kind_of(r.in))
        named.block.warp.in = in;
    print_changes(settings, policy_fields, &named, &p);
    return *settings ? lasting(p.name, settings, error) : p.name;
}
