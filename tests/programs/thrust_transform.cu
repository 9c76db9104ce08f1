// Thrust's own functors let CUB stage the inputs in shared memory with asynchronous copies.
#include "corpus.h"

#include <thrust/device_vector.h>
#include <thrust/functional.h>
#include <thrust/transform.h>

int main() {
    const int n = 10007;
    std::vector<float> first = random_floats(n, 1), second = random_floats(n, 2);
    thrust::device_vector<float> a(first.begin(), first.end()), b(second.begin(), second.end()), c(n);
    thrust::transform(a.begin(), a.end(), b.begin(), c.begin(), thrust::plus<float>());
    print_exact("sum", thrust::raw_pointer_cast(c.data()), n);
    thrust::transform(c.begin() + 1, c.end(), a.begin(), thrust::negate<float>());
    print_exact("negated", thrust::raw_pointer_cast(a.data()), n);
    thrust::copy(b.begin(), b.end(), c.begin());
    print_exact("copied", thrust::raw_pointer_cast(c.data()), n);
}
