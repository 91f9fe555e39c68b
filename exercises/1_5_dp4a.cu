/**
 * @file
 * 1.5 Four bytes at once. Each thread computes one element of D = A * B, from signed bytes.
 *
 * __dp4a(x, y, sum) takes the ints x and y as four signed bytes each, and returns sum plus their
 * four products. A is row-major and B is column-major, so in both an int holds four consecutive k.
 */
#include "../exercises/exercise.cuh"

/** A block is 32 threads, on 4 rows of 8 columns. k, lda and ldb are multiples of 4. */
extern "C" __global__ void exercise_1_5(int k, const int8_t *a, int lda, const int8_t *b, int ldb,
                                        int *d, int ldd)
{
    int row = blockIdx.y * 4 + threadIdx.x / 8, column = blockIdx.x * 8 + threadIdx.x % 8;
    int sum = 0;
#ifdef SKELETON
    // TODO: add up this row of A times this column of B, with __dp4a() and loads of whole
    // ints. lda and ldb count bytes.
#else
    const int *a_words = (const int *)&a[row * lda], *b_words = (const int *)&b[column * ldb];
    for (int word = 0; word < k / 4; word++)
        sum = __dp4a(a_words[word], b_words[word], sum);
#endif
    d[row * ldd + column] = sum;
}

// Hint: Find the start of the row, and of the column, and view each as an array of int.
// Hint: The row is (const int *)&a[row * lda], and it has k / 4 words.
// Hint: For each word, sum = __dp4a(a_words[word], b_words[word], sum).
