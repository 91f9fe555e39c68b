# Turns `ncu --csv`, with a row for each kernel and metric, into a row for each kernel.
BEGIN {
    FS = "\",\""
    columns = split(metrics, metric, " ")
    print "kernel,load_wavefronts,store_wavefronts,copy_wavefronts,load_sectors,store_sectors"
}
/^"[0-9]/ {
    kernel = $5
    sub(/\(.*/, "", kernel)
    if (kernel != kernels[count])
        kernels[++count] = kernel
    figure = $NF
    gsub(/[",]/, "", figure)
    figures[kernel, $(NF - 2)] = figure
}
END {
    for (i = 1; i <= count; i++) {
        row = kernels[i]
        for (j = 1; j <= columns; j++)
            row = row "," figures[kernels[i], metric[j]]
        print row
    }
}
