# TileTwin. `make help` lists the targets.
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SUFFIXES:
MAKEFLAGS += --no-print-directory

BUILD := build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion $(if $(WERROR),-Werror)
# Contraction would fuse a multiply and an add that the GPU rounds separately.
C_FLAGS = -std=c11 -D_GNU_SOURCE -fPIC -fopenmp -ffp-contract=off -fno-math-errno $(WARNINGS) $(CFLAGS)
LIBS := -fopenmp -lm -ldl

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@$(CC) $(C_FLAGS) -MMD -MP -c $< -o $@

-include tools/setup.mk common/twins.mk emu/emu.mk tools/check/check.mk tools/quality.mk tools/docs.mk
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)

.PHONY: all clean
all:
clean:
	rm -rf $(BUILD)
