/**
 * @file
 * Kernels that allocate, and that launch others. With an argument, they make mistakes instead.
 */
#include "check.cuh"

#include <cstring>

__device__ int *lists[64];
__managed__ int total, refused, length;
__managed__ char order[16];

__global__ void build()
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    lists[i] = new int[i + 1];
    for (int k = 0; k <= i; k++)
        lists[i][k] = 1;
}

__global__ void add_up()
{
    for (int k = 0; k <= threadIdx.x; k++)
        atomicAdd(&total, lists[threadIdx.x][k]);
    delete[] lists[threadIdx.x];
}

__global__ void fill_heap()
{
    lists[0] = (int *)malloc(3 << 20);
    lists[1] = (int *)malloc(3 << 20);
    free(lists[0]);
    lists[2] = (int *)malloc(3 << 20);
    refused = !lists[0] + 2 * !lists[1] + 4 * !lists[2];
}

static size_t heap_after_asking(size_t bytes)
{
    WORKS(cudaDeviceSetLimit(cudaLimitMallocHeapSize, bytes));
    WORKS(cudaDeviceGetLimit(&bytes, cudaLimitMallocHeapSize));
    return noted(bytes);
}

static void heap()
{
    CHECK(heap_after_asking(5000000) == 77 << 16 && heap_after_asking(1 << 20) == 4 << 20);
    build<<<2, 32>>>();
    add_up<<<1, 64>>>();
    fill_heap<<<1, 1>>>();
    WORKS(cudaDeviceSynchronize());
    CHECK(total == 64 * 65 / 2 && noted(refused) == 2);
}

/** An upper-case letter has a child, which notes the same in lower case. */
__global__ void note(char letter)
{
    order[length++] = letter;
    if (letter < 'a')
        note<<<1, 1>>>(letter - 'A' + 'a');
}

__global__ void parent(char *copy)
{
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    note<<<1, 1, 0, cudaStreamTailLaunch>>>('T');
    note<<<1, 1, 0, stream>>>('A');
    cudaMemsetAsync(copy, '.', 4, stream);
    cudaMemcpyAsync(copy, order, 2, cudaMemcpyDeviceToDevice, stream);
    note<<<1, 1, 0, stream>>>('B');
    cudaStreamDestroy(stream);
}

static void children()
{
    char *copy, fetched[5] = "";
    WORKS(cudaMalloc(&copy, 4));
    parent<<<1, 1>>>(copy);
    WORKS(cudaMemcpy(fetched, copy, 4, cudaMemcpyDeviceToHost));
    CHECK(!strcmp(order, "AaBbTt") && !strncmp(fetched, "Aa", 2));
    if (ON_STAND_IN) /* with CUDA 13.0 on an H100, a kernel's memset writes 0, whatever it is given
                      */
        CHECK(!strcmp(fetched, "Aa.."));
}

__global__ void collide()
{
    total = threadIdx.x; // race in child
}

__global__ void misuse(int how)
{
    volatile int *p = lists[0] = (int *)malloc(4 * sizeof(int));
    if (how == 0)
        p[4] = 0;             // overrun
    if (how == 1 && p[1] > 0) // unwritten
        printf("positive\n");
    free(lists[0]);
    if (how == 2)
        p[2] = 1; // stale
    if (how == 3)
        free(lists[threadIdx.x]); // second free
    if (how > 3)
        collide<<<1, how == 4 ? 64 : 2048>>>();
}

int main(int argc, char **)
{
    for (int how = 0; argc > 1 && how < 6; how++) {
        misuse<<<1, 1>>>(how);
        if (how == 1)
            cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20); // too late
        cudaDeviceReset();
    }
    if (argc > 1)
        return 0;
    heap();
    children();
    return report_checks();
}
