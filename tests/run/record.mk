# Records what an H100 makes of the programs that the emulator is held to (tests/data/README.md).
RECORDER := $(BUILD)/record
NVCC_FOR_H100 = mkdir -p $(RECORDER) && "$$(tools/setup/nvcc.sh $(SETUP_FLAGS))" \
    -gencode arch=compute_90a,code=sm_90a

.PHONY: record-cutlass record-profile
record: record-cutlass
record-cutlass:
	@$(NVCC_FOR_H100) -std=c++17 --expt-relaxed-constexpr \
	    -isystem "$$(tools/setup/cutlass.sh $(SETUP_FLAGS))" \
	    tests/run/cutlass.cu -o $(RECORDER)/cutlass
	@$(RECORDER)/cutlass >$(RECORDER)/cutlass.recording
	mv $(RECORDER)/cutlass.recording tests/data/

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
