/**
 * @file
 * Allocations, and what the host may do with them.
 */
#include "rig.h"

#include <criterion/criterion.h>

Test(memory, a_stray_pointer_still_names_its_allocation)
{
    for (enum emu_memory kind = EMU_DEVICE; kind <= EMU_PINNED; kind++) {
        char *base = emu_allocate(kind, 100);
        struct emu_allocation found;
        cr_assert(base && (uintptr_t)base % 256 == 0 && emu_allocate(kind, 100));
        cr_assert(emu_find_allocation(base + 100000, &found));
        cr_expect(found.base == base && found.bytes == 100 && found.kind == kind && !found.freed);
        cr_expect(emu_fill(base, 7, 100) && !emu_fill(base + 1, 0, 100) &&
                  !emu_copy(out, base - 1, 4));
        cr_expect(*(char *)emu_host_view(base + 99, 1) == 7);
        cr_expect(!emu_free(base + 1) && emu_free(base) && !emu_free(base));
        cr_expect(emu_find_allocation(base, &found) && found.freed && !emu_copy(out, base, 4));
    }
    cr_expect_null(emu_allocate(EMU_DEVICE, SIZE_MAX));
}

Test(memory, freed_allocations_do_not_pile_up)
{
    struct emu_allocation found;
    void *first = emu_allocate(EMU_DEVICE, 1);
    cr_assert(emu_free(first));
    for (int i = 0; i < 5000; i++)
        cr_assert(emu_free(emu_allocate(i % 2 ? EMU_DEVICE : EMU_MANAGED, 1 << 30)));
    cr_expect(!emu_find_allocation(first, &found));
}

static const char *const copy_a_word = ".entry k(.param .u64 to, .param .u64 from) { .reg .b64 t, "
                                       "f; .reg .b32 r; ld.param.u64 t, [to];"
                                       "ld.param.u64 f, [from]; ld.u32 r, [f]; st.u32 [t], r; }";

static enum emu_status copy_word(void *to, void *from)
{
    return launch(&(struct trial){"k", 1, .threads = 1}, (void *[]){&to, &from});
}

Test(memory, initialisation_travels_with_the_bytes)
{
    char *a = emu_allocate(EMU_DEVICE, 16), *b = emu_allocate(EMU_DEVICE, 16);
    void *sink = emu_allocate(EMU_MANAGED, 4);
    use_ptx(copy_a_word);
    cr_assert(emu_fill(a, 1, 7) && emu_copy(b, a, 16));
    cr_expect_eq(copy_word(sink, b), EMU_OK);
    cr_expect_eq(*(int *)sink, 0x01010101);
    cr_expect_eq(copy_word(sink, b + 4), EMU_HAZARD);
    emu_mark_written(b + 7, 1);
    cr_expect_eq(copy_word(sink, b + 4), EMU_OK);
    cr_expect_eq(copy_word(a + 8, sink), EMU_OK);
    cr_expect_eq(copy_word(sink, a + 8), EMU_OK);
}

Test(memory, host_memory_is_reachable_only_while_registered)
{
    out[1] = 42;
    use_ptx(copy_a_word);
    cr_assert(emu_register(out, 8) && !emu_register(out + 1, 8));
    cr_expect(copy_word(out, out + 1) == EMU_OK && out[0] == 42);
    cr_expect_eq(copy_word(out + 2, out), EMU_ILLEGAL_ADDRESS);
    cr_assert(emu_free(out));
    cr_expect_eq(copy_word(out, out + 1), EMU_ILLEGAL_ADDRESS);
}
