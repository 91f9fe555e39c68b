# The unit tests.

# Each *_test.c is a program of its own: common/tests/x_test.c is $(BUILD)/tests/common/tests/x_test.
# Another file may give one more prerequisites; objects and archives among them are linked in.
TEST_SOURCES := $(wildcard tests/*_test.c */tests/*_test.c)
TEST_SUPPORT := $(wildcard tests/support/*.c)
ALL_TEST_PROGRAMS := $(TEST_SOURCES:%.c=$(BUILD)/tests/%)
TEST_PROGRAMS := $(strip $(foreach source,$(TEST_SOURCES),\
    $(if $(findstring $(or $(call option,ONLY),_test),$(source)),$(BUILD)/tests/$(source:.c=))))

$(ALL_TEST_PROGRAMS): $(BUILD)/tests/%: $(BUILD)/obj/%.o $(call objects,$(TEST_SUPPORT)) $(TWINS_LIB)
	@mkdir -p $(@D)
	@$(CC) $(LDFLAGS) $(filter %.o,$^) -Wl,--start-group $(filter %.a,$^) -Wl,--end-group \
	    -lcriterion $(LIBS) -o $@

.PHONY: unit-tests
unit-tests: $(TEST_PROGRAMS)
	$(if $(TEST_PROGRAMS),,$(error no test has "$(ONLY)" in its path; there are $(TEST_SOURCES)))
	@NVCC=$$(tools/setup/nvcc.sh $(SETUP_FLAGS)) BUILD=$(BUILD) tools/run-tests.sh \
	    $(if $(filter-out 0,$(call option,STRICT)),--strict) $(TEST_PROGRAMS)
