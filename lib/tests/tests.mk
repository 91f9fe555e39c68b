# The library's tests.
LIBRARY_TESTS := $(filter $(BUILD)/tests/lib/%,$(ALL_TEST_PROGRAMS))
LIBRARY_CASES := $(addprefix lib/tests/,rig.c known_cases.c usage_cases.c random_calls.c)
library_test = $(1:%=$(BUILD)/tests/lib/tests/%_test)

$(call library_test,cases arguments cache memory): \
    $(call objects,$(LIBRARY_CASES) lib/tests/failure.c) $(LIBRARY_OBJECTS)
$(call library_test,cache blas install_heavy sanitizers_heavy): $(call objects,tests/run/command.c)
$(call library_test,blas memory): $(call objects,$(wildcard lib/blas/*.c)) $(LIBRARY_OBJECTS)
$(call library_test,blas): | $(BLAS_LIB) $(SHARED_LIB) $(STATIC_LIB)
$(call library_test,memory): private LDFLAGS += -Wl,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc

# The same cases without Criterion. Its sources have no objects here, as those would wait for it.
LIBRARY_RUNNER := $(BUILD)/library-runner
$(LIBRARY_RUNNER): lib/tests/runner.c $(LIBRARY_CASES) $(wildcard lib/tests/*.h) $(LIBRARY_PARTS)
	@$(CC) $(C_FLAGS) $(LDFLAGS) $(filter-out %.h,$^) $(LIBS) -o $@

# On a GPU: the cases, and the CUDA examples, built as a user builds them.
CUDA_EXAMPLES := $(patsubst %.cu,$(BUILD)/%,$(wildcard examples/*.cu))
$(CUDA_EXAMPLES): $(BUILD)/%: %.cu $(SHARED_LIB)
	@mkdir -p $(@D)
	@nvcc=$$(tools/setup/nvcc.sh $(SETUP_FLAGS)) && \
	    "$$nvcc" -arch=native -Ilib $< -L$(BUILD)/lib -ltiletwin -o $@
$(BUILD)/lint/examples/%.tidy: TIDY_FLAGS += -Ilib

.PHONY: test-library-gpu
test-library-gpu:
	@$(call build_first,$(LIBRARY_RUNNER) $(CUDA_EXAMPLES))
	@$(WITH_NVCC); export NVCC BUILD; $(LIBRARY_RUNNER) gpu && \
	for example in $(CUDA_EXAMPLES); do \
	    TILETWIN_CACHE=$(BUILD)/library-cache LD_LIBRARY_PATH=$(BUILD)/lib:$$LD_LIBRARY_PATH \
	        $$example || exit; \
	done
