/**
 * @file
 * The kernels that keep the suites' work on the device: they fill, compare, flush and wait. They
 * read any number format from the widths of its fields, and so need no header.
 */

/** A number format. An integer has no bits of exponent. TF32's mantissa ends short of its bytes. */
struct format {
    int bytes, exponent, mantissa;
};

/** A double's fields. */
enum { DOUBLE_MANTISSA = 52, DOUBLE_BIAS = 1023 };

static __device__ long long first_index()
{
    return (long long)blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ long long thread_count() { return (long long)gridDim.x * blockDim.x; }

/** 64 bits that look random. The multipliers are SplitMix64's. */
static __device__ unsigned long long scramble(unsigned long long x)
{
    x = (x + 1) * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    return (x ^ x >> 27) * 0x94d049bb133111eb;
}

/** Any integer but 0; or a float of either sign, from 1/64 to 1, which is normal even in E4M3. */
static __device__ unsigned long long random_element(struct format f, unsigned long long noise)
{
    if (f.exponent == 0)
        return 1 + (unsigned)(noise >> 32) % 255;
    double size = (1 + 63 * 0x1p-53 * (double)(noise >> 11)) / 64;
    unsigned long long bias = (1 << (f.exponent - 1)) - 1, sign = noise >> 10 & 1;
    unsigned long long bits =
        __double_as_longlong(size) - ((DOUBLE_BIAS - bias) << DOUBLE_MANTISSA);
    bits = sign << (f.exponent + f.mantissa) | bits >> (DOUBLE_MANTISSA - f.mantissa);
    return bits << (8 * f.bytes - 1 - f.exponent - f.mantissa);
}

/** Fills words of 8 bytes with random elements. Zeros would draw less power, and so run faster. */
extern "C" __global__ void fill(unsigned long long *words, long long count, struct format f)
{
    for (long long i = first_index(); i < count; i += thread_count()) {
        unsigned long long word = 0;
        for (int byte = 0; byte < 8; byte += f.bytes)
            word |= random_element(f, scramble(8 * i + byte)) << 8 * byte;
        words[i] = word;
    }
}

/** An element of s32, f64, f32, f16 or bf16. An infinity comes out as NaN. */
static __device__ double value_at(const void *array, long long i, struct format f)
{
    if (f.exponent == 0)
        return ((const int *)array)[i];
    if (f.bytes == 8)
        return ((const double *)array)[i];
    unsigned bits =
        f.bytes == 4 ? ((const unsigned *)array)[i] : ((const unsigned short *)array)[i];
    unsigned sign = 1u << (f.exponent + f.mantissa), infinity = sign - (1u << f.mantissa);
    if ((bits & infinity) == infinity)
        return __longlong_as_double(-1);
    long long bias = (1 << (f.exponent - 1)) - 1;
    double size =
        __longlong_as_double((long long)(bits & ~sign) << (DOUBLE_MANTISSA - f.mantissa)) *
        __longlong_as_double((2 * DOUBLE_BIAS - bias) << DOUBLE_MANTISSA);
    return bits & sign ? -size : size;
}

/** Counts the elements that differ by more than tolerance * (|theirs| + floor). NaN always does. */
extern "C" __global__ void compare(const void *ours, const void *theirs, long long count,
                                   struct format f, double tolerance, double floor,
                                   unsigned long long *wrong)
{
    unsigned long long found = 0;
#pragma unroll 4
    for (long long i = first_index(); i < count; i += thread_count()) {
        double x = value_at(ours, i, f), y = value_at(theirs, i, f);
        found += !(fabs(x - y) <= tolerance * (fabs(y) + floor));
    }
    if (found)
        atomicAdd(wrong, found);
}

/** Pushes all else out of L2. It only reads, so that it leaves no line to be written back. */
extern "C" __global__ void flush(const uint4 *words, long long count, unsigned long long *never)
{
    for (long long i = first_index(); i < count; i += thread_count()) {
        uint4 word = words[i];
        if ((word.x | word.y | word.z | word.w) == 0) /* there are no zeros, but nvcc cannot know */
            *never = 1;
    }
}

/**
 * Holds up the stream until the host has counted to `ticket`. A poll crosses PCIe and takes a
 * microsecond or two, so it gives up after some 20 ms, in case the host is waiting for the stream.
 */
extern "C" __global__ void gate(const volatile int *opened, int ticket)
{
    for (int polls = 0; polls < 16384 && *opened < ticket; polls++)
        continue;
}
