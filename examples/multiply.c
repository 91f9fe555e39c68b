/**
 * @file
 * A GEMM from C, on the CPU twin.
 *
 *     cc multiply.c $(pkg-config --cflags --libs tiletwin) -o multiply
 */
#include <stdio.h>
#include <tiletwin.h>

int main(void)
{
    float a[] = {1, 2, 3, 4}, b[] = {5, 6, 7, 8}, d[4];
    struct tt_call call = tt_default_call();
    call.a = (struct tt_matrix){.data = a, .type = TT_F32, .rows = 2, .columns = 2};
    call.b = (struct tt_matrix){.data = b, .type = TT_F32, .rows = 2, .columns = 2};
    call.d = (struct tt_matrix){.data = d, .type = TT_F32, .rows = 2, .columns = 2};
    if (tt_gemm(&call) != TT_OK) {
        fprintf(stderr, "%s\n", tt_message());
        return 1;
    }
    printf("%g %g\n%g %g\n", d[0], d[1], d[2], d[3]);
    return 0;
}
