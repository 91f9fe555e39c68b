/**
 * @file
 * The twins of tile_iterator.cuh, epilogue.cuh and kernel.cu.
 */
#include "epilogue_twin.h"

#include "operands.h"

/* ---- tile_iterator.cuh ---- */

void iterator_load_twin(struct output_map map, const struct tile_iterator *it, uint32_t *fragment)
{
    const char *pointer = it->pointer;
    for (int access = 0; access < access_count(map); access++) {
        if (access_is_on(map, it, access))
            load_vector_twin(map.vector * size_of(it->type), fragment, access, pointer);
        pointer += access_increment(map, it, access);
    }
}

void iterator_store_twin(struct output_map map, const struct tile_iterator *it,
                         const uint32_t *fragment)
{
    char *pointer = it->pointer;
    for (int access = 0; access < access_count(map); access++) {
        if (access_is_on(map, it, access))
            store_vector_twin(map.vector * size_of(it->type), pointer, fragment, access);
        pointer += access_increment(map, it, access);
    }
}

/* ---- epilogue.cuh ---- */

struct output output_of_twin(struct gemm_policy p, struct problem q, struct coord origin,
                             int thread)
{
    struct output_map map = output_map_of(p);
    /* The bias is a matrix too: one whose rows are all in the same place. */
    struct matrix bias = {q.bias.data, p.epilogue.compute, ROW_MAJOR, q.d.rows, q.d.columns, 0};
    struct output out = {
        output_params_of_twin(p.epilogue, q),
        iterator_of(map, known_as(p.epilogue.out, ROW_MAJOR, q.c), origin, thread),
        iterator_of(map, bias, origin, thread),
        iterator_of(map, known_as(p.epilogue.out, ROW_MAJOR, q.d), origin, thread)};
    if (!is_source_needed_twin(p.epilogue, out.params))
        clear_mask(&out.source);
    if (!p.epilogue.bias)
        clear_mask(&out.bias);
    return out;
}

void load_addends_twin(struct gemm_policy p, struct addends *addends, struct output *out)
{
    struct output_map map = output_map_of(p);
    iterator_load_twin(map, &out->source, addends->source);
    iterator_load_twin(map, &out->bias, addends->bias);
    iterator_advance(map, &out->source);
    iterator_advance(map, &out->bias);
}

void store_results_twin(struct gemm_policy p, struct output *out, const uint32_t *sums,
                        const struct addends *addends)
{
    uint32_t results[MAX_WORDS];
    apply_output_twin(p, out->params, results, sums, addends->source, addends->bias,
                      step_elements_twin(p));
    iterator_store_twin(output_map_of(p), &out->destination, results);
    iterator_advance(output_map_of(p), &out->destination);
}

TT_HOT void epilogue_twin(struct gemm_policy p, struct output *out,
                          const struct warp_registers *acc, struct block block,
                          struct matrix record)
{
    struct addends *addends = each_thread(&block, sizeof *addends);
    struct step_sums *sums = each_thread(&block, sizeof *sums);
    for (int step = 0; step < strip_count(p); step++) {
        for (int thread = 0; thread < block.threads; thread++)
            load_addends_twin(p, &addends[thread], &out[thread]);
        exchange_twin(p, sums, acc, step, block);
        if (record.data)
            record_strips_twin(p, record, step, block);
        for (int thread = 0; thread < block.threads; thread++)
            store_results_twin(p, &out[thread], sums[thread].words, &addends[thread]);
    }
}

/* ---- kernel.cu, and the repacking that its launcher does ---- */

struct problem packed_problem(struct scratch *scratch, struct gemm_policy p, struct problem q)
{
    struct output_params params = output_params_of_twin(p.epilogue, q);
    struct operands o = operands_of(q);
    if (needed_slice_twin(p.epilogue, params, whole_k(shape_of(q).k)).end > 0) {
        o.a = packed_input(scratch, o.a, p.block.warp.layout_a, p.block.vector_a);
        o.b = packed_input(scratch, o.b, p.block.warp.layout_b, p.block.vector_b);
    }
    if (is_source_needed_twin(p.epilogue, params))
        o.c = packed_input(scratch, o.c, ROW_MAJOR, p.epilogue.vector_out);
    if (p.epilogue.bias)
        o.bias = packed_input(scratch, o.bias, ROW_MAJOR, p.epilogue.vector_out);
    o.d = packed_output(scratch, o.d, p.epilogue.vector_out);
    return with_operands(q, o);
}

void unpack_problem(const struct scratch *scratch, struct problem packed, struct problem given)
{
    unpack_matrices(scratch, operands_of(packed).d, operands_of(given).d);
}

bool gemm_twin(struct gemm_policy p, struct problem given, struct matrix strips,
               struct error *error)
{
    struct scratch scratch = {0};
    struct problem batch = packed_problem(&scratch, p, given);
    int tiles = (int)block_count(p.block, shape_of(batch));
    struct twin_grid grid =
        launch_grid(&scratch, tiles * member_count(batch), thread_count(p.block));
#pragma omp parallel for num_threads(grid.sms) schedule(dynamic)
    for (int index = 0; index < grid.blocks; index++) {
        struct block block = start_block(grid, index);
        struct problem q = known_member(p, batch, index / tiles); /* blockIdx.y */
        struct coord origin = block_origin(p.block, shape_of(q), index % tiles);
        struct slice k = needed_slice_twin(p.epilogue, output_params_of_twin(p.epilogue, q),
                                           whole_k(shape_of(q).k));

        struct warp_registers *acc = each_warp(&block, sizeof *acc);
        mainloop_twin(p.block, acc, q.a, q.b, origin, k, block);

        struct output *out = each_thread(&block, sizeof *out);
        for (int thread = 0; thread < block.threads; thread++)
            out[thread] = output_of_twin(p, q, origin, thread);
        epilogue_twin(p, out, acc, block, strips);
    }
    unpack_problem(&scratch, batch, given);
    return free_scratch(&scratch, error);
}
