/**
 * @file
 * The host's part, which is not compiled as CUDA.
 */
#include <cstdio>
#include <cuda_runtime_api.h>
#include <parts.h>

int main()
{
    int *device, value = 5;
    cudaMalloc((void **)&device, sizeof value);
    cudaMemcpy(device, &value, sizeof value, cudaMemcpyHostToDevice);
    transform(device);
    cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
    printf("%d * 5 + 100 = %d\n", FACTOR, value);
}
