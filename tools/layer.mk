# The Makefile of each numbered folder. The work is done from the top, and builds no higher layer.
MAKEFLAGS += --no-print-directory
FOLDER := $(notdir $(CURDIR))
NUMBER := $(shell printf %s '$(lastword $(FOLDER))' | cut -c2)

.PHONY: check demo
check:
	@$(MAKE) -C .. check-layer $(NUMBER)
demo: all-above
	@cd .. && build/bin/tiletwin run $(lastword $(FOLDER))/demo.cu

.PHONY: all-above
all-above:
	@$(MAKE) -s -C ..
