#include "util/vector.h"

#include <stdlib.h>
#include <strings.h>

const char *const vector_width_names[VECTOR_WIDTHS] = {"portable", "avx2", "avx512"};

static enum vector_width widest_supported(void)
{
#if defined(__x86_64__) && !defined(PORTABLE_ONLY)
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd"))
        return VECTOR_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        return VECTOR_AVX2;
#endif
    return VECTOR_PORTABLE;
}

enum vector_width vector_width_best(void)
{
    enum vector_width widest = widest_supported();
    const char *wanted = getenv("WARPSIM_VECTOR");
    for (enum vector_width width = 0; wanted && width < widest; width++)
        if (strcasecmp(wanted, vector_width_names[width]) == 0)
            return width;
    return widest;
}
