# `make docs`, `make refresh-docs` and `make check-docs` (docs/writing.md).
PAGES_TOOL := $(BUILD)/tools/pages
$(PAGES_TOOL): $(call objects,tools/docs/*.c tools/bench/suites/results.c emu/ptx/patterns.c) \
    $(EMU_CORE_OBJECTS) $(HOST_LIB) | $(EMU_LIB) $(CUBLAS_LIB)
	$(link)

PAGES = PATH="$(abspath $(BUILD))/bin:$$PATH" $(PAGES_TOOL)

.PHONY: docs refresh-docs check-docs
docs: $(PAGES_TOOL) $(TILETWIN)
	@doxygen=$(call tool,doxygen) && theme=$(call tool,theme) && \
	    docs/site/build.sh "$$doxygen" "$$theme" $(PAGES_TOOL) $(BUILD)/docs $(TILETWIN)
	@echo "docs: open $(BUILD)/docs/html/index.html"
refresh-docs:
	@$(call build_first,$(PAGES_TOOL) $(TILETWIN))
	@mkdir -p docs/figures && $(PAGES) refresh $(call option,PAGE)
check-docs:
	@$(call build_first,$(PAGES_TOOL) all $(CHECKERS))
	@$(PAGES) check $(call option,PAGE); stale=$$?; \
	    $(PAGES) run$(if $(filter gpu,$(call option,DEVICE)),-gpu) $(call option,PAGE) && exit $$stale
