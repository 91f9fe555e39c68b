/**
 * @file
 * From coordinates to texels, and from texels to a value.
 */
#include "sampling.h"

#include "../../common/formats.h"
#include "objects.h"

/** A weight has 8 bits of fraction. An H100 rounds it to the nearest. */
enum { WEIGHT_STEPS = 256, FACES = 6 };

static double value_of_f32(uint32_t bits) { return value_of(F32, bits); }

static int64_t addressed(int64_t i, int64_t size, enum emu_address_mode mode)
{
    if (i >= 0 && i < size)
        return i;
    int64_t in_two = (i % (2 * size) + 2 * size) % (2 * size);
    switch (mode) {
    case EMU_WRAP: return in_two % size;
    case EMU_MIRROR: return in_two < size ? in_two : 2 * size - 1 - in_two;
    case EMU_CLAMP: return i < 0 ? 0 : size - 1;
    default: return -1;
    }
}

/** Texel i covers the coordinates from i to i + 1, and its value lies in the middle. */
static struct axis_span span_at(double x, uint32_t size, enum emu_address_mode mode, bool filters)
{
    const double far = 0x1p48; /* beyond every texture, and still an integer after scaling */
    x = isnan(x) ? 0 : fmax(-far, fmin(x, far));
    if (filters)
        x = floor((x - 0.5) * WEIGHT_STEPS + 0.5) / WEIGHT_STEPS;
    int64_t first = (int64_t)floor(x);
    return (struct axis_span){{addressed(first, size, mode), addressed(first + 1, size, mode)},
                              x - floor(x)};
}

/** Turns a direction into a point from 0 to 1 on a face of the cube, and returns the face. */
static uint32_t project_on_cube(double point[3])
{
    double x = point[0], y = point[1], z = point[2];
    int axis = fabs(x) > fabs(y) && fabs(x) > fabs(z) ? 0 : fabs(y) > fabs(z) ? 1 : 2;
    int face = 2 * axis + (point[axis] < 0);
    const double across[FACES][2] = {{-z, -y}, {z, -y}, {x, z}, {x, -z}, {x, -y}, {-x, -y}};
    double major = fabs(point[axis]);
    for (int i = 0; i < 2; i++)
        point[i] = (across[face][i] / major + 1) / 2;
    return (uint32_t)face;
}

struct texel_footprint footprint_of(const struct emu_texture *texture, uint32_t layer,
                                    const uint32_t coordinates[3], bool is_index)
{
    const struct emu_texels *t = &texture->texels;
    bool is_cube = t->geometry >= EMU_CUBEMAP, filters = texture->filters && !is_index;
    int axes = axes_of(t->geometry);
    double point[3];
    for (int i = 0; i < 3; i++)
        point[i] = is_index ? (int32_t)coordinates[i] : value_of_f32(coordinates[i]);

    struct texel_footprint f = {.corners = filters ? 1 << axes : 1};
    uint32_t last_layer = t->size[2] / (is_cube ? FACES : 1) - 1;
    layer = layer < last_layer ? layer : last_layer;
    f.spans[2].index[0] = is_cube ? layer * FACES + project_on_cube(point) : layer;
    bool scales = is_cube || (texture->normalized_coordinates && !is_index);
    for (int i = 0; i < axes; i++)
        f.spans[i] = span_at(scales ? point[i] * t->size[i] : point[i], t->size[i],
                             is_cube ? EMU_CLAMP : texture->modes[i], filters);
    /* To an H100, a line is a plane of one row, read at y = 0. That is halfway to the border. */
    if (t->geometry == EMU_1D && filters && texture->modes[1] == EMU_BORDER) {
        f.spans[1] = (struct axis_span){{0, -1}, 0.5};
        f.corners *= 2;
    }
    return f;
}

uint64_t corner_address(const struct emu_texels *texels, const struct texel_footprint *f,
                        int corner)
{
    uint64_t at[3];
    for (int i = 0; i < 3; i++) {
        int64_t index = f->spans[i].index[corner >> i & 1];
        /* A texel with no weight is not read, so it need not have been written. */
        if (index < 0 || (corner >> i & 1 && f->spans[i].weight == 0))
            return 0;
        at[i] = (uint64_t)index;
    }
    return texel_address(texels, at[0] * texel_bytes(texels), at[1], at[2]);
}

/** One channel of a texel, widened to 32 bits. */
static uint32_t channel_of(const struct emu_texture *texture, const uint32_t *words, uint32_t i)
{
    const struct emu_texels *t = &texture->texels;
    uint32_t raw = 0, spare = 32 - 8 * t->channel_bytes;
    memcpy(&raw, (const char *)words + i * t->channel_bytes, t->channel_bytes);
    if (t->kind == EMU_FLOAT)
        return spare ? (uint32_t)host_convert(F32, F16, raw) : raw;
    bool is_signed = t->kind == EMU_SIGNED;
    int64_t value = is_signed ? (int64_t)((int32_t)(raw << spare) >> spare) : raw;
    if (!texture->normalized_values)
        return (uint32_t)value;
    return (uint32_t)bits_of(F32, fmax((double)value / (UINT32_MAX >> (spare + is_signed)), -1));
}

/** The border is a colour that the format can hold: the one given, clamped and cut towards 0. */
static uint32_t border_of(const struct emu_texture *texture, uint32_t i)
{
    const struct emu_texels *t = &texture->texels;
    enum { BITS_THAT_F16_LACKS = 0x1fff };
    if (t->kind == EMU_FLOAT && t->channel_bytes == 2)
        return texture->border[i] & ~(uint32_t)BITS_THAT_F16_LACKS;
    if (!texture->normalized_values)
        return texture->border[i];
    bool is_signed = t->kind == EMU_SIGNED;
    double one = UINT32_MAX >> (32 - 8 * t->channel_bytes + is_signed);
    double colour = fmin(fmax(value_of_f32(texture->border[i]), is_signed ? -1 : 0), 1);
    return (uint32_t)bits_of(F32, trunc(colour * one) / one);
}

static double weight_of(const struct texel_footprint *f, int corner)
{
    double weight = 1;
    for (int i = 0; 1 << i < f->corners; i++)
        weight *= corner >> i & 1 ? f->spans[i].weight : 1 - f->spans[i].weight;
    if (f->corners != 4)
        return weight;
    /* An H100 rounds the last corner's weight to 8 bits, and the others make up the difference. */
    double last = f->spans[0].weight * f->spans[1].weight;
    double error = floor(last * WEIGHT_STEPS + 0.5) / WEIGHT_STEPS - last;
    return corner == 0 || corner == 3 ? weight + error : weight - error;
}

void blend(const struct emu_texture *texture, const struct texel_footprint *f,
           uint32_t words[MOST_CORNERS][CHANNELS], uint32_t result[CHANNELS])
{
    double sums[CHANNELS] = {0};
    memset(result, 0, CHANNELS * sizeof *result);
    for (int corner = 0; corner < f->corners; corner++) {
        double weight = weight_of(f, corner);
        bool inside = corner_address(&texture->texels, f, corner);
        for (uint32_t i = 0; weight > 0 && i < texture->texels.channels; i++) {
            result[i] = inside ? channel_of(texture, words[corner], i) : border_of(texture, i);
            if (f->corners > 1)
                sums[i] += weight * value_of_f32(result[i]);
        }
    }
    for (uint32_t i = 0; f->corners > 1 && i < texture->texels.channels; i++)
        result[i] = (uint32_t)bits_of(F32, sums[i]);
}
