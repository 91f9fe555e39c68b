# `make exercise`, `make marks` and `make bench-exercise` (docs/exercises.md).
GRADER := $(BUILD)/check/exercise
GRADER_OBJECTS := $(call objects,$(filter-out %/main.c %/bench.c,$(wildcard tools/exercise/*.c)) \
    tools/check/buffer.c tools/check/emulator.c common/diff.c common/error.c common/random.c)

$(GRADER): $(call objects,tools/exercise/main.c) $(GRADER_OBJECTS) $(EMU_ARCHIVE)
	@mkdir -p $(@D)
	@$(CC) $(LDFLAGS) $^ $(LIBS) -o $@

EXERCISE_TESTS := $(patsubst %.c,$(BUILD)/tests/%,$(wildcard tools/exercise/tests/*_test.c))
$(EXERCISE_TESTS): $(GRADER_OBJECTS) \
    $(call objects,tests/run/command.c tools/exercise/tests/answers.c) | $(GRADER)

# Only grading needs nvcc, so a list, a hint or a reset does not wait for it to be fetched.
.PHONY: exercise marks
exercise:
	@$(call build_first,$(GRADER))
	@$(if $(filter 1,$(words $(ARGUMENTS) $(call option,EXERCISE))),$(WITH_NVCC)) $(GRADER) exercise \
	    $(foreach word,$(ARGUMENTS),'$(subst ','\'',$(word))') $(call options,WORK EXERCISE)

marks:
	@$(call build_first,$(GRADER))
	@$(WITH_NVCC) $(GRADER) marks $(call options,FROM TO EXERCISE TIMEOUT)

EXERCISE_BENCH := $(BUILD)/check/exercise-bench
$(EXERCISE_BENCH): $(call objects,tools/exercise/bench.c tools/bench/timing.c tools/bench/cublas.c \
    common/gpu.c common/fields.c) $(GRADER_OBJECTS) $(EMU_ARCHIVE)
	@mkdir -p $(@D)
	@$(CC) $(LDFLAGS) $^ $(LIBS) -o $@
$(BUILD)/tests/tools/exercise/tests/commands_test: | $(EXERCISE_BENCH)

.PHONY: bench-exercise
bench-exercise:
	@$(call build_first,$(EXERCISE_BENCH))
	@$(WITH_CUBLAS) $(EXERCISE_BENCH) $(call options,EXERCISE SHAPE WORK)
