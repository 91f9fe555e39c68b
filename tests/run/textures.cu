/**
 * @file
 * Arrays, textures and surfaces. With an argument, it makes mistakes instead.
 */
#include "check.cuh"

#include <cuda.h>
#include <cuda_fp16.h>

__managed__ float4 result;

enum shape { BY_INDEX, LINE, PLANE, VOLUME, LAYERS, CUBE };

__global__ void fetch(cudaTextureObject_t t, shape how, float x, float y, float z)
{
    result = how == BY_INDEX ? tex1Dfetch<float4>(t, (int)x)
             : how == LINE   ? tex1D<float4>(t, x)
             : how == PLANE  ? tex2D<float4>(t, x, y)
             : how == VOLUME ? tex3D<float4>(t, x, y, z)
             : how == LAYERS ? tex2DLayered<float4>(t, x, y, (int)z)
                             : texCubemap<float4>(t, x, y, z);
}

static float at(cudaTextureObject_t t, shape how, float x, float y = 0, float z = 0)
{
    fetch<<<1, 1>>>(t, how, x, y, z);
    cudaDeviceSynchronize();
    return noted(result.x);
}

/** Texel i, counted along rows and then planes, holds 10 * i. */
static cudaResourceDesc counting(cudaExtent size, unsigned flags = 0)
{
    float values[64];
    for (int i = 0; i < 64; i++)
        values[i] = 10 * i;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {cudaResourceTypeArray};
    WORKS(cudaMalloc3DArray(&resource.res.array.array, &format, size, flags));
    cudaMemcpy3DParms copy = {};
    copy.extent = {size.width, size.height ? size.height : 1, size.depth ? size.depth : 1};
    copy.srcPtr = {values, size.width * sizeof(float), size.width, copy.extent.height};
    copy.dstArray = resource.res.array.array;
    copy.kind = cudaMemcpyHostToDevice;
    WORKS(cudaMemcpy3D(&copy));
    return resource;
}

static cudaTextureObject_t texture_of(cudaResourceDesc resource, bool filters = false,
                                      cudaTextureAddressMode mode = cudaAddressModeClamp,
                                      bool normalized = false)
{
    cudaTextureDesc how = {{mode, mode, mode}, (cudaTextureFilterMode)filters};
    if (resource.resType == cudaResourceTypeLinear &&
        resource.res.linear.desc.f != cudaChannelFormatKindFloat)
        how.readMode = cudaReadModeNormalizedFloat;
    how.normalizedCoords = normalized;
    how.borderColor[0] = -8;
    cudaTextureObject_t texture = 0;
    WORKS(cudaCreateTextureObject(&texture, &resource, &how, nullptr));
    return texture;
}

static void addressing_and_filtering()
{
    cudaResourceDesc line = counting({4});
    auto t = texture_of(line);
    CHECK(at(t, LINE, 1.99f) == 10 && at(t, LINE, -3) == 0 && at(t, LINE, 1e30f) == 30);
    t = texture_of(line, false, cudaAddressModeWrap);
    CHECK(at(t, LINE, 5.5f) == 30); /* it clamps, since the coordinates are not normalized */
    t = texture_of(line, false, cudaAddressModeWrap, true);
    CHECK(at(t, LINE, 1.3f) == 10 && at(t, LINE, -0.1f) == 30);
    t = texture_of(line, false, cudaAddressModeMirror, true);
    CHECK(at(t, LINE, 1.3f) == 20 && at(t, LINE, -0.1f) == 0 && at(t, LINE, 2.3f) == 10);

    t = texture_of(line, true);
    CHECK(at(t, LINE, 1.5f) == 10 && at(t, LINE, 1.75f) == 12.5f && at(t, LINE, 4) == 30);
    CHECK(at(t, LINE, 1.5f + 1 / 256.f + 1 / 2048.f) == 10 + 10 / 256.f); /* 8 bits of weight */
    CHECK(at(texture_of(line, true, cudaAddressModeWrap, true), LINE, 0) == 15);
    t = texture_of(line, true, cudaAddressModeBorder);
    CHECK(at(t, LINE, 4) == (11 - 8) / 2.f && at(t, LINE, -5) == -8); /* y has a border too */
    t = texture_of(counting({4, 1}), true, cudaAddressModeBorder);
    CHECK(at(t, PLANE, 4, 0.5f) == 11);
}

static void shapes()
{
    CHECK(at(texture_of(counting({4, 3}), true), PLANE, 1.75f, 2) == 72.5f);
    /* The product of the weights is rounded, which only a fetch beside the border can show here. */
    CHECK(at(texture_of(counting({4, 3}), true, cudaAddressModeBorder), PLANE, 3.5f + 37 / 256.f,
             2.5f + 92 / 256.f) == (140 * 110 - 116 * 8) / 256.f);
    CHECK(at(texture_of(counting({4, 3, 2}), true), VOLUME, 1.75f, 2, 1.25f) == 162.5f);
    auto t = texture_of(counting({4, 3, 2}, cudaArrayLayered), true);
    CHECK(at(t, LAYERS, 1.75f, 2, 1) == 192.5f && at(t, LAYERS, 0.5f, 0.5f, 7) == 120);

    /* Towards each face, with the other two coordinates positive. */
    t = texture_of(counting({2, 2, 6}, cudaArrayCubemap), false, cudaAddressModeClamp, true);
    CHECK(at(t, CUBE, 2, 1, 1) == 0 && at(t, CUBE, -2, 1, 1) == 50);
    CHECK(at(t, CUBE, 1, 2, 1) == 110 && at(t, CUBE, 1, -2, 1) == 130);
    CHECK(at(t, CUBE, 1, 1, 2) == 170 && at(t, CUBE, 1, 1, -2) == 200);
}

