/**
 * @file
 * 4.3 The output thread map. A block of 64 threads reads a 16 x 64 tile of C, in 16-byte vectors.
 *
 * The epilogue takes a tile in four steps, a strip of four rows at a time, from the top. Within a
 * strip each thread has one vector of four floats, and threads go in reading order: thread 0 at the
 * top left, thread 1 to its right.
 *
 * The grader looks at the registers: row `thread` of the output is what it read, step by step.
 */
#include "../exercises/exercise.cuh"

/** Where in the tile a thread's vector starts, at one step. */
__device__ struct place vector_place(int thread, int step)
{
#ifdef SKELETON
    // TODO: write the map.
    return place_at(0, 0);
#else
    return place_at(step * 4 + thread / 16, thread % 16 * 4);
#endif
}

/** C is row-major, and ldc is a multiple of 4. */
extern "C" __global__ void exercise_4_3(const float *c, int ldc, float4 *registers)
{
    for (int step = 0; step < 4; step++) {
        struct place p = vector_place(threadIdx.x, step);
        registers[threadIdx.x * 4 + step] = *(const float4 *)&c[p.row * ldc + p.column];
    }
}

// Hint: How many threads does one row of 64 floats take?
// Hint: Sixteen. So thread / 16 is the row within the strip, and thread % 16 the vector in it.
// Hint: The row is step * 4 + thread / 16, and the column thread % 16 * 4.
