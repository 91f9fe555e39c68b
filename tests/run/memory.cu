/**
 * @file
 * The runtime's kinds of memory, its copies and its symbols, used correctly.
 */
#include "check.cuh"

#include <thread>
#include <vector>

__constant__ int factors[4];
__device__ int counter = 5;
__managed__ int tally = 3;

__global__ void add(int *values, int amount) { values[threadIdx.x] += amount; }

__global__ void use_symbols()
{
    counter += factors[1] * factors[2];
    tally *= 2;
}

static cudaMemoryType type_of(const void *pointer)
{
    cudaPointerAttributes attributes;
    WORKS(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
}

static void kinds_of_memory()
{
    int *device, *managed, *pinned, *mapped, plain[2] = {1, 2};
    WORKS(cudaMalloc(&device, 8));
    WORKS(cudaMallocManaged(&managed, 8));
    WORKS(cudaHostAlloc(&pinned, 8, cudaHostAllocMapped));
    CHECK((size_t)device % 256 == 0);
    CHECK(type_of(device + 1) == cudaMemoryTypeDevice && type_of(managed) == cudaMemoryTypeManaged);
    CHECK(type_of(pinned) == cudaMemoryTypeHost && type_of(plain) == cudaMemoryTypeUnregistered);

    WORKS(cudaMemcpy(device, plain, 8, cudaMemcpyDefault));
    WORKS(cudaMemcpy(managed, device, 8, cudaMemcpyDeviceToDevice));
    WORKS(cudaMemcpy(pinned, device, 8, cudaMemcpyDeviceToHost));
    WORKS(cudaHostGetDevicePointer(&mapped, pinned, 0));
    WORKS(cudaHostRegister(plain, 8, 0));
    CHECK(cudaHostRegister(plain, 8, 0) == cudaErrorHostMemoryAlreadyRegistered);
    add<<<1, 2>>>(managed, 10);
    add<<<1, 2>>>(mapped, 20);
    add<<<1, 2>>>(plain, 30);
    WORKS(cudaDeviceSynchronize());
    CHECK(managed[1] == 12 && pinned[1] == 22 && plain[1] == 32);

    WORKS(cudaHostUnregister(plain));
    CHECK(cudaHostUnregister(plain) == cudaErrorHostMemoryNotRegistered);
    WORKS(cudaFree(device));
    WORKS(cudaFree(managed));
    WORKS(cudaFreeHost(pinned));
    WORKS(cudaFree(nullptr));
}

static void accounting()
{
    size_t before, after, total;
    char *big, *more;
    WORKS(cudaMemGetInfo(&before, &total));
    WORKS(cudaMalloc(&big, 1 << 20));
    WORKS(cudaMemGetInfo(&after, &total));
    if (ON_STAND_IN) /* a real context takes memory of its own, and allocates in larger pieces */
        CHECK(before == total && before - after == 1 << 20);
    CHECK(cudaMalloc(&more, total) == cudaErrorMemoryAllocation);
    CHECK(cudaMallocManaged(&more, ~size_t(0)) == cudaErrorMemoryAllocation);
    WORKS(cudaDeviceReset());
    WORKS(cudaMemGetInfo(&after, &total));
    CHECK(ON_STAND_IN ? after == total : after < total);
}

static void rows_and_planes()
{
    char *device, host[3][4] = {"abc", "def", "ghi"}, back[3][3] = {};
    size_t pitch;
    WORKS(cudaMallocPitch(&device, &pitch, 4, 3));
    CHECK(pitch == 512);
    WORKS(cudaMemcpy2D(device, pitch, host, 4, 4, 3, cudaMemcpyHostToDevice));
    WORKS(cudaMemset2D(device + pitch + 2, pitch, '-', 1, 2));
    WORKS(cudaMemcpy2D(back, 3, device + 1, pitch, 2, 3, cudaMemcpyDeviceToHost));
    CHECK(!strcmp(back[0], "bc") && !strcmp(back[1], "e-") && !strcmp(back[2], "h-"));

    cudaMemcpy3DParms copy = {};
    char cube[] = "abcdefgh", flat[19] = {};
    WORKS(cudaMalloc3D(&copy.dstPtr, make_cudaExtent(3, 3, 2)));
    WORKS(cudaMemset3D(copy.dstPtr, '.', make_cudaExtent(3, 3, 2)));
    copy.srcPtr = make_cudaPitchedPtr(cube, 2, 2, 2);
    copy.dstPos = make_cudaPos(1, 1, 0);
    copy.extent = make_cudaExtent(2, 2, 2);
    copy.kind = cudaMemcpyHostToDevice;
    WORKS(cudaMemcpy3D(&copy));
    WORKS(cudaMemcpy2D(flat, 3, copy.dstPtr.ptr, copy.dstPtr.pitch, 3, 6, cudaMemcpyDeviceToHost));
    CHECK(!strcmp(flat, "....ab.cd....ef.gh"));
    CHECK(cudaMemcpy(flat, cube, 1, (cudaMemcpyKind)7) == cudaErrorInvalidMemcpyDirection);
}

static void symbols()
{
    int two[2] = {6, 7}, value = 0, *address;
    size_t bytes;
    WORKS(cudaMemcpyToSymbol(factors, two, sizeof two, sizeof(int)));
    tally++;
    use_symbols<<<1, 1>>>();
    WORKS(cudaMemcpyFromSymbol(&value, counter, sizeof value));
    CHECK(value == 47 && tally == 8);
    WORKS(cudaGetSymbolAddress((void **)&address, counter));
    add<<<1, 1>>>(address, 1);
    WORKS(cudaMemcpyFromSymbolAsync(&value, counter, sizeof value));
    WORKS(cudaGetSymbolSize(&bytes, factors));
    CHECK(value == 48 && bytes == 16);
    CHECK(cudaGetSymbolSize(&bytes, value) == cudaErrorInvalidSymbol);
}

/** Each host thread has its own stream and memory, and its own last error. */
static void one_host_thread(int number)
{
    cudaStream_t stream;
    int *device, host[32];
    WORKS(cudaStreamCreate(&stream));
    if (number % 2)
        cudaSetDevice(number);
    for (int round = 0; round < 50; round++) {
        WORKS(cudaMallocAsync(&device, sizeof host, stream));
        WORKS(cudaMemsetAsync(device, 0, sizeof host, stream));
        add<<<1, 32, 0, stream>>>(device, number * round);
        WORKS(cudaMemcpyAsync(host, device, sizeof host, cudaMemcpyDeviceToHost, stream));
        WORKS(cudaFreeAsync(device, stream));
        WORKS(cudaStreamSynchronize(stream));
        CHECK(host[31] == number * round);
    }
    CHECK(cudaGetLastError() == (number % 2 ? cudaErrorInvalidDevice : cudaSuccess));
}

int main()
{
    kinds_of_memory();
    accounting();
    rows_and_planes();
    symbols();
    std::vector<std::thread> threads;
    for (int number = 0; number < 8; number++)
        threads.emplace_back(one_host_thread, number);
    for (std::thread &thread : threads)
        thread.join();
    return report_checks();
}