template <class Texel> static cudaResourceDesc linear(Texel texel, cudaChannelFormatDesc format)
{
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {nullptr, format, 2 * sizeof texel};
    WORKS(cudaMalloc(&resource.res.linear.devPtr, 2 * sizeof texel));
    WORKS(cudaMemcpy(resource.res.linear.devPtr, &texel, sizeof texel, cudaMemcpyHostToDevice));
    return resource;
}

static void formats()
{
    auto t = texture_of(linear(char4{127, -128, -127, 0}, cudaCreateChannelDesc<char4>()));
    CHECK(at(t, BY_INDEX, 0) == 1 && result.y == -1 && result.z == -1 && result.w == 0);
    CHECK(at(t, BY_INDEX, 2) == 0 && at(t, BY_INDEX, -1) == 0);
    t = texture_of(linear(ushort2{65535, 13107}, cudaCreateChannelDesc<ushort2>()));
    CHECK(at(t, BY_INDEX, 0) == 1 && result.y == 0.2f);
    CHECK(at(texture_of(linear(__half(1.5f), cudaCreateChannelDescHalf())), BY_INDEX, 0) == 1.5f);

    cudaResourceDesc integers = linear(1, cudaCreateChannelDesc<int>());
    cudaTextureDesc how = {};
    how.readMode = cudaReadModeNormalizedFloat;
    CHECK(cudaCreateTextureObject(&t, &integers, &how, nullptr) == cudaErrorInvalidNormSetting);
    cudaResourceDesc floats = counting({4});
    CHECK(cudaCreateTextureObject(&t, &floats, &how, nullptr) == cudaErrorInvalidNormSetting);
    how.filterMode = cudaFilterModeLinear;
    CHECK(cudaCreateTextureObject(&t, &integers, &how, nullptr) == cudaErrorInvalidFilterSetting);
    cudaArray_t array;
    cudaChannelFormatDesc three = {8, 8, 8, 0, cudaChannelFormatKindUnsigned};
    CHECK(cudaMallocArray(&array, &three, 4) == cudaErrorInvalidChannelDescriptor);
}

static void through_the_driver()
{
    unsigned char texels[] = {0, 255, 51, 102};
    CUDA_ARRAY_DESCRIPTOR shape = {2, 2, CU_AD_FORMAT_UNSIGNED_INT8, 1};
    CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY};
    WORKS(cuArrayCreate(&resource.res.array.hArray, &shape));
    CUDA_MEMCPY2D copy = {};
    copy.srcMemoryType = CU_MEMORYTYPE_HOST, copy.srcHost = texels;
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY, copy.dstArray = resource.res.array.hArray;
    copy.WidthInBytes = copy.Height = 2;
    WORKS(cuMemcpy2D(&copy));
    CUDA_TEXTURE_DESC how = {{CU_TR_ADDRESS_MODE_BORDER}};
    how.flags = CU_TRSF_NORMALIZED_COORDINATES;
    how.borderColor[0] = 0.3f;
    CUtexObject t;
    WORKS(cuTexObjectCreate(&t, &resource, &how, nullptr));
    CHECK(at(t, PLANE, 0.25f, 0.75f) == 0.2f && at(t, PLANE, 0.75f, 1.25f) == 1);
    CHECK(at(t, PLANE, 1.25f, 0) == 76 / 255.f);
    WORKS(cuTexObjectDestroy(t));
    WORKS(cuArrayDestroy(resource.res.array.hArray));
}

__global__ void shift(cudaSurfaceObject_t s, int x)
{
    int y = threadIdx.x;
    float clamped = surf2Dread<float>(s, 400, y, cudaBoundaryModeClamp);
    float zero = surf2Dread<float>(s, -4, y, cudaBoundaryModeZero);
    surf2Dwrite(99.f, s, 16, y, cudaBoundaryModeZero);
    surf2Dwrite(clamped + zero + 1, s, 4 * x, y); // surface store
}

static void surfaces(int x)
{
    cudaResourceDesc resource = counting({4, 3}, cudaArraySurfaceLoadStore);
    cudaSurfaceObject_t surface;
    WORKS(cudaCreateSurfaceObject(&surface, &resource));
    shift<<<1, 3>>>(surface, x);
    float rows[2][2] = {};
    WORKS(cudaMemcpy2DFromArray(rows, 8, resource.res.array.array, 0, 1, 8, 2, cudaMemcpyDefault));
    CHECK(rows[0][0] == 40 && rows[0][1] == 71 && rows[1][0] == 80 && rows[1][1] == 111);
    WORKS(cudaDestroySurfaceObject(surface));
    WORKS(cudaFreeArray(resource.res.array.array));
}

__global__ void branch_on_texel(cudaTextureObject_t t)
{
    if (tex1Dfetch<float>(t, 1) > 0) // unwritten texel
        printf("positive\n");
}

static void make_mistakes()
{
    cudaTextureObject_t t = texture_of(linear(1.f, cudaCreateChannelDesc<float>()));
    branch_on_texel<<<1, 1>>>(t);
    cudaDeviceSynchronize();
    cudaDestroyTextureObject(t);
    at(t, BY_INDEX, 0);
    cudaDeviceReset();
    surfaces(4);
}

int main(int argc, char **)
{
    if (argc > 1) {
        make_mistakes();
        return 0;
    }
    addressing_and_filtering();
    shapes();
    formats();
    through_the_driver();
    surfaces(1);
    return report_checks();
}
