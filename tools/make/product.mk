# What `make` builds: the emulator, its stand-ins, the tiletwin command and the libraries.
# None of it is compiled by nvcc.
VERSION := $(shell sed -n 's/^.define TT_VERSION "\(.*\)".*/\1/p' lib/tiletwin.h)
# This changes only if a program that was built for an earlier release would break.
ABI := 0

# $(call link_shared,SONAME) shows only the names in the .map among its prerequisites. None is ever
# unloaded (nodelete), since OpenMP's idle threads outlive any one caller.
link_shared = $(link) -shared -Wl,-soname,$(1),-z,defs,-z,nodelete,--version-script=$(filter %.map,$^)

# Prints the files that follow it as the lines of one C string.
as_c_string := sed 's/\r$$//; s/[\\"?]/\\&/g; s/.*/"&\\n"/'

# ---- Archives, for the checker, the tools and the tests.
HOST_OBJECTS := $(call objects,common/*.c os/*.c host/*.c emu/runtime/journal.c)
HOST_LIB := $(BUILD)/lib/libhost.a
TWINS_LIB := $(BUILD)/lib/libtwins.a
EMU_ARCHIVE := $(BUILD)/lib/libemu.a
EMU_CORE := $(BUILD)/obj/emu/core.o
EMU_CORE_OBJECTS := $(EMU_CORE) $(call objects,common/formats.c common/tensor_core.c \
    common/gpu_models.c common/wavefronts.c common/error.c os/*.c \
    cpu/tensor_step.c cpu/form*.c cpu/micro_kernel.c)

$(HOST_LIB): $(HOST_OBJECTS)
$(TWINS_LIB): $(HOST_OBJECTS) \
    $(call parts,cpu/*.c 0*/*.c policies/*.c lib/choice.c lib/plan_time.c lib/hopper_*.c lib/cpu_*.c host/check/*.c)
$(EMU_ARCHIVE): $(EMU_CORE_OBJECTS)
$(HOST_LIB) $(TWINS_LIB) $(EMU_ARCHIVE):
	$(archive)

# ---- The emulator's core. Its parts become one object that shows only the names in emu.h. The
# others, such as `emit` and `stop`, could meet those of whatever it is linked with.
EMU_CORE_PARTS := $(call objects,\
    $(filter-out emu/runtime/% emu/cublas/% emu/stand_ins/% emu/tests/%,$(wildcard emu/*.c emu/*/*.c)))
$(EMU_CORE_PARTS): private C_FLAGS += -fvisibility=hidden
# A loop over a row is four vector steps, and gcc -O2 would leave it a loop. clang lacks the flag.
PEEL_LOOPS := $(if $(findstring clang,$(COMPILER)),,-fpeel-loops)
$(filter $(addprefix %/,access.o warp.o move.o deferred_reads.o) $(BUILD)/obj/emu/scalar/%,\
    $(EMU_CORE_PARTS)): private C_FLAGS += $(PEEL_LOOPS)
$(EMU_CORE): $(EMU_CORE_PARTS)
	@$(CC) -r -nostdlib $^ -o $@
	@$(OBJCOPY) --localize-hidden $@

# ---- The stand-in for the CUDA runtime. A program made with `nvcc -cudart none` links to it.
EMU_LIB := $(BUILD)/lib/libtiletwin_emu.so
# CUDA's headers add a suffix to some calls: for a per-thread default stream, or a new revision.
# It changes nothing for these; emu/runtime/per_thread.c has the others.
EMU_PTSZ := MemPrefetchAsync StreamAttachMemAsync StreamGetFlags StreamGetPriority GraphUpload \
    GetDriverEntryPoint GetDriverEntryPointByVersion StreamSetAttribute GraphInstantiateWithParams
EMU_V2 := EventElapsedTime MemAdvise MemPrefetchAsync
emu_aliases = $(foreach name,$(2),-Wl,--defsym=$(name)$(1)=$(name))

