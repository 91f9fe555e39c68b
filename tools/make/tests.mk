# The tests (docs/setup.md).
.PHONY: test test-all test-gpu test-library-gpu test-stand-ins-gpu
.PHONY: unit-tests heavy-tests gpu-tests find-criterion

# Each *_test.c is a program of its own: tests/x_test.c makes $(BUILD)/tests/tests/x_test.
TEST_FOLDERS := $(wildcard tests */tests cli/*/tests emu/*/tests host/*/tests tools/*/tests)
TEST_SOURCES := $(wildcard $(TEST_FOLDERS:%=%/*_test.c))
TEST_PROGRAMS := $(TEST_SOURCES:%.c=$(BUILD)/tests/%)
TEST_OBJECTS := $(call objects,$(TEST_FOLDERS:%=%/*.c) $(TEST_FOLDERS:%=%/*/*.c))

# Criterion's flags are kept in files, which the compiler reads with @. They change, and so cause a
# rebuild, only when Criterion has moved.
CRITERION := $(BUILD)/setup/criterion
$(CRITERION).flags: find-criterion
	@mkdir -p $(@D)
	@CC=$(call quoted,$(CC)) tools/setup/criterion.sh $(SETUP_FLAGS) >$@.new
	@sed -n 1p $@.new >$(CRITERION).compile && sed -n 2p $@.new >$(CRITERION).link
	@cmp -s $@.new $@ || mv $@.new $@
$(TEST_OBJECTS): $(CRITERION).flags
$(TEST_OBJECTS): private C_FLAGS += @$(CRITERION).compile

