# The stand-in for cuBLAS, which `tiletwin run` links, and the header for an nvcc that lacks one.
CUBLAS_LIB := $(BUILD)/lib/libtiletwin_cublas.so
CUBLAS_HEADERS := $(patsubst tools/cublas/include/%,$(BUILD)/lib/tiletwin/%,\
    $(wildcard tools/cublas/include/*.h))

$(CUBLAS_LIB): $(call objects,$(wildcard tools/cublas/*.c)) $(TWINS_LIB) $(EMU_LIB) \
    tools/cublas/exports.map
	@$(CC) $(LDFLAGS) -shared -Wl,-soname,$(@F),-z,defs,-rpath,'$$ORIGIN' \
	    -Wl,--version-script=tools/cublas/exports.map $(filter-out %.map,$^) $(LIBS) -o $@

$(CUBLAS_HEADERS): $(BUILD)/lib/tiletwin/%: tools/cublas/include/%
	@mkdir -p $(@D)
	@cp $< $@
