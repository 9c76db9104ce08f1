// Objects made with new in one kernel and used in the next: virtual calls, function pointers,
// recursion and a jump table, all divergent.
#include "corpus.h"

struct Expression {
    __device__ virtual int value(int x) const = 0;
    __device__ virtual ~Expression() {}
};

struct Leaf : Expression {
    int scale;
    __device__ Leaf(int scale) : scale(scale) {}
    __device__ int value(int x) const override { return x * scale % 1009; }
};

struct Pair : Expression {
    Expression *left, *right;
    __device__ Pair(Expression *left, Expression *right) : left(left), right(right) {}
    __device__ ~Pair() override { delete left, delete right; }
};

struct Sum : Pair {
    using Pair::Pair;
    __device__ int value(int x) const override { return left->value(x) + right->value(x + 1); }
};

struct Larger : Pair {
    using Pair::Pair;
    __device__ int value(int x) const override { return max(left->value(x), right->value(x)); }
};

__device__ Expression *grow(unsigned seed, int depth) {
    if (depth == 0 || seed % 5 == 0) return new Leaf(seed % 97);
    Expression *left = grow(seed * 7 + 1, depth - 1), *right = grow(seed * 11 + 3, depth - 1);
    return seed & 2 ? (Expression *)new Sum(left, right) : new Larger(left, right);
}

__device__ __noinline__ int fibonacci(int k) { return k < 2 ? k : fibonacci(k - 1) + fibonacci(k - 2); }
__device__ __noinline__ int digits(int k) { return k < 10 ? 1 : 1 + digits(k / 10); }
__device__ __noinline__ int by_case(int k) {
    switch (k % 9) {
    case 0: return k * k;
    case 1: return __popc(k * 977);
    case 2: return digits(k << 20);
    case 3: return -k;
    case 4: return __brev(k);
    case 5: return 100 / (k + 1);
    case 6: return fibonacci(k / 2);
    case 7: return k ^ 0x55;
    default: return 0;
    }
}

typedef int (*Function)(int);
__device__ Function functions[] = {fibonacci, digits, by_case};

__global__ void build(Expression **trees) { trees[threadIdx.x] = grow(threadIdx.x + 1, 3); }

__global__ void evaluate(Expression **trees, int *out, Function from_host) {
    int i = threadIdx.x, length = 1 + i % 6, *scratch = (int *)malloc(length * sizeof(int));
    for (int k = 0; k < length; k++) scratch[k] = trees[(i + k) % blockDim.x]->value(i + k);
    for (int k = 0; k < length; k++) out[i] = out[i] * 13 + scratch[k];
    out[i] += functions[i % 3](i % 11) + from_host(i % 18);
    free(scratch);
}

__global__ void destroy(Expression **trees, int *refused) {
    delete trees[threadIdx.x];
    if (threadIdx.x == 0) *refused = malloc(1ull << 32) == nullptr;
}

int main() {
    const int n = 64;
    CUDA(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
    Expression **trees = device_zeros<Expression *>(n);
    int *out = device_zeros<int>(n);
    Function last;
    CUDA(cudaMemcpyFromSymbol(&last, functions, sizeof last, 2 * sizeof last));
    build<<<1, n>>>(trees);
    evaluate<<<1, n>>>(trees, out, last);
    print_exact("values", out, n);
    destroy<<<1, n>>>(trees, out);
    printf("4 GiB refused: %d\n", to_host(out, 1)[0]);
}
