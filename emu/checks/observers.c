/**
 * @file
 * Passes each event to the observers that the options ask for.
 */
#include "observers.h"

#include "../hopper/async_races.h"
#include "../hopper/register_hazards.h"
#include "order.h"
#include "profile.h"
#include "races.h"
#include "taint.h"

void observe_launch_start(struct launch *l)
{
    if (l->checked) {
        flags_start_launch(l);
        races_start_launch(l);
    }
}

void observe_launch_end(struct launch *l)
{
    if (l->checked)
        races_end_launch(l);
    if (l->profiled)
        profile_end_launch(l);
}

void observe_new_storage(struct cluster *c)
{
    if (c->launch->checked) {
        order_new_storage(c);
        races_new_storage(c);
        taint_new_storage(c);
    }
    if (c->launch->checked && c->launch->program->uses_async_proxy) {
        async_new_storage(c);
        hazards_new_storage(c);
    }
    if (c->launch->profiled)
        profile_new_storage(c);
}

void observe_storage_end(struct cluster *c)
{
    if (c->launch->checked)
        races_end_storage(c);
    if (c->launch->profiled)
        profile_end_storage(c);
}

void observe_cluster_start(struct cluster *c)
{
    if (c->launch->checked) {
        order_start_cluster(c);
        races_start_cluster(c);
        taint_start_cluster(c);
    }
    if (c->async) {
        async_start_cluster(c);
        hazards_start_cluster(c);
    }
}

void observe_instruction(struct warp *w, const struct instruction *in, uint32_t lanes,
                         uint32_t admitted)
{
    if (w->taint)
        taint_instruction(w, in, lanes, admitted);
    if (w->hazards && admitted)
        check_register_hazards(w, in);
    if (w->cluster->tallies)
        profile_instruction(w, in, admitted);
}

void observe_access(struct warp *w, const struct access *a)
{
    if (w->order) {
        /* The lanes of a matrix access are converged, so it is a warp barrier on both sides. */
        if (a->in->memory.matrix)
            order_lanes(w, ALL_LANES);
        check_races(w, a);
        if (w->cluster->async)
            check_against_async(w, a);
        if (a->in->memory.matrix)
            order_lanes(w, ALL_LANES);
        if (a->in->memory.strength != WEAK && a->kind != ACCESS_READ)
            flags_release(w, a);
        taint_access(w, a);
    }
    if (w->cluster->tallies)
        profile_access(w, a);
}

void observe_access_done(struct warp *w, const struct access *a)
{
    if (w->order && a->in->memory.strength != WEAK && a->kind != ACCESS_WRITE)
        flags_acquire(w, a);
}
