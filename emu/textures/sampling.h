/**
 * @file
 * A texture unit's arithmetic, as "Texture Fetching" in the CUDA Programming Guide defines it.
 */
#pragma once
#include "../textures.h"

enum { CHANNELS = 4, MOST_CORNERS = 8 };

/** Along one axis: the two texels beside a point, and the second's weight. -1 is the border. */
struct axis_span {
    int64_t index[2];
    double weight;
};

/** The texels that a fetch reads. Bit i of a corner's number picks an index along axis i. */
struct texel_footprint {
    struct axis_span spans[3];
    int corners;
};

/** The footprint of a point. With `is_index`, the coordinates are integers that name one texel. */
struct texel_footprint footprint_of(const struct emu_texture *texture, uint32_t layer,
                                    const uint32_t coordinates[3], bool is_index);

/** Where a corner's texel is, or 0 if it is in the border. */
uint64_t corner_address(const struct emu_texels *texels, const struct texel_footprint *f,
                        int corner);

/** The bits of each channel of a fetch, given the words at each corner. */
void blend(const struct emu_texture *texture, const struct texel_footprint *f,
           uint32_t words[MOST_CORNERS][CHANNELS], uint32_t result[CHANNELS]);
