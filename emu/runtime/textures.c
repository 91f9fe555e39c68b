/**
 * @file
 * Creating texture and surface objects, over an array or over plain device memory.
 */
#include "../../common/gpu_model.h"
#include "arrays.h"
#include "calls.h"
#include "handles.h"
#include "memory.h"

#include <string.h>

/** From the Programming Guide's table of limits. */
enum { LONGEST_LINEAR = 1 << 28, ROW_ALIGNMENT = 32 };

static void *objects;

static void destroy(void *handle) { emu_destroy_texture((uintptr_t)handle); }

void reset_textures(void) { handles_clear(&objects, destroy); }

static enum cuda_error refuse(const char *why, const char *fix)
{
    report_mistake((struct mistake){.kind = EMU_LAUNCH, .severity = EMU_ERROR, .fix = fix},
                   "the texture or surface object is refused: %s", why);
    return CUDA_INVALID_VALUE;
}

static enum cuda_error texels_in_memory(const struct texel_resource *r, struct emu_texels *t)
{
    enum cuda_error error = set_channels(t, &r->format);
    if (error)
        return error;
    bool pitched = r->type == PITCHED_RESOURCE;
    size_t each = (size_t)t->channels * t->channel_bytes;
    size_t width = pitched ? r->width : r->width / each, height = pitched ? r->height : 1;
    t->base = r->pointer;
    t->pitch = pitched ? r->pitch : 0;
    t->geometry = pitched ? EMU_2D : EMU_1D;
    t->size[0] = (uint32_t)width, t->size[1] = (uint32_t)height, t->size[2] = 1;
    if (!width || !height || width > LONGEST_LINEAR || height > LONGEST_LINEAR ||
        t->pitch > INT32_MAX || (pitched && t->pitch < width * each))
        return refuse("its size is 0 or too large, or its rows are longer than its pitch",
                      "the width of a pitched texture counts texels, and its pitch bytes");
    if ((uintptr_t)t->base % (size_t)emu_gpu()->memory.pitch_alignment || t->pitch % ROW_ALIGNMENT)
        return refuse("its pointer or its pitch is misaligned",
                      "see textureAlignment and texturePitchAlignment, or use cudaMallocPitch");
    return check_range("a texture", "'s memory", t->base, (height - 1) * t->pitch + width * each,
                       true);
}

static enum cuda_error find_texels(const struct texel_resource *r, struct emu_texels *t)
{
    if (r->type == LINEAR_RESOURCE || r->type == PITCHED_RESOURCE)
        return texels_in_memory(r, t);
    if (r->type != ARRAY_RESOURCE)
        return r->type == MIPMAP_RESOURCE ? unsupported("mipmaps") : CUDA_INVALID_VALUE;
    const struct cuda_array *array = r->pointer;
    if (!is_array(array))
        return CUDA_INVALID_HANDLE;
    *t = array->texels;
    return CUDA_SUCCESS;
}

static enum cuda_error set_sampling(struct emu_texture *texture, const struct sampler *s,
                                    bool is_linear)
{
    if (s->srgb || s->seamless_cubemap)
        return unsupported("sRGB textures and seamless cubemaps");
    bool is_float = texture->texels.kind == EMU_FLOAT;
    texture->normalized_values =
        s->normalized_values && !is_float && texture->texels.channel_bytes < 4;
    if (s->filters && !is_float && !texture->normalized_values)
        return CUDA_INVALID_FILTER_SETTING;
    if (s->normalized_values && !texture->normalized_values)
        return CUDA_INVALID_NORM_SETTING;
    if (is_linear) { /* it is read by index, and gives zeros beyond its ends */
        texture->modes[0] = EMU_BORDER;
        return CUDA_SUCCESS;
    }
    texture->filters = s->filters;
    texture->normalized_coordinates = s->normalized_coordinates;
    memcpy(texture->border, s->border, sizeof s->border);
    for (int i = 0; i < 3; i++) {
        if (s->modes[i] > EMU_BORDER)
            return CUDA_INVALID_VALUE;
        /* Only normalized coordinates can wrap or mirror. */
        bool kept = s->normalized_coordinates || s->modes[i] == EMU_BORDER;
        texture->modes[i] = kept ? s->modes[i] : EMU_CLAMP;
    }
    return CUDA_SUCCESS;
}

static void *as_handle(uint64_t object)
{
    return (void *)(uintptr_t)object; // NOLINT(performance-no-int-to-ptr)
}

static enum cuda_error create(uint64_t *object, const struct emu_texture *texture)
{
    *object = emu_create_texture(texture);
    return *object && handles_add(&objects, as_handle(*object)) ? CUDA_SUCCESS : CUDA_OUT_OF_MEMORY;
}

enum cuda_error cudaCreateTextureObject(uint64_t *object, const struct texel_resource *resource,
                                        const struct sampler *sampler, const void *view)
{
    struct emu_texture texture = {0};
    enum cuda_error error = ENTER_IF(object && resource && sampler);
    if (!error)
        error = view ? unsupported("resource views") : find_texels(resource, &texture.texels);
    if (!error)
        error = set_sampling(&texture, sampler, resource->type == LINEAR_RESOURCE);
    return leave(error ? error : create(object, &texture));
}

enum cuda_error cudaCreateSurfaceObject(uint64_t *object, const struct texel_resource *resource)
{
    struct emu_texture surface = {.is_surface = true};
    enum cuda_error error = ENTER_IF(object && resource && resource->type == ARRAY_RESOURCE);
    if (!error)
        error = find_texels(resource, &surface.texels);
    if (!error && !(((const struct cuda_array *)resource->pointer)->flags & SURFACE_ARRAY))
        error = refuse("its array is not for surfaces", "make it with cudaArraySurfaceLoadStore");
    return leave(error ? error : create(object, &surface));
}

enum cuda_error cudaDestroyTextureObject(uint64_t object)
{
    enum cuda_error error = ENTER_IF(!object || handles_remove(&objects, as_handle(object)));
    if (!error)
        emu_destroy_texture(object);
    return leave(error);
}

enum cuda_error cudaDestroySurfaceObject(uint64_t object)
{
    return cudaDestroyTextureObject(object);
}
