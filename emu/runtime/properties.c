/**
 * @file
 * An H100's properties. One table serves cudaDeviceGetAttribute() and both layouts of
 * cudaDeviceProp: CUDA 13 dropped some members, and the rest moved up.
 *
 * What the emulator lacks (textures, surfaces, cooperative launches, sharing with other processes
 * and devices) reads as zero, so that a program which asks first can take another way.
 */
#include "../../common/geometry.h"
#include "calls.h"
#include "h100.h"

#include <string.h>

enum member_type {
    INT,
    SIZE,
    OLD_INT, /**< only in CUDA 12 */
    GAP,     /**< `value` ints, all zero */
};

struct member {
    enum member_type type;
    int attribute; /**< its cudaDeviceAttr; 0 if it has none */
    uint64_t value;
};

/** cudaDeviceProp's members from totalGlobalMem on, in order. */
static const struct member MEMBERS[] = {
    {SIZE, 0, H100_MEMORY_BYTES},            // totalGlobalMem
    {SIZE, 8, H100_DEFAULT_SHARED_BYTES},    // sharedMemPerBlock
    {INT, 12, H100_SM_REGISTERS},            // regsPerBlock
    {INT, 10, WARP_SIZE},                    // warpSize
    {SIZE, 11, H100_MAX_PITCH},              // memPitch
    {INT, 1, H100_BLOCK_THREADS},            // maxThreadsPerBlock
    {INT, 2, H100_BLOCK_THREADS},            // maxThreadsDim[0]
    {INT, 3, H100_BLOCK_THREADS},            // maxThreadsDim[1]
    {INT, 4, H100_BLOCK_DEPTH},              // maxThreadsDim[2]
    {INT, 5, H100_GRID_WIDTH},               // maxGridSize[0]
    {INT, 6, H100_GRID_HEIGHT},              // maxGridSize[1]
    {INT, 7, H100_GRID_HEIGHT},              // maxGridSize[2]
    {OLD_INT, 13, 1980000},                  // clockRate, in kHz
    {SIZE, 9, 64 << 10},                     // totalConstMem
    {INT, 75, 9},                            // major
    {INT, 76, 0},                            // minor
    {SIZE, 14, H100_PITCH_ALIGNMENT},        // textureAlignment
    {SIZE, 51, 32},                          // texturePitchAlignment
    {OLD_INT, 15, 1},                        // deviceOverlap
    {INT, 16, H100_MULTIPROCESSORS},         // multiProcessorCount
    {OLD_INT, 17, 0},                        // kernelExecTimeoutEnabled
    {INT, 18, 0},                            // integrated
    {INT, 19, 1},                            // canMapHostMemory
    {OLD_INT, 20, 0},                        // computeMode
    {OLD_INT, 69, 0},                        // maxTexture1DLinear, first of
    {GAP, 0, 39},                            // the limits of textures and surfaces
    {SIZE, 30, 512},                         // surfaceAlignment
    {INT, 31, 1},                            // concurrentKernels
    {INT, 32, 1},                            // ECCEnabled
    {GAP, 0, 4},                             // the PCI address and tccDriver
    {INT, 40, 3},                            // asyncEngineCount
    {INT, 41, 1},                            // unifiedAddressing
    {OLD_INT, 36, 2619000},                  // memoryClockRate, in kHz
    {INT, 37, 5120},                         // memoryBusWidth
    {INT, 38, 50 << 20},                     // l2CacheSize
    {INT, 108, 32768000},                    // persistingL2CacheMaxSize
    {INT, 39, H100_SM_THREADS},              // maxThreadsPerMultiProcessor
    {INT, 78, 1},                            // streamPrioritiesSupported
    {INT, 79, 1},                            // globalL1CacheSupported
    {INT, 80, 1},                            // localL1CacheSupported
    {SIZE, 81, H100_SM_SHARED_BYTES},        // sharedMemPerMultiprocessor
    {INT, 82, H100_SM_REGISTERS},            // regsPerMultiprocessor
    {INT, 83, 1},                            // managedMemory
    {GAP, 0, 3},                             // multi-GPU boards and host atomics
    {OLD_INT, 87, 2},                        // singleToDoublePrecisionPerfRatio
    {INT, 88, 0},                            // pageableMemoryAccess
    {INT, 89, 1},                            // concurrentManagedAccess
    {INT, 90, 1},                            // computePreemptionSupported
    {INT, 91, 1},                            // canUseHostPointerForRegisteredMem
    {INT, 95, 0},                            // cooperativeLaunch
    {OLD_INT, 96, 0},                        // cooperativeMultiDeviceLaunch
    {SIZE, 97, H100_OPT_IN_SHARED_BYTES},    // sharedMemPerBlockOptin
    {GAP, 0, 2},                             // direct access between host and device
    {INT, 106, H100_SM_BLOCKS},              // maxBlocksPerMultiProcessor
    {INT, 109, 128 << 20},                   // accessPolicyMaxWindowSize
    {SIZE, 111, H100_RESERVED_SHARED_BYTES}, // reservedSharedMemPerBlock
    {INT, 99, 1},                            // hostRegisterSupported
    {GAP, 0, 3},                             // sparse arrays, read-only registration, semaphores
    {INT, 115, 1},                           // memoryPoolsSupported
    {GAP, 0, 6},                             // RDMA, and sharing between processes
    {INT, 120, 1},                           // clusterLaunch
    {GAP, 0, 64},                            // the rest, most of it reserved
};

enum { MEMBER_COUNT = sizeof MEMBERS / sizeof *MEMBERS };
enum { FIRST_MEMBER_OFFSET = 288, LAST_ATTRIBUTE = 147 };

static enum cuda_error get_properties(char *properties, int device, bool cuda_12)
{
    if (!properties || device != 0)
        return answer(properties ? CUDA_INVALID_DEVICE : CUDA_INVALID_VALUE);
    memset(properties, 0, FIRST_MEMBER_OFFSET);
    static const char NAME[] = "NVIDIA H100 80GB HBM3 (emulated by TileTwin)";
    memcpy(properties, NAME, sizeof NAME);

    size_t offset = FIRST_MEMBER_OFFSET;
    for (int i = 0; i < MEMBER_COUNT; i++) {
        struct member member = MEMBERS[i];
        if (member.type == GAP) {
            memset(properties + offset, 0, member.value * sizeof(int));
            offset += member.value * sizeof(int);
        } else if (member.type != OLD_INT || cuda_12) {
            size_t bytes = member.type == SIZE ? sizeof(size_t) : sizeof(int);
            offset = (size_t)round_up((int64_t)offset, (int64_t)bytes);
            memcpy(properties + offset, &member.value, bytes); /* CUDA's hosts are little-endian */
            offset += bytes;
        }
    }
    return CUDA_SUCCESS;
}

enum cuda_error cudaGetDeviceProperties(void *properties, int device)
{
    return get_properties(properties, device, false);
}

/** CUDA 12's header gives the call this name, which tells the two layouts apart. */
enum cuda_error cudaGetDeviceProperties_v2(void *properties, int device)
{
    return get_properties(properties, device, true);
}

enum cuda_error cudaDeviceGetAttribute(int *value, int attribute, int device)
{
    if (device != 0)
        return answer(CUDA_INVALID_DEVICE);
    if (attribute < 1 || attribute > LAST_ATTRIBUTE)
        return answer(CUDA_INVALID_VALUE);
    for (int i = 0; i < MEMBER_COUNT; i++)
        if (MEMBERS[i].attribute == attribute)
            return answer_with(value, (int)MEMBERS[i].value);
    return answer_with(value, 0);
}
