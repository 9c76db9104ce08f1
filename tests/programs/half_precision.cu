// Half and bfloat16: arithmetic alone and in pairs, comparisons, conversions and atomics.
#include "corpus.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

const int n = 256, kinds = 12;

template <class One, class Two> __global__ void arithmetic(const float *in, Two *out, One *counts, Two *pair_counts) {
    int i = threadIdx.x;
    One a = in[i] * 300, b = in[n + i] * 1e-4f, c = in[2 * n + i];
    Two x(a, b), y(c, a), z(b, c);
    Two results[kinds] = {
        __hadd2(x, y), __hmul2(x, y), __hfma2(x, y, z), __hsub2_sat(y, z), __hfma2_relu(x, z, y),
        __hmax2(__habs2(x), __hneg2(y)), __hgt2(x, y), __lowhigh2highlow(__hmin2_nan(x, z)),
        Two(__hadd(a, c), __hfma(a, b, c)), Two(__hlt(a, c) ? hfloor(a) : hrint(a), htrunc(c)),
        Two(One(int(a) * 77), One(double(in[i]) / 3)), __hcmadd(x, z, y)};
    for (int k = 0; k < kinds; k++) out[k * n + i] = results[k];
    atomicAdd(&counts[i % 7], One(1));
    atomicAdd(&pair_counts[i % 5], Two(One(1), One(0.5f)));
}

__global__ void conversions(const float *in, uint32_t *out) {
    float x = ldexpf(in[threadIdx.x], threadIdx.x % 50 - 30);
    __half down = __float2half_rd(x), up = __float2half_ru(x);
    __nv_bfloat16 cut = __float2bfloat16_rz(x);
    uint32_t *mine = out + threadIdx.x * 4;
    mine[0] = __half_as_ushort(down) << 16 | __half_as_ushort(up);
    mine[1] = __bfloat16_as_ushort(cut) << 16 | __half_as_ushort(__int2half_rz(int(x * 100)));
    mine[2] = __half2int_rn(up) + __half2ushort_rd(down) + __bfloat162int_ru(cut);
    mine[3] = __float_as_uint(__half2float(__shfl_xor_sync(~0u, up, 3)) + __bfloat162float(cut));
}

template <class One, class Two> void run(const char *name, const float *in) {
    Two *out = device_zeros<Two>(kinds * n), *pair_counts = device_zeros<Two>(5);
    One *counts = device_zeros<One>(8);
    arithmetic<<<1, n>>>(in, out, counts, pair_counts);
    for (int k = 0; k < kinds; k++) print_exact(name, out + k * n, n);
    print_exact("counts", counts, 8);
    print_exact("pair counts", pair_counts, 5);
}

int main() {
    float *in = to_device(random_floats(3 * n, 1, -1, 1));
    run<__half, __half2>("half", in);
    run<__nv_bfloat16, __nv_bfloat162>("bfloat16", in);
    uint32_t *out = device_zeros<uint32_t>(4 * n);
    conversions<<<1, n>>>(in, out);
    print_exact("conversions", out, 4 * n);
}
