# The emulator's core, and the parts of common/ that it stands on.
EMU_CORE_SOURCES := $(filter-out emu/runtime/% emu/tests/%,$(wildcard emu/*.c emu/*/*.c))
EMU_CORE_OBJECTS := $(call objects,$(EMU_CORE_SOURCES) \
    common/formats.c common/tensor_core.c common/wavefronts.c)

-include emu/runtime.mk
