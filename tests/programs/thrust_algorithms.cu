// Thrust's containers, fancy iterators and algorithms.
#include "corpus.h"

#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

struct ByLastDigit {
    __host__ __device__ bool operator()(int a, int b) const { return a % 10 < b % 10; }
};
struct IsSmall {
    __host__ __device__ bool operator()(int value) const { return value < 100; }
};
struct Square {
    __host__ __device__ int operator()(int value) const { return value * value; }
};

static void show(const char *name, const thrust::device_vector<int> &values, size_t count) {
    print_exact(name, thrust::raw_pointer_cast(values.data()), count);
}

int main() {
    const int n = 6000;
    std::vector<uint32_t> host = random_ints(n, 3, 500);
    thrust::device_vector<int> keys(host.begin(), host.end()), order(n), out(n), counts(n);
    thrust::sequence(order.begin(), order.end());

    thrust::transform(keys.begin(), keys.end(), out.begin(), Square());
    show("squares", out, n);
    printf("dot %lld\n", thrust::inner_product(keys.begin(), keys.end(), order.begin(), 0ll));
    printf("first largest at %d\n", int(thrust::max_element(keys.begin(), keys.end()) - keys.begin()));
    thrust::exclusive_scan(keys.begin(), keys.end(), out.begin());
    show("scan", out, n);
    show("small", out, thrust::copy_if(keys.begin(), keys.end(), out.begin(), IsSmall()) - out.begin());

    thrust::stable_sort(order.begin(), order.end(), ByLastDigit());
    show("merge sort", order, n);
    thrust::sort(keys.begin(), keys.end());
    auto ends = thrust::reduce_by_key(keys.begin(), keys.end(), thrust::make_constant_iterator(1), out.begin(), counts.begin());
    show("run lengths", counts, ends.first - out.begin());
    auto from = thrust::make_counting_iterator(0);
    thrust::lower_bound(keys.begin(), keys.end(), from, from + 500, out.begin());
    show("bounds", out, 500);
    printf("median %d\n", int(keys[n / 2]));
}
