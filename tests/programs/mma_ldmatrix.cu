// Tensor cores by inline PTX: cp.async, ldmatrix and mma.sync. Small whole numbers keep it exact.
#include "corpus.h"

#include <cuda_fp16.h>

const int size = 64, pitch = size + 8;

__device__ uint32_t shared_address(const void *pointer) { return __cvta_generic_to_shared(pointer); }

// Each of four warps makes 16 rows of the product.
__global__ void multiply(const __half *a, const __half *b, float *c) {
    __shared__ alignas(16) __half tile_a[size][pitch], tile_b[size][pitch];
    for (int i = threadIdx.x * 8; i < size * size; i += blockDim.x * 8) {
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(&tile_a[i / size][i % size])), "l"(a + i));
        asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(shared_address(&tile_b[i / size][i % size])), "l"(b + i));
    }
    asm volatile("cp.async.commit_group; cp.async.wait_group 0;" ::: "memory");
    __syncthreads();
    int lane = threadIdx.x % 32, row = threadIdx.x / 32 * 16;
    for (int column = 0; column < size; column += 8) {
        float d[4] = {};
        for (int k = 0; k < size; k += 16) {
            uint32_t x[4], y[2];
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                         : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
                         : "r"(shared_address(&tile_a[row + lane % 16][k + lane / 16 * 8])));
            asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];"
                         : "=r"(y[0]), "=r"(y[1]) : "r"(shared_address(&tile_b[k + lane % 16][column])));
            asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
        }
        for (int i = 0; i < 4; i++) c[(row + lane / 4 + i / 2 * 8) * size + column + lane % 4 * 2 + i % 2] = d[i];
    }
}

__global__ void other_types(const uint32_t *in, uint32_t *out) {
    const uint32_t *x = in + threadIdx.x * 6;
    uint32_t whole[6], *mine = out + threadIdx.x * 16;
    for (int i = 0; i < 6; i++) whole[i] = __float_as_uint(int(x[i] % 16) - 8);
    asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {1,2,3,4};"
        : "=r"(mine[0]), "=r"(mine[1]), "=r"(mine[2]), "=r"(mine[3])
        : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(x[4]), "r"(x[5]));
    float *real = (float *)mine;
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%10,%10,%10,%10};"
        : "=f"(real[4]), "=f"(real[5]), "=f"(real[6]), "=f"(real[7])
        : "r"(whole[0]), "r"(whole[1]), "r"(whole[2]), "r"(whole[3]), "r"(whole[4]), "r"(whole[5]), "f"(0.5f));
    asm("mma.sync.aligned.m16n8k8.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%7,%7,%7,%7};"
        : "=f"(real[8]), "=f"(real[9]), "=f"(real[10]), "=f"(real[11])
        : "r"(whole[0] | whole[1] >> 16), "r"(whole[2] | whole[3] >> 16), "r"(whole[4] | whole[5] >> 16), "f"(0.25f));
    double *wide = (double *)(mine + 12);
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%4,%4};"
        : "=d"(wide[0]), "=d"(wide[1]) : "d"(double(x[0] % 1000)), "d"(double(x[1] % 1000)), "d"(1.0));
}

int main() {
    std::vector<__half> values;
    for (uint32_t value : random_ints(2 * size * size, 1, 9)) values.push_back(__float2half(value - 4.0f));
    __half *inputs = to_device(values);
    float *product = device_zeros<float>(size * size);
    multiply<<<1, 128>>>(inputs, inputs + size * size, product);
    print_exact("product", product, size * size);
    uint32_t *out = device_zeros<uint32_t>(32 * 16);
    other_types<<<1, 32>>>(to_device(random_ints(32 * 6, 2, ~0u)), out);
    print_exact("other types", out, 32 * 16);
}
