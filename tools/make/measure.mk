# Measuring real hardware: its times (docs/speed.md, docs/cpu.md) and its bits (tests/data/README.md).
.PHONY: bench bench-gpu bench-estimate bench-without-gpu bench-cpu bench-blas bench-exercise tune accuracy
.PHONY: bench-suites record-suites plot-suites
.PHONY: record record-new record-bench record-blas record-scalar record-cutlass record-profile

BENCH := $(BUILD)/check/bench
CPUBENCH := $(BUILD)/check/cpubench
EXERCISE_BENCH := $(BUILD)/check/exercise-bench
SCALAR := $(BUILD)/check/scalar
ACCURACY := $(BUILD)/check/accuracy
BENCH_PARTS := $(call parts,tools/bench/*.c cli/estimate/words.c)
CPUBENCH_PARTS := $(call parts,tools/cpubench/*.c tools/bench/plot.c)
SCALAR_PARTS := $(call parts,tools/scalar/*.c emu/ptx/patterns.c emu/ptx/spellings.c)

$(BENCH): $(call objects,tools/bench/main.c) $(BENCH_PARTS) $(TWINS_LIB)
$(CPUBENCH): $(call objects,tools/cpubench/main.c) $(CPUBENCH_PARTS) $(TWINS_LIB)
$(EXERCISE_BENCH): $(call objects,$(addprefix tools/bench/,exercise/main.c timing.c cublas.c)) $(GRADER_PARTS)
$(SCALAR): $(call objects,tools/scalar/main.c) $(SCALAR_PARTS) $(HOST_LIB)
$(ACCURACY): $(call objects,tools/accuracy/*.c cli/estimate/words.c) $(HOST_LIB)
$(BENCH) $(CPUBENCH) $(EXERCISE_BENCH) $(SCALAR) $(ACCURACY): $(EMU_ARCHIVE)
	$(link)

# The suites go through the public library. Their own kernels' source is built in, as a C string.
SUITES := $(BUILD)/check/suites
SUITE_KERNELS := $(BUILD)/obj/tools/bench/suites/kernels_text.o
SUITE_PARTS := $(call parts,tools/bench/suites/*.c $(addprefix tools/bench/,cublas.c timing.c plot.c)) \
    $(SUITE_KERNELS) $(LIBRARY_PARTS)
$(SUITE_KERNELS): tools/bench/suites/kernels.cu $(BUILT_WITH)
	@mkdir -p $(@D)
	@{ echo 'const char kernels_text[] ='; $(as_c_string) $<; echo ';'; } >$(@:.o=.c)
	@$(CC) $(C_FLAGS) -c $(@:.o=.c) -o $@
$(SUITES): $(call objects,tools/bench/suites/main.c) $(SUITE_PARTS) $(EMU_ARCHIVE)
	$(link)

BLASBENCH := $(BUILD)/check/blasbench
BLASBENCH_PARTS := $(call parts,tools/cpubench/blas/*.c tools/cpubench/openblas.c \
    tools/cpubench/workload.c tools/bench/plot.c lib/blas/*.c) $(LIBRARY_PARTS)
$(BLASBENCH): $(call objects,tools/cpubench/blas/main.c) $(BLASBENCH_PARTS)
	$(link)

# This takes no more than it must, since a test builds it for Arm.
CPU_FORMS := $(BUILD)/check/cpu-forms
$(CPU_FORMS): $(call objects,tools/cpubench/forms/*.c) $(CPU_OBJECTS)
	$(link)

# CAPABILITY is the GPU's, such as 90.
CUTLASS_PEER := $(BUILD)/check/libcutlass_peer.so
$(CUTLASS_PEER): tools/bench/cutlass_peer.cu
	@headers=$(call tool,cutlass) && nvcc=$(call tool,nvcc) && \
	    echo "Compiling CUTLASS's kernels, as peers." && \
	    "$$nvcc" -std=c++17 -O2 -w --expt-relaxed-constexpr -arch=sm_$(CAPABILITY) -I"$$headers" \
	        -shared -Xcompiler -fPIC -cudart static $< -o $@

# cublas.sh prints flags for nvcc. The benchmark opens the library itself, from the -L folder.
WITH_CUBLAS = eval "set -- $(call tool,cublas)"; CUBLAS_FOLDER=$${2\#-L} $(WITH_NVCC)
BENCH_OPTIONS := $(strip $(call options,$(OPTIONS.bench-gpu)))

SUITE_NAMES := llm llm-isolated llm-held-out squares batches types host

# With a GPU and no options it runs everything.
bench:
ifneq ($(call option,EXERCISE),)
	@$(MAKE) bench-exercise
else ifneq ($(filter suites $(SUITE_NAMES),$(call option,PART)),)
	$(if $(filter-out $(OPTIONS.bench-suites),$(filter $(OPTIONS.bench),$(TYPED))),\
	    $(error PART=$(PART) is a fixed list of jobs, and takes only ROUNDS))
	@$(MAKE) bench-suites
else
	@$(call build_first,$(BENCH))
	@if $(WITH_NVCC) $(BENCH) probe >/dev/null; then $(MAKE) bench-gpu \
	    $(if $(BENCH_OPTIONS),,&& $(MAKE) bench-suites && $(MAKE) bench-cpu); \
	else $(MAKE) bench-without-gpu; fi
endif

# nvdisasm.sh is run only to fetch one, which the benchmark then finds for itself.
ESTIMATE_JOBS = $(WITH_NVCC); export NVCC BUILD; [ -z "$$NVCC" ] || : "$(call tool,nvdisasm)"; \
    $(BENCH) estimate $(BENCH_OPTIONS)
bench-estimate:
	@$(call build_first,$(BENCH) $(EMU_LIB))
	@$(ESTIMATE_JOBS)

# The estimates against the recorded times. The ladders' come from the benchmark, in its CSV files.
accuracy:
	@$(call build_first,$(ACCURACY) $(EMU_LIB) $(NVDISASM_COPY))
	$(if $(filter-out ladders,$(call option,SET)),,@$(MAKE) bench-estimate && echo)
	@$(WITH_NVCC) $(ACCURACY) $(GIVEN)

# The estimates, and then the CPU, if it has such a job. Status 2 says that a tool is missing, or
# that the options suit no GPU: the CPU's figures alone are then a success.
bench-without-gpu:
	@$(call build_first,$(BENCH) $(EMU_LIB) $(CPUBENCH))
	@echo "There is no GPU to use, so this estimates the kernels' times, and then times the CPU."
	@( $(ESTIMATE_JOBS) ); status=$$?; $(CPUBENCH) takes $(BENCH_OPTIONS) || exit $$status; \
	echo && $(MAKE) bench-cpu && [ $$status -eq 0 -o $$status -eq 2 ]

bench-gpu:
	@$(call build_first,$(BENCH))
	@capability=$$($(BENCH) probe) || exec $(BENCH) bench $(BENCH_OPTIONS); \
	$(if $(filter-out 'PART=headline',$(BENCH_OPTIONS)),,\
	    $(MAKE) -s $(CUTLASS_PEER) CAPABILITY=$$capability;) \
	$(WITH_CUBLAS) CUTLASS_PEER=$(CUTLASS_PEER) $(BENCH) bench $(BENCH_OPTIONS)

# With no GPU, the program is left to say so before cuBLAS is fetched.
bench-suites:
	@$(call build_first,$(BENCH) $(SUITES))
	@$(BENCH) probe >/dev/null 2>&1 || exec $(SUITES) run $(GIVEN); $(WITH_CUBLAS) $(SUITES) run $(GIVEN)

tune:
	@$(call build_first,$(BENCH))
	@$(BENCH) probe >/dev/null || exec $(BENCH) tune; $(WITH_CUBLAS) $(BENCH) tune $(GIVEN)

bench-cpu:
	@$(call build_first,$(CPUBENCH))
	@$(WITH_NVCC) $(CPUBENCH) $(GIVEN)
	$(if $(strip $(call options,$(POLICY_OPTIONS))),,@echo && $(MAKE) bench-blas IF_OPENBLAS=1)

# It needs no nvcc and no network. Status 2 says that OpenBLAS is missing, which bench-cpu forgives.
bench-blas:
	@$(call build_first,$(CPU_FORMS) $(BLASBENCH))
	@$(CPU_FORMS) && echo && BUILD=$(BUILD) $(BLASBENCH) $(GIVEN) $(if $(IF_OPENBLAS),|| [ $$? -eq 2 ])

# docs/cpu.md shows these. With THREADS, only that count's files are written.
record-blas:
	@rm -f $(BUILD)/bench/blas-*
	@$(MAKE) bench-blas
	cp $(BUILD)/bench/blas-* docs/plots/

bench-exercise:
	@$(call build_first,$(EXERCISE_BENCH) $(TILETWIN_FILES) $(call for_estimates,$(call option,EXERCISE)))
	@if $(WITH_NVCC) $(EXERCISE_BENCH) probe; then $(WITH_CUBLAS) $(EXERCISE_BENCH) $(GIVEN); \
	else $(WITH_NVCC) $(EXERCISE_BENCH) $(GIVEN); fi

record: record-scalar record-cutlass record-answers record-instructions
	@$(call build_first,$(CHECKERS))
	@$(WITH_NVCC); export NVCC BUILD; for checker in $(CHECKERS); do $$checker RECORD=1 || exit; done

record-new:
	@$(call build_first,$(CHECKERS))
	@$(WITH_NVCC); export NVCC BUILD; for checker in $(CHECKERS); do $$checker RECORD=new || exit; done

# Times differ from run to run, so this one is not part of `make record`. docs/speed.md quotes it.
BENCH_PART_NAMES := headline layouts shapes ladder standalone
RECORDED_PARTS := $(or $(call option,PART),$(BENCH_PART_NAMES))
only_h100 = grep -q 'H100 80GB HBM3' $(BUILD)/bench/$(firstword $(1)).csv || \
    { echo "That is no H100 SXM." >&2; exit 1; }
# Each row gains its part's name. With PART, the other parts' rows stay as they were.
record-bench: bench-gpu
	@$(call only_h100,$(RECORDED_PARTS))
	@{ head -n 1 docs/plots/h100.csv; for part in $(BENCH_PART_NAMES); do case ' $(RECORDED_PARTS) ' in \
	    *" $$part "*) sed "1d; s/\$$/,$$part/" $(BUILD)/bench/$$part.csv;; \
	    *) grep ",$$part\$$" docs/plots/h100.csv;; esac || exit; done; } >$(BUILD)/bench/h100.csv
	cp $(BUILD)/bench/h100.csv $(RECORDED_PARTS:%=$(BUILD)/bench/%.svg) docs/plots/

# `make refresh-docs` then fills the pages' tables from these.
RECORDED_SUITES := $(or $(filter-out suites,$(call option,PART)),$(SUITE_NAMES))
record-suites: bench-suites
	@$(call only_h100,$(RECORDED_SUITES))
	cp $(foreach suite,$(RECORDED_SUITES),$(BUILD)/bench/$(suite).csv $(BUILD)/bench/$(suite).svg) docs/plots/

plot-suites:
	@$(call build_first,$(SUITES))
	@$(SUITES) plot FOLDER=docs/plots $(GIVEN)

record-scalar:
	@$(call build_first,$(SCALAR))
	@$(SCALAR) record

RECORDER := $(BUILD)/record
NVCC_FOR_H100 = mkdir -p $(RECORDER) && "$(call tool,nvcc)" -gencode arch=compute_90a,code=sm_90a
record-cutlass:
	@$(NVCC_FOR_H100) -std=c++17 --expt-relaxed-constexpr -isystem "$(call tool,cutlass)" \
	    tests/run/cutlass.cu -o $(RECORDER)/cutlass
	@$(RECORDER)/cutlass >$(RECORDER)/cutlass.recording
	mv $(RECORDER)/cutlass.recording tests/data/

# It also runs the program on the emulator, keeps the bytes of both, and shows where they differ.
.PHONY: record-instructions
INSTRUCTIONS := $(RECORDER)/instructions
record-instructions:
	@$(call build_first,$(TILETWIN_FILES))
	@mkdir -p $(INSTRUCTIONS)/h100 $(INSTRUCTIONS)/emulator
	@$(NVCC_FOR_H100) -std=c++17 tests/run/instructions.cu -o $(INSTRUCTIONS)/program
	@$(INSTRUCTIONS)/program $(INSTRUCTIONS)/h100 >$(INSTRUCTIONS)/h100.recording
	cp $(INSTRUCTIONS)/h100.recording tests/data/instructions.recording
	@$(WITH_NVCC) $(TILETWIN) run tests/run/instructions.cu -arch=sm_90a -- $(INSTRUCTIONS)/emulator \
	    >$(INSTRUCTIONS)/emulator.recording
	diff $(INSTRUCTIONS)/h100.recording $(INSTRUCTIONS)/emulator.recording

# cuBLAS prints a line of its own about some bad arguments.
.PHONY: record-answers
record-answers:
	@$(call build_first,$(addprefix $(ON_GPU)/,answers driver_answers cublaslt))
	@cd $(ON_GPU) && ./answers >answers.recording && ./driver_answers >driver_answers.recording && \
	    ./cublaslt answers >cublaslt.recording
	grep -v '^ \*\* On entry' $(ON_GPU)/answers.recording >tests/data/answers.recording
	cp $(ON_GPU)/driver_answers.recording $(ON_GPU)/cublaslt.recording tests/data/

# This one is not part of `make record`, since Nsight Compute often needs root.
PROFILE_METRICS := l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum \
    l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum \
    smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_ldgsts.sum \
    l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum
record-profile:
	@$(NVCC_FOR_H100) tests/run/whole_kernels.cu -o $(RECORDER)/whole_kernels
	@ncu --csv --clock-control none --metrics "$$(echo $(PROFILE_METRICS) | tr ' ' ,)" \
	    $(RECORDER)/whole_kernels >$(RECORDER)/ncu.csv || { cat $(RECORDER)/ncu.csv; exit 1; }
	@awk -v metrics='$(PROFILE_METRICS)' -f tests/run/ncu_table.awk $(RECORDER)/ncu.csv \
	    >$(RECORDER)/whole_kernels.csv
	mv $(RECORDER)/whole_kernels.csv tests/data/

# The times and counters that the estimates are held against. It too needs Nsight Compute.
.PHONY: record-corpus
record-corpus:
	@$(WITH_NVCC) tests/corpus/record.sh $(RECORDER)
	mv $(RECORDER)/corpus_times.csv $(RECORDER)/corpus_counters.csv tests/data/

# What an H100 and compute-sanitizer make of tests/faults/, for docs/faults.md.
.PHONY: record-faults
record-faults:
	@$(WITH_NVCC) tests/faults/record.sh $(RECORDER)
	mv $(RECORDER)/faults.csv tests/data/
