/**
 * @file
 * From a plan to its kernels.
 */
#include "modules.h"

#include "../policies/variation.h"
#include "cache.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static const struct kernel_file repack_file = {.source = "03_threadblock/repack.cu",
                                               .kernels = {"pack", "unpack"}};

/** One file's kernels, for one policy, in one context. */
struct module {
    const struct module *older;
    uint64_t context;
    bool ptx;
    const struct kernel_file *file;
    uint64_t policy; /**< its digest; 0 for a file that has none */
    void *main, *second;
};

/** The list only grows, and an entry never changes, so reading it needs no lock. */
static _Atomic(const struct module *) newest;

/** A file, with a policy as its POLICY unless that is null. Its name makes no code, so is left out.
 */
static struct unit unit_of(struct kernel_file file, const struct policy *policy, int capability,
                           bool ptx)
{
    struct unit unit = {
        .kernel = file.kernels[0], .capability = capability, .hopper = file.hopper, .ptx = ptx};
    char fields[FIELDS_TEXT_BYTES];
    if (!policy) {
        snprintf(unit.text, sizeof unit.text, "#include \"%s\"\n", file.source);
        return unit;
    }
    print_definition(fields, "policy", policy_fields, policy);
    snprintf(unit.text, sizeof unit.text,
             "#include \"06_hopper/hopper_policy.h\"\n%s#include \"%s\"\n", fields, file.source);
    return unit;
}

static const struct module *find_module(const struct module *like)
{
    const struct module *m = newest;
    while (m && (m->policy != like->policy || m->file != like->file ||
                 m->context != like->context || m->ptx != like->ptx))
        m = m->older;
    return m;
}

static enum tt_status load_module(struct module *m, const struct device *device,
                                  const struct policy *policy, struct error *error)
{
    struct kernel_file file = *m->file;
    struct unit unit = unit_of(file, policy, device->capability, m->ptx);
    struct image image;
    void *handle = NULL;
    enum tt_status status = obtain_image(&image, &unit, false, error);
    if (status != TT_OK)
        return status;
    bool ok =
        device->load(device, &handle, image.bytes, error) &&
        device->find(device, &m->main, handle, file.kernels[0], error) &&
        (!file.kernels[1] || device->find(device, &m->second, handle, file.kernels[1], error));
    free(image.bytes);
    if (ok)
        return TT_OK;
    if (handle)
        device->unload(device, handle);
    return memory_or(TT_GPU_FAILED, error);
}

/** Threads that miss at the same moment each load a copy, which costs only a little memory. */
static enum tt_status get_module(const struct module **found, const struct target *target,
                                 const struct kernel_file *file, const struct job *job,
                                 struct error *error)
{
    struct module wanted = {
        newest, target->context, target->replaced, file, job ? job->digest : 0, NULL, NULL};
    if ((*found = find_module(&wanted)))
        return TT_OK;
    struct module *m = malloc(sizeof *m);
    if (!m) {
        out_of_memory(error);
        return TT_OUT_OF_MEMORY;
    }
    *m = wanted;
    enum tt_status status = load_module(m, &target->device, job ? &job->plan.policy : NULL, error);
    if (status != TT_OK) {
        free(m);
        return status;
    }
    while (!atomic_compare_exchange_weak(&newest, &m->older, m))
        continue;
    *found = m;
    return TT_OK;
}

enum tt_status load_kernels(struct kernels *kernels, const struct target *target,
                            const struct job *job, struct error *error)
{
    const struct module *gemm, *repack;
    enum tt_status status = get_module(&gemm, target, &plan_kind(job->plan)->file, job, error);
    if (status == TT_OK &&
        (status = get_module(&repack, target, &repack_file, NULL, error)) == TT_OK)
        *kernels = (struct kernels){gemm->main, gemm->second, repack->main, repack->second};
    return status;
}

enum tt_status cache_kernels(struct plan plan, int capability, struct error *error)
{
    struct unit units[] = {unit_of(plan_kind(plan)->file, &plan.policy, capability, false),
                           unit_of(repack_file, NULL, capability, false)};
    enum tt_status status = TT_OK;
    for (int i = 0; i < 2 && status == TT_OK; i++) {
        struct image image;
        status = obtain_image(&image, &units[i], true, error);
        free(image.bytes);
    }
    return status;
}
