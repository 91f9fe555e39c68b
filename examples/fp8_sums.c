/**
 * @file
 * What an H100 loses of a long fp8 sum, with and without promotion. It runs on the CPU twin.
 *
 *     cc fp8_sums.c $(pkg-config --cflags --libs tiletwin) -o fp8_sums
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <tiletwin.h>

enum { MOST_K = 65536, ONE = 0x38 };

static uint8_t a[MOST_K], b[MOST_K];

/** A positive, normal e4m3 number: 4 bits of exponent, with a bias of 7, and 3 of mantissa. */
static double value(uint8_t bits) { return (1 + bits % 8 / 8.0) * (1 << bits / 8) / 128; }

/** The first k of a times those of b, as an H100 adds them. */
static double dot(int k, int fast)
{
    float d;
    struct tt_call call = tt_default_call();
    call.a = (struct tt_matrix){.data = a, .type = TT_E4M3, .rows = 1, .columns = k};
    call.b = (struct tt_matrix){.data = b, .type = TT_E4M3, .rows = k, .columns = 1};
    call.d = (struct tt_matrix){.data = &d, .type = TT_F32, .rows = 1, .columns = 1};
    call.policy = fast ? "hopper_e4m3_fast" : "hopper_e4m3_promoted";
    if (tt_gemm(&call) != TT_OK) {
        fprintf(stderr, "%s\n", tt_message());
        exit(1);
    }
    return d;
}

static void compare(const char *title)
{
    printf("%-12s %9s %9s %7s %9s %7s\n", title, "exact", "fast", "lost", "promoted", "lost");
    for (int k = 256; k <= MOST_K; k *= 4) {
        double exact = 0, fast = dot(k, 1), promoted = dot(k, 0);
        for (int i = 0; i < k; i++)
            exact += value(a[i]) * value(b[i]);
        printf("  K = %-6d %9.2f %9.2f %6.2f%% %9.2f %6.2f%%\n", k, exact, fast,
               100 * (1 - fast / exact), promoted, 100 * (1 - promoted / exact));
    }
}

int main(void)
{
    for (int i = 0; i < MOST_K; i++)
        a[i] = b[i] = ONE;
    compare("all ones");

    uint32_t random = 1;
    for (int i = 0; i < MOST_K; i++) {
        random = random * 1664525 + 1013904223;
        a[i] = (uint8_t)(ONE - (random >> 27));
        b[i] = (uint8_t)(ONE - (random >> 22 & 31));
    }
    compare("1/16 to 1");
    return 0;
}
