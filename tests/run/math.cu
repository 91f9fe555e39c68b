/**
 * @file
 * CUDA's math library, held to the host's in a wider type. Its functions start from approximate
 * instructions, so the emulator's results are as accurate as an H100's without being the same bits.
 */
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <limits>
#include <math.h>
#include <stdio.h>

enum { COUNT = 1024 };

/** Each function, with the error allowed in units in the last place. C++ picks it by x's type. */
#define FUNCTIONS(X)                                                                               \
    X(sin(x), 2), X(cos(x), 2), X(tan(x), 4), X(asin(x), 2), X(acos(x), 2), X(atan(x), 2),         \
        X(atan2(x, y), 3), X(sinh(x), 3), X(cosh(x), 2), X(tanh(x), 2), X(asinh(x), 3),            \
        X(acosh(x), 4), X(atanh(x), 3), X(exp(x), 2), X(exp2(x), 2), X(expm1(x), 1), X(log(x), 1), \
        X(log2(x), 1), X(log10(x), 2), X(log1p(x), 1), X(pow(x, y), 4), X(cbrt(x), 1),             \
        X(hypot(x, y), 3), X(erf(x), 2), X(erfc(x), 5), X(tgamma(x), 10), X(sqrt(x), 0),           \
        X(x / y, 0), X(fmod(x, y), 0), X(remainder(x, y), 0), X(round(x), 0), X(rint(x), 0),       \
        X(floor(x), 0), X(ceil(x), 0), X(trunc(x), 0), X(logb(x), 0), X(ldexp(x, -140), 0),        \
        X(fmax(x, y), 0), X(fdim(x, y), 0)

#define NAME(call, ulps) #call
#define ULPS(call, ulps) ulps
#define CALL(call, ulps) call
static const char *const names[] = {FUNCTIONS(NAME)};
static const int bounds[] = {FUNCTIONS(ULPS)};
enum { FUNCTION_COUNT = sizeof names / sizeof *names };

template <typename T> __global__ void on_device(const T *xs, const T *ys, T (*out)[FUNCTION_COUNT])
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    T x = xs[i], y = ys[i], results[] = {FUNCTIONS(CALL)};
    for (int f = 0; f < FUNCTION_COUNT; f++)
        out[i][f] = results[f];
}

/** How many steps of T lie between a result and the rounded exact one. */
template <typename T> static int steps(T got, long double wide)
{
    T exact = (T)wide;
    if (isfinite(exact) && fabsl(got - wide) == fabsl(exact - wide))
        return 0; /* the wide result was itself rounded, onto a tie */
    if (isnan(got) || isnan(exact))
        return isnan(got) && isnan(exact) ? 0 : 1000;
    int count = 0;
    for (; got != exact && count < 1000; count++)
        got = nextafter(got, exact);
    return count;
}

/** The first 256 cases are all pairs of special values. Then come ordinary and extreme ones. */
template <typename T> static T input(int i, int special, unsigned long long seed)
{
    using limits = std::numeric_limits<T>;
    const T specials[] = {0, 0.5, 1, 3, limits::denorm_min(), limits::max(), INFINITY, NAN};
    if (i < 256)
        return special % 2 ? -specials[special / 2] : specials[special / 2];
    seed = (seed + i) * 0x9e3779b97f4a7c15;
    seed = (seed ^ seed >> 29) * 0xbf58476d1ce4e5b9;
    int range = i % 4 ? 6 : limits::max_exponent;
    return ldexp((T)(long long)seed, (int)(seed >> 8 & 0xfff) % (2 * range) - range - 63);
}

template <typename T> static int check_library(const char *type)
{
    T *xs, *ys, (*out)[FUNCTION_COUNT];
    cudaMallocManaged(&xs, COUNT * sizeof *xs);
    cudaMallocManaged(&ys, COUNT * sizeof *ys);
    cudaMallocManaged(&out, COUNT * sizeof *out);
    for (int i = 0; i < COUNT; i++)
        xs[i] = input<T>(i, i % 16, 0), ys[i] = input<T>(i, i / 16, COUNT);
    on_device<<<COUNT / 128, 128>>>(xs, ys, out);
    int wrong = cudaDeviceSynchronize() != cudaSuccess;
    for (int i = 0; i < COUNT; i++) {
        long double x = xs[i], y = ys[i], exact[] = {FUNCTIONS(CALL)};
        for (int f = 0; f < FUNCTION_COUNT; f++)
            if (steps(out[i][f], exact[f]) > bounds[f] && wrong++ < 20)
                printf("%s %s of %La, %La is %a, not %La\n", type, names[f], x, y,
                       (double)out[i][f], exact[f]);
    }
    printf("%s: %d functions, %d wrong\n", type, FUNCTION_COUNT, wrong);
    return wrong;
}

enum { SHORT_COUNT = 14 };

/** The 16-bit types' own functions, and a trip through an 8-bit type. */
template <typename H> __global__ void on_device_16(const float *xs, float (*out)[SHORT_COUNT])
{
    H x = xs[threadIdx.x], y = 3.0F;
    H results[] = {x + y,        x * y,
                   x / y,        __hfma(x, x, y),
                   __hmax(x, y), hsqrt(x),
                   hrsqrt(x),    hexp(x),
                   hlog(x),      hsin(x),
                   hcos(x),      hrcp(x),
                   hfloor(x),    H(float(__nv_fp8_e4m3(x)))};
    for (int f = 0; f < SHORT_COUNT; f++)
        out[threadIdx.x][f] = results[f];
}

template <typename H> static int check_16(const char *type)
{
    float *xs, (*out)[SHORT_COUNT];
    cudaMallocManaged(&xs, COUNT * sizeof *xs);
    cudaMallocManaged(&out, COUNT * sizeof *out);
    for (int i = 0; i < COUNT; i++)
        xs[i] = H((float)(i + 1) / 101);
    on_device_16<H><<<1, COUNT>>>(xs, out);
    int wrong = cudaDeviceSynchronize() != cudaSuccess;
    for (int i = 0; i < COUNT; i++) {
        double x = xs[i];
        double exact[] = {
            x + 3,  x * 3,  x / 3,  x * x + 3, fmax(x, 3), sqrt(x),  1 / sqrt(x),
            exp(x), log(x), sin(x), cos(x),    1 / x,      floor(x), float(__nv_fp8_e4m3(x))};
        for (int f = 0; f < SHORT_COUNT; f++)
            if (out[i][f] != float(H(exact[f])) && wrong++ < 20)
                printf("%s function %d of %a is %a, not %a\n", type, f, x, out[i][f], exact[f]);
    }
    printf("%s: %d functions, %d wrong\n", type, SHORT_COUNT, wrong);
    return wrong;
}

int main(void)
{
    int wrong = check_library<float>("float");
    wrong += check_library<double>("double");
    wrong += check_16<__half>("half");
    wrong += check_16<__nv_bfloat16>("bfloat16");
    return wrong != 0;
}