$(EMU_LIB): $(call objects,emu/runtime/*.c emu/arena.c os/*.c common/error.c) $(EMU_CORE_OBJECTS) \
    emu/runtime/exports.map
	$(call link_shared,$(@F)) -Wl,-Bsymbolic \
	    $(call emu_aliases,_ptsz,$(addprefix cuda,$(EMU_PTSZ))) \
	    $(call emu_aliases,_v2,$(addprefix cuda,$(EMU_V2)))

ESTIMATE_HEADER := $(BUILD)/lib/tiletwin/tiletwin_estimate.h
$(ESTIMATE_HEADER): emu/runtime/include/tiletwin_estimate.h
	@mkdir -p $(@D) && cp $< $@

# ---- The stand-in for cuBLAS, which `tiletwin run` links, and the header for an nvcc that lacks one.
CUBLAS_LIB := $(BUILD)/lib/libtiletwin_cublas.so
CUBLAS_HEADERS := $(patsubst emu/cublas/include/%,$(BUILD)/lib/tiletwin/%,\
    $(wildcard emu/cublas/include/*.h))
$(CUBLAS_LIB): $(call objects,emu/cublas/*.c cpu/*.c common/formats.c common/tensor_core.c \
    common/gpu_models.c emu/runtime/chosen_gpu.c) $(EMU_LIB) emu/cublas/exports.map
	$(call link_shared,$(@F)) -Wl,-rpath,'$$ORIGIN' $(EMU_LIB)
$(CUBLAS_HEADERS): $(BUILD)/lib/tiletwin/%: emu/cublas/include/%
	@mkdir -p $(@D) && cp $< $@

# ---- The stand-ins by NVIDIA's own names, for a program that is already built. Each is a filter: the
# loader puts the library that does the work ahead of it, and so ahead of the C library, as
# emu/runtime/host_io.c needs. Its own name is also the symbol version that programs ask for, but
# libcuda has none, and what Triton links to the stand-in must load with the real one too.
NAMED_STAND_INS := $(addprefix $(BUILD)/lib/tiletwin/,libcuda.so.1 \
    $(foreach name,libcudart libcublas libcublasLt,$(name).so.12 $(name).so.13))
PLACEHOLDERS := $(patsubst %.txt,$(BUILD)/obj/%.o,$(wildcard emu/stand_ins/*.txt))
$(PLACEHOLDERS): $(BUILD)/obj/%.o: %.txt emu/stand_ins/placeholders.awk $(BUILT_WITH)
	@mkdir -p $(@D)
	@awk -f emu/stand_ins/placeholders.awk $< >$(@:.o=.c)
	@$(CC) -fPIC -c $(@:.o=.c) -o $@
$(NAMED_STAND_INS): $(PLACEHOLDERS) $(EMU_LIB) $(CUBLAS_LIB)
	@mkdir -p $(@D)
	@$(CC) -shared $(LDFLAGS) $(BUILD)/obj/emu/stand_ins/$(basename $(basename $(@F))).o $(EMU_LIB) -o $@ \
	    -Wl,-soname,$(@F),-z,nodelete,-rpath,'$$ORIGIN/..' $(if $(filter libcuda.%,$(@F)),,-Xlinker --default-symver) \
	    -Wl,-F,$(notdir $(if $(findstring blas,$(@F)),$(CUBLAS_LIB),$(EMU_LIB)))

# The loader runs this apart from the program, where no sanitizer's runtime can follow it.
REDIRECT_LIB := $(BUILD)/lib/tiletwin/libtiletwin_redirect.so
$(REDIRECT_LIB): emu/stand_ins/redirect.c emu/stand_ins/line_info.c $(BUILT_WITH)
	@mkdir -p $(@D)
	@$(CC) $(filter -std% -D% -W% -O%,$(C_FLAGS)) -fPIC -shared $(filter %.c,$^) -o $@ -ldl

# What Python finds on its path under `tiletwin run`.
PYTHON_PARTS := $(patsubst emu/stand_ins/%,$(BUILD)/lib/tiletwin/%,\
    $(wildcard emu/stand_ins/python/*.py))
$(PYTHON_PARTS): $(BUILD)/lib/tiletwin/%: emu/stand_ins/%
	@mkdir -p $(@D) && cp $< $@

# ---- The tiletwin command. It finds the libraries in ../lib, so bin/ and lib/ stay side by side.
TILETWIN := $(BUILD)/bin/tiletwin
TILETWIN_FILES := $(TILETWIN) $(EMU_LIB) $(ESTIMATE_HEADER) $(CUBLAS_LIB) $(CUBLAS_HEADERS) \
    $(NAMED_STAND_INS) $(REDIRECT_LIB) $(PYTHON_PARTS)
SHOW_OBJECTS := $(call objects,cli/show/*.c cli/show/pictures/*.c cli/show/diagrams/*.c)
PAGE_TEXT := $(BUILD)/obj/cli/estimate/page_text.o
ESTIMATE_OBJECTS := $(call objects,cli/estimate/*.c) $(PAGE_TEXT)
$(TILETWIN): $(call objects,cli/*.c) $(ESTIMATE_OBJECTS) $(SHOW_OBJECTS) $(EMU_CORE_OBJECTS) $(TWINS_LIB)
	$(link)

# An estimate needs NVIDIA's disassembler, which not every toolkit has. With a copy beside it, the
# command works for every user, wherever it is installed. Without a network, all else still builds.
NVDISASM_COPY := $(BUILD)/lib/tiletwin/nvdisasm
$(NVDISASM_COPY):
	@mkdir -p $(@D)
	@export BUILD=$(BUILD) PIP_RETRIES=$${PIP_RETRIES:-1}; \
	if found=$(call tool,nvdisasm); then cp "$$found" $@; \
	else echo "Only 'tiletwin estimate' needs it. The next 'make' tries again." >&2; fi

# The style and the script of the estimate's page, as C strings. main.js starts it, and so is last.
PAGE_SCRIPTS := $(patsubst %,cli/estimate/page/%.js,common summary source roofline spans paint timeline main)
$(PAGE_TEXT): cli/estimate/page/page.css $(PAGE_SCRIPTS) $(BUILT_WITH)
	@mkdir -p $(@D)
	@{ echo 'const char page_style[] ='; $(as_c_string) $(filter %.css,$^); \
	    echo ', page_script[] ='; $(as_c_string) $(PAGE_SCRIPTS); echo ';'; } >$(@:.o=.c)
	@$(CC) $(C_FLAGS) -c $(@:.o=.c) -o $@

# The kernel's own main loops, less their includes, for timeline.c to run.
MAIN_LOOPS := $(addprefix 03_threadblock/,single_stage.cuh double_buffered.cuh multistage.cuh)
$(BUILD)/show/main_loops.inc: $(MAIN_LOOPS)
	@mkdir -p $(@D)
	@for loop in $^; do \
	    echo "#line 1 \"$$loop\"" && sed -E 's/^#(include|pragma once).*//' $$loop; \
	done >$@
$(call objects,cli/show/timeline.c): $(BUILD)/show/main_loops.inc
$(call objects,cli/show/timeline.c): private C_FLAGS += -I$(BUILD)/show

# ---- libtiletwin and libtiletwin_blas (docs/library.md).
STATIC_LIB := $(BUILD)/lib/libtiletwin.a
SHARED_LIB := $(BUILD)/lib/libtiletwin.so
BLAS_LIB := $(BUILD)/lib/libtiletwin_blas.so

# The device code, as a C array: each file's path and then its text, each ending in a NUL.
KERNEL_SOURCES := $(filter-out %/demo.cu %/demo.cuh %_twin.h %_driver.h,\
    $(sort $(wildcard common/*.h common/*.cuh 0*/*.h 0*/*.cuh 0*/*.cu policies/*policies.h policies/chosen_policy.h)))
SOURCE_BUNDLE := $(BUILD)/obj/lib/bundle.o
$(SOURCE_BUNDLE): $(KERNEL_SOURCES) tools/make/product.mk $(BUILT_WITH)
	@mkdir -p $(@D)
	@{ echo '#include <stddef.h>'; echo 'const char source_bundle[] ='; \
	    for file in $(KERNEL_SOURCES); do \
	        printf '"%s\\0"\n' $$file; $(as_c_string) $$file; printf '"\\0"\n'; \
	    done; \
	    echo '; const size_t source_bundle_bytes = sizeof source_bundle - 1;'; } >$(@:.o=.c)
	@$(CC) $(C_FLAGS) -c $(@:.o=.c) -o $@

# With every name showing, for the tests and the tools. From $(TWINS_LIB) it takes what it uses.
LIBRARY_PARTS := $(call objects,lib/*.c) $(SOURCE_BUNDLE) $(TWINS_LIB)

# One object, in which only the public names show, so that `fail` and `mix` cannot meet a user's.
$(STATIC_LIB): $(LIBRARY_PARTS)
	@$(CC) -r -nostdlib $^ -o $(BUILD)/obj/lib/whole.o
	@$(OBJCOPY) --wildcard --keep-global-symbol='tt_*' $(BUILD)/obj/lib/whole.o
	@rm -f $@
	@$(AR) qcs $@ $(BUILD)/obj/lib/whole.o

CPU_OBJECTS := $(call objects,cpu/*.c common/formats.c common/tensor_core.c common/gpu_models.c)
# The BLAS has its own copy of the CPU's GEMM, so that it can be preloaded from anywhere.
$(SHARED_LIB).$(VERSION): $(LIBRARY_PARTS) lib/exports.map
$(BLAS_LIB).$(VERSION): $(call objects,lib/blas/*.c lib/overlap.c) $(CPU_OBJECTS) lib/blas/exports.map
$(SHARED_LIB).$(VERSION) $(BLAS_LIB).$(VERSION): %.$(VERSION):
	$(call link_shared,$(notdir $*).$(ABI))
$(SHARED_LIB) $(BLAS_LIB): %: %.$(VERSION)
	@ln -sf $(<F) $@.$(ABI)
	@ln -sf $(@F).$(ABI) $@

all: $(TILETWIN_FILES) $(NVDISASM_COPY) $(STATIC_LIB) $(SHARED_LIB) $(BLAS_LIB)
