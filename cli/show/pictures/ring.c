/**
 * @file
 * The timeline of Hopper's ring, as one multiprocessor computes two tiles of D.
 *
 * What waits for what follows 06_hopper/tma_ring.cuh and 06_hopper/producer.cuh. The durations are
 * a model, in ticks of one K tile's product.
 */
#include "../../../06_hopper/hopper_rules.h"
#include "../picture.h"

#include <assert.h>

enum { OUTPUT_TILES = 2, MAX_TILES = 16, COPY_TICKS = 2, STORE_TICKS = 2 };

/** One K tile's stay in a stage, with the ticks at which things happen to it. */
struct stay {
    int stage, parity;
    int asked, multiplied, released;
};

static int tiles_of(const struct request *r)
{
    return ceil_div(r->shape.k, r->policy.block.tile.k);
}

static struct refusal rules(struct policy p)
{
    return p.load_path == THREAD_COPY
               ? refuse("with load_path=thread_copy there is no ring", 0, 0, 0)
               : hopper_refusal(p);
}

static bool prepare(struct request *r, struct error *error)
{
    struct shape tile = r->policy.block.tile;
    default_shape(r, (struct shape){tile.m, tile.n, 6 * tile.k});
    return tiles_of(r) <= MAX_TILES ||
           fail(error, "at most %d tiles along k can be shown: make the k of --shape at most %d",
                MAX_TILES, MAX_TILES * tile.k);
}

/** The ticks for which a tile's stores hold up the next products. The last has none to hide in. */
static int exposed_ticks(struct policy p, int output_tile)
{
    return p.max_blocks > 0 && output_tile < OUTPUT_TILES - 1
               ? ceil_div(STORE_TICKS * first_held_box(p), output_boxes(p).count)
               : STORE_TICKS;
}

/** Fills in every stay, and returns the ticks that the whole takes. */
static int schedule(struct policy p, int tiles, struct stay *stays)
{
    assert(p.block.stages > 0);
    int now = 0, block_began = 0;
    for (int i = 0; i < OUTPUT_TILES * tiles; i++) {
        /* A persistent block goes on round its ring. Any other ends, and a new one starts over. */
        int place = p.max_blocks > 0 ? i : i % tiles;
        block_began = place == 0 ? now : block_began;
        int asked = place < p.block.stages ? block_began : stays[i - p.block.stages].released;
        now = max_of(now, asked + COPY_TICKS);
        stays[i] =
            (struct stay){place % p.block.stages, place / p.block.stages % 2, asked, now, now + 1};
        /* A consumer releases a stage only after it has queued the next product. */
        if (p.load_path == WARP_SPECIALIZED && i % tiles > 0)
            stays[i - 1].released = now;
        now += i % tiles == tiles - 1 ? 1 + exposed_ticks(p, i / tiles) : 1;
    }
    return now;
}

static struct cell tile_cell(const char *form, int i, int tiles)
{
    struct cell c = owned_cell(i, i, i);
    c.label = formatted("%s%c%d%s", form, 'a' + i / tiles, i % tiles, *form ? ")" : "");
    return c;
}

static void draw(struct figure *f, const struct request *r)
{
    struct policy p = r->policy;
    struct stay stays[OUTPUT_TILES * MAX_TILES] = {{0}};
    int tiles = tiles_of(r), ticks = schedule(p, tiles, stays);
    int multiply = p.block.stages, parity = p.block.stages + 1, store = p.block.stages + 2;

    struct grid g = new_grid(at(store + 1, ticks), NULL);
    number_grid(g, at(1, 1));
    for (int stage = 0; stage < p.block.stages; stage++)
        g.row_labels[stage] = formatted("stage %d", stage);
    g.row_labels[multiply] = "wgmma";
    g.row_labels[parity] = "parity";
    g.row_labels[store] = "store";
    for (int i = 0; i < OUTPUT_TILES * tiles; i++) {
        struct stay s = stays[i];
        for (int tick = s.asked; tick < s.released; tick++)
            *cell_at(g, at(s.stage, tick)) =
                tile_cell(tick < s.asked + COPY_TICKS ? "(" : "", i, tiles);
        *cell_at(g, at(multiply, s.multiplied)) = tile_cell("", i, tiles);
        cell_at(g, at(parity, s.multiplied))->label = formatted("%d", s.parity);
        for (int tick = 1; tick <= STORE_TICKS && i % tiles == tiles - 1; tick++)
            cell_at(g, at(store, s.multiplied + tick))->label = formatted("%c", 'a' + i / tiles);
    }

    f->owner_noun = "tile";
    add_subject(f, "The ring", p);
    add_prose(f,
              "One multiprocessor computes tiles a and b of D, each from %s, in %s. Time runs to "
              "the right. (a1) is a's K tile 1, on its way. Consumers wait for the parity shown.",
              counted(tiles, "K tile"), p.max_blocks > 0 ? "one block" : "two blocks");
    add_grid(f, g);
    add_prose(f,
              "The tensor cores work in %d of %d ticks. This is a model: a product takes 1 tick, a "
              "copy %d, and the epilogue %d.",
              OUTPUT_TILES * tiles, ticks, COPY_TICKS, STORE_TICKS);
}

static void tabulate(const struct request *r, FILE *to)
{
    struct stay stays[OUTPUT_TILES * MAX_TILES] = {{0}};
    int tiles = tiles_of(r);
    schedule(r->policy, tiles, stays);
    fputs("output,tile,stage,parity,asked,multiplied,released\n", to);
    for (int i = 0; i < OUTPUT_TILES * tiles; i++)
        fprintf(to, "%d,%d,%d,%d,%d,%d,%d\n", i / tiles, i % tiles, stays[i].stage, stays[i].parity,
                stays[i].asked, stays[i].multiplied, stays[i].released);
}

/** `tiletwin show ring` */
const struct picture ring_picture = {
    .name = "ring",
    .summary = "Hopper: when each stage is filled, multiplied and released",
    .options = TAKES_SHAPE,
    .hopper = true,
    .rules = rules,
    .prepare = prepare,
    .draw = draw,
    .tabulate = tabulate,
};
