// The double-precision math library. Sums are printed to 11 digits, since the library starts some
// functions from an approximate instruction; division and square root are exact.
#include "corpus.h"

#define FUNCTIONS(X)                                                                               \
    X(sin(x * 1e6)) X(cos(x * 1e22)) X(tan(x)) X(asin(x / 5)) X(atan2(x, y)) X(sinh(y)) X(tanh(y)) \
    X(exp(y)) X(expm1(y / 100)) X(log(x)) X(log1p(x)) X(log10(x)) X(pow(x, y)) X(cbrt(y))          \
    X(rsqrt(x)) X(hypot(x, y)) X(erf(y)) X(erfc(y)) X(erfinv(x / 5)) X(lgamma(x)) X(tgamma(x))     \
    X(j0(x)) X(normcdf(y)) X(sinpi(y)) X(fmod(x * 1e9, y)) X(remainder(y * 1e3, x))                \
    X(ldexp(x, int(y))) X(rint(y * 10)) X(nextafter(x, y))
#define AS_NAME(expression) #expression,
#define AS_STORE(expression) *out = expression, out += n;

const int n = 128;

__global__ void library(const float *in, double *out) {
    double x = in[threadIdx.x] * 4.0 + 0.1, y = in[n + threadIdx.x] * 6.0 - 3.0;
    out += threadIdx.x;
    FUNCTIONS(AS_STORE)
}

__global__ void rounded(const float *in, double *out) {
    int i = threadIdx.x;
    double x = ldexp(in[i] + 0.1, i * 16 - 1050), y = in[n + i] - 0.3;
    double results[] = {x / y, sqrt(x), 1 / x, __ddiv_rd(y, x), __dsqrt_ru(x), __drcp_rz(y), __fma_rd(x, y, y), __dadd_ru(x, y)};
    for (int k = 0; k < 8; k++) out[k * n + i] = results[k];
}

int main() {
    const char *names[] = {FUNCTIONS(AS_NAME)};
    const int count = sizeof names / sizeof *names;
    float *in = to_device(random_floats(2 * n, 1));
    double *out = device_zeros<double>(count * n);
    library<<<1, n>>>(in, out);
    std::vector<double> results = to_host(out, count * n);
    for (int k = 0; k < count; k++) {
        double sum = 0;
        for (int i = 0; i < n; i++) sum += results[k * n + i] * (1 + i % 7);
        printf("%s %.11g\n", names[k], sum);
    }
    rounded<<<1, n>>>(in, out);
    print_exact("rounded", out, 8 * n);
}
