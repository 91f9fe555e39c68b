/**
 * @file
 * The driver's arrays, textures and surfaces, which describe the runtime's in other words.
 */
#include "arrays.h"
#include "driver.h"

#include <string.h>

/** CUDA_ARRAY_DESCRIPTOR. */
struct flat_array {
    size_t width, height;
    unsigned format, channels;
};

/** CUDA_ARRAY3D_DESCRIPTOR. */
struct deep_array {
    struct extent size;
    unsigned format, channels, flags;
};

/** CUDA_RESOURCE_DESC. */
struct driver_resource {
    unsigned type;
    void *pointer;
    unsigned format, channels;
    size_t width, height, pitch;
};

/** CUDA_TEXTURE_DESC. */
struct driver_sampler {
    enum emu_address_mode modes[3];
    unsigned filters, flags, for_mipmaps[5];
    uint32_t border[4];
};

enum { READ_AS_INTEGER = 1, NORMALIZED_COORDINATES = 2, SRGB = 0x10, SEAMLESS_CUBEMAP = 0x40 };

/** From a CUarray_format. Any but the plain ones becomes a kind that the runtime lacks. */
static struct channel_format format_of(unsigned format, unsigned channels)
{
    enum { U8 = 1, U32 = 3, S8 = 8, S32 = 10, F16 = 0x10, F32 = 0x20, PACKED_KIND = 4 };
    struct channel_format to = {.kind = (enum emu_channel_kind)PACKED_KIND};
    int bits = 0;
    if (format >= U8 && format <= U32)
        to.kind = EMU_UNSIGNED, bits = 8 << (format - U8);
    if (format >= S8 && format <= S32)
        to.kind = EMU_SIGNED, bits = 8 << (format - S8);
    if (format == F16 || format == F32)
        to.kind = EMU_FLOAT, bits = (int)format;
    for (unsigned i = 0; i < channels && channels <= 4; i++)
        to.bits[i] = bits;
    return to;
}

/** The driver has no errors of its own for these. */
static enum cuda_error plainly(enum cuda_error error)
{
    bool is_detail = error == CUDA_INVALID_CHANNEL_FORMAT || error == CUDA_INVALID_NORM_SETTING ||
                     error == CUDA_INVALID_FILTER_SETTING;
    return is_detail ? CUDA_INVALID_VALUE : error;
}

enum cuda_error cuArray3DCreate_v2(struct cuda_array **array, const struct deep_array *d)
{
    if (!d)
        return CUDA_INVALID_VALUE;
    struct channel_format format = format_of(d->format, d->channels);
    return IN_CONTEXT(plainly(cudaMalloc3DArray(array, &format, d->size, d->flags)));
}

enum cuda_error cuArrayCreate_v2(struct cuda_array **array, const struct flat_array *d)
{
    if (!d)
        return CUDA_INVALID_VALUE;
    struct deep_array deep = {{d->width, d->height, 0}, d->format, .channels = d->channels};
    return cuArray3DCreate_v2(array, &deep);
}

enum cuda_error cuArrayDestroy(struct cuda_array *array)
{
    return IN_CONTEXT(cudaFreeArray(array));
}

static struct texel_resource resource_of(const struct driver_resource *r)
{
    return (struct texel_resource){(enum resource_type)r->type,
                                   r->pointer,
                                   format_of(r->format, r->channels),
                                   r->width,
                                   r->height,
                                   r->pitch};
}

/** Unless told otherwise, the driver reads narrow integers as fractions, and wide ones whole. */
static enum cuda_error create_texture(uint64_t *object, struct texel_resource resource,
                                      const struct driver_sampler *from, const void *view)
{
    bool in_array = resource.type == ARRAY_RESOURCE && is_array(resource.pointer);
    struct channel_format format =
        in_array ? ((struct cuda_array *)resource.pointer)->format : resource.format;
    bool is_narrow = format.kind != EMU_FLOAT && format.bits[0] < 32;
    struct sampler sampler = {.filters = from->filters,
                              .normalized_values = !(from->flags & READ_AS_INTEGER) && is_narrow,
                              .srgb = from->flags & SRGB,
                              .normalized_coordinates = from->flags & NORMALIZED_COORDINATES,
                              .seamless_cubemap = from->flags & SEAMLESS_CUBEMAP};
    memcpy(sampler.modes, from->modes, sizeof sampler.modes);
    memcpy(sampler.border, from->border, sizeof sampler.border);
    return plainly(cudaCreateTextureObject(object, &resource, &sampler, view));
}

enum cuda_error cuTexObjectCreate(uint64_t *object, const struct driver_resource *resource,
                                  const struct driver_sampler *sampler, const void *view)
{
    if (!resource || !sampler)
        return CUDA_INVALID_VALUE;
    return IN_CONTEXT(LOCKED(create_texture(object, resource_of(resource), sampler, view)));
}

enum cuda_error cuSurfObjectCreate(uint64_t *object, const struct driver_resource *from)
{
    if (!from)
        return CUDA_INVALID_VALUE;
    struct texel_resource resource = resource_of(from);
    return IN_CONTEXT(cudaCreateSurfaceObject(object, &resource));
}

enum cuda_error cuTexObjectDestroy(uint64_t object)
{
    return IN_CONTEXT(cudaDestroyTextureObject(object));
}

enum cuda_error cuSurfObjectDestroy(uint64_t object) { return cuTexObjectDestroy(object); }
