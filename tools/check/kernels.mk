# Compiles the kernel files that program.c writes. NVCC comes from the environment.
.DELETE_ON_ERROR:
.SUFFIXES:
.SECONDEXPANSION:

compile = "$$NVCC" -std=c++17 -I. -lineinfo -MMD -MP -MF $@.needs $< -o $@

# The emulator is an H100, whatever the machine has.
%.ptx: %.cu
	$(compile) -ptx -arch=sm_90

# x.sm_90.cubin comes from x.cu. A register array that ends up in memory is worth a warning.
%.cubin: $$(basename $$*).cu
	$(compile) -cubin -arch=$(subst .,,$(suffix $*)) -Xptxas -warn-lmem-usage,-warn-spills

-include $(wildcard $(MAKECMDGOALS:=.needs))
