# The command line: each target's options and arguments, and how a recipe passes them on.

POLICY_OPTIONS := POLICY TILE WARP STAGES WITH SHAPE
OPTIONS.check-layer := $(POLICY_OPTIONS) SLICES CASE PAIR DEVICE SEED GPU
OPTIONS.check := DEVICE SEED GPU
OPTIONS.exercise := WORK EXERCISE COURSE GPU
OPTIONS.gradescope := COURSE WEIGHTS EXERCISE TO
OPTIONS.marks := $(OPTIONS.gradescope) FROM FORMAT TIMEOUT
OPTIONS.student-edition := $(OPTIONS.gradescope) HINTS SITE
OPTIONS.bench-gpu := $(POLICY_OPTIONS) SLICES SPLIT PAIR PART JOBS
OPTIONS.bench-estimate := $(OPTIONS.bench-gpu)
OPTIONS.bench-suites := PART JOBS ROUNDS REST
$(foreach goal,record-bench record-suites plot-suites,$(eval OPTIONS.$(goal) := PART))
OPTIONS.bench-cpu := $(POLICY_OPTIONS) ROUNDS THREADS
OPTIONS.bench-blas := OPENBLAS SHAPE ROUNDS THREADS
OPTIONS.record-blas := OPENBLAS ROUNDS THREADS
OPTIONS.bench-exercise := EXERCISE SHAPE WORK
OPTIONS.bench := EXERCISE $(if $(filter command,$(origin EXERCISE)),\
    $(OPTIONS.bench-exercise),$(OPTIONS.bench-gpu) $(OPTIONS.bench-cpu))
OPTIONS.tune := $(POLICY_OPTIONS) SLICES SPLIT PART JOBS
OPTIONS.accuracy := SET
OPTIONS.refresh-docs := PAGE
OPTIONS.check-docs := PAGE DEVICE
$(foreach goal,unit-tests heavy-tests gpu-tests,$(eval OPTIONS.$(goal) := ONLY TEST_DEVICE))
$(foreach goal,test test-all test-gpu,$(eval OPTIONS.$(goal) := DEVICE SEED ONLY TEST_DEVICE))
# Targets with no options of their own. A larger build may call them, and hand down its variables.
PLAIN_GOALS := all install uninstall dist clean help demo docs lint format record
# What every target accepts: our settings, make's usual ones, and those of the tools that it runs.
SETTINGS := OFFLINE STRICT WERROR BUILD PREFIX DESTDIR CC CXX AR LD OBJCOPY CFLAGS CPPFLAGS LDFLAGS \
    LIBS LDLIBS WARNINGS V VERBOSE SHELL NVCC NVDISASM TMPDIR HOME LANG
SETTING_PATTERNS := %FLAGS %PATH %_proxy %_PROXY \
    $(addsuffix _%,TILETWIN NVCC CUDA OMP GOMP OPENBLAS PIP XDG LD LC CCACHE CRITERION FUZZ)

quoted = '$(subst ','\'',$(1))'
# $(call option,NAME) is NAME's value if the command line gave it. The environment does not count.
option = $(if $(filter command line,$(origin $(1))),$(value $(1)))
# $(call options,A B) is 'A=value' 'B=value', for those that were given.
options = $(foreach name,$(1),$(if $(call option,$(name)),$(call quoted,$(name)=$(value $(name)))))
# In a recipe, its own target's options.
GIVEN = $(call options,$(OPTIONS.$@))
# The rest of a list that began in EXERCISE, as one word.
MORE_EXERCISES = $(if $(ARGUMENTS),$(call quoted,$(ARGUMENTS)))
IF_STRICT := $(filter-out 0,$(call option,STRICT))

# In `make check-layer 3`, make takes the 3 for a second target. It is an argument.
GOALS := $(MAKECMDGOALS)
ifneq ($(filter check-layer demo exercise,$(firstword $(MAKECMDGOALS))),)
GOALS := $(firstword $(MAKECMDGOALS))
ARGUMENTS := $(wordlist 2,$(words $(MAKECMDGOALS)),$(MAKECMDGOALS))
$(if $(filter $(PLAIN_GOALS) $(patsubst OPTIONS.%,%,$(filter OPTIONS.%,$(.VARIABLES))),$(ARGUMENTS)),\
    $(error $(GOALS) takes the words after it as its own: run other targets apart))
else ifneq ($(filter marks gradescope student-edition,$(firstword $(MAKECMDGOALS))),)
# So is the 4.1 in `make marks EXERCISE=3 4.1`.
ARGUMENTS := $(filter $(addsuffix %,0 1 2 3 4 5 6 7 8 9),$(MAKECMDGOALS))
GOALS := $(filter-out $(ARGUMENTS),$(MAKECMDGOALS))
endif
ifneq ($(ARGUMENTS),)
.PHONY: $(ARGUMENTS)
$(ARGUMENTS):
	@:
endif

# make accepts any NAME=value, and would ignore a mistyped one. A target that has options refuses
# all others. The rest refuse only what looks like a slip.
TAKEN := $(sort $(foreach goal,$(GOALS),$(OPTIONS.$(goal))) \
    $(if $(filter check-layer,$(GOALS)),N LAYER))
TYPED := $(foreach name,$(.VARIABLES),$(if $(filter command,$(origin $(name))),$(name)))
nearest = $(shell awk -f tools/make/nearest.awk $(call quoted,$(1)) $(TAKEN) $(SETTINGS))
refuse = $(if $(2)$(TAKEN),$(error make $(or $(GOALS),all) has no option $(1)$(if \
    $(2), (did you mean $(2)?))$(if $(TAKEN),. It takes: $(TAKEN))))
ifeq ($(call option,OPTIONS_CHECKED),)
$(foreach name,$(filter-out $(TAKEN) $(SETTINGS) $(SETTING_PATTERNS),$(TYPED)),\
    $(call refuse,$(name),$(call nearest,$(name))))
endif
# The makes that recipes start inherit the command line, but have other targets.
MAKE += OPTIONS_CHECKED=1

# Every core, unless the command line chose a number.
JOBS_FLAG = $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc))
# $(call build_first,FILES) must begin a line of a recipe: the + passes on the job server.
# A build is silent, and the first is long, so a terminal is told of it.
build_first = +if [ -t 2 ] && ! $(MAKE) -sq $(1); then echo 'Building. The first time takes a while.' >&2; fi; \
    $(MAKE) -s $(JOBS_FLAG) $(1)

# In a recipe, $(call tool,NAME) is what tools/setup/NAME.sh finds or fetches (docs/setup.md).
SETUP_FLAGS := $(if $(filter-out 0,$(call option,OFFLINE)),--offline)
tool = $$(tools/setup/$(1).sh $(SETUP_FLAGS))
# Put before a command that compiles kernels. NVCC is empty if there is none to be had.
WITH_NVCC = NVCC=$(call tool,nvcc) BUILD=$(BUILD)
