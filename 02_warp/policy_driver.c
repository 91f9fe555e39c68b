/**
 * @file
 * What the drivers of layers 2 and up have in common.
 */
#include "policy_driver.h"

#include "../host/check/program.h"
#include "../policies/policies.h"
#include "../policies/policy_reference.h"

#include <string.h>

struct policy policy_of(const struct variant *v)
{
    struct policy p;
    memcpy(&p, v->settings, sizeof p);
    return p;
}

struct variant policy_variant(const struct driver *driver, struct policy p)
{
    struct variant v = variant_of(driver, p.name, &p, sizeof p);
    struct error unused;
    bool named = find_policy(p.name, &p, &unused);
    struct variant original = variant_of(driver, p.name, &p, sizeof p);
    v.varied = !named || digest_variant(&v) != digest_variant(&original);
    return v;
}

int policy_variants(const struct driver *driver, struct variant *list)
{
    int count = 0;
    for (; all_policies[count]; count++)
        list[count] = policy_variant(driver, *all_policies[count]);
    return count;
}

bool vary_variant(struct variant *v, struct variation how, struct refusal (*rules)(struct policy),
                  struct error *error)
{
    struct policy p = policy_of(v);
    if (!is_varied(how))
        return accepted(rules(p), error);
    if (!vary_policy(&p, how, rules, error))
        return false;
    memcpy(v->settings, &p, sizeof p);
    v->varied = true;
    return true;
}

void plan_operands(struct trial *t, enum type d)
{
    struct policy p = policy_of(t->variant);
    struct shape s = t->c.shape;
    struct warp_policy warp = p.block.warp;
    if (t->c.flipped)
        warp.layout_a = flipped(warp.layout_a), warp.layout_b = flipped(warp.layout_b);
    trial_operand(t, SLOT_A, "A", warp.in, warp.layout_a, s.m, s.k);
    trial_operand(t, SLOT_B, "B", warp.in, warp.layout_b, s.k, s.n);
    trial_operand(t, SLOT_D, "D", d, ROW_MAJOR, s.m, s.n);
}

bool plain_reference(const struct trial *t, const struct matrix *m, struct reference *r)
{
    return reference_compute(r, product_reference(policy_of(t->variant), m[SLOT_A], m[SLOT_B]));
}

void say_holder(struct error *text, struct policy p, int block, int warp, int lane, int index,
                struct coord element)
{
    fail_more(text, "Block %d, warp %d, lane %d holds D(%d, %d), in register %d of its sums.",
              block, warp, lane, element.row, element.column,
              index * size_of(p.block.warp.acc) / 4);
}