TEST_SUPPORT := $(BUILD)/tests/libsupport.a
$(TEST_SUPPORT): $(call objects,tests/support/*.c tests/setup/*.c tests/run/command.c)
	$(archive)
$(TEST_PROGRAMS): $(BUILD)/tests/%: $(BUILD)/obj/%.o $(TEST_SUPPORT) $(TWINS_LIB) $(EMU_ARCHIVE)
	$(link) @$(CRITERION).link

# ---- What else each test is linked with, and after the |, what it runs.
# $(call tests,FOLDER,NAMES) is the programs of FOLDER/NAME_test.c. A name may hold a %.
tests = $(filter $(foreach name,$(2),$(BUILD)/tests/$(1)/$(name)_test),$(TEST_PROGRAMS))

$(call tests,tests,run_% pairs_heavy) $(call tests,host/tests,%) $(call tests,os/tests,files): | $(TILETWIN_FILES)
$(call tests,tests,binaries): $(call objects,emu/runtime/fatbin.c emu/runtime/decompress.c)
$(call tests,tests,run_runtime run_estimate run_estimate_%): | $(NVDISASM_COPY)
$(call tests,tests,check_layer pairs pairs_heavy device_choice fast_policies planted_faults_heavy demos_heavy): | $(CHECKERS)
$(call tests,tests,%_coverage_heavy): | $(CHECKERS)
$(call tests,tests,checkout_heavy): | all $(CHECKERS)
$(call tests,tests,other_gpus_heavy): | $(CHECKERS) $(GRADER) $(NVDISASM_COPY)
$(call tests,tests,make): | $(GRADER)
$(call tests,tests,device_choice): | $(BENCH) $(EXERCISE_BENCH)
$(call tests,cpu/tests,gemm gemm_heavy cublas): $(call objects,cpu/tests/trial.c)
$(call tests,cpu/tests,forms): $(call objects,cpu/tests/avx512_in_c.c tools/cpubench/forms/products.c)
# Its vectors are wider than its instruction set's, but no other file calls a function that takes one.
# Optimised, its inlined and unrolled lanes take over a minute to compile.
$(call objects,cpu/tests/avx512_in_c.c): private C_FLAGS += -Wno-psabi -O0
$(call tests,cpu/tests,cublas): | $(CUBLAS_LIB)
$(call tests,cli/show/tests,%): $(SHOW_OBJECTS) $(call objects,cli/show/tests/shown.c)
$(call tests,cli/show/tests,browser_heavy): \
    $(call objects,$(addprefix tools/docs/,text.c tests/project.c tests/browser.c)) | $(TILETWIN)
$(call tests,cli/estimate/tests,words): $(call objects,cli/estimate/words.c)
$(call tests,cli/estimate/tests,page_heavy): $(PAGE_TEXT) $(call objects,cli/estimate/page*.c \
    cli/estimate/words.c $(addprefix tools/docs/,text.c tests/project.c tests/browser.c)) | all
$(call tests,cli/exercise/tests,%): $(GRADER_PARTS) $(call objects,cli/exercise/tests/answers.c cli/exercise/tests/cheats.c) | $(GRADER)
$(call tests,cli/exercise/tests,tasks_heavy): | $(NVDISASM_COPY)
$(call tests,cli/exercise/tests,commands): | $(EXERCISE_BENCH)
$(call tests,cli/exercise/tests,teaching_heavy): | all $(BUILD)/check/layer1
$(call tests,tools/bench/tests,bench recorded): $(BENCH_PARTS)
$(call tests,tools/bench/tests,suites): $(SUITE_PARTS)
$(call tests,tools/bench/tests,suites_heavy): | $(BENCH) $(SUITES) $(TILETWIN_FILES)
$(call tests,tools/bench/tests,estimate_heavy): | $(BENCH) $(CPUBENCH) $(ACCURACY) $(EMU_LIB)
$(call tests,tools/accuracy/tests,measures): $(call objects,$(addprefix tools/accuracy/,measures.c estimates.c) \
    cli/estimate/words.c)
$(call tests,tools/accuracy/tests,held_out_heavy): | $(ACCURACY) $(EMU_LIB) $(NVDISASM_COPY)
$(call tests,tools/cpubench/tests,cpubench): $(CPUBENCH_PARTS) $(BLASBENCH_PARTS) | $(CPUBENCH) $(BLASBENCH)
$(call tests,tools/scalar/tests,scalar): $(SCALAR_PARTS) | $(SCALAR)
$(call tests,tools/docs/tests,%): $(call objects,tools/docs/text.c tools/docs/tests/project.c) | $(PAGES_TOOL) all
$(call tests,tools/docs/tests,site_heavy): $(call objects,tools/docs/tests/browser.c)
# Quoted commands run in a copy of the build folder. What they share is built once, here.
$(call tests,tools/docs/tests,commands_%): | $(CHECKERS)

LIBRARY_RUNNER := $(BUILD)/library-runner
LIBRARY_CASES := $(addprefix lib/tests/,rig.c known_cases.c usage_cases.c random_calls.c)
$(call tests,lib/tests,cases arguments cache memory plans scratch): \
    $(call objects,$(LIBRARY_CASES) lib/tests/failure.c) $(LIBRARY_PARTS)
$(call tests,lib/tests,scratch): $(call objects,tests/mock/streams.c)
$(call tests,lib/tests,scratch): private LIBS += -rdynamic -Wl,--wrap=dlopen
$(call tests,lib/tests,blas blas_routes): $(call objects,lib/blas/*.c) $(LIBRARY_PARTS)
$(call tests,lib/tests,kept_plans): $(LIBRARY_PARTS)
$(call tests,lib/tests,blas): | $(BLAS_LIB) $(SHARED_LIB) $(STATIC_LIB)
# Only a GPU runs it, but it is built with the others so that it cannot break unseen.
$(call tests,lib/tests,cases): | $(LIBRARY_RUNNER)
$(call tests,lib/tests,blas_routes): private LIBS += -Wl,--wrap=malloc
$(call tests,lib/tests,memory): private LIBS += -Wl,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc

# Without nvcc, the emulator's tests that need compiled kernels say so.
EMU_TEST_PTX := $(patsubst %.cu,$(BUILD)/obj/%.ptx,$(wildcard emu/tests/kernels/*.cu))
$(call tests,emu/tests,%): $(call objects,emu/tests/rig.c) $(EMU_CORE_OBJECTS) | $(EMU_TEST_PTX)
$(call tests,emu/tests,products): $(call objects,emu/tests/product_rig.c)
$(EMU_TEST_PTX): $(BUILD)/obj/%.ptx: %.cu $(wildcard emu/tests/kernels/*h)
	@mkdir -p $(@D)
	@if nvcc=$(call tool,nvcc); then "$$nvcc" -std=c++17 -arch=sm_90a -lineinfo -ptx $< -o $@; fi

# ---- Running them. The checks come first, and alone: they print a table, and use every core.
test: check
	@$(call build_first,unit-tests)
test-all: test
	@$(call build_first,heavy-tests)
test-gpu:
	@$(MAKE) check DEVICE=gpu
	@$(MAKE) test-library-gpu
	@$(MAKE) test-stand-ins-gpu
	@$(call build_first,unit-tests) ONLY=known_faults TEST_DEVICE=gpu
	@$(call build_first,gpu-tests)

# The programs that have ONLY in their path, and which of them each target runs.
CHOSEN_TESTS := $(foreach source,$(TEST_SOURCES),\
    $(if $(findstring $(or $(call option,ONLY),_test),$(source)),$(BUILD)/tests/$(source:.c=)))
# Many heavy tests keep just one core busy, so two run at a time, and the longest start first.
LONGEST_TESTS := commands sanitizers planted_faults estimate held_out kernel_coverage answers install run_python
heavy-tests: private RUNNER_FLAGS := --overlap
unit-tests: $(filter-out %_heavy_test %_gpu_test,$(CHOSEN_TESTS))
heavy-tests: $(foreach name,$(LONGEST_TESTS),$(filter %/$(name)_heavy_test,$(CHOSEN_TESTS))) \
    $(filter %_heavy_test,$(CHOSEN_TESTS))
gpu-tests: $(filter %_gpu_test,$(CHOSEN_TESTS))

# Without nvcc the tests still run, with NVCC empty; those that need it say so.
unit-tests heavy-tests gpu-tests:
	$(if $^,,$(error $@ has nothing to run$(if \
	    $(call option,ONLY), with "$(ONLY)" in its path); the tests are $(TEST_SOURCES)))
	@$(WITH_NVCC) SETUP_FLAGS=$(SETUP_FLAGS) tools/run-tests.sh $(if $(IF_STRICT),--strict) \
	    $(RUNNER_FLAGS) $@ $^

# The library's cases without Criterion. Its sources have no objects here, as those would wait for it.
$(LIBRARY_RUNNER): lib/tests/runner.c lib/tests/gpu_cases.c $(LIBRARY_CASES) \
    $(wildcard lib/tests/*.h) $(LIBRARY_PARTS)
	@$(CC) $(C_FLAGS) $(LDFLAGS) $(filter-out %.h,$^) $(LIBS) -o $@

# On a GPU: the cases, and the CUDA examples, built as a user builds them.
CUDA_EXAMPLES := $(patsubst %.cu,$(BUILD)/%,$(wildcard examples/*.cu))
$(CUDA_EXAMPLES): $(BUILD)/%: %.cu $(SHARED_LIB)
	@mkdir -p $(@D)
	@nvcc=$(call tool,nvcc) && "$$nvcc" -arch=native -Ilib $< -L$(BUILD)/lib -ltiletwin -o $@

test-library-gpu:
	@$(call build_first,$(LIBRARY_RUNNER) $(CUDA_EXAMPLES))
	@$(WITH_NVCC); export NVCC BUILD; $(LIBRARY_RUNNER) gpu && \
	for example in $(CUDA_EXAMPLES); do \
	    TILETWIN_CACHE=$(BUILD)/library-cache LD_LIBRARY_PATH=$(BUILD)/lib:$$LD_LIBRARY_PATH \
	        $$example || exit; \
	done

# The programs that test the stand-ins, built against NVIDIA's own libraries.
ON_GPU := $(BUILD)/on-gpu
STAND_IN_TESTS := $(addprefix $(ON_GPU)/,cublas cublaslt device device_runtime driver memory textures parts.cubin)
$(ON_GPU)/answers $(ON_GPU)/cublas: private NVCC_EXTRA := -lcublas
$(ON_GPU)/cublaslt: private NVCC_EXTRA := -lcublasLt
$(ON_GPU)/device: private NVCC_EXTRA := --default-stream per-thread
$(ON_GPU)/device_runtime: private NVCC_EXTRA := -rdc=true
$(ON_GPU)/driver $(ON_GPU)/driver_answers $(ON_GPU)/textures: private NVCC_EXTRA := -lcuda
build_for_gpu = mkdir -p $(@D) && eval "set -- $(call tool,cublas)" && \
    "$(call tool,nvcc)" -std=c++17 -arch=sm_90 -DON_STAND_IN=false "$$@" $< $(NVCC_EXTRA) -o $@
$(ON_GPU)/%: tests/run/%.cu $(wildcard tests/run/*.cuh tests/run/*.h)
	@$(build_for_gpu)
$(ON_GPU)/%: tests/run/%.cpp $(wildcard tests/run/*.cuh tests/run/*.h)
	@$(build_for_gpu)
$(ON_GPU)/parts.cubin: tests/run/driver_modules.sh tests/run/driver_kernels.cu
	@mkdir -p $(@D) && $(WITH_NVCC) $< $(@D)

test-stand-ins-gpu:
	@if nvidia-smi -L 2>&1 | grep -qE '^GPU 0: NVIDIA (H100 80GB HBM3|H200)'; then \
	    $(MAKE) -s $(JOBS_FLAG) $(STAND_IN_TESTS) && tests/run/on_gpu.sh $(ON_GPU); \
	else echo "test-stand-ins-gpu: skipped, since it expects the answers of an H100 SXM or an H200"; fi
