// Every wmma shape, type and layout, against the host. Small whole numbers keep it exact.
#include <cstdio>
#include <cuda_bf16.h>
#include <mma.h>
#include <type_traits>

using namespace nvcuda::wmma;

const int pitch = 48, cells = pitch * pitch;

template <typename Layout> __host__ __device__ int at(int row, int column) {
    return std::is_same_v<Layout, row_major> ? row * pitch + column : column * pitch + row;
}

template <int M, int N, int K, typename Operand, typename In, typename Addend, typename Out,
          typename A, typename B>
__global__ void multiply(const In *a, const In *b, const Addend *c, Out *d, layout_t layout) {
    __shared__ alignas(32) unsigned char bytes[cells * sizeof(In)];
    In *shared_b = reinterpret_cast<In *>(bytes);
    for (int i = threadIdx.x; i < cells; i += 32)
        shared_b[i] = b[i];
    __syncwarp();
    fragment<matrix_a, M, N, K, Operand, A> left;
    fragment<matrix_b, M, N, K, Operand, B> right;
    fragment<accumulator, M, N, K, Addend> addend;
    fragment<accumulator, M, N, K, Out> result;
    load_matrix_sync(left, a, pitch);
    load_matrix_sync(right, shared_b, pitch);
    load_matrix_sync(addend, c, pitch, layout);
    mma_sync(result, left, right, addend);
    store_matrix_sync(d, result, pitch, layout);
    // The order of a fragment's elements is unspecified, but programs do rely on the accumulator's.
    for (int i = 0; i < result.num_elements; i++)
        d[cells + threadIdx.x * 8 + i] = result.x[i];
}

template <typename T> T *filled(int seed, bool is_signed) {
    T *values;
    cudaMallocManaged(&values, 2 * cells * sizeof(T));
    for (unsigned i = 0; i < 2 * cells; i++)
        values[i] = T(float(int((i + seed) * 2654435761u >> 29) - (is_signed ? 4 : 0)));
    return values;
}

template <int M, int N, int K, typename Operand, typename In, typename Addend, typename Out,
          typename A, typename B>
void check(layout_t layout) {
    bool is_signed = !std::is_same_v<In, unsigned char>;
    In *a = filled<In>(1, is_signed), *b = filled<In>(5000, is_signed);
    Addend *c = filled<Addend>(9000, true);
    Out *d = filled<Out>(0, true);
    multiply<M, N, K, Operand, In, Addend, Out, A, B><<<1, 32>>>(a, b, c, d, layout);
    cudaDeviceSynchronize();
    int wrong = 0;
    for (int m = 0; m < M; m++)
        for (int n = 0; n < N; n++) {
            int cell = layout == mem_row_major ? at<row_major>(m, n) : at<col_major>(m, n);
            float sum = float(c[cell]);
            for (int k = 0; k < K; k++)
                sum += float(a[at<A>(m, k)]) * float(b[at<B>(k, n)]);
            wrong += sum != float(d[cell]);
        }
    unsigned order = 0;
    for (int i = 0; i < 256; i++)
        order = order * 31 + int(float(d[cells + i]));
    printf("  %d wrong, order %08x", wrong, order);
}

template <int M, int N, int K, typename Operand, typename In, typename Addend, typename Out = Addend>
void layouts(const char *types) {
    printf("m%dn%dk%d %s:", M, N, K, types);
    check<M, N, K, Operand, In, Addend, Out, row_major, col_major>(mem_row_major);
    check<M, N, K, Operand, In, Addend, Out, col_major, row_major>(mem_col_major);
    printf("\n");
}

template <int M, int N> void types() {
    layouts<M, N, 16, half, half, float>("f16 to f32");
    layouts<M, N, 16, half, half, half>("f16 to f16");
    layouts<M, N, 16, __nv_bfloat16, __nv_bfloat16, float>("bf16");
    layouts<M, N, 16, signed char, signed char, int>("s8");
}

// Rows of A and columns of B are 32 bytes apart, and the first 16 of them are used.
template <typename Operand, int K> __global__ void multiply_packed(const int *a, const int *b, int *d) {
    fragment<matrix_a, 8, 8, K, Operand, row_major> left;
    fragment<matrix_b, 8, 8, K, Operand, col_major> right;
    fragment<accumulator, 8, 8, K, int> sum;
    fill_fragment(sum, 5);
    load_matrix_sync(left, a, 2 * K);
    load_matrix_sync(right, b, 2 * K);
    if constexpr (K == 128)
        bmma_sync(sum, left, right, sum);
    else
        mma_sync(sum, left, right, sum);
    store_matrix_sync(d, sum, 8, mem_col_major);
}

template <typename Operand, int K> void check_packed(const char *type) {
    int *a = filled<int>(0, true), *b = a + 64, *d = a + 128, wrong = 0;
    for (unsigned i = 0; i < 128; i++)
        a[i] = (i + 1) * 2654435761u;
    multiply_packed<Operand, K><<<1, 32>>>(a, b, d);
    cudaDeviceSynchronize();
    for (int cell = 0; cell < 64; cell++) {
        int sum = 5;
        for (int word = 0; word < 4; word++) {
            unsigned x = a[cell % 8 * 8 + word], y = b[cell / 8 * 8 + word];
            for (int shift = 0; K == 32 && shift < 32; shift += 4)
                sum += (int(x << shift) >> 28) * (int(y << shift) >> 28);
            sum += K == 128 ? __builtin_popcount(x ^ y) : 0;
        }
        wrong += sum != d[cell];
    }
    printf("m8n8k%d %s:  %d wrong\n", K, type, wrong);
}

int main() {
    types<16, 16>();
    types<32, 8>();
    types<8, 32>();
    layouts<16, 16, 16, half, half, half, float>("f16 and f16 to f32");
    layouts<32, 8, 16, half, half, float, half>("f16 and f32 to f16");
    layouts<8, 32, 16, unsigned char, unsigned char, int>("u8");
    layouts<16, 16, 8, precision::tf32, float, float>("tf32");
    layouts<8, 8, 4, double, double, double>("f64");
    check_packed<experimental::precision::s4, 32>("s4");
    check_packed<experimental::precision::b1, 128>("b1");
}
