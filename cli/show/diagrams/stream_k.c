/**
 * @file
 * Stream-K: the same tiles on a small GPU, with a block for each, and then in even shares.
 */
#include "../../../05_reduction/stream_map.h"
#include "../diagram.h"

enum { TILES = 6, K_TILES = 5, SMS = 4 };

/** The drawing's left edge, and the size of one K tile in it. */
enum { LEFT = 50, STEP = 36, ROW = 32 };

static struct rect run_of(double top, int sm, int start, int length)
{
    return inset(rect(LEFT + start * STEP, top + sm * ROW, length * STEP, ROW), 2);
}

static void draw_rows(struct canvas *c, double top, const char *title)
{
    label(c, point(10, top - 12), "left bold", "%s", title);
    for (int sm = 0; sm < SMS; sm++)
        label(c, point(10, top + (sm + 0.5) * ROW), "left small", "SM %d", sm);
}

/** Each returns how long it takes, in K tiles. */
static int draw_waves(struct canvas *c, double top)
{
    draw_rows(c, top, "A block for each tile");
    for (int tile = 0; tile < round_up(TILES, SMS); tile++) {
        struct rect r = run_of(top, tile % SMS, tile / SMS * K_TILES, K_TILES);
        if (tile < TILES)
            named_box(c, r, "d mid small", "tile %d", tile);
        else
            named_box(c, r, "waste pale small", "idle");
    }
    return ceil_div(TILES, SMS) * K_TILES;
}

static int draw_shares(struct canvas *c, double top)
{
    struct stream s = stream_of(TILES, K_TILES, SMS);
    int longest = 0;
    draw_rows(c, top, "Stream-K, with a block for each SM");
    for (int block = 0; block < SMS; block++) {
        for (int i = 0, time = 0; i < segment_count(s, block); i++) {
            struct segment x = segment_of(s, block, i);
            struct rect r = run_of(top, block, time, x.end - x.begin);
            const char *style = finishes(s, x) ? "d mid small" : "copy pale small";
            if (x.tile < s.whole_tiles)
                named_box(c, r, style, "tile %d", x.tile);
            else if (x.end - x.begin == 1)
                named_box(c, r, style, "%d: %d", x.tile, x.begin);
            else
                named_box(c, r, style, "%d: %d to %d", x.tile, x.begin, x.end - 1);
            time += x.end - x.begin;
            longest = max_of(longest, time);
        }
    }
    return longest;
}

static const char *draw(struct canvas *c, const struct setting *settings)
{
    (void)settings;
    label(c, point(10, 40), "left small", "%d tiles of %d K tiles each. Time runs to the right.",
          TILES, K_TILES);
    int waves = draw_waves(c, 80), shares = draw_shares(c, 244);
    key(c, point(10, 390), "d mid", "finishes a tile");
    key(c, point(150, 390), "copy pale", "leaves its sums in the workspace");
    label(c, point(10, 412), "left small dim", "4: 0 to 2 is K tiles 0 to 2 of tile 4.");
    return formatted("%d tiles of %d K tiles each run on %d SMs. With a block for each tile they "
                     "take as long as %d K tiles, and with Stream-K as long as %d.",
                     TILES, K_TILES, SMS, waves, shares);
}

/** `tiletwin show stream-k` */
const struct diagram stream_k_diagram = {
    .name = "stream-k", .title = "Stream-K shares the last wave among all SMs", .draw = draw};
